"""The tables that an R script wrote, lined up with rprof's cohorts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from rprof.arrays import Floats
from rprof.errors import InputError, SettingsError, listed
from rprof.io.checks import Checker, choice, number
from rprof.io.codes import ungrouped
from rprof.io.cohorts import cohort_numbers, layout_with, read_characteristics
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.names import COUNTS, RESERVED, STEP_OF
from rprof.pathway import AIR, Characteristic

R_SETTINGS_LAYOUT = Layout(["setting", "value"])
TRUTHS = {"1": 1, "TRUE": 1, "YES": 1, "0": 0, "FALSE": 0, "NO": 0}
LOGICAL = choice(lambda text: TRUTHS.get(ungrouped(text).upper()), "is not 0 or 1")


@dataclass(frozen=True)
class ROutputs:
    """R's columns in the order of rprof's cohorts, with NaN where R has no such cohort."""

    columns: dict[str, Floats]
    unmatched: int  # cohorts that only one side has, or that R has twice
    unused: tuple[str, ...]


def r_output_layout(characteristics: Sequence[Characteristic], mapped: Mapping[str, str]) -> Layout:
    names = [c.name for c in characteristics]
    if unknown := mapped.keys() - {*names, *RESERVED, "Channel", "Volume", "port"}:
        raise SettingsError(
            f"Cannot map {listed(sorted(unknown))}. Write OURS=THEIRS, where OURS is one of "
            f"{listed([*names, *COUNTS, *STEP_OF], 30)}."
        )
    types = dict.fromkeys([*COUNTS, *STEP_OF], number()) | {"screen": LOGICAL}
    compared = {name: kind for name, kind in types.items() if mapped.get(name) != ""}
    given = {ours: name for ours, name in mapped.items() if name}
    return layout_with(characteristics, {}, compared, mapped=given)


def align_r_outputs(
    tables: Sequence[RawTable],
    cohorts: pd.DataFrame,
    characteristics: Sequence[Characteristic],
    mapped: Mapping[str, str],
) -> ROutputs:
    """Where two tables have the same column, the first one's is used."""
    columns: dict[str, Floats] = {}
    unmatched = 0
    for table in tables:
        checker = Checker(table)
        keys = read_characteristics(checker, characteristics)
        wanted = [name for name in (*COUNTS, *STEP_OF) if name in table.cells]
        values = {name: checker.read(name) for name in wanted if name not in columns}
        checker.raise_problems()

        aligned, strays = in_order_of(cohorts, keys, values)
        columns, unmatched = columns | aligned, max(unmatched, strays)

    unused = tuple(dict.fromkeys(name for table in tables for name in table.unused))
    absent = [f"{mapped[n]!r} (for {n})" for n in STEP_OF if mapped.get(n) and n not in columns]
    if absent or not columns.keys() & STEP_OF.keys():
        what = f"no column {listed(absent)}" if absent else f"none of {listed(STEP_OF, 10)}"
        raise InputError(
            f"{tables[0].source} has {what}. Its other columns are {listed(unused, 20) or 'none'}. "
            "Say which is which, for example --map risk=prediction."
        )
    return ROutputs(columns, unmatched, unused)


def in_order_of(
    cohorts: pd.DataFrame, keys: Mapping[str, Any], values: Mapping[str, Floats]
) -> tuple[dict[str, Floats], int]:
    """R's columns in the order of our cohorts, and how many cohorts do not pair off."""
    both = {name: _stacked(cohorts[name], key) for name, key in keys.items()}
    numbers, examples = cohort_numbers(both, len(next(iter(both.values()))))
    ours, theirs = np.split(numbers, [len(cohorts)])
    ours_count, theirs_count = (np.bincount(n, minlength=len(examples)) for n in (ours, theirs))
    columns = {}
    for name, column in values.items():
        by_cohort = np.full(len(examples), np.nan)
        by_cohort[theirs] = column
        columns[name] = by_cohort[ours]
    return columns, int((ours_count != theirs_count).sum())


def _stacked(ours: pd.Series, theirs: Any) -> Any:
    if isinstance(theirs, pd.Categorical):
        return union_categoricals([pd.Categorical(ours), theirs])
    return np.concatenate([ours.to_numpy(dtype=float), theirs])


def read_r_settings(table: RawTable) -> tuple[dict[str, Any], bool]:
    """The settings that an R script recorded, and whether it converged tightly."""
    names, values = table.cells["setting"].texts(), table.cells["value"].texts()
    recorded = dict(zip(names, values, strict=True))
    try:
        fixed, random, numeric = (
            [name for name in recorded[f"{kind}.terms"].split(",") if name]
            for kind in ("fixed", "random", "numeric")
        )
        settings: dict[str, Any] = {
            "legacy": recorded["legacy"] == "TRUE",
            "found": recorded["found"],
            "other_channel": recorded["other.channel"],
            "add_random": random,
            "add_fixed": [name for name in fixed if name not in numeric],
            "add_numeric": [name for name in fixed if name in numeric],
            "drop": [name for name in AIR.kinds if name not in (*fixed, *random)],
        }
        if "models" not in recorded:  # compare_models.R has no capacity, metric or single model
            by_rate = recorded["screen.rate"] != "NA"
            capacity = recorded["screen.rate" if by_rate else "n.pax.toscreen"]
            settings["screen_rate" if by_rate else "pax_per_day"] = float(capacity)
            settings["years"] = float(recorded["n.years.in.training.data"])
            settings |= {name: recorded[name] for name in ("metric", "model")}
        return settings, recorded["convergence"] == "tight"
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{table.source}: a setting is missing or unreadable ({error}). "
            "Run the R script again, or delete this file and give the settings as options."
        ) from None
