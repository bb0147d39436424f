"""vol_data.csv (the report's Table 3.2): the passengers that a profile is expected to meet."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, SmallInts
from rprof.errors import InputError
from rprof.io.channels import rows_of_port
from rprof.io.checks import CODE, COUNT, Checker
from rprof.io.cohorts import layout_with, read_characteristics
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.months import year_and_month
from rprof.pathway import Characteristic, pathway

FLIGHT = Characteristic("flt", "random")


@dataclass(frozen=True)
class Arrivals:
    """Passengers by cohort, over a known number of days."""

    columns: dict[str, Any]
    total: Floats
    days: float


@dataclass(frozen=True)
class MonthlyArrivals(Arrivals):
    month: SmallInts
    months: list[int]
    port: str | None
    schedule: pd.DataFrame | None = None  # if it is known when they landed


def _with_flights(characteristics: Sequence[Characteristic]) -> list[Characteristic]:
    """A timetable needs them, even for a profile that does not."""
    return list({c.name: c for c in (*[FLIGHT] * pathway().has_flights, *characteristics)}.values())


def volume_layout(characteristics: Sequence[Characteristic]) -> Layout:
    return layout_with(
        _with_flights(characteristics), {"total": COUNT}, DATE_COLUMNS | {"port": CODE}
    )


def check_volumes(
    table: RawTable,
    characteristics: Sequence[Characteristic],
    port: str | None,
) -> MonthlyArrivals:
    checker = Checker(table)
    columns = read_characteristics(checker, _with_flights(characteristics))
    total, month = checker.read("total"), read_dates(checker).month
    rows, port = rows_of_port(checker, port)
    checker.raise_problems()
    if not total[rows].any():
        raise InputError(f"{table.source}: there are no {pathway().units}.")
    months = np.flatnonzero(np.bincount(month[rows])).tolist()
    days = sum(calendar.monthrange(*year_and_month(number))[1] for number in months)
    columns = {name: column[rows] for name, column in columns.items()}
    return MonthlyArrivals(columns, total[rows], days, month[rows], months, port)
