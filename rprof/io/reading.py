"""The one reader that every command uses."""

import csv
from pathlib import Path

import pandas as pd
import pyarrow as pa

from rprof.errors import InputError, listed
from rprof.io import limits
from rprof.io.delimited import read_delimited
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.typed_files import read_parquet, read_workbook

Source = Path | pd.DataFrame

READERS = {".xlsx": read_workbook, ".xlsm": read_workbook, ".parquet": read_parquet}
OTHER_FORMS = (".xlsx", ".parquet", ".csv.gz", ".tsv", ".txt")


def load(table: Source, layout: Layout, name: str) -> RawTable:
    """A file, or a DataFrame that messages call `name`."""
    if isinstance(table, Path):
        return read_table(table, layout)
    return RawTable.from_frame(table, layout, name)


def find_input(path: Path) -> Path:
    """`path`, or failing that the same table saved in one other form."""
    others = [other for suffix in OTHER_FORMS if (other := path.with_suffix(suffix)).is_file()]
    if path.exists() or not others:
        return path
    if len(others) > 1:
        raise InputError(f"{listed(others)} could each stand for {path.name}. Keep one.")
    return others[0]


def read_table(path: Path, layout: Layout) -> RawTable:
    source = str(path)
    if not path.is_file():
        raise InputError(f"{source}: no such file.")
    limits.require_within(source, size=path.stat().st_size)
    try:
        return READERS.get(path.suffix.lower(), read_delimited)(path, layout, source)
    except (OSError, UnicodeError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"{source}: cannot be read ({str(error)[:200]}).") from None
