"""The rows and terms of one model, once empty rows, thin levels and constants are dealt with."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, Mask
from rprof.errors import InputError, listed
from rprof.io.grouping import combinations
from rprof.models.rbridge.values import Call, Factor
from rprof.models.response import Response
from rprof.models.spec import Fixed, Numeric, Pooled, Random, Spec, Term
from rprof.models.thin_levels import MIN_EVENTS, POOL, group_levels, is_thin
from rprof.privacy import too_small

MAX_DENSE_ENTRIES = 100_000_000  # lme4 holds several copies of a dense fixed-effects matrix
MAX_GLM_EFFECTS = 5_000  # glm's is sparse, but its cross-product is not


@dataclass
class Design:
    """What is fitted. It holds only the rows of positive weight."""

    response: Response
    legacy: bool
    spec: Spec = field(default_factory=Spec)  # the terms that are left
    columns: dict[str, Factor | Floats] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)
    random: dict[str, Factor] = field(default_factory=dict)
    # For each fixed category, the group that each level is fitted in; absent levels too.
    groups: dict[str, dict[str, str]] = field(default_factory=dict)
    passengers: dict[str, dict[str, float]] = field(default_factory=dict)  # of the same levels
    inputs: dict[str, Factor | Floats] = field(default_factory=dict)  # of the worked-out terms
    # A pair's effect would give away a find among so few passengers, so it is fitted, then made 0.
    withheld: dict[str, Mask] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.response.weight)

    @property
    def formula(self) -> Call:
        return self.spec.formula(self.response.name)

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
        given = {t.name: self.columns[t.name] for t in self.spec.terms if not t.inputs}
        return {
            "columns": counts | self.inputs | given,
            "formula": self.formula,
            "random": {t.name: t.grouping() for t in self.spec.terms if isinstance(t, Random)},
            "withheld": {name: np.flatnonzero(mask) for name, mask in self.withheld.items()},
            "groups": {name: self.group_factor(name) for name in self.groups},
        }


def build_design(cohorts: pd.DataFrame, response: Response, spec: Spec, *, legacy: bool) -> Design:
    require_within_size_limit(cohorts, spec)
    response.require_both_outcomes()
    used = response.weight > 0
    rows = slice(None) if used.all() else np.flatnonzero(used)
    design = Design(response.take(rows), legacy)
    for term in spec.terms:
        column = term.column(cohorts)
        if isinstance(term, Numeric):
            _add_number(design, term.name, column[rows])
        else:
            _add_category(design, term, Factor(column.codes[rows], list(column.categories)))
        if term.name in design.columns:
            design.spec = design.spec.plus(term)
        if term.name in design.groups:
            design.passengers[term.name] = dict(_passengers(cohorts, column))
        if term.name in design.random and term.inputs:
            passengers = _passengers(cohorts, column)[design.random[term.name].levels]
            design.withheld[term.name] = too_small(passengers.to_numpy())
    for name in dict.fromkeys(name for term in design.spec.terms for name in term.inputs):
        values = cohorts[name].iloc[rows]
        design.inputs[name] = (
            Factor(values.cat.codes.to_numpy(), list(values.cat.categories))
            if values.dtype == "category"
            else values.to_numpy(dtype=float)
        )
    return design


def _passengers(cohorts: pd.DataFrame, column: pd.Categorical) -> pd.Series:
    levels = column.categories
    return pd.Series(np.bincount(column.codes, cohorts["total"], len(levels)), levels)


def require_within_size_limit(cohorts: pd.DataFrame, spec: Spec) -> None:
    """Refuse a table whose fixed effects R could not hold. The first fit answers for all five."""
    levels = [len(t.column(cohorts).categories) for t in spec.terms if isinstance(t, Fixed)]
    columns = 1 + len(spec.names(Numeric)) + sum(levels) - len(levels)
    if spec.names(Pooled):
        if columns > MAX_GLM_EFFECTS:
            raise InputError(
                f"{columns:,} fixed effects is past the limit of {MAX_GLM_EFFECTS:,}. "
                "Use --model glmer for characteristics with many levels."
            )
    elif len(cohorts) * columns > MAX_DENSE_ENTRIES:
        raise InputError(
            f"{len(cohorts):,} cohorts × {columns:,} fixed effects is past the limit of "
            f"{MAX_DENSE_ENTRIES:,}. Use --add-random for characteristics with many levels."
        )


def _add_number(design: Design, name: str, values: Floats) -> None:
    if values.min() == values.max():
        design.notes.append(f"{name} has one value, and is left out.")
        return
    design.columns[name] = values
    design.fixed.append(name)


def _add_category(design: Design, term: Term, factor: Factor) -> None:
    name, (codes, levels) = term.name, factor
    trials = np.bincount(codes, design.response.weight, len(levels))
    seen = trials > 0
    present = Factor(
        codes if seen.all() else (np.cumsum(seen, dtype=codes.dtype) - 1)[codes],
        [level for level, has_rows in zip(levels, seen, strict=True) if has_rows],
    )
    if isinstance(term, Random):
        groups = None
    else:
        successes = np.bincount(codes, design.response.weight * design.response.rate, len(levels))
        pool = isinstance(term, Pooled)
        groups = group_levels(levels, successes, trials, pool=pool, legacy=design.legacy)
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
