"""Reading a delimited text file. Arrow parses it, and every line is accounted for."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from rprof.errors import InputError
from rprof.io import limits
from rprof.io.layout import HEADER_WITHIN, Layout
from rprof.io.raw import Cells, RawTable
from rprof.io.threads import in_threads

ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # UTF-16 counts only with its byte-order mark
DELIMITERS = ",;\t|"
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))


class Heading(NamedTuple):
    delimiter: str
    rows: int  # up to and including the header
    lines: int  # more than the rows, if a heading is wrapped
    names: list[str]  # one for each field of a data row


def read_delimited(path: Path, layout: Layout, source: str) -> RawTable:
    lines = _count_lines(path, source)
    with pa.input_stream(path) as stream:
        data = _as_utf8(stream.read(), source)
    heading = _find_heading(data, layout, source)
    positions = layout.locate(heading.names, source)
    limits.require_within(source, cells=lines * len(heading.names))

    batches = None
    uneven: dict[int, str] = {}
    with suppress(pa.ArrowInvalid):
        batches = _parse(data, heading, positions.values(), regular=True)
    first, rows = heading.rows + 1, lines + (not data.endswith(b"\n")) - heading.lines
    if batches is None or sum(len(batch[0]) for batch in batches) != rows:
        rows, uneven = _irregular_rows(data, heading, source)  # some line is not exactly one row
        batches = _parse(data, heading, positions.values(), regular=False) if rows else []
    numbers, named = pd.RangeIndex(first, first + rows), layout.types
    cells = {
        name: Cells.of_arrow([batch[i] for batch in batches], distinct=name in named)
        for i, name in enumerate(positions)
    }

    def other_cells(places: list[int]) -> Iterator[Cells]:
        columns = zip(*_parse(data, heading, places, regular=False), strict=True)
        return (Cells.of_arrow(chunks, distinct=False) for chunks in columns)

    return RawTable.of(
        source,
        layout,
        heading.names,
        cells,
        numbers.delete([row - first for row in uneven]) if uneven else numbers,
        other_cells,
        malformed=tuple((row, fault) for row, fault in uneven.items() if fault),
        decimal_point=heading.delimiter == ",",
    )


def _count_lines(path: Path, source: str) -> int:
    """Measure the unpacked file a block at a time, before any of it is held in memory."""
    size = lines = 0
    with pa.input_stream(path) as stream:
        while block := stream.read(limits.MAX_LINE_BYTES):
            size += len(block)
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            limits.require_within(source, rows=lines, size=size)
    return lines


def _as_utf8(data: bytes, source: str) -> bytes:
    if data.isascii():
        return data
    from charset_normalizer import from_bytes

    valid = from_bytes(data, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    if not valid:
        raise InputError(f"{source}: not UTF-8, UTF-16 or Windows text. Save it as CSV UTF-8.")
    return str(min(valid, key=lambda match: ENCODINGS.index(match.encoding))).encode()


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _find_heading(data: bytes, layout: Layout, source: str) -> Heading:
    """The header is the row, under any delimiter, that names the most of the wanted columns."""
    head = list(islice(_lines(data), HEADER_WITHIN + 1))
    if not "".join(head).strip():
        raise InputError(f"{source}: the file is empty.")
    readings = {}
    for delimiter in DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter)
        readings[delimiter] = [(cells, reader.line_num) for cells in reader]
    found = {d: layout.find_header([cells for cells, _ in readings[d]]) for d in DELIMITERS}
    delimiter = max(found, key=lambda d: found[d][0])
    position = found[delimiter][1]
    (names, line), *below = readings[delimiter][position:]
    if 0 < len(layout.unheaded) <= len(names) and names[0].isdigit():
        return Heading(delimiter, 0, 0, [*layout.unheaded, *[""] * len(names)][: len(names)])
    first = next((cells for cells, _ in below if any(cells)), names)
    if len(first) == len(names) + 1:
        if not first[-1].strip():  # a delimiter ends each row
            names = [*names, ""]
        elif head[line].startswith('"1"'):  # R's write.table leaves row names unheaded
            names = ["", *names]
    return Heading(delimiter, position + 1, line, names)


def _parse(
    data: bytes, heading: Heading, positions: Iterable[int], *, regular: bool
) -> list[list[Any]]:
    """Batches of rows, as columns of encoded text. A `regular` file has a full row on each line."""
    wanted = [str(position) for position in positions]
    reader = pyarrow.csv.open_csv(
        pa.py_buffer(data),
        pyarrow.csv.ReadOptions(
            column_names=[str(i) for i in range(len(heading.names))],
            skip_rows=heading.lines,
            block_size=limits.MAX_LINE_BYTES,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=heading.delimiter,
            newlines_in_values=not regular,
            ignore_empty_lines=False,
            invalid_row_handler=None if regular else lambda _: "skip",
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            check_utf8=False,
        ),
    )
    return list(in_threads(lambda batch: list(map(_encoded, batch.columns)), reader))


def _encoded(texts: Any) -> Any:
    """Most columns then take a byte a row."""
    encoded = texts.dictionary_encode()
    codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
    return pa.DictionaryArray.from_arrays(codes, encoded.dictionary, safe=False)


def _irregular_rows(data: bytes, heading: Heading, source: str) -> tuple[int, dict[int, str]]:
    """How many rows there are, and the fault of each that Arrow will skip: none, if it is blank.

    A stray quote is valid CSV, and makes one cell of every line up to the next quote. It shows
    in a cell whose lines are themselves as wide as the table.
    """
    width, delimiter, row = len(heading.names), heading.delimiter, heading.rows
    uneven: dict[int, str] = {}
    reader, line = csv.reader(islice(_lines(data), heading.lines, None), delimiter=delimiter), 0
    for row, cells in enumerate(reader, heading.rows + 1):
        if reader.line_num > line + 1:
            lines = [text for text in delimiter.join(cells).splitlines() if text.strip()]
            whole = sum(text.count(delimiter) >= width - 1 for text in lines)
            if len(cells) != width or (width > 1 and whole > max(1, len(lines) / 2)):
                raise InputError(
                    f"{source}: a quote is never closed on row {row}, and would swallow the "
                    f'{reader.line_num - line - 1:,} after it. Remove that ", or save the table '
                    "as .xlsx."
                )
        line = reader.line_num
        if cells and len(cells) != width:
            blank = not "".join(cells).strip(DELIMITERS + " \x1a")
            uneven[row] = "" if blank else f"{len(cells)} fields, not {width}"
            if len(uneven) > limits.MAX_UNEVEN_ROWS:
                raise InputError(
                    f"{source}: over {limits.MAX_UNEVEN_ROWS:,} rows do not have the header's "
                    f"{width} fields, starting with row {next(iter(uneven))}."
                )
    return row - heading.rows, uneven
