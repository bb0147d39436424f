"""Run one experiment, and write its tables and figure."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.compare.job import require_separate_windows
from rprof.commands.study.experiments import run_experiment
from rprof.commands.study.result import Study
from rprof.commands.study.settings import EXPERIMENTS, StudySettings
from rprof.errors import InputError
from rprof.figures.artist import draw
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.checked import choice
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings


@takes_reading_settings
@takes_pathway
def study(
    experiment: str,
    cohorts: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    test_data: pd.DataFrame | None = None,
    **settings: Any,
) -> Study:
    """Run "survey-size" or "uncertainty" on training data, or "ageing" on the monthly tables.

    The settings are `replicates`, `survey_share`, `first_window`, `seed`, `cores`, and those of
    `generate`. The survey size needs `test_data`, and the uncertainty a capacity.
    """
    chosen, rest = StudySettings.take(settings, rest=Settings), Settings.of(settings)
    tables: list[Any] = [cohorts, channel_volumes, test_data]
    return run_experiment(choice("experiment", experiment, EXPERIMENTS), tables, rest, chosen)


def compute(job: Job) -> Study:
    experiment, paths = job.options["experiment"], job.command.inputs(job)
    if experiment == "ageing" and not paths[0].exists():
        raise InputError(f"{paths[0]}: no such file. rprof prepare makes it from the raw extracts.")
    if experiment == "survey-size":
        require_separate_windows(job)
    how = job.settings(Settings), job.settings(StudySettings)
    return run_experiment(experiment, paths, *how, job.progress)


def write(result: Study, out: Staging) -> None:
    drawing = draw("compare.figures.draw_study", result.experiment, result.curves)
    tables = {"": result.table, "_curves": result.curves, "_replicates": result.replicates}
    out.write_tables(
        {files.study_table(result.experiment, x): t for x, t in tables.items() if t is not None}
    )
    out.write_figures(drawing.result())
    shown = result.shown.to_dict("list")
    out.remarks |= {"caption": result.caption, "shown": shown, "notes": result.notes}


def tell(job: Job, result: Study) -> Iterator[str]:
    table = files.study_table(result.experiment)
    yield f"\n{result.summary()}\n\nThe table is {job.folder / table}"
    yield f"The figure is {job.folder / files.PLOTS / table.with_suffix('.pdf').name}"


def brief(result: Study) -> str:
    if (runs := result.replicates) is None:
        return ""
    return f"{len(runs)} replicates, {(runs['status'] == 'failed').sum()} failed"
