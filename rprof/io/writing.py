"""Writing a table as CSV, at full precision, with text that stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd
import polars as pl  # writes floats twice as fast as Arrow, and on every core

from rprof.io.codes import FORMULA

SIGNED_NUMBER = r"^[-+][0-9]+([.,][0-9]+)*([eE][-+]?[0-9]+)?$"


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    header = _guarded(pd.Series(frame.columns))
    columns, texts = [], [header]
    for _, values in frame.items():
        if values.dtype.kind in "iuf":
            columns.append(pl.from_pandas(values))
        elif values.dtype == "category":
            texts.append(_guarded(pd.Series(values.cat.categories)))
            # A missing value's code is -1, which picks the null at the end.
            levels = texts[-1].clone().extend_constant(None, 1).cast(pl.Categorical)
            columns.append(levels.gather(values.cat.codes.to_numpy()))
        else:
            texts.append(_guarded(values))
            columns.append(texts[-1])
    # Without the mark, Excel reads anything but ASCII as Windows text.
    mark = any((text.str.len_bytes() > text.str.len_chars()).any() for text in texts)
    with path.open("wb") as file:
        # The header is written as a row, since a user's columns may share a name.
        header.to_frame().transpose().write_csv(file, include_header=False, include_bom=mark)
        table = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
        table.write_csv(file, include_header=False)


def _guarded(values: pd.Series) -> pl.Series:
    text = pl.from_pandas(values.astype("str")).replace("", None)
    if not (formulas := text.str.contains(f"^{FORMULA.pattern}")).any():
        return text
    return ("'" + text).zip_with(formulas & ~text.str.contains(SIGNED_NUMBER), text)
