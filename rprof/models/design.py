"""The rows and terms of one model, once empty rows, thin levels and constants are dealt with."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.errors import listed
from rprof.io.grouping import combinations
from rprof.models.rbridge.values import Factor
from rprof.models.thin_levels import MIN_EVENTS, POOL, group_levels, is_thin
from rprof.pathway import Characteristic
from rprof.settings.generate import Settings


@dataclass(frozen=True)
class Response:
    """A rate for each cohort and the trials behind it, with the names that R shows for them."""

    name: str
    rate: Floats
    weight_name: str
    weight: Floats

    @classmethod
    def of_counts(cls, name: str, successes: Any, weight_name: str, trials: Any) -> "Response":
        weight = np.asarray(trials, dtype=float)
        rate = np.divide(np.asarray(successes), weight, np.zeros_like(weight), where=weight > 0)
        return cls(name, rate, weight_name, weight)


@dataclass
class Design:
    """What is fitted. It holds only the rows of positive weight."""

    response: Response
    columns: dict[str, Factor | Floats] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)
    random: dict[str, Factor] = field(default_factory=dict)
    # For each fixed category, the group that each level is fitted in; absent levels too.
    groups: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.response.weight)

    def group_factor(self, name: str) -> Factor:
        """The group of each level present. The first group is the baseline, and the pool last."""
        column, groups = self.columns[name], self.groups[name]
        assert isinstance(column, Factor)
        order = sorted(set(groups.values()), key=lambda group: (group == POOL, group))
        position = {group: i for i, group in enumerate(order)}
        return Factor(np.array([position[groups[level]] for level in column.levels]), order)

    @cached_property
    def coefficients(self) -> list[tuple[str, str]]:
        """The term and level behind each column of the fixed-effects matrix, in R's order."""
        labels = [("(Intercept)", "")]
        for name in self.fixed:
            levels = self.group_factor(name).levels[1:] if name in self.groups else [""]
            labels += [(name, level) for level in levels]
        return labels

    @cached_property
    def patterns(self) -> tuple[Ints, Ints]:
        """Each row's combination of the fixed terms, and an example row for each combination."""
        columns = (self.columns[name] for name in self.fixed)
        return combinations((c.codes if isinstance(c, Factor) else c for c in columns), self.rows)

    @cached_property
    def pattern_matrix(self) -> Floats:
        """The fixed-effects matrix, with one row for each combination."""
        examples = self.patterns[1]
        blocks = [np.ones((len(examples), 1))]
        for name in self.fixed:
            column = self.columns[name]
            if isinstance(column, Factor):
                group = self.group_factor(name)
                blocks.append(np.eye(len(group.levels))[group.codes[column.codes[examples]], 1:])
            else:
                blocks.append(column[examples, np.newaxis])
        return np.hstack(blocks)

    def for_r(self) -> dict[str, Any]:
        response = self.response
        counts = {response.name: response.rate, response.weight_name: response.weight}
        return {
            "columns": counts | self.columns,
            "fixed": self.fixed,
            "random": list(self.random),
            "groups": {name: self.group_factor(name) for name in self.groups},
        }


def build_design(cohorts: pd.DataFrame, response: Response, settings: Settings) -> Design:
    used = response.weight > 0
    rows = slice(None) if used.all() else np.flatnonzero(used)
    design = Design(
        Response(response.name, response.rate[rows], response.weight_name, response.weight[rows])
    )
    for characteristic in settings.characteristics:
        column = cohorts[characteristic.name]
        if characteristic.kind == "numeric":
            _add_number(design, characteristic.name, column.to_numpy(dtype=float)[rows])
        else:
            factor = Factor(column.cat.codes.to_numpy()[rows], list(column.cat.categories))
            _add_category(design, characteristic, factor, settings)
    return design


def _add_number(design: Design, name: str, values: Floats) -> None:
    if values.min() == values.max():
        design.notes.append(f"{name} has one value, and is left out.")
        return
    design.columns[name] = values
    design.fixed.append(name)


def _add_category(
    design: Design, characteristic: Characteristic, factor: Factor, settings: Settings
) -> None:
    name, (codes, levels) = characteristic.name, factor
    trials = np.bincount(codes, design.response.weight, len(levels))
    seen = trials > 0
    present = Factor(
        codes if seen.all() else (np.cumsum(seen, dtype=codes.dtype) - 1)[codes],
        [level for level, has_rows in zip(levels, seen, strict=True) if has_rows],
    )
    if characteristic.kind == "random" and settings.mixed:
        groups = None
    else:
        successes = np.bincount(codes, design.response.weight * design.response.rate, len(levels))
        pool = characteristic.kind == "random"
        groups = group_levels(levels, successes, trials, pool=pool, legacy=settings.legacy)
        design.notes += _describe_groups(name, groups, successes, trials)

    if len(present.levels if groups is None else set(groups.values())) == 1:
        design.notes.append(f"{name} has one level, and is left out.")
        return
    design.columns[name] = present
    if groups is None:
        design.random[name] = present
    else:
        design.fixed.append(name)
        design.groups[name] = groups


def _describe_groups(
    name: str, groups: dict[str, str], successes: Floats, trials: Floats
) -> list[str]:
    too_few = f"fewer than {MIN_EVENTS} successes or failures"
    if moved := {level: group for level, group in groups.items() if level != group}:
        group = next(iter(moved.values()))
        action = "are pooled" if group == POOL else f"join {group}"
        notes = [f"{name}: levels with {too_few} {action}: {listed(moved)}."]
    else:
        notes = []
    # Only legacy mode leaves a thin level on its own.
    alone = [
        level
        for level, *counts in zip(groups, successes, trials, strict=True)
        if is_thin(*counts) and level not in moved and level not in moved.values()
    ]
    if alone and len(groups) > 1:
        notes.append(f"{name}: the rate may run to 0 or 1 for {listed(alone)}, with {too_few}.")
    return notes
