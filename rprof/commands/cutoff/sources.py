"""What `cutoff` and a comparison of rules read, from files or from DataFrames."""

from collections.abc import Sequence

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad, plan_load
from rprof.io.airports import AIRPORT_LAYOUT, check_airports
from rprof.io.channels import rows_of_port
from rprof.io.checks import Checker
from rprof.io.cohorts import check_cohorts, cohort_layout, columns_of
from rprof.io.reading import Source, load
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.io.volumes import Arrivals, MonthlyArrivals, check_volumes, volume_layout
from rprof.pathway import Characteristic
from rprof.profiling.profile import Profile
from rprof.settings.planning import CutoffSettings, Policy


def characteristics_of(*profiles: Profile) -> list[Characteristic]:
    return list({c.name: c for profile in profiles for c in profile.characteristics}.values())


def load_volumes(
    source: Source, characteristics: Sequence[Characteristic], settings: CutoffSettings
) -> MonthlyArrivals:
    table = load(source, volume_layout(characteristics), "vol_data")
    return check_volumes(table, characteristics, settings.port)


def load_training(
    source: Source, characteristics: Sequence[Characteristic], days: float = 0
) -> Arrivals:
    cohorts = check_cohorts(
        load(source, cohort_layout(characteristics), "train_data"), characteristics
    ).frame
    columns = columns_of(cohorts, (c.name for c in characteristics))
    return Arrivals(columns, cohorts["total"].to_numpy(dtype=float), days)


def load_schedule(source: Source, port: str | None, settings: CutoffSettings) -> pd.DataFrame:
    checker = Checker(load(source, SCHEDULE_LAYOUT, "schedule"))
    flights = pd.DataFrame(read_schedule(checker))
    rows, _ = rows_of_port(checker, port)
    checker.raise_problems()
    return flights[rows]


def load_countries(source: Source | None) -> dict[str, str]:
    return {} if source is None else check_airports(load(source, AIRPORT_LAYOUT, "airports"))


def plan_from_sources(
    profile: Profile,
    volumes: Source,
    schedule: Source,
    airports: Source | None,
    train_data: Source | None,
    settings: CutoffSettings,
    policy: Policy,
) -> ScreeningLoad:
    arrivals = load_volumes(volumes, profile.characteristics, settings)
    flights, countries = load_schedule(schedule, arrivals.port, settings), load_countries(airports)

    def training() -> Arrivals | None:
        return None if train_data is None else load_training(train_data, profile.characteristics)

    return plan_load(profile, arrivals, flights, settings, policy, countries, training)
