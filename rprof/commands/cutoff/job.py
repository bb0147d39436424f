"""The screening load at each rate, as tables and heat maps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.cutoff.load import ScreeningLoad, plan_load
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.commands.cutoff.sources import Sources
from rprof.figures.artist import arrays_of, draw
from rprof.io.arrivals import load_countries, load_training
from rprof.io.reading import Source
from rprof.io.volumes import Arrivals
from rprof.profiling.profile import Profile, as_profile
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings
from rprof.settings.unseen import take_unseen

LIST_TABLES = [files.OUTPUTS / f"list_{x}.csv" for x in ("load", "screening_load", "flight_load")]
NEW_FLIGHTS = files.OUTPUTS / "new_flights.csv"
LIST_PLOT = files.PLOTS / "list_load.pdf"


@takes_reading_settings
@takes_pathway
def cutoff(
    profile: Any,
    vol_data: pd.DataFrame,
    schedule: pd.DataFrame,
    *,
    airports: pd.DataFrame | None = None,
    train_data: pd.DataFrame | None = None,
    past_schedule: pd.DataFrame | None = None,
    **settings: Any,
) -> ScreeningLoad:
    """The screening load by weekday and hour.

    The settings are `screen_rate` (one or a list), `capacity_per_hour`, `capture`, `estimate`,
    `port`, `unseen` and `averse_sd`. With `train_data`, a search gives the exact rate for
    `generate`. Where `schedule` is next season's, `past_schedule` is the one for `vol_data`.
    """
    profile = as_profile(profile, take_unseen(settings))
    sources = Sources(vol_data, schedule, airports, past_schedule, past_schedule is not None)
    return load_from(profile, sources, train_data, CutoffSettings.of(settings))


def compute(job: Job) -> ScreeningLoad:
    job.progress("Scoring the volumes")
    train_data = job.optional(files.TRAIN_DATA)
    return load_from(job.profile, Sources.of(job), train_data, job.settings(CutoffSettings))


def load_from(
    profile: Profile, sources: Sources, train_data: Source | None, settings: CutoffSettings
) -> ScreeningLoad:
    def training() -> Arrivals | None:
        return None if train_data is None else load_training(train_data, profile.characteristics)

    arrivals, new_flights, notes = sources.season(profile, settings.port, settings.estimate)
    assert arrivals.schedule is not None
    countries = load_countries(sources.airports)
    load = plan_load(profile, arrivals, arrivals.schedule, settings, countries, training)
    return replace(load, new_flights=new_flights, notes=(*load.notes, *notes))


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
    if len(load.new_flights):
        out.write_tables({NEW_FLIGHTS: load.new_flights})
    else:
        out.remove(NEW_FLIGHTS)
    if load.listed:
        listed = draw("cutoff.figures.draw_list_load", arrays_of(load.listed.screening_load))
        out.write_tables(dict(zip(LIST_TABLES, load.listed, strict=True)))
        out.write_figures({LIST_PLOT.name: listed.result()})
    else:
        for place in (*LIST_TABLES, LIST_PLOT):
            out.remove(place)
    out.write_figures(drawing.result())


def tell(job: Job, load: ScreeningLoad) -> Iterator[str]:
    yield f"\n{load.summary()}\n\nThe heat maps are in {job.folder / files.LOAD_PLOT}"


def brief(load: ScreeningLoad) -> str:
    rates = f"the load at {', '.join(load.cutoffs['screen_rate'].map('{:.1%}'.format))}"
    if not load.listed:
        return rates
    return f"{load.listed.totals['screened_per_day'][0]:,.1f} a day on the list; {rates}"
