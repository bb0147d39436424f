"""Reading a delimited text file, however it was saved."""

import csv
import io
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from rprof.errors import InputError
from rprof.tables import limits
from rprof.tables.raw import Cells, Layout, RawTable

DELIMITERS = ",;\t|"
HEAD_BYTES = 1 << 16
HEADER_WITHIN = 50  # rows


class Heading(NamedTuple):
    delimiter: str
    row: int  # counted from 1
    names: list[str]  # one for each field of a data row


def read_delimited(path: Path, layout: Layout, source: str) -> RawTable:
    with pa.input_stream(path) as stream:
        head, encoding = _decoded(stream.read(HEAD_BYTES), source)
    heading = _find_heading(head, layout, source)
    positions = layout.locate(heading.names, source)
    skipped: list[int] = []
    malformed: list[tuple[int, str]] = []

    def on_uneven_row(row: Any) -> str:
        skipped.append(row.number)
        if row.text.strip(DELIMITERS + ' "\x1a'):
            fields = f"{row.actual_columns} fields, not {row.expected_columns}"
            malformed.append((row.number, f"{fields}: {row.text[:80]!r}"))
        return "skip" if len(skipped) <= limits.MAX_UNEVEN_ROWS else "error"

    # Fields stay as bytes until the distinct values are known. Latin-1 hands them on unchanged,
    # and lets an uneven row be shown whatever it holds.
    wide = encoding.startswith("utf_16")
    wanted = [str(position) for position in positions.values()]
    with pa.input_stream(path) as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(len(heading.names))],
                skip_rows=heading.row,
                encoding=encoding if wide else "utf8",
                block_size=limits.MAX_LINE_BYTES,
                use_threads=False,  # uneven rows are numbered only without threads
            ),
            pyarrow.csv.ParseOptions(
                delimiter=heading.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.dictionary(pa.int32(), pa.binary())),
            ),
        )
        batches, rows = [], 0
        for batch in reader:
            batches.append(batch)
            rows += len(batch)
            limits.require_within(source, rows=rows, size=len(batches) * limits.MAX_LINE_BYTES)

    table = pa.Table.from_batches(batches, reader.schema)
    cells = {name: _cells(table[str(position)], source) for name, position in positions.items()}
    numbers = pd.RangeIndex(heading.row + 1, heading.row + 1 + rows + len(skipped))
    return RawTable.of(
        source,
        heading.names,
        positions,
        cells,
        numbers.difference(skipped) if skipped else numbers,
        malformed=tuple(malformed),
        decimal_point=heading.delimiter == ",",
    )


def _decoded(data: bytes, source: str) -> tuple[str, str]:
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9).best()
    if match is None:
        raise InputError(f"{source}: not UTF-8, UTF-16 or Windows text. Save it as CSV UTF-8.")
    return str(match), match.encoding


def _find_heading(head: str, layout: Layout, source: str) -> Heading:
    """The header is the row, under any delimiter, that names the most of the wanted columns."""
    if not head.strip():
        raise InputError(f"{source}: the file is empty.")
    lines = list(islice(io.StringIO(head, newline=None), HEADER_WITHIN + 1))
    readings = [[next(csv.reader([line], delimiter=d), []) for line in lines] for d in DELIMITERS]
    _, _, position, choice = max(
        (layout.likeness(cells), len(cells) > 1, -position, -choice)
        for choice, rows in enumerate(readings)
        for position, cells in enumerate(rows[:HEADER_WITHIN])
    )
    names, *below = readings[-choice][-position:]
    first = next((cells for cells in below if any(cells)), names)
    if len(first) == len(names) + 1:
        if not first[-1].strip():  # a delimiter ends each row
            names = [*names, ""]
        elif lines[1 - position].startswith('"1"'):  # R's write.table gives row names no heading
            names = ["", *names]
    return Heading(DELIMITERS[-choice], 1 - position, names)


def _cells(column: Any, source: str) -> Cells:
    column = column.combine_chunks()
    distinct = column.dictionary
    joined = distinct.buffers()[2].to_pybytes() if len(distinct) and distinct.buffers()[2] else b""
    if joined.isascii():
        text = distinct.cast(pa.string())
    else:
        encoding = _decoded(b"\n".join(distinct.to_pylist()), source)[1]
        text = [value.decode(encoding) for value in distinct.to_pylist()]
    smallest = np.min_scalar_type(len(distinct))
    return Cells(column.indices.to_numpy().astype(smallest), pd.Series(text, dtype="str"))
