"""Writing a table as CSV, at full precision, with text that stays text in a spreadsheet."""

import codecs
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rprof.io.codes import FORMULA

SIGNED_NUMBER = r"^ *[-+][0-9]+([.,][0-9]+)*([eE][-+]?[0-9]+)?$"
BATCH = 1 << 15


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Arrow's own writer quotes every text or none, so the fields are joined here."""
    header = _fields(frame.columns)
    columns = [_column(values) for _, values in frame.items()]
    texts = [header, *(c.dictionary if pa.types.is_dictionary(c.type) else c for c in columns)]
    # Without the mark, Excel reads anything but ASCII as Windows text.
    mark = any(
        pc.any(pc.invert(pc.string_is_ascii(text))).as_py()
        for text in texts
        if pa.types.is_large_string(text.type)
    )

    def lines(start: int) -> Any:
        fields = [_spelled(column.slice(start, BATCH)) for column in columns]
        fields[-1] = _joined(fields[-1], "\n", "")
        rows = _joined(*fields, ",")
        return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]

    with path.open("wb") as file, ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        file.write(codecs.BOM_UTF8 * mark + f"{','.join(header.to_pylist())}\n".encode())
        file.writelines(pool.map(lines, range(0, len(frame), BATCH)))


def _column(values: pd.Series) -> Any:
    if values.dtype == "category":
        codes = values.cat.codes.to_numpy()
        levels = _fields(values.cat.categories)
        return pa.DictionaryArray.from_arrays(codes, levels, mask=codes < 0)
    return _array(values) if values.dtype.kind in "iuf" else _fields(values)


def _fields(values: pd.Series | pd.Index) -> Any:
    """Text with an apostrophe before a formula, and quotes only where they are needed."""
    text = _array(values.astype("str")).cast(pa.large_string()).fill_null("")
    formula = pc.match_substring_regex(text, f"^{FORMULA.pattern}")
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(text, SIGNED_NUMBER))
        text = pc.if_else(formula, _joined("'", text, ""), text)
    if pc.any(special := pc.match_substring_regex(text, '[",\r\n]')).as_py():
        quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(special, quoted, text)
    return text


def _spelled(column: Any) -> Any:
    text = column.cast(pa.large_string())
    if pa.types.is_floating(column.type):  # 2.0, so that it reads back as a float
        numbers = column.to_numpy(zero_copy_only=False)
        if (whole := (np.trunc(numbers) == numbers) & (np.abs(numbers) < 1e10)).any():
            return pc.if_else(whole, _joined(text, ".0", ""), text)
    return text


def _array(values: pd.Series | pd.Index) -> Any:
    array = pa.array(values, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _joined(*parts: Any) -> Any:
    """Row by row, with the last part as the separator and nothing for a missing value."""
    typed = [pa.scalar(x, pa.large_string()) if isinstance(x, str) else x for x in parts]
    return pc.binary_join_element_wise(*typed, null_handling="replace")
