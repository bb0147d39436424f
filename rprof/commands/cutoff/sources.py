"""What `cutoff` reads, from files or from DataFrames."""

from rprof.commands.cutoff.load import ScreeningLoad, plan_load
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.io.arrivals import load_countries, load_schedule, load_training, load_volumes
from rprof.io.reading import Source
from rprof.io.volumes import Arrivals
from rprof.profiling.profile import Profile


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
