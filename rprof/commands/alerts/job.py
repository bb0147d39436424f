"""The verdicts and the two sheets of control charts."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from rprof.command import Job
from rprof.commands.alerts import RETRAIN_EXIT, STAND_INS, surveys_of
from rprof.commands.alerts.assessment import Alerts, assess_surveys, watch_profile
from rprof.commands.alerts.dismissals import dismissals_for
from rprof.commands.alerts.section import retraining
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.alerts.standing import Dismissal
from rprof.commands.alerts.summary import series_name
from rprof.errors import InputError
from rprof.figures.artist import draw
from rprof.io.dates import DATE_COLUMNS
from rprof.io.layout import Layout
from rprof.io.reading import Source, read_table
from rprof.names import ALIASES
from rprof.pathway import pathway
from rprof.profiling.profile import Profile, as_profile
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings


@takes_reading_settings
@takes_pathway
def alerts(
    train_survey: pd.DataFrame, test_survey: pd.DataFrame, *, profile: Any = None, **settings: Any
) -> Alerts:
    """The control charts, and a verdict for each flight and citizenship and for the port.

    The settings are `false_alarm_rate`; the charts' `cusum_k`, `cusum_limit`, `top`, `p_sigma`,
    `min_np` and `several`; and `port`. With a `profile`, it watches every month of the two tables
    since that profile's training data, and an alarm stands.
    """
    settings.pop("pathway", None)
    chosen = AlertSettings.of(settings)
    if profile is None:
        return assess_surveys(train_survey, test_survey, chosen)
    return _watch(as_profile(profile), [train_survey, test_survey], chosen)


def _watch(
    profile: Profile,
    surveys: Sequence[Source],
    settings: AlertSettings,
    dismissals: Sequence[Dismissal] = (),
) -> Alerts:
    result = watch_profile(surveys, profile.months, settings, dismissals)
    return replace(result, alerts=result.alerts.assign(profile=profile.id))


def has_months(job: Job) -> bool:
    """Whether each period has a survey file, or a cohort table that can stand in for one."""

    def is_dated(cohorts: Path) -> bool:
        columns = read_table(cohorts, Layout([], DATE_COLUMNS, ALIASES)).cells
        return "month" in columns or "date" in columns

    if len(surveys_of(job)) == 1:
        return True
    lacking = [job.path(other) for survey, other in STAND_INS.items() if not job.optional(survey)]
    return all(map(Path.exists, lacking)) and all(map(is_dated, lacking))


def require_surveys(job: Job) -> list[Path]:
    if not has_months(job):
        raise InputError(
            f"{job.folder / files.TRAIN_SURVEY} and {files.TEST_SURVEY.name} are both needed. "
            "rprof prepare makes them, given --train and --test. "
            "train_data.csv and test_data.csv will do if they have year and month columns."
        )
    return surveys_of(job)


def compute(job: Job) -> Alerts:
    job.progress(f"Testing the {pathway().all_watched}")
    surveys, settings = require_surveys(job), job.settings(AlertSettings)
    if profile := job.command.profile_of(job):
        return _watch(profile, surveys, settings, dismissals_for(job.folder, profile))
    return assess_surveys(surveys[0], surveys[1], settings)


def write(result: Alerts, out: Staging) -> None:
    drawing = draw("alerts.figures.draw_sheets", _sheets(result), asdict(result.settings))
    out.write_tables({files.ALERTS: result.alerts, files.CONTROL_CHARTS: result.control_charts})
    out.write_figures({f"{x}controlcharts.pdf": pdf for x, pdf in drawing.result().items()})
    alarms = {series_name(row): str(row.since) for row in result.standing.itertuples()}
    out.remarks |= {"notes": list(result.notes), "alarms": alarms, "through": result.latest_month}


def tell(job: Job, result: Alerts) -> Iterator[str]:
    yield f"\n{result.summary()}\n\nThe verdicts are in {job.folder / files.ALERTS}"
    yield f"The charts are in {job.folder / files.PLOTS}"
    if job.options.get("exit_code") and result.retrain:
        raise click.exceptions.Exit(RETRAIN_EXIT)


def brief(result: Alerts) -> str:
    return "RETRAIN" if result.retrain else f"retrain? {retraining(result.alerts).answer.lower()}"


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
