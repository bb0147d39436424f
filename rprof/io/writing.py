"""Writing a table as CSV, at full precision, with text that stays text in a spreadsheet."""

import codecs
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.types import is_dictionary, is_floating, is_large_string

from rprof.io.codes import FORMULA
from rprof.io.raw import is_ascii
from rprof.io.threads import in_threads

SIGNED_NUMBER = r"^ *[-+][0-9]+([.,][0-9]+)*([eE][-+]?[0-9]+)?$"
BLANK = pa.array([""], pa.large_string())
BATCH = 1 << 15
MOST_SPELLINGS = (1 << 16) - 1  # so that a uint16 can number them


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Arrow's own writer quotes every text or none, so the fields are joined here."""
    header = _escaped(_text(frame.columns))
    columns = _columns(frame)
    texts = [header, *(c.dictionary if is_dictionary(c.type) else c for c in columns)]
    # Without the mark, Excel reads anything but ASCII as Windows text.
    mark = not all(is_ascii(text) for text in texts if is_large_string(text.type))

    def lines(start: int) -> Any:
        fields = [_spelled(column.slice(start, BATCH)) for column in columns]
        if not is_dictionary(columns[-1].type):
            fields[-1] = _ended(fields[-1])
        rows = _joined(*fields, ",")
        return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]

    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8 * mark + f"{','.join(header.to_pylist())}\n".encode())
        file.writelines(in_threads(lines, range(0, len(frame), BATCH)))


def _columns(frame: pd.DataFrame) -> list[Any]:
    """Neighbours that have few values become one column, whose every value is spelled once."""
    few = min(len(frame) // 8, MOST_SPELLINGS)
    columns: list[Any] = []
    for _, values in frame.items():
        column = _column(values, few)
        sizes = [len(c.dictionary) for c in (*columns[-1:], column) if is_dictionary(c.type)]
        if len(sizes) == 2 and sizes[0] * sizes[1] <= few:
            column = _paired(columns.pop(), column)
        columns.append(column)
    if columns and is_dictionary(columns[-1].type):
        columns[-1] = _coded(columns[-1].indices, _ended(columns[-1].dictionary))
    return columns


def _column(values: pd.Series, few: int) -> Any:
    if isinstance(levels := values.array, pd.Categorical):
        texts = pa.concat_arrays([BLANK, _escaped(_text(levels.categories))])
        return _coded(levels.codes + 1, texts)  # a blank's code is -1
    if values.dtype.kind not in "iuf":
        return _text(values)
    if few and (numbers := values.to_numpy()).dtype.kind in "iu":
        low, high = int(numbers.min()), int(numbers.max())
        if high - low < few:
            texts = _spelled(pa.array(np.arange(low, high + 1, dtype=numbers.dtype)))
            return _coded(
                np.subtract(numbers, numbers.min(), dtype=np.uint16, casting="unsafe"), texts
            )
    return _array(values)


def _paired(left: Any, right: Any) -> Any:
    width = len(right.dictionary)
    first, second = np.divmod(np.arange(len(left.dictionary) * width), width)
    codes = np.multiply(left.indices.to_numpy(), width, dtype=np.uint16, casting="unsafe")
    np.add(codes, right.indices.to_numpy(), out=codes, casting="unsafe")
    return _coded(codes, _joined(left.dictionary.take(first), right.dictionary.take(second), ","))


def _coded(codes: Any, texts: Any) -> Any:
    return pa.DictionaryArray.from_arrays(codes, texts, safe=False)


def _ended(texts: Any) -> Any:
    return _joined(texts, "\n", "")


def _text(values: pd.Series | pd.Index) -> Any:
    return _array(values.astype("str")).cast(pa.large_string()).fill_null("")


def _escaped(text: Any) -> Any:
    """Text with an apostrophe before a formula, and quotes only where they are needed."""
    formula = pc.match_substring_regex(text, f"^{FORMULA.pattern}")
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(text, SIGNED_NUMBER))
        text = pc.if_else(formula, _joined("'", text, ""), text)
    if pc.any(special := pc.match_substring_regex(text, '[",\r\n]')).as_py():
        quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(special, quoted, text)
    return text


def _spelled(column: Any) -> Any:
    if is_large_string(column.type):
        return _escaped(column)
    text = column.cast(pa.large_string())
    if is_floating(column.type):  # 2.0, so that it reads back as a float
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
