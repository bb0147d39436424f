"""The one reader that every command uses."""

import csv
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import pandas as pd
import pyarrow as pa

from rprof.errors import InputError
from rprof.io import limits
from rprof.io.delimited import read_delimited
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.typed_files import read_parquet, read_workbook
from rprof.pathway import pathway
from rprof.settings.reading import reading_settings
from rprof.sharing import kept

Source = Path | pd.DataFrame
Reader = TypeVar("Reader", bound=Callable[..., Any])

READERS = {".xlsx": read_workbook, ".xlsm": read_workbook, ".parquet": read_parquet}
NOT_READ = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".rds", ".rdata")


def once_a_run(reader: Reader) -> Reader:
    """For a function of a source and plain values. The steps of `run` then share its result."""

    @wraps(reader)
    def read(source: Source, *details: Any, **named: Any) -> Any:
        if (store := kept()) is None or not (isinstance(source, Path) and source.is_file()):
            return reader(source, *details, **named)
        status, how = source.stat(), repr((details, named, reading_settings(), pathway()))
        key = reader, source, status.st_size, status.st_mtime_ns, how
        if key not in store:
            store[key] = reader(source, *details, **named)
        return store[key]

    return cast(Reader, read)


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
