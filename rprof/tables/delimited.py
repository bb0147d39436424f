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

ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # UTF-16 counts only with its byte-order mark
DELIMITERS = ",;\t|"
HEAD_BYTES = 1 << 16
HEADER_WITHIN = 50  # rows


class Heading(NamedTuple):
    delimiter: str
    row: int  # counted from 1
    names: list[str]  # one for each field of a data row


def read_delimited(path: Path, layout: Layout, source: str) -> RawTable:
    head, encoding = _decoded(_head(path), source)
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

    # Latin-1 passes any bytes through, so that only the distinct values need decoding.
    wide = encoding == "utf_16"
    wanted = [str(position) for position in positions.values()]
    with pa.input_stream(path) as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(len(heading.names))],
                skip_rows=heading.row,
                encoding=encoding if wide else "latin-1",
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
                column_types=dict.fromkeys(wanted, pa.dictionary(pa.int32(), pa.string())),
            ),
        )
        batches, rows = [], 0
        for batch in reader:
            batches.append(batch)
            rows += len(batch)
            limits.require_within(source, rows=rows, size=len(batches) * limits.MAX_LINE_BYTES)

    table = pa.Table.from_batches(batches, reader.schema)
    cells = {
        name: _cells(table[str(position)], wide, source) for name, position in positions.items()
    }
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


def _head(path: Path) -> bytes:
    """The start of the file, stopping short of any character that the cut would split."""
    with pa.input_stream(path) as stream:
        head: bytes = stream.read(HEAD_BYTES)
    end = len(head)
    while len(head) == HEAD_BYTES and end and head[end - 1] >= 0x80:
        end -= 2
    return head[:end]


def _decoded(data: bytes, source: str) -> tuple[str, str]:
    """The text and its encoding: the first of ENCODINGS that the bytes are valid in."""
    valid = from_bytes(data, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    if not valid:
        raise InputError(f"{source}: not UTF-8, UTF-16 or Windows text. Save it as CSV UTF-8.")
    match = min(valid, key=lambda match: ENCODINGS.index(match.encoding))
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


def _cells(column: Any, decoded: bool, source: str) -> Cells:
    column = column.combine_chunks()
    values = pd.Series(column.dictionary, dtype="str")
    if not decoded and (raw := ~values.str.isascii()).any():
        pieces = [value.encode("latin-1") for value in values[raw]]
        encoding = _decoded(b"\n".join(pieces), source)[1]
        values[raw] = [piece.decode(encoding) for piece in pieces]
    return Cells(column.indices.to_numpy().astype(np.min_scalar_type(len(values))), values)
