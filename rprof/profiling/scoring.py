"""Applying a profile to passengers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Mask, SmallInts
from rprof.errors import SettingsError
from rprof.io.checks import Checker
from rprof.io.cohorts import layout_with, read_characteristics
from rprof.io.grouping import combinations
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.models.predictor import ByLevel, BySlope, Predictor
from rprof.profiling.profile import Category, Profile, Slope
from rprof.settings.planning import Policy

SCORE_COLUMNS = ("risk", "screen", "unseen")
KNOWN, UNSEEN, BLANK, IMPOSSIBLE = range(4)
STATES = ("", "unseen", "blank", "impossible")


@dataclass(frozen=True)
class Part:
    """What one characteristic adds to each passenger's log-odds, and whether it was recognised."""

    effect: Floats
    state: SmallInts
    forces_screening: bool = False


@dataclass(frozen=True)
class Scores:
    log_odds: Floats
    forced: Mask  # screened by the policy, whatever the risk
    parts: dict[str, Part]

    @property
    def risk(self) -> Floats:
        return 1 / (1 + np.exp(-np.maximum(self.log_odds, -700)))

    def screen(self, profile: Profile) -> Mask:
        return self.forced | (self.log_odds > threshold_log_odds(profile))

    def reasons(self) -> pd.Categorical:
        """Such as "flt unseen; age blank", or "" where everything was recognised."""
        states = {name: part.state for name, part in self.parts.items()}
        numbers, examples = combinations(states.values(), len(self.log_odds))
        texts = [
            "; ".join(
                f"{name} {STATES[state[row]]}" for name, state in states.items() if state[row]
            )
            for row in examples
        ]
        return pd.Categorical.from_codes(numbers, pd.Index(texts, dtype="str"))


def threshold_log_odds(profile: Profile) -> float:
    if profile.threshold is None:
        raise SettingsError(
            "This model holds no threshold. Give a capacity: --pax-per-day 2250 --years 3, "
            "or --screen-rate 0.1."
        )
    with np.errstate(divide="ignore"):
        return float(np.log(profile.threshold) - np.log1p(-profile.threshold))


def score_columns(
    profile: Profile, columns: Mapping[str, Any], policy: Policy, rows: int
) -> Scores:
    """`columns` holds a Categorical for each category and floats for each slope. NaN is blank."""
    predictor = Predictor(profile.intercept, {t.name: _effect(t, policy) for t in profile.terms})
    log_odds, effects = predictor.predict(columns, rows)
    forced, parts = np.zeros(rows, dtype=bool), {}
    for term in profile.terms:
        state = _states(term, columns[term.name])
        forces = policy.unseen == "screen" and isinstance(term, Category) and term.kind == "random"
        if forces:
            forced |= state != KNOWN
        parts[term.name] = Part(effects[term.name], state, forces)
    return Scores(log_odds, forced, parts)


def _effect(term: Category | Slope, policy: Policy) -> ByLevel | BySlope:
    if isinstance(term, Slope):
        return BySlope(term.slope, blank=term.mean)
    effects = {code: level.effect for code, level in term.levels.items()}
    return ByLevel(effects, unseen=term.unseen_effect + policy.added_sds * term.sd)


def _states(term: Category | Slope, column: Any) -> SmallInts:
    if isinstance(term, Slope):
        return np.asarray(np.isnan(column) * np.int8(BLANK))
    states = [KNOWN if code in term.levels else UNSEEN for code in column.categories]
    # A blank's code is -1, which picks the last entry.
    return np.asarray(np.array([*states, BLANK], dtype=np.int8).take(column.codes))


def passenger_layout(profile: Profile, **details: Any) -> Layout:
    return layout_with(profile.characteristics, {}, {}, **details)


def score_table(profile: Profile, table: RawTable, policy: Policy) -> Scores:
    """A cell that cannot be used counts as unseen. Only a doubt about the whole list stops it."""
    checker = Checker(table)
    columns = read_characteristics(checker, profile.characteristics)
    checker.raise_malformed()
    checker.raise_ambiguities()
    scores = score_columns(profile, columns, policy, len(table))
    for problem in checker.problems:
        blank = " is blank" in problem.cause or " is missing" in problem.cause
        if not blank and problem.columns[0] in scores.parts:
            scores.parts[problem.columns[0]].state[problem.rows] = IMPOSSIBLE
    return scores


def with_scores(table: pd.DataFrame, scores: Scores, profile: Profile) -> pd.DataFrame:
    """The table's rows and columns, then the scores. Earlier scores are replaced."""
    return table.loc[:, ~table.columns.isin(SCORE_COLUMNS)].assign(
        risk=scores.risk, screen=scores.screen(profile).astype(np.int8), unseen=scores.reasons()
    )
