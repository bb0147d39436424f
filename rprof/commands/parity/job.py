"""Rerun a folder that an R script produced. Its files are only read."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd

from rprof.command import Job
from rprof.commands.alerts.job import require_surveys
from rprof.commands.cutoff.job import load_from
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.commands.cutoff.sources import Sources
from rprof.commands.parity.agreement import Agreement
from rprof.commands.parity.charts import CHART_LAYOUT, compare_charts
from rprof.commands.parity.comparison_folder import comparison_is_from_r, comparison_parity
from rprof.commands.parity.load import (
    COMPARED,
    check_r_table,
    compare_load,
    layout_of,
)
from rprof.commands.parity.profile import Parity, Tolerance, check_parity
from rprof.commands.parity.r_outputs import (
    R_SETTINGS_LAYOUT,
    align_r_outputs,
    r_output_layout,
    read_r_settings,
)
from rprof.errors import InputError
from rprof.io.layout import Layout
from rprof.io.reading import load, read_table
from rprof.io.training import load_inputs
from rprof.project import files
from rprof.project.resolver import OPTION, Layer, resolve
from rprof.project.saved_model import load_model
from rprof.project.staging import staged
from rprof.registry import job_for
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings

Comparisons = list[Parity | Agreement]


@takes_reading_settings
@takes_pathway
def parity(
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    r_output: pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    tight: bool = False,
    tolerance: float | None = None,
    **settings: Any,
) -> Parity:
    """Compare with `r_output`, the full_train_data.csv that R made from the same two tables.

    `columns` maps rprof's names to R's. `tight` says that R's fits converged tightly, which
    narrows the tolerance. The mode and the capacity are worked out unless given.
    """
    chosen, mapped = Settings.of(settings), columns or {}
    layout = r_output_layout(chosen.characteristics, mapped)
    cohorts, volumes = load_inputs(train_data, channel_volumes, chosen, layout.mapped)
    table = load(r_output, layout, "r_output")
    theirs = align_r_outputs([table], cohorts.frame, chosen.characteristics, mapped)
    limits = Tolerance.of(tight=tight, risk=tolerance)
    mode_known = settings.get("legacy") is not None
    return check_parity(cohorts, volumes, theirs, chosen, limits, mode_known=mode_known)


def folder_parity(folder: str | os.PathLike[str], **settings: Any) -> Comparisons:
    """`rprof parity`: one comparison for each R script whose outputs are in the folder.

    It takes `columns` and `tolerance`, as `parity` does, and the settings of `generate`.
    """
    results: Comparisons = job_for("parity", folder, settings).execute()
    return results


def tell(job: Job, results: Comparisons) -> Iterator[str]:
    yield from (f"\n{result.summary()}" for result in results)
    if not all(result.passed for result in results):
        raise click.exceptions.Exit(1)


def compute(job: Job) -> Comparisons:
    """One comparison for each script whose outputs are there. rprof's own would always pass."""
    folder, progress, tolerance = job.folder, job.progress, job.options.get("tolerance")
    table, charts = folder / files.FULL_TRAIN_DATA, folder / files.CONTROL_CHARTS
    results: list[Parity | Agreement] = []
    if table.exists() and not _profiles_are_ours(job):
        results.append(_profile_parity(job))
    if _is_from_r(folder / files.CUTOFFS, "screen_rate"):
        progress("Working out the screening load")
        results.append(_load_parity(job))
    if comparison_is_from_r(folder):
        results.append(comparison_parity(job.project, tolerance, progress))
    if _is_from_r(charts, "chart"):
        progress("Working out the control charts")
        usual = {"train_survey": job.optional(files.TRAIN_SURVEY)}  # R knows no adopted profile
        train, test = require_surveys(job.of("alerts", usual))
        results.append(compare_charts(train, test, read_table(charts, CHART_LAYOUT)))
    if not results:
        ours = [x for x in (table, charts, folder / files.GAIN_CURVES) if x.exists()]
        found = f"{ours[0]} was written by rprof, not R" if ours else f"{table}: no such file"
        raise InputError(f"{found}. Run the R script there first.")
    if "output" in job.options:
        _write_tables(results, Path(job.options["output"]))
    return results


def _load_parity(job: Job) -> Agreement:
    folder = job.folder
    theirs = {
        name: check_r_table(read_table(folder / files.OUTPUTS / f"{name}.csv", layout_of(name)))
        for name in COMPARED
    }
    settings = CutoffSettings(screen_rate=theirs["cutoffs"]["screen_rate"].tolist())
    tables = job.path(files.VOLUMES), job.path(files.SCHEDULE), job.optional(files.AIRPORTS)
    ours = load_from(load_model(folder), Sources(*tables), None, settings)
    return compare_load(ours, theirs)


def _profile_parity(job: Job) -> Parity:
    folder, options, progress = job.folder, job.options, job.progress
    mapped, tolerance = options.get("columns", {}), options.get("tolerance")
    recorded: dict[str, Any] = {}
    tight = False
    if (folder / files.R_SETTINGS).exists():
        recorded, tight = read_r_settings(read_table(folder / files.R_SETTINGS, R_SETTINGS_LAYOUT))
    layers = [*job.project.saved(Settings), Layer("R", recorded), Layer(OPTION, options)]
    settings = resolve(Settings, layers).settings
    limits = Tolerance.of(tight=tight, risk=tolerance)
    layout = r_output_layout(settings.characteristics, mapped)

    progress("Reading R's inputs and outputs")
    inputs = folder / files.TRAIN_DATA, folder / files.CHANNEL_VOLUMES
    cohorts, volumes = load_inputs(*inputs, settings, layout.mapped)
    tables = [read_table(folder / files.FULL_TRAIN_DATA, layout)]
    if (folder / files.PROFILES).exists() and not {"risk", "screen"} <= tables[0].cells.keys():
        tables.append(read_table(folder / files.PROFILES, layout))
    theirs = align_r_outputs(tables, cohorts.frame, settings.characteristics, mapped)
    mode_known = bool(recorded) or options.get("legacy") is not None
    return check_parity(
        cohorts, volumes, theirs, settings, limits, mode_known=mode_known, progress=progress
    )


def _write_tables(results: Comparisons, folder: Path) -> None:
    tables = {}
    for result in results:
        if isinstance(result, Agreement):
            tables[result.subject] = result.steps
        else:
            tables |= {"steps": result.steps, "decisions": result.decisions}
    with staged(folder) as staging:
        staging.write_tables({Path(f"parity_{name}.csv"): table for name, table in tables.items()})


def _profiles_are_ours(job: Job) -> bool:
    written = job.project.last_fit.get("output_bytes", {}).get(files.FULL_TRAIN_DATA.as_posix())
    return bool(written == (job.folder / files.FULL_TRAIN_DATA).stat().st_size)


def _is_from_r(path: Path, key: str) -> bool:
    if not path.exists():
        return False
    makers = read_table(path, Layout([key], ["made_by"])).cells.get("made_by")
    return makers is None or "rprof" not in set(makers.values)
