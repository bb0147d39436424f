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
from rprof.tables.raw import HEADER_WITHIN, Cells, Layout, RawTable

ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # UTF-16 counts only with its byte-order mark
DELIMITERS = ",;\t|"
HEAD_BYTES = 1 << 16


class Heading(NamedTuple):
    delimiter: str
    row: int  # counted from 1
    names: list[str]  # one for each field of a data row


def read_delimited(path: Path, layout: Layout, source: str) -> RawTable:
    head, encoding = _decoded(_head(path), source)
    heading = _find_heading(head, layout, source)
    positions = layout.locate(heading.names, source)
    _require_within_limits(path, len(heading.names), source)
    # Latin-1 passes any bytes through, so that only the distinct values need decoding.
    wide = encoding == "utf_16"
    uneven: list[Any] = []

    def parse(*, threads: bool) -> Any:
        def on_uneven_row(row: Any) -> str:
            uneven.append(row)
            return "error" if threads or len(uneven) > limits.MAX_UNEVEN_ROWS else "skip"

        wanted = [str(position) for position in positions.values()]
        with pa.input_stream(path) as stream:
            return pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=[str(i) for i in range(len(heading.names))],
                    skip_rows=heading.row,
                    encoding=encoding if wide else "latin-1",
                    block_size=limits.MAX_LINE_BYTES,
                    use_threads=threads,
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

    try:
        table = parse(threads=True)
    except pa.ArrowInvalid as error:
        if not uneven:
            raise InputError(
                f"{source}: a quote is never closed, or a line is past the limit of "
                f"{limits.MAX_LINE_BYTES >> 20} MB ({error})."
            ) from None
        uneven = []
        table = parse(threads=False)  # only a single thread can number the uneven rows

    numbers = pd.RangeIndex(heading.row + 1, heading.row + 1 + len(table) + len(uneven))
    return RawTable.of(
        source,
        heading.names,
        positions,
        {name: _cells(table[str(position)], wide, source) for name, position in positions.items()},
        numbers.delete([row.number - numbers.start for row in uneven]) if uneven else numbers,
        malformed=tuple(
            (
                row.number,
                f"{row.actual_columns} fields, not {row.expected_columns}: {row.text[:80]!r}",
            )
            for row in uneven
            if row.text.strip(DELIMITERS + ' "\x1a')
        ),
        decimal_point=heading.delimiter == ",",
    )


def _require_within_limits(path: Path, columns: int, source: str) -> None:
    """Measure the unpacked file a block at a time, before any of it is held in memory."""
    size = lines = 0
    with pa.input_stream(path) as stream:
        while block := stream.read(limits.MAX_LINE_BYTES):
            size += len(block)
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            limits.require_within(source, rows=lines, size=size, cells=lines * columns)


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
    found = [layout.find_header(rows[:HEADER_WITHIN]) for rows in readings]
    choice = max(range(len(found)), key=lambda i: found[i][0])
    position = found[choice][1]
    names, *below = readings[choice][position:]
    first = next((cells for cells in below if any(cells)), names)
    if len(first) == len(names) + 1:
        if not first[-1].strip():  # a delimiter ends each row
            names = [*names, ""]
        elif lines[position + 1].startswith('"1"'):  # R's write.table leaves row names unheaded
            names = ["", *names]
    return Heading(DELIMITERS[choice], position + 1, names)


def _cells(column: Any, decoded: bool, source: str) -> Cells:
    column = column.combine_chunks()
    values = pd.Series(column.dictionary, dtype="str")
    if not decoded and (raw := values.str.contains(r"[^\x00-\x7f]")).any():
        pieces = [value.encode("latin-1") for value in values[raw]]
        encoding = _decoded(b"\n".join(pieces), source)[1]
        values[raw] = [piece.decode(encoding) for piece in pieces]
    return Cells.compact(column.indices.to_numpy(), values)
