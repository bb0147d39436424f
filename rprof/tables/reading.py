"""The one reader that every command uses."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from rprof.errors import InputError
from rprof.tables import limits
from rprof.tables.delimited import read_delimited
from rprof.tables.raw import Layout, RawTable


def load(table: Path | pd.DataFrame, layout: Layout, name: str) -> RawTable:
    """A file, or a DataFrame that messages call `name`."""
    if isinstance(table, Path):
        return read_table(table, layout)
    return RawTable.from_frame(table, layout, name)


def read_table(path: Path, layout: Layout) -> RawTable:
    source = str(path)
    if not path.is_file():
        raise InputError(f"{source}: no such file.")
    limits.require_within(source, size=path.stat().st_size)
    try:
        return read_delimited(path, layout, source)
    except (OSError, UnicodeError, pa.ArrowInvalid) as error:
        raise InputError(f"{source}: cannot be read ({str(error)[:200]}).") from None
