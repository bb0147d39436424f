"""`rprof compare`: train the candidates, and write the table and the gain curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rprof.commands.compare.comparison import BASELINE_SETTINGS, Comparison, compare_sources
from rprof.commands.compare.overlap import require_separate_months
from rprof.figures.artist import Artist
from rprof.profiling.algorithm import Progress
from rprof.project import files
from rprof.project.inputs import TRAINING, input_paths
from rprof.project.periods import read_periods
from rprof.project.records import Recipe
from rprof.project.staging import staged
from rprof.settings.evaluation import CompareSettings
from rprof.settings.generate import CAPACITY, Settings

INPUTS = (*TRAINING, files.TEST_DATA)


def compare_recipe(
    folder: Path,
    settings: Settings,
    chosen: CompareSettings,
    given: Mapping[Path, Path | None] | None,
    other_ports: Sequence[Path],
) -> Recipe:
    paths = input_paths(folder, INPUTS, given)
    paths += [path for other in other_ports for path in input_paths(other, TRAINING)]
    unused: dict[str, Any] = dict.fromkeys((*CAPACITY, "years")) | BASELINE_SETTINGS
    return Recipe.of("compare", folder, paths, replace(settings, **unused), chosen)


def compare_folder(
    folder: Path,
    settings: Settings,
    chosen: CompareSettings,
    progress: Progress,
    given: Mapping[Path, Path | None] | None = None,
    other_ports: Sequence[Path] = (),
) -> Comparison:
    train, channels, test = input_paths(folder, INPUTS, given)
    if not any((given or {}).values()):
        require_separate_windows(folder)
    others = [input_paths(other, TRAINING) for other in other_ports]
    recipe = compare_recipe(folder, settings, chosen, given, other_ports)
    with Artist("compare") as artist:
        pairs = [(cohorts, volumes) for cohorts, volumes in others]
        result = compare_sources(train, channels, test, settings, chosen, pairs, None, progress)
        write_comparison(result, folder, artist, recipe)
    return result


def write_comparison(result: Comparison, folder: Path, artist: Artist, recipe: Recipe) -> None:
    drawing = artist.draw(result.curves)
    with staged(folder, recipe) as staging:
        staging.write_tables(
            {
                files.COMPARISON: result.table,
                files.GAIN_CURVES: result.curves,
                files.CANDIDATES: result.candidates,
            }
        )
        staging.write_figures(files.PLOTS, drawing.result())
        for name in (files.R_COMPARE_SETTINGS, files.R_TEST_SCORES):
            staging.remove(name)


def require_separate_windows(folder: Path) -> None:
    if (periods := read_periods(folder)) and periods.test:
        sources = "The training window", f"the test window in {folder / files.PERIODS}"
        require_separate_months(periods.train.months, periods.test.months, sources)
