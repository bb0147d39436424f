"""Excel workbooks and Parquet files, whose cells already have types."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rprof.errors import InputError, listed
from rprof.io import limits
from rprof.io.layout import HEADER_WITHIN, Layout
from rprof.io.raw import Cells, RawTable

TEXT = (pa.string(), pa.large_string())


def read_workbook(path: Path, layout: Layout, source: str) -> RawTable:
    """The one visible sheet that has the wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_filelike(_unpacked(path, source)) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = {
                name: rows
                for name in shown
                if (rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False))
            }
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{source}: not a readable Excel workbook. Save it again as .xlsx, with no password."
        ) from None
    if not sheets:
        raise InputError(f"{source}: the file is empty.")
    found = {
        name: layout.find_header([list(map(str, row)) for row in rows[:HEADER_WITHIN]])
        for name, rows in sheets.items()
    }
    best = [name for name in found if found[name][0] == max(found.values())[0]]
    header, *rows = sheets[best[0]][found[best[0]][1] :]
    layout.locate(list(map(str, header)), source)
    if len(best) > 1:
        raise InputError(f"{source}: sheets {listed(best)} each hold this table. Keep one a file.")
    first = found[best[0]][1] + 2
    frame = pd.DataFrame(rows, columns=pd.Index(header, dtype=object), dtype=object)
    return RawTable.from_frame(frame, layout, source, pd.RangeIndex(first, first + len(rows)))


def _unpacked(path: Path, source: str) -> io.BytesIO:
    """The workbook, with errors such as #REF! marked as text: calamine reads them as blanks."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as unpacked:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            size = limits.MAX_WORKBOOK_BYTES >> 30
            raise InputError(f"{source}: past the limit of {size} GB, unpacked. Save it as CSV.")
        for name in archive.namelist():
            part = archive.read(name)
            if "worksheets/" in name:
                _require_small_sheet(part, source)
                part = re.sub(rb' t="e"(?=[^<>]*>)', b' t="str"', part)
            unpacked.writestr(name, part)
    copy.seek(0)
    return copy


def _require_small_sheet(sheet: bytes, source: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can exhaust memory."""
    rows = max(map(int, re.findall(rb'row r="(\d+)', sheet)), default=0)
    columns = max(map(_column_number, set(re.findall(rb'c r="([A-Z]+)', sheet))), default=0)
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"{source}: a sheet of {rows:,} rows by {columns:,} columns is past the limit "
            f"of {limits.MAX_SHEET_CELLS:,} cells. Clear stray cells, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(letters)))


def read_parquet(path: Path, layout: Layout, source: str) -> RawTable:
    import pyarrow.parquet

    metadata, header = pyarrow.parquet.read_metadata(path), pyarrow.parquet.read_schema(path).names
    size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    rows = metadata.num_rows
    limits.require_within(source, rows=rows, size=size, cells=rows * len(header))
    leaves = [column.path for column in metadata.schema]
    with pyarrow.parquet.ParquetFile(path, read_dictionary=leaves) as file:

        def cells_at(places: Any) -> list[Cells]:
            return [_cells(file.read([header[i]])[0]) for i in places]

        positions = layout.locate(header, source)
        cells = dict(zip(positions, cells_at(positions.values()), strict=True))
        return RawTable.of(source, layout, header, cells, pd.RangeIndex(1, rows + 1), cells_at)


def _cells(column: Any) -> Cells:
    if pa.types.is_dictionary(column.type) and column.type.value_type in TEXT and len(column):
        encoded = column.combine_chunks()  # a million ids are slow to make into Python's strings
        codes, used = pd.factorize(encoded.indices.cast(pa.int64()).fill_null(-1).to_numpy())
        values = encoded.dictionary.take(pa.array(used, mask=used < 0))
        return Cells.compact(codes, pd.Series(values, dtype="str"))
    if pa.types.is_nested(column.type):
        return Cells.of(pd.Series([x if x is None else str(x) for x in column.to_pylist()]))
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64())
    return Cells.of(column.to_pandas(integer_object_nulls=True))
