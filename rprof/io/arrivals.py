"""The passengers whom a profile is applied to: the volumes and their schedule, or cohorts."""

from collections.abc import Sequence

import pandas as pd

from rprof.io.airports import AIRPORT_LAYOUT, check_airports
from rprof.io.channels import rows_of_port
from rprof.io.checks import Checker
from rprof.io.cohorts import columns_of
from rprof.io.reading import Source, load, once_a_run
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.io.training import load_period
from rprof.io.volumes import Arrivals, MonthlyArrivals, check_volumes, volume_layout
from rprof.pathway import Characteristic


@once_a_run
def load_volumes(
    source: Source, characteristics: Sequence[Characteristic], port: str | None = None
) -> MonthlyArrivals:
    table = load(source, volume_layout(characteristics), "vol_data")
    return check_volumes(table, characteristics, port)


def load_training(
    source: Source, characteristics: Sequence[Characteristic], days: float = 0
) -> Arrivals:
    cohorts = load_period(source, characteristics, "train_data").cohorts
    columns = columns_of(cohorts, (c.name for c in characteristics))
    return Arrivals(columns, cohorts["total"].to_numpy(dtype=float), days)


def load_schedule(source: Source, port: str | None) -> pd.DataFrame:
    checker = Checker(load(source, SCHEDULE_LAYOUT, "schedule"))
    flights = pd.DataFrame(read_schedule(checker))
    rows, _ = rows_of_port(checker, port)
    checker.raise_problems()
    return flights[rows]


def load_countries(source: Source | None) -> dict[str, str]:
    return {} if source is None else check_airports(load(source, AIRPORT_LAYOUT, "airports"))
