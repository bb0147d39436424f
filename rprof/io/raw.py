"""A table as it arrived, before any checks: the wanted columns, and where each row came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rprof.arrays import Ints, Mask
from rprof.errors import InputError
from rprof.io.codes import FORMULA, unguarded
from rprof.io.layout import Layout


class Cells(NamedTuple):
    """A column as its distinct values and an index into them, so each value is parsed once.

    The values are in the order of their first rows.
    """

    codes: NDArray[Any]
    values: pd.Series

    @classmethod
    def of(cls, column: Any) -> "Cells":
        codes, values = pd.factorize(column, use_na_sentinel=False)
        dated = values.dtype.kind == "M"  # NumPy has no time zones
        return cls.compact(codes, pd.Series(values if dated else np.asarray(values)))

    @classmethod
    def of_arrow(cls, chunks: Sequence[Any], *, distinct: bool = True) -> "Cells":
        """From chunks of dictionary-encoded text.

        A column that is only passed on need not be `distinct`, which is slow for a million ids.
        """
        values = pa.chunked_array([chunk.dictionary for chunk in chunks], pa.string())
        if distinct:
            merged = values.dictionary_encode().combine_chunks()
            numbers, values = merged.indices.to_numpy(), merged.dictionary
        else:
            numbers = np.arange(len(values))
        numbers = numbers.astype(np.min_scalar_type(len(values)))
        own = np.split(numbers, np.cumsum([len(chunk.dictionary) for chunk in chunks], dtype=int))
        codes = [x.take(chunk.indices.to_numpy()) for x, chunk in zip(own, chunks, strict=False)]
        return cls(np.concatenate(codes or [numbers]), pd.Series(values, dtype="str"))

    @classmethod
    def compact(cls, codes: NDArray[Any], values: pd.Series) -> "Cells":
        return cls(codes.astype(np.min_scalar_type(len(values))), values)

    def keeping(self, rows: Mask) -> "Cells":
        codes, kept = pd.factorize(self.codes[rows])
        return self.compact(codes, self.values.iloc[kept].reset_index(drop=True))

    def rows(self) -> Ints:
        """How many rows hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def texts(self) -> pd.Series:
        """Each row's text."""
        return as_text(self.values).iloc[self.codes]

    def shown(self, row: int) -> Any:
        return self.values.iloc[self.codes[row]]


@dataclass(frozen=True)
class RawTable:
    source: str
    layout: Layout
    cells: dict[str, Cells]
    row_labels: pd.Index  # as a spreadsheet numbers them, or a DataFrame's index
    headers: dict[str, str]  # the table's own name for each column
    unused: tuple[str, ...]
    positions: dict[str, int]
    # Rows with the wrong number of fields: the row number, and what is wrong.
    malformed: tuple[tuple[int, str], ...] = ()
    # False where the file's form allows a decimal comma.
    decimal_point: bool = True

    def __len__(self) -> int:
        return len(self.row_labels)

    def verbatim(self) -> pd.DataFrame:
        """The columns that were read, in their own order, under their own names, unchanged."""
        names = sorted(self.cells, key=self.positions.__getitem__)
        columns = [_unchanged(*self.cells[name]) for name in names]
        frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
        return frame.set_axis(pd.Index([unguarded(self.headers[n]) for n in names]), axis="columns")

    @classmethod
    def of(
        cls,
        source: str,
        layout: Layout,
        header: Sequence[str],
        cells: dict[str, Cells],
        row_labels: pd.Index,
        cells_at: Callable[[list[int]], Iterable[Cells]],
        **details: Any,
    ) -> "RawTable":
        """Assemble a table, without its blank rows or any repeats of its header.

        `cells_at` reads other columns, to tell a blank row from one that lacks what is wanted.
        """
        positions = layout.locate(header, source)
        headers = {name: header[position].strip() for name, position in positions.items()}
        spare = [i for i in range(len(header)) if i not in positions.values()]
        if cells and not layout.every_row:
            blank = _rows_reading((column, "") for column in cells.values())
            if spare and blank.any():
                blank = blank & _rows_reading((column, "") for column in cells_at(spare))
            dropped = blank | _rows_reading((cells[name], headers[name]) for name in cells)
            if dropped.any():
                cells = {name: column.keeping(~dropped) for name, column in cells.items()}
                row_labels = row_labels[~dropped]
        unused = tuple(filter(None, (header[i].strip() for i in spare)))
        return cls(source, layout, cells, row_labels, headers, unused, positions, **details)

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, layout: Layout, source: str, row_labels: pd.Index | None = None
    ) -> "RawTable":
        """`row_labels` is given for a table from a file, whose text may hold decimal commas."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"{source} must be a pandas DataFrame, not {type(frame).__name__}.")
        header = [str(name) for name in frame.columns]
        positions = layout.locate(header, source)
        cells = {name: Cells.of(frame.iloc[:, position]) for name, position in positions.items()}
        labels = frame.index if row_labels is None else row_labels

        def cells_at(places: list[int]) -> Iterable[Cells]:
            return (Cells.of(frame.iloc[:, i].astype("str")) for i in places)

        point = row_labels is None
        return cls.of(source, layout, header, cells, labels, cells_at, decimal_point=point)


def _unchanged(codes: NDArray[Any], values: pd.Series) -> Any:
    if values.dtype.kind in "iuf":
        return values.to_numpy()[codes]
    text = values if values.dtype == "str" else values.map(_spelled).astype("str")
    if text.str.startswith("'").any():
        text = text.str.replace(f"^'({FORMULA.pattern})", r"\1", regex=True)
    if len(text) == len(codes):  # every row has its own value, so they are in order
        return text.array
    return (pd.Categorical(text) if len(text) < len(codes) / 100 else text.array).take(codes)


def _rows_reading(columns: Iterable[tuple[Cells, str]]) -> Any:
    """The rows in which every column has its given text. One False stands for none."""
    rows = np.True_
    for (codes, values), text in columns:
        if not (matches := (words_in(values) == text).to_numpy()).any():
            return np.False_
        rows = rows & matches[codes]
    return rows


def words_in(values: pd.Series) -> pd.Series:
    """Enough of `as_text` to spot blanks and words, without spelling out a million numbers."""
    if values.dtype.kind in "biuf":
        return pd.Series(np.where(values.isna(), "", "0"), dtype="str")
    return as_text(values)


def as_text(values: pd.Series) -> pd.Series:
    """Values as trimmed text, with "" for a missing one and 600 for 600.0."""
    if values.dtype != "str":
        values = (values if values.dtype.kind == "M" else values.map(_spelled)).astype("str")
    text = pa.array(values.array).fill_null("")
    if not is_ascii(text):  # full-width digits, and spaces of every kind
        text = pa.array(values.fillna("").str.normalize("NFKC").array)
    return pd.Series(pc.utf8_trim_whitespace(text), values.index, "str")


def is_ascii(text: Any) -> bool:
    return not pc.any(pc.invert(pc.string_is_ascii(text))).as_py()


def matching(text: pd.Series, pattern: str) -> Mask:
    """Like `str.contains`, which spends longer on the pattern than on a column's few values."""
    return np.asarray(pc.match_substring_regex(pa.array(text.array), pattern))


def _spelled(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, timedelta):  # a time that Excel formats as [h]:mm
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
