"""`rprof parity`: rerun a folder that an R script produced. Its files are only read."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rprof.errors import InputError
from rprof.evaluation.parity import Parity, Tolerance, check_parity
from rprof.profiling.algorithm import Progress
from rprof.settings import Settings, read_settings_file
from rprof.tables.inputs import load_inputs
from rprof.tables.r_outputs import (
    R_SETTINGS_LAYOUT,
    align_r_outputs,
    r_output_layout,
    read_r_settings,
)
from rprof.tables.reading import read_table
from rprof.tables.writing import write_csv
from rprof.workflows import folder as files
from rprof.workflows.staging import staged


def parity_of_folder(
    folder: Path,
    options: Mapping[str, Any],
    mapped: Mapping[str, str],
    tolerance: float | None,
    progress: Progress,
) -> Parity:
    _refuse_our_own_output(folder)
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


def write_parity(parity: Parity, folder: Path) -> None:
    with staged(folder) as staging:
        write_csv(parity.steps, staging.path(Path("parity_steps.csv")))
        write_csv(parity.decisions, staging.path(Path("parity_decisions.csv")))


def _refuse_our_own_output(folder: Path) -> None:
    """Comparing rprof with itself would always pass."""
    table = folder / files.FULL_TRAIN_DATA
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((folder / files.RUN_RECORD).read_text(encoding="utf-8"))
        if record["output_bytes"][files.FULL_TRAIN_DATA.as_posix()] == table.stat().st_size:
            raise InputError(f"{table} was written by rprof, not R. Run the R script there first.")
