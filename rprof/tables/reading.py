"""The one reader that every command uses."""

from pathlib import Path

import pyarrow as pa

from rprof.errors import InputError
from rprof.tables import limits
from rprof.tables.delimited import read_delimited
from rprof.tables.raw import Layout, RawTable


def read_table(path: Path, layout: Layout) -> RawTable:
    source = str(path)
    if not path.is_file():
        raise InputError(f"{source}: no such file.")
    limits.require_within(source, size=path.stat().st_size)
    try:
        return read_delimited(path, layout, source)
    except (OSError, UnicodeError, pa.ArrowInvalid) as error:
        raise InputError(f"{source}: cannot be read ({str(error)[:200]}).") from None
