"""Reading roster.csv: the places in each hour of the week, as a list or as a grid."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from rprof.arrays import Floats, Ints
from rprof.errors import InputError
from rprof.io.channels import rows_of_port
from rprof.io.checks import CODE, Checker
from rprof.io.layout import Layout, text
from rprof.io.raw import Cells, RawTable, as_text
from rprof.io.reading import Source, load
from rprof.io.times import DAY_NAMES, WEEKDAYS, clock_minutes, weekday_bits
from rprof.names import header_key
from rprof.profiling.plan import HOURS

MOST_PLACES = 1_000_000
CLOSED = ("closed", "-", "–", "x")
DAYS = {
    day: (name, name[:3], name[:4], name[:5]) for day, name in zip(WEEKDAYS, DAY_NAMES, strict=True)
}
LAYOUT = Layout(
    {},
    {**dict.fromkeys(("weekday", "hour", "capacity", *DAYS), text), "port": CODE},
    {"weekday": ("Day", "Days", "Day of week"), "hour": ("Time",), "capacity": ("Places",), **DAYS},
    others=True,
)
NOT_A_DAY = "is not a weekday, such as Mon or Mon-Fri"
NOT_AN_HOUR = "is not a whole hour from 0 to 24, such as 6 or 06:00"
FORMS = (
    "Give the columns weekday, hour and capacity. Or give a grid: a column hour and one for each "
    "weekday, or a column weekday and one for each hour."
)


def read_roster(source: Source, port: str | None = None) -> Floats:
    """By weekday and hour, with NaN for a cell that it lacks."""
    table = _with_closed_as_zero(load(source, LAYOUT, "roster"))
    checker, cells = Checker(table), table.cells
    others = [name for name in cells if name not in LAYOUT.types]
    entries: list[tuple[Any, Any, Floats]]  # weekdays, hours and places, row by row
    if {"weekday", "hour", "capacity"} <= cells.keys():
        keys = ["weekday", "hour"]
        days = checker.parsed("weekday", _days, NOT_A_DAY)
        hours = checker.parsed("hour", _hour, NOT_AN_HOUR)
        entries = [(days, hours, checker.numbers("capacity", 0, MOST_PLACES))]
    elif columns := [day for day in DAYS if day in cells]:
        keys = ["hour"] if "hour" in cells else others[:1]
        _require_no_other(table, keys, [x for x in others if x not in keys], "a weekday")
        hours = checker.parsed(keys[0], _hour, NOT_AN_HOUR)
        entries = [(1 << WEEKDAYS.index(x), hours, _grid_column(checker, x)) for x in columns]
    else:
        keys = ["weekday"] if "weekday" in cells else []
        heads = {name: _hour(table.headers[name]) for name in others}
        if len(known := [hour for hour in heads.values() if hour is not None]) > len(set(known)):
            raise InputError(f"{table.source}: an hour heads two columns. Keep one.")
        odd = [name for name, hour in heads.items() if hour is None]
        _require_no_other(table, keys if known else [], odd, "an hour")
        days = checker.parsed("weekday", _days, NOT_A_DAY)
        entries = [(days, h, _grid_column(checker, x)) for x, h in heads.items() if h is not None]
    checker.raise_problems()
    rows = np.arange(len(table))[rows_of_port(checker, port)[0]]

    capacity, repeated = np.full((7, HOURS), np.nan), np.zeros(len(table), bool)
    for entry in entries:
        bits, hour, places = np.broadcast_arrays(*entry)
        for row in rows:
            place = _weekdays(bits[row]), hour[row]
            repeated[row] |= not np.isnan(capacity[place]).all()
            capacity[place] = places[row]
    checker.flag(repeated, "an earlier row already gives this. Keep one", *keys)
    checker.raise_problems()
    return capacity


def _with_closed_as_zero(table: RawTable) -> RawTable:
    def zeroed(cells: Cells) -> Cells:
        closed = as_text(cells.values).str.lower().isin(CLOSED)
        return cells._replace(values=cells.values.mask(closed, "0")) if closed.any() else cells

    labels = ("weekday", "hour", "port")
    cells = {name: x if name in labels else zeroed(x) for name, x in table.cells.items()}
    return replace(table, cells=cells)


def _grid_column(checker: Checker, name: str) -> Floats:
    """A blank in a grid is a closed hour."""
    return np.nan_to_num(checker.numbers(name, 0, MOST_PLACES, blank_ok=True))


def _require_no_other(table: RawTable, keys: list[str], others: list[str], kind: str) -> None:
    """To pass over a misspelt heading would close its lanes."""
    if not keys:
        raise InputError(f"{table.source}: this is not a roster. {FORMS}")
    for name in others:
        remark = re.fullmatch(
            r"(total|note|comment|remark)s?|x|unnamed\d+|", header_key(table.headers[name])
        )
        if not remark and (table.cells[name].texts() != "").any():
            raise InputError(
                f"{table.source}: the heading of column {table.positions[name] + 1}, "
                f"{table.headers[name][:20]!r}, is not {kind}. {FORMS}"
            )


def _days(words: str) -> int | None:
    return weekday_bits(words) or None


def _weekdays(bits: int) -> Ints:
    return np.flatnonzero(bits >> np.arange(7) & 1)


def _hour(words: str) -> int | None:
    """A number up to 24 is an hour, where in a schedule it would be minutes."""
    if whole := re.fullmatch(r"([0-9]{1,2})(?:[.,]0+)?", words := words.strip().lower()):
        return int(whole[1]) if int(whole[1]) < HOURS else None
    minutes = clock_minutes(words)
    return minutes // 60 if minutes is not None and not minutes % 60 else None
