"""`rprof parity`: rerun a folder that an R script produced. Its files are only read."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rprof.errors import InputError
from rprof.evaluation.comparison_parity import ComparisonParity
from rprof.evaluation.load_parity import (
    COMPARED,
    LoadParity,
    check_r_table,
    compare_load,
    layout_of,
)
from rprof.evaluation.parity import Parity, Tolerance, check_parity
from rprof.profiling.algorithm import Progress
from rprof.settings.file import read_settings_file
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy
from rprof.tables.inputs import load_inputs
from rprof.tables.layout import Layout
from rprof.tables.r_outputs import (
    R_SETTINGS_LAYOUT,
    align_r_outputs,
    r_output_layout,
    read_r_settings,
)
from rprof.tables.reading import read_table
from rprof.tables.writing import write_csv
from rprof.workflows import folder as files
from rprof.workflows.comparison_parity import comparison_is_from_r, comparison_parity
from rprof.workflows.cutoff import plan_folder
from rprof.workflows.saved_model import load_model
from rprof.workflows.staging import staged


def parity_of_folder(
    folder: Path,
    options: Mapping[str, Any],
    mapped: Mapping[str, str],
    tolerance: float | None,
    progress: Progress,
) -> list[Parity | LoadParity | ChartParity]:
    """One comparison for each script whose outputs are there. rprof's own would always pass."""
    results: list[Parity | LoadParity | ComparisonParity] = []
    table, load_from_r = folder / files.FULL_TRAIN_DATA, _load_is_from_r(folder)
    others = load_from_r or comparison_is_from_r(folder)
    if not (_profiles_are_ours(folder) or (others and not table.exists())):
        results.append(_profile_parity(folder, options, mapped, tolerance, progress))
    elif not others:
        raise InputError(f"{table} was written by rprof, not R. Run the R script there first.")
    if comparison_is_from_r(folder):
        results.append(comparison_parity(folder, tolerance, progress))
    if load_from_r:
        progress("Working out the screening load")
        results.append(_load_parity(folder))
    if charts_from_r:
        progress("Working out the control charts")
        inputs, theirs = require_inputs(folder), read_table(charts, CHART_LAYOUT)
        results.append(compare_charts(*inputs, theirs))
    return results


def _load_parity(folder: Path) -> LoadParity:
    theirs = {
        name: check_r_table(read_table(folder / files.OUTPUTS / f"{name}.csv", layout_of(name)))
        for name in COMPARED
    }
    settings = CutoffSettings(screen_rate=theirs["cutoffs"]["screen_rate"].tolist())
    return compare_load(plan_folder(folder, load_model(folder), settings, Policy()), theirs)


def _profile_parity(
    folder: Path,
    options: Mapping[str, Any],
    mapped: Mapping[str, str],
    tolerance: float | None,
    progress: Progress,
) -> Parity:
    recorded: dict[str, Any] = {}
    tight = False
    if (folder / files.R_SETTINGS).exists():
        recorded, tight = read_r_settings(read_table(folder / files.R_SETTINGS, R_SETTINGS_LAYOUT))
    settings = Settings.of(read_settings_file(folder / files.SETTINGS), recorded, options)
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


def write_parity(results: list[Parity | LoadParity | ChartParity], folder: Path) -> None:
    with staged(folder) as staging:
        for result in results:
            if isinstance(result, LoadParity):
                write_csv(result.steps, staging.path(Path("parity_load.csv")))
            elif isinstance(result, ChartParity):
                write_csv(result.steps, staging.path(Path("parity_charts.csv")))
            else:
                write_csv(result.steps, staging.path(Path("parity_steps.csv")))
                write_csv(result.decisions, staging.path(Path("parity_decisions.csv")))


def _profiles_are_ours(folder: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((folder / files.RUN_RECORD).read_text(encoding="utf-8"))
        size = (folder / files.FULL_TRAIN_DATA).stat().st_size
        return bool(record["output_bytes"][files.FULL_TRAIN_DATA.as_posix()] == size)
    return False


def _is_from_r(path: Path, key: str) -> bool:
    if not path.exists():
        return False
    makers = read_table(path, Layout([key], ["made_by"])).cells.get("made_by")
    return makers is None or "rprof" not in set(makers.values)
