"""`rprof alerts`: the verdicts and the two sheets of control charts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rprof.commands.alerts.assessment import Alerts, assess_surveys
from rprof.commands.alerts.settings import AlertSettings
from rprof.errors import InputError
from rprof.figures.artist import Artist
from rprof.io.dates import DATE_COLUMNS
from rprof.io.layout import Layout
from rprof.io.reading import find_input, read_table
from rprof.names import ALIASES
from rprof.project import files
from rprof.project.records import Recipe
from rprof.project.staging import staged


def alerts_recipe(folder: Path, paths: Iterable[Path], settings: AlertSettings) -> Recipe:
    return Recipe.of("alerts", folder, paths, settings)


def alerts_folder(
    folder: Path,
    settings: AlertSettings,
    progress: Callable[[str], None],
    artist: Artist,
    given: Mapping[Path, Path | None] | None = None,
) -> Alerts:
    progress("Testing each flight and citizenship")
    paths = require_inputs(folder, *map((given or {}).get, (files.TRAIN_SURVEY, files.TEST_SURVEY)))
    recipe, result = alerts_recipe(folder, paths, settings), assess_surveys(*paths, settings)
    progress("Drawing the charts")
    write_alerts(result, folder, artist, recipe)
    return result


def alert_inputs(
    folder: Path, train: Path | None = None, test: Path | None = None
) -> tuple[Path, Path] | None:
    """Each period's survey file, or failing that its cohort table if that has months."""
    first = train or _usual_input(folder / files.TRAIN_SURVEY, folder / files.TRAIN_DATA)
    second = first and (test or _usual_input(folder / files.TEST_SURVEY, folder / files.TEST_DATA))
    return (first, second) if first and second else None


def require_inputs(
    folder: Path, train: Path | None = None, test: Path | None = None
) -> tuple[Path, Path]:
    if (inputs := alert_inputs(folder, train, test)) is None:
        raise InputError(
            f"{folder / files.TRAIN_SURVEY} and {files.TEST_SURVEY.name} are both needed. "
            "rprof prepare makes them, given --train and --test. "
            "train_data.csv and test_data.csv will do if they have year and month columns."
        )
    return inputs


def write_alerts(result: Alerts, folder: Path, artist: Artist, recipe: Recipe) -> None:
    drawing = artist.draw(_sheets(result), asdict(result.settings))
    with staged(folder, recipe) as staging:
        staging.write_tables(
            {files.ALERTS: result.alerts, files.CONTROL_CHARTS: result.control_charts}
        )
        staging.write_figures(
            files.PLOTS, {f"{x}controlcharts.pdf": pdf for x, pdf in drawing.result().items()}
        )
        staging.remarks = {"notes": list(result.notes)}


def _usual_input(survey: Path, cohorts: Path) -> Path | None:
    if (survey := find_input(survey)).exists():
        return survey
    if not (cohorts := find_input(cohorts)).exists():
        return None
    columns = read_table(cohorts, Layout(["flt"], DATE_COLUMNS, ALIASES)).cells
    return cohorts if "month" in columns or "date" in columns else None


def _sheets(result: Alerts) -> dict[str, dict[str, Any]]:
    """Plain arrays, so that the drawing process need not load pandas."""
    counts, table = result.counts, result.alerts
    keys = zip(table["characteristic"], table["level"], strict=True)
    verdicts = dict(zip(keys, table["verdict"], strict=True))
    sheets = {}
    for name, chart in result.charts.items():
        series = [(counts.characteristic[row], counts.level[row]) for row in chart.shown]
        arrays = vars(chart) | {"red": chart.red}
        sheets[name] = {x: values[chart.shown] for x, values in arrays.items() if x != "shown"} | {
            "series": [(*key, verdicts[key]) for key in series],
            "surveys": counts.surveys[chart.shown, counts.train].sum(axis=(1, 2)),
            "months": counts.months,
            "trained": counts.train.stop,
        }
    return sheets
