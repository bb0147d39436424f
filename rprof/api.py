"""The commands as Python functions: DataFrames in, results out. Only `save` writes to disk."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rprof.evaluation.parity import Parity, Tolerance, check_parity
from rprof.extracts.preparation import Preparation, prepare_extracts
from rprof.extracts.settings import EXTRACTS, PrepareSettings
from rprof.profiling.algorithm import run_algorithm
from rprof.profiling.result import Generation
from rprof.rbridge import session
from rprof.settings import Settings
from rprof.tables.inputs import load_inputs
from rprof.tables.r_outputs import align_r_outputs, r_output_layout
from rprof.tables.reading import load
from rprof.workflows.effect_plots import EffectPlots
from rprof.workflows.generate import write_outputs
from rprof.workflows.run_record import Stopwatch

Tables = pd.DataFrame | str | os.PathLike[str] | Sequence[pd.DataFrame | str | os.PathLike[str]]


def prepare(
    volumes: Tables,
    channels: Tables,
    interceptions: Tables,
    survey: Tables,
    schedules: Tables = (),
    **settings: Any,
) -> Preparation:
    """Turn the raw extracts into each port's inputs. Each is a DataFrame, a path, or a list of them.

    The settings are those of `rprof prepare`: `train="2015-07:2018-06"` and either `port="SYD"` or
    `all_ports=True`, and optionally `test`, `ages`, `finds`, `old_routes`, `other_channel`,
    `carry`, `max_rejected` and `date_order`.
    """
    sources = {}
    for name, tables in zip(
        EXTRACTS, (volumes, channels, interceptions, survey, schedules), strict=True
    ):
        several = tables if isinstance(tables, list | tuple) else [tables]
        sources[name] = [
            t if isinstance(t, pd.DataFrame) else Path(t) for t in several if t is not None
        ]
    return prepare_extracts(sources, PrepareSettings.of(settings))


def generate(
    train_data: pd.DataFrame, channel_volumes: pd.DataFrame, **settings: Any
) -> Generation:
    """Build a port's profiles from the tables in train_data.csv and MAPS_totals.csv.

    The settings are those of `rprof generate`. Give a capacity, as `screen_rate=0.1` or
    `pax_per_day=2250, years=3`. The others are `legacy`, `metric`, `model`, `add_fixed`,
    `add_random`, `add_numeric`, `drop`, `found`, `other_channel`, `port` and `optimizer`.
    """
    chosen = Settings.of(settings)
    chosen.require_capacity()
    session.current()  # R starts while the tables are checked
    return run_algorithm(*load_inputs(train_data, channel_volumes, chosen), chosen)


def save(result: Generation, folder: str | os.PathLike[str]) -> None:
    """Write every file that `rprof generate` writes. Call it in the session that made `result`."""
    with EffectPlots(result.settings) as plots:
        write_outputs(result, plots, Path(folder), [], Stopwatch())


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
