"""Writing a table as CSV, at full precision, with text that stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd
import polars as pl  # writes floats twice as fast as Arrow, and on every core

from rprof.tables.codes import FORMULA, guarded


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    header = [guarded(str(name)) for name in frame.columns]
    columns, plain = [], all(name.isascii() for name in header)
    for name, (_, values) in zip(header, frame.items(), strict=True):
        if values.dtype.kind in "iuf":
            columns.append(pl.from_pandas(values).alias(name))
            continue
        if values.dtype == "str":  # may be all different, so not worth a table of levels
            text = pl.from_pandas(values).alias(name).replace("", None)
            plain &= not text.str.contains(r"[^\x00-\x7f]").any()
            columns.append(text.str.replace(f"^{FORMULA.pattern}", "'$0"))
            continue
        distinct = pd.Categorical(values)
        levels = [guarded(str(level)) or None for level in distinct.categories]
        plain &= all(level.isascii() for level in levels if level)
        # A missing value's code is -1, which picks the None at the end.
        columns.append(pl.Series(name, [*levels, None], pl.Categorical).gather(distinct.codes))
    with path.open("wb") as file:
        # Without the mark, Excel reads anything but ASCII as Windows text.
        pl.DataFrame(columns).write_csv(file, include_bom=not plain)
