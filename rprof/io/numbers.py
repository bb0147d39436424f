"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5 and 1e+05."""

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Mask
from rprof.io.raw import as_text

SPACERS = " '\u2019"


def parse_numbers(values: pd.Series, *, whole: bool, decimal_point: bool) -> tuple[Floats, Mask]:
    """A column's numbers, NaN where there is none, and which of them could be read two ways."""
    ambiguous = np.zeros(len(values), dtype=bool)
    if values.dtype.kind in "iuf":
        return values.to_numpy(dtype=float, na_value=np.nan), ambiguous
    if values.dtype == object and (typed := values.map(type).isin([int, float])).any():
        # A sheet can mix true numbers with numbers stored as text.
        numbers = values.where(typed).to_numpy(dtype=float, copy=True)
        numbers[~typed], ambiguous[~typed] = parse_numbers(
            values[~typed], whole=whole, decimal_point=decimal_point
        )
        return numbers, ambiguous
    text = as_text(values).str.replace("\u2212", "-")
    by_point = _read(text, decimal=".", thousands=",")
    if not text.str.contains("," if decimal_point else "[.,]").any():
        return by_point, ambiguous
    by_comma = _read(text, decimal=",", thousands=".")

    # One column has one convention. A value that fits only one of them settles it.
    votes = np.isfinite(by_point).sum() - np.isfinite(by_comma).sum()
    if votes or decimal_point:
        return by_comma if votes < 0 else by_point, ambiguous
    differs = np.isfinite(by_point) & np.isfinite(by_comma) & (by_point != by_comma)
    grouped, fractional = np.fmax(by_point, by_comma), np.fmin(by_point, by_comma)
    # Among counts, 1.234 is a thousand and more. So is 1.000, if others have no decimals.
    if whole and ((fractional[differs] % 1).any() or (by_point == by_comma).any()):
        return grouped, ambiguous
    return np.where(differs, np.nan, by_point), differs


def _read(text: pd.Series, decimal: str, thousands: str) -> Floats:
    separator = f"[{thousands}{SPACERS}]"
    digits = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+)"
    fraction = f"[{decimal}][0-9]+"
    number = rf"[-+]?(?:{digits}(?:{fraction}|[{decimal}])?|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?"
    plain = text.where(text.str.fullmatch(number), "nan")
    plain = plain.str.replace(separator, "", regex=True).str.replace(decimal, ".")
    return np.asarray(plain.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan))
