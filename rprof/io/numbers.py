"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5 and 1e+05."""

import numpy as np
import pandas as pd
import pyarrow as pa

from rprof.arrays import Floats
from rprof.io.conventions import Verdict, enough, settle
from rprof.io.raw import Cells, as_text, matching
from rprof.settings.reading import reading_settings

SPACERS = " '\u2019"
HAS_DECIMALS = r"[.,](?:[0-9]{1,2}|[0-9]{4,})$|^(?:0|[0-9]{4,})[.,]"


def parse_numbers(cells: Cells, *, whole: bool, decimal_point: bool) -> Verdict:
    """Each distinct value's number. `decimal_point` is whether the file's form implies one."""
    values, nothing = cells.values, np.zeros(len(cells.values), dtype=bool)
    if values.dtype.kind in "iuf":
        return Verdict(values.to_numpy(dtype=float, na_value=np.nan), nothing)
    text = as_text(values)
    if values.dtype == "str" and matching(text, "^[0-9]+$").all():
        return Verdict(np.array(pa.array(text.array).cast(pa.float64())), nothing)
    text = text.str.replace("\u2212", "-")
    # A sheet can mix true numbers with numbers stored as text.
    typed = values.map(type).isin([int, float]).to_numpy() if values.dtype == object else nothing

    def reading(decimal: str, thousands: str) -> Floats:
        numbers = _read(text, decimal, thousands)
        numbers[typed] = values[typed].to_numpy(dtype=float)
        return numbers

    stated = reading_settings().decimal
    if stated or not text[~typed].str.contains("," if decimal_point else "[.,]").any():
        return Verdict(reading(",", ".") if stated == "comma" else reading(".", ","), nothing)
    by_point, by_comma, rows = reading(".", ","), reading(",", "."), cells.rows()
    if whole and not decimal_point and not text.str.contains(HAS_DECIMALS).any():
        # Among counts 1.234 is a thousand and more. So is 1.000, where others have no decimals.
        doubtful = (np.abs(by_point - by_comma) > 0) & (np.fmin(by_point, by_comma) % 1 == 0)
        if not doubtful.any() or enough(rows[~doubtful].sum(), rows[doubtful].sum()):
            return Verdict(np.fmax(by_point, by_comma), nothing)
    return settle(by_point, by_comma, rows, presumed=decimal_point)


def _read(text: pd.Series, decimal: str, thousands: str) -> Floats:
    separator = f"[{thousands}{SPACERS}]"
    digits = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+)"
    fraction = f"[{decimal}][0-9]+"
    number = rf"[-+]?(?:{digits}(?:{fraction}|[{decimal}])?|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?"
    plain = text.where(text.str.fullmatch(number), "nan")
    plain = plain.str.replace(separator, "", regex=True).str.replace(decimal, ".")
    return np.array(plain.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan))
