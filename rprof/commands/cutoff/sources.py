"""What `cutoff` reads, from files or from DataFrames."""

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad, plan_load
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.io.airports import AIRPORT_LAYOUT, check_airports
from rprof.io.arrivals import load_training, load_volumes
from rprof.io.channels import rows_of_port
from rprof.io.checks import Checker
from rprof.io.reading import Source, load
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.io.volumes import Arrivals
from rprof.profiling.profile import Profile


def load_schedule(source: Source, port: str | None) -> pd.DataFrame:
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
) -> ScreeningLoad:
    arrivals = load_volumes(volumes, profile.characteristics, settings.port)
    flights, countries = load_schedule(schedule, arrivals.port), load_countries(airports)

    def training() -> Arrivals | None:
        return None if train_data is None else load_training(train_data, profile.characteristics)

    return plan_load(profile, arrivals, flights, settings, countries, training)
