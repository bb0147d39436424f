"""Reading a delimited text file, however it was saved."""

import csv
import io
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from rprof.errors import InputError
from rprof.io import limits
from rprof.io.layout import HEADER_WITHIN, Layout
from rprof.io.raw import NOT_ASCII, Cells, RawTable

ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # UTF-16 counts only with its byte-order mark
DELIMITERS = ",;\t|"
SLAB_CHARACTERS = 1 << 22
HEAD_BYTES = 1 << 16


class Heading(NamedTuple):
    delimiter: str
    row: int  # counted from 1
    names: list[str]  # one for each field of a data row


class Slab(NamedTuple):
    """A few megabytes of rows, parsed."""

    rows: int
    columns: list[tuple[NDArray[Any], Any]]  # each as small codes and the text that they index
    uneven: list[Any]


def read_delimited(path: Path, layout: Layout, source: str) -> RawTable:
    head, encoding = _decoded(_head(path), source)
    heading = _find_heading(head, layout, source)
    positions = layout.locate(heading.names, source)
    _require_within_limits(path, len(heading.names), source)

    # Latin-1 passes any bytes through, so that only the distinct values need decoding.
    wide = encoding == "utf_16"
    with io.TextIOWrapper(
        pa.input_stream(path), encoding if wide else "latin-1", newline=""
    ) as text:
        for _ in range(heading.row):
            text.readline()
        slabs = _parse_on_every_core(text, partial(_parse, heading, positions.values(), source))

    first, skipped, malformed = heading.row + 1, [], []
    for slab in slabs:
        for row in slab.uneven:
            skipped.append(number := first + row.number - 1)
            if row.text.strip(DELIMITERS + ' "\x1a'):
                fields = f"{row.actual_columns} fields, not {row.expected_columns}"
                malformed.append((number, f"{fields}: {row.text[:80]!r}"))
        first += slab.rows + len(slab.uneven)
    numbers = pd.RangeIndex(heading.row + 1, first)
    return RawTable.of(
        source,
        heading.names,
        positions,
        {
            name: _cells([s.columns[i] for s in slabs], wide, source)
            for i, name in enumerate(positions)
        },
        numbers.delete([number - numbers.start for number in skipped]) if skipped else numbers,
        malformed=tuple(malformed),
        decimal_point=heading.delimiter == ",",
    )


def _parse_on_every_core(text: TextIO, parse: Callable[[bytes], Slab]) -> list[Slab]:
    """Arrow's own threads cannot number an uneven row, and hold four bytes for every cell."""
    workers = min(pa.cpu_count(), 8)
    parsed: list[Future[Slab]] = []
    with ThreadPoolExecutor(workers) as pool:
        while slab := text.read(SLAB_CHARACTERS) + text.readline(limits.MAX_LINE_BYTES):
            pieces, quotes = [slab], slab.count('"') if '"' in slab else 0
            while quotes % 2 and len(pieces) < 1000:  # do not stop inside a quoted field
                pieces.append(text.readline(limits.MAX_LINE_BYTES))
                quotes += pieces[-1].count('"')
            parsed.append(pool.submit(parse, "".join(pieces).encode()))
            if len(parsed) > workers:
                parsed[-workers - 1].result()
    return [future.result() for future in parsed] or [parse(b"\n")]


def _parse(heading: Heading, positions: Iterable[int], source: str, data: bytes) -> Slab:
    uneven: list[Any] = []

    def on_uneven_row(row: Any) -> str:
        uneven.append(row)
        return "skip" if len(uneven) <= limits.MAX_UNEVEN_ROWS else "error"

    wanted = [str(position) for position in positions]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(len(heading.names))],
                block_size=limits.MAX_LINE_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=heading.delimiter,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.dictionary(pa.int32(), pa.string())),
            ),
        )
    except pa.ArrowInvalid:
        if len(uneven) > limits.MAX_UNEVEN_ROWS:
            cause = f"thousands of rows do not match the header, such as {uneven[0].text[:80]!r}"
        else:
            cause = f"a quote is never closed, or a line is past {limits.MAX_LINE_BYTES >> 20} MB"
        raise InputError(f"{source}: {cause}.") from None
    if b'"' in data and data.count(b'"') % 2 and len(table) + len(uneven) < data.count(b"\n"):
        raise InputError(f"{source}: a quote is never closed, and would swallow the rows after it.")
    columns = [column.combine_chunks() for column in table.columns]
    compact = [
        (c.indices.to_numpy().astype(np.min_scalar_type(len(c.dictionary))), c.dictionary)
        for c in columns
    ]
    return Slab(len(table), compact, uneven)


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


def _cells(parts: list[tuple[NDArray[Any], Any]], decoded: bool, source: str) -> Cells:
    merged = pa.concat_arrays([distinct for _, distinct in parts]).dictionary_encode()
    values = pd.Series(merged.dictionary, dtype="str")
    if not decoded and (raw := values.str.contains(NOT_ASCII)).any():
        pieces = [value.encode("latin-1") for value in values[raw]]
        encoding = _decoded(b"\n".join(pieces), source)[1]
        values = values.mask(raw, pd.Series([p.decode(encoding) for p in pieces], raw.index[raw]))
    numbers = merged.indices.to_numpy().astype(np.min_scalar_type(len(values)))
    lookups = np.split(numbers, np.cumsum([len(distinct) for _, distinct in parts])[:-1])
    codes = [lookup.take(local) for lookup, (local, _) in zip(lookups, parts, strict=True)]
    return Cells(np.concatenate(codes), values)
