"""`rprof cutoff`: the screening load at each rate, as tables and heat maps."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.cutoff.sources import plan_from_sources
from rprof.figures.artist import Artist, arrays_of
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.inputs import input_paths
from rprof.project.records import Recipe
from rprof.project.staging import staged
from rprof.settings.planning import CutoffSettings, Policy

INPUTS = (files.VOLUMES, files.SCHEDULE, files.AIRPORTS, files.TRAIN_DATA)


def cutoff_recipe(
    folder: Path,
    profile: Profile,
    settings: CutoffSettings,
    policy: Policy,
    given: Mapping[Path, Path | None] | None = None,
) -> Recipe:
    paths = input_paths(folder, INPUTS if settings.searching else INPUTS[:-1], given)
    return Recipe.of("cutoff", folder, paths, settings, policy).applying(profile)


def cutoff_folder(
    folder: Path,
    profile: Profile,
    settings: CutoffSettings,
    policy: Policy,
    progress: Callable[[str], None],
    artist: Artist,
    given: Mapping[Path, Path | None] | None = None,
) -> ScreeningLoad:
    progress("Scoring the volumes")
    with ThreadPoolExecutor(1) as hashing:
        recipe = hashing.submit(cutoff_recipe, folder, profile, settings, policy, given)
        load = plan_folder(folder, profile, settings, policy, given)
    progress("Drawing the heat maps")
    write_load(load, folder, artist, recipe.result())
    return load


def plan_folder(
    folder: Path,
    profile: Profile,
    settings: CutoffSettings,
    policy: Policy,
    given: Mapping[Path, Path | None] | None = None,
) -> ScreeningLoad:
    volumes, schedule, airports, train_data = input_paths(folder, INPUTS, given)
    return plan_from_sources(
        profile,
        volumes,
        schedule,
        airports if (given or {}).get(files.AIRPORTS) or airports.exists() else None,
        train_data if train_data.exists() else None,
        settings,
        policy,
    )


def write_load(load: ScreeningLoad, folder: Path, artist: Artist, recipe: Recipe) -> None:
    drawing = artist.draw(*map(arrays_of, (load.screening_load, load.capture_curve, load.cutoffs)))
    tables = {
        files.CUTOFFS: load.cutoffs,
        files.SCREENING_LOAD: load.screening_load,
        files.FLIGHT_LOAD: load.flight_load,
        files.OUTPUTS / "capture_curve.csv": load.capture_curve,
        files.OUTPUTS / "unscheduled_flights.csv": load.unscheduled,
    }
    with staged(folder, recipe) as staging:
        staging.write_tables(tables)
        staging.write_figures(files.PLOTS, drawing.result())
