"""The one reader that every command uses."""

import csv
from pathlib import Path

import pandas as pd
import pyarrow as pa

from rprof.errors import InputError
from rprof.io import limits
from rprof.io.delimited import read_delimited
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.typed_files import read_parquet, read_workbook

Source = Path | pd.DataFrame

READERS = {".xlsx": read_workbook, ".xlsm": read_workbook, ".parquet": read_parquet}
NOT_READ = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".rds", ".rdata")


def load(table: Source, layout: Layout, name: str) -> RawTable:
    """A file, or a DataFrame that messages call `name`."""
    if isinstance(table, Path):
        return read_table(table, layout)
    return RawTable.from_frame(table, layout, name)


def read_table(path: Path, layout: Layout) -> RawTable:
    source = str(path)
    if not path.is_file():
        raise InputError(f"{source}: no such file.")
    if path.suffix.lower() in NOT_READ:
        raise InputError(f"{source}: rprof does not read {path.suffix}. Save it as .xlsx or .csv.")
    limits.require_within(source, size=path.stat().st_size)
    try:
        return READERS.get(path.suffix.lower(), read_delimited)(path, layout, source)
    except OSError as error:
        raise InputError(f"{source}: cannot be read ({str(error)[:200]}).") from None
    except (UnicodeError, csv.Error, pa.ArrowException):  # their words may quote a row
        line = f"a quote is never closed, or a line is past {limits.MAX_LINE_BYTES >> 20} MB"
        cause = "it is damaged" if path.suffix.lower() in READERS else line
        raise InputError(f"{source}: cannot be read: {cause}.") from None
