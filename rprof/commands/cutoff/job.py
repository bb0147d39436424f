"""The screening load at each rate, as tables and heat maps."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.cutoff.sources import plan_from_sources
from rprof.figures.artist import arrays_of, draw
from rprof.profiling.profile import as_profile
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.planning import CutoffSettings, Policy
from rprof.settings.reading import takes_reading_settings


@takes_reading_settings
def cutoff(
    profile: Any,
    vol_data: pd.DataFrame,
    schedule: pd.DataFrame,
    *,
    airports: pd.DataFrame | None = None,
    train_data: pd.DataFrame | None = None,
    **settings: Any,
) -> ScreeningLoad:
    """The screening load by weekday and hour.

    The settings are `screen_rate` (one or a list), `capacity_per_hour`, `capture`, `port`,
    `unseen` and `averse_sd`. With `train_data`, a search gives the exact rate for `generate`.
    """
    policy, chosen = Policy.take(settings, rest=CutoffSettings), CutoffSettings.of(settings)
    return plan_from_sources(
        as_profile(profile), vol_data, schedule, airports, train_data, chosen, policy
    )


def compute(job: Job) -> ScreeningLoad:
    job.progress("Scoring the volumes")
    return plan_from_sources(
        job.profile,
        job.path(files.VOLUMES),
        job.path(files.SCHEDULE),
        job.optional(files.AIRPORTS),
        job.optional(files.TRAIN_DATA),
        job.settings(CutoffSettings),
        job.settings(Policy),
    )


def write(load: ScreeningLoad, out: Staging) -> None:
    drawn = load.screening_load, load.capture_curve, load.cutoffs
    drawing = draw("cutoff.figures.draw_load", *map(arrays_of, drawn))
    out.write_tables(
        {
            files.CUTOFFS: load.cutoffs,
            files.SCREENING_LOAD: load.screening_load,
            files.FLIGHT_LOAD: load.flight_load,
            files.OUTPUTS / "capture_curve.csv": load.capture_curve,
            files.OUTPUTS / "unscheduled_flights.csv": load.unscheduled,
        }
    )
    out.write_figures(drawing.result())


def tell(job: Job, load: ScreeningLoad) -> Iterator[str]:
    yield f"\n{load.summary()}\n\nThe heat maps are in {job.folder / files.LOAD_PLOT}"


def brief(load: ScreeningLoad) -> str:
    return f"the load at {', '.join(load.cutoffs['screen_rate'].map('{:.1%}'.format))}"
