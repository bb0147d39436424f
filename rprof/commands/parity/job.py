"""`rprof parity`: rerun a folder that an R script produced. Its files are only read."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rprof.commands.alerts.job import require_inputs
from rprof.commands.cutoff.job import plan_folder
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
from rprof.io.reading import read_table
from rprof.io.training import load_inputs
from rprof.profiling.algorithm import Progress
from rprof.project import files
from rprof.project.saved_model import load_model
from rprof.project.staging import staged
from rprof.settings.file import read_settings_file
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy


def parity_of_folder(
    folder: Path,
    options: Mapping[str, Any],
    mapped: Mapping[str, str],
    tolerance: float | None,
    progress: Progress,
) -> list[Parity | Agreement]:
    """One comparison for each script whose outputs are there. rprof's own would always pass."""
    table, charts = folder / files.FULL_TRAIN_DATA, folder / files.CONTROL_CHARTS
    results: list[Parity | Agreement] = []
    if table.exists() and not _profiles_are_ours(folder):
        results.append(_profile_parity(folder, options, mapped, tolerance, progress))
    if _is_from_r(folder / files.CUTOFFS, "screen_rate"):
        progress("Working out the screening load")
        results.append(_load_parity(folder))
    if comparison_is_from_r(folder):
        results.append(comparison_parity(folder, tolerance, progress))
    if _is_from_r(charts, "chart"):
        progress("Working out the control charts")
        results.append(compare_charts(*require_inputs(folder), read_table(charts, CHART_LAYOUT)))
    if not results:
        ours = [x for x in (table, charts, folder / files.GAIN_CURVES) if x.exists()]
        found = f"{ours[0]} was written by rprof, not R" if ours else f"{table}: no such file"
        raise InputError(f"{found}. Run the R script there first.")
    return results


def _load_parity(folder: Path) -> Agreement:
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


def write_parity(results: list[Parity | Agreement], folder: Path) -> None:
    tables = {}
    for result in results:
        if isinstance(result, Agreement):
            tables[result.subject] = result.steps
        else:
            tables |= {"steps": result.steps, "decisions": result.decisions}
    with staged(folder) as staging:
        staging.write_tables({Path(f"parity_{name}.csv"): table for name, table in tables.items()})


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
