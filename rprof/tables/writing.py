"""Writing a table as CSV, at full precision, with text that stays text in a spreadsheet."""

import codecs
import csv
import io
import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from rprof.tables.codes import guarded


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    header = [guarded(str(name)) for name in frame.columns]
    columns = [_column(frame.iloc[:, i]) for i in range(frame.shape[1])]
    texts = [c.dictionary.to_pylist() for c in columns if pa.types.is_dictionary(c.type)]
    all_text = "".join(word for words in (header, *texts) for word in words)
    # Arrow quotes either every string or none.
    quoting = "needed" if re.search('[",\r\n]', all_text) else "none"
    first_line = io.StringIO()
    csv.writer(first_line, lineterminator="\n").writerow(header)
    with path.open("wb") as file:
        # Without the mark, Excel reads anything but ASCII as Windows text.
        file.write(b"" if all_text.isascii() else codecs.BOM_UTF8)
        file.write(first_line.getvalue().encode())
        options = pyarrow.csv.WriteOptions(
            include_header=False, batch_size=1 << 14, quoting_style=quoting
        )
        pyarrow.csv.write_csv(pa.Table.from_arrays(columns, header), file, options)


def _column(values: pd.Series) -> Any:
    if values.dtype.kind in "iuf":
        return pa.array(values)
    categories = values.astype("category").cat
    codes = categories.codes.to_numpy()
    levels = pa.array([guarded(str(level)) for level in categories.categories], pa.string())
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), levels)
