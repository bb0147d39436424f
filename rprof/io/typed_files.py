"""Excel workbooks and Parquet files, whose cells already have types."""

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


def read_workbook(path: Path, layout: Layout, source: str) -> RawTable:
    """The one sheet that has the wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _require_small_workbook(path, source)
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: rows
                for name in book.sheet_names
                if (rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False))
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{source}: not a readable Excel workbook ({error}).") from None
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


def _require_small_workbook(path: Path, source: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            size = limits.MAX_WORKBOOK_BYTES >> 30
            raise InputError(f"{source}: past the limit of {size} GB, unpacked. Save it as CSV.")
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            rows = columns = 0
            with archive.open(name) as sheet:
                while block := sheet.read(1 << 22):
                    letters = set(re.findall(rb'c r="([A-Z]+)', block))
                    columns = max([columns, *map(_column_number, letters)])
                    rows = max([rows, *map(int, re.findall(rb'row r="(\d+)', block))])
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
    positions = layout.locate(header, source)
    with pyarrow.parquet.ParquetFile(path, read_dictionary=header) as file:
        cells = {name: _cells(file.read([header[i]])[0]) for name, i in positions.items()}
    return RawTable.of(source, header, positions, cells, pd.RangeIndex(1, rows + 1))


def _cells(column: Any) -> Cells:
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64())
    return Cells.of(column.to_pandas())
