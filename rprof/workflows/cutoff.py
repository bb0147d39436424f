"""`rprof cutoff`: the screening load at each rate, as tables and heat maps."""

from collections.abc import Mapping
from pathlib import Path

from rprof.figures.artist import Artist
from rprof.planning.inputs import plan_from_sources
from rprof.planning.load import ScreeningLoad
from rprof.settings.planning import CutoffSettings, Policy
from rprof.tables.reading import find_input
from rprof.workflows import folder as files
from rprof.workflows.saved_model import load_model
from rprof.workflows.staging import staged


def plan_folder(
    folder: Path,
    model: Path,
    given: Mapping[Path, Path | None],
    settings: CutoffSettings,
    policy: Policy,
) -> ScreeningLoad:
    """`given` holds any file that the user names in place of a usual one."""
    volumes, schedule, airports, train_data = (
        given.get(name) or find_input(folder / name)
        for name in (files.VOLUMES, files.SCHEDULE, files.AIRPORTS, files.TRAIN_DATA)
    )
    return plan_from_sources(
        load_model(model),
        volumes,
        schedule,
        airports if given.get(files.AIRPORTS) or airports.exists() else None,
        train_data if train_data.exists() else None,
        settings,
        policy,
    )


def write_load(load: ScreeningLoad, folder: Path, artist: Artist) -> None:
    drawing = artist.draw(load.screening_load, load.capture_curve, load.cutoffs)
    from rprof.tables.writing import write_csv  # loads while the figures are drawn

    tables = {
        files.CUTOFFS: load.cutoffs,
        files.SCREENING_LOAD: load.screening_load,
        files.FLIGHT_LOAD: load.flight_load,
        files.OUTPUTS / "capture_curve.csv": load.capture_curve,
        files.OUTPUTS / "unscheduled_flights.csv": load.unscheduled,
    }
    with staged(folder) as staging:
        for name, table in tables.items():
            write_csv(table, staging.path(name))
        for name, pdf in drawing.result().items():
            staging.path(files.LOAD_PLOT.with_name(name)).write_bytes(pdf)
