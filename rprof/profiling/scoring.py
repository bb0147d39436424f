"""The one answer to "is this passenger screened?". Every command asks here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Mask, SmallInts
from rprof.errors import SettingsError
from rprof.io.arrival_times import WHEN_ALIASES, WHEN_COLUMNS, read_when
from rprof.io.checks import Checker
from rprof.io.cohorts import layout_with, read_characteristics
from rprof.io.grouping import combinations
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.volumes import FLIGHT
from rprof.models.predictor import ByLevel, BySlope, Predictor
from rprof.pathway import Characteristic
from rprof.profiling.interactions import Interaction
from rprof.profiling.matching import UNKNOWN, When, locate
from rprof.profiling.policy import ALWAYS, Policy, PolicyRow
from rprof.profiling.profile import Category, Curve, Profile, Slope
from rprof.profiling.threshold import Ranking

SCORE_COLUMNS = ("risk", "screen", "unseen", "profile", "decided_by")
DECIDERS = ("risk", "unseen", "policy", "roster")
KNOWN, UNSEEN, BLANK, IMPOSSIBLE = range(4)
STATES = ("", "unseen", "blank", "impossible")
ARRIVAL_STATES = ("", "arrival unplanned", "date unknown", "time unknown")


@dataclass(frozen=True)
class Part:
    """What one characteristic adds to each passenger's log-odds, and whether it was recognised."""

    effect: Floats
    state: SmallInts


@dataclass(frozen=True)
class Scores:
    """The policy decides first, then `unseen = "screen"`, and then the risk.

    Under a plan, the risk is held against the threshold of the passenger's arrival. For rows that
    are spread over many days, ask `shares.screened_share`, not `screen`.
    """

    profile: Profile
    log_odds: Floats
    parts: dict[str, Part]
    policy_row: SmallInts  # of the first that matches, or -1
    forced: Mask  # by a level that is unseen
    joint: list[Floats]  # what each of the profile's interactions adds
    flights: Any = None  # a Categorical, if the rows have flights
    when: When = When()  # noqa: RUF009 (it cannot change)

    @cached_property
    def _located(self) -> tuple[SmallInts, Mask]:
        if self.profile.plan is None or self.flights is None:
            return np.array([UNKNOWN]), np.array([False])
        return locate(self.profile.plan, self.flights, self.when)

    @property
    def landing(self) -> SmallInts:
        """Each passenger's place in the plan, or UNKNOWN."""
        return self._located[0]

    @property
    def risk(self) -> Floats:
        return 1 / (1 + np.exp(-np.maximum(self.log_odds, -700)))

    @cached_property
    def override(self) -> SmallInts:
        """1 where the passenger is screened whatever the risk, -1 where not, and otherwise 0."""
        by_policy = overrides(self.profile.policy, self.policy_row)
        return np.where(self.policy_row < 0, self.forced, by_policy)

    @property
    def screen(self) -> Mask:
        above = self.log_odds > bars_of(self.profile)[self.landing]
        return np.where(self.override == 0, above, self.override > 0)

    @property
    def decided_by(self) -> pd.Categorical:
        first = {"policy": self.policy_row >= 0, "unseen": self.forced, "roster": self.landing >= 0}
        codes = np.select([*first.values()], [np.int8(DECIDERS.index(x)) for x in first])
        return pd.Categorical.from_codes(codes, pd.Index(DECIDERS))

    def ranking(self, total: Floats) -> Ranking:
        """The order in which another threshold would take these passengers."""
        return Ranking(self.log_odds, total, self.override)

    def reasons(self) -> pd.Categorical:
        """Such as "flt unseen; age blank", or "" where everything was recognised."""
        states = {name: part.state for name, part in self.parts.items()}
        flags = [(state, [f"{name} {x}" for x in STATES]) for name, state in states.items()]
        if self.profile.plan:
            flags.append((self.arrival_state, list(ARRIVAL_STATES)))
        numbers, examples = combinations((state for state, _ in flags), len(self.log_odds))
        texts = [
            "; ".join(words[state[row]] for state, words in flags if state[row]) for row in examples
        ]
        return pd.Categorical.from_codes(numbers, pd.Index(texts, dtype="str"))

    @property
    def arrival_state(self) -> SmallInts:
        """Which of ARRIVAL_STATES each passenger is in."""
        unplanned = self.landing == UNKNOWN
        undated = unplanned & _goes_by_day(self.profile) & (self.when.weekday == UNKNOWN)
        return np.select([undated, unplanned, self._located[1]], [2, 1, 3])


def threshold_log_odds(profile: Profile) -> float:
    if profile.threshold is None:
        raise SettingsError(
            "This model holds no threshold. Give a capacity: --pax-per-day 2250 --years 3, "
            "or --screen-rate 0.1."
        )
    return float(log_odds_of(profile.threshold))


def log_odds_of(risk: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.log(risk) - np.log1p(np.negative(risk))


def bars_of(profile: Profile) -> Floats:
    """The log-odds to be above at each of the plan's landings, and last, anywhere else."""
    planned = log_odds_of(profile.plan.thresholds) if profile.plan else []
    return np.append(planned, threshold_log_odds(profile))


def score_columns(profile: Profile, columns: Mapping[str, Any], rows: int) -> Scores:
    """`columns` holds a Categorical for each category and floats for each slope. NaN is blank."""
    effects = {term.name: _effect(term, profile.unseen.added_sds) for term in profile.terms}
    log_odds, added = Predictor(profile.intercept, effects).predict(columns, rows)
    joint = [_jointly(x, effects[x.second], columns) for x in profile.interactions]
    log_odds = sum(joint, log_odds)
    parts = {t.name: Part(added[t.name], _states(t, columns[t.name])) for t in profile.terms}
    forced = np.zeros(rows, dtype=bool)
    for term in profile.categories if profile.unseen.unseen == "screen" else ():
        if term.kind == "random":
            forced |= parts[term.name].state != KNOWN
    policy_row = first_matches(profile.policy, profile.day, columns, log_odds.shape)
    return Scores(profile, log_odds, parts, policy_row, forced, joint, columns.get("flt"))


def first_matches(
    policy: Policy, day: date, columns: Mapping[str, Any], shape: Sequence[int]
) -> SmallInts:
    first, rows = np.full(shape, -1, np.int16), policy.rows
    for number in reversed(policy.holding_on(day)):
        np.copyto(first, number, where=matches(rows[number], columns))
    return first


def matches(row: PolicyRow, columns: Mapping[str, Any]) -> Mask:
    """A blank matches no code and no range. A child of 11.5 is 11 years old."""
    found = np.asarray(True)
    for name, code in row.codes.items():
        found = found & np.asarray(columns[name] == code)
    for name, (low, high) in row.ranges.items():
        values = np.floor(columns[name]) if name == "age" else columns[name]
        found = found & (values >= (-np.inf if low is None else low))
        found = found & (values <= (np.inf if high is None else high))
    return found


def overrides(policy: Policy, policy_row: SmallInts) -> SmallInts:
    signs = [1 if row.action == ALWAYS else -1 for row in policy.rows]
    return np.array([*signs, 0], np.int8)[policy_row]


def slope_of(term: Slope) -> BySlope:
    curve = (term.knots, term.heights) if isinstance(term, Curve) else ()
    return BySlope(term.slope, term.mean, *curve)


def _effect(term: Category | Slope, added_sds: float) -> ByLevel | BySlope:
    if isinstance(term, Slope):
        return slope_of(term)
    effects = {code: level.effect for code, level in term.levels.items()}
    return ByLevel(effects, unseen=term.unseen_effect + added_sds * term.sd)


def _jointly(term: Interaction, second: ByLevel | BySlope, columns: Mapping[str, Any]) -> Floats:
    values: Any = columns[term.second]
    values = second.filled(values) if isinstance(second, BySlope) else values
    return term.on(columns[term.first], values)


def _states(term: Category | Slope, column: Any) -> SmallInts:
    if isinstance(term, Slope):
        return np.asarray(np.isnan(column) * np.int8(BLANK))
    states = [KNOWN if code in term.levels else UNSEEN for code in column.categories]
    # A blank's code is -1, which picks the last entry.
    return np.asarray(np.array([*states, BLANK], dtype=np.int8).take(column.codes))


def needed_by(profile: Profile) -> list[Characteristic]:
    """A plan goes by flight, even where the model does not."""
    own = profile.characteristics
    return [*own, FLIGHT] if profile.plan and all(c.name != "flt" for c in own) else own


def _goes_by_day(profile: Profile) -> bool:
    return profile.plan is not None and not profile.plan.per_flight


def passenger_layout(profile: Profile, **details: Any) -> Layout:
    if not _goes_by_day(profile):
        return layout_with(needed_by(profile), {}, {}, **details)
    layout = layout_with(needed_by(profile), {}, {}, **details).adding(optional=WHEN_COLUMNS)
    return replace(layout, aliases={**layout.aliases, **WHEN_ALIASES})


def score_table(profile: Profile, table: RawTable) -> Scores:
    """A cell that cannot be used counts as unseen. Only a doubt about the whole list stops it."""
    checker = Checker(table)
    columns = read_characteristics(checker, needed_by(profile))
    when = When(*read_when(checker)) if _goes_by_day(profile) else When()
    checker.raise_malformed()
    checker.raise_ambiguities()
    scores = replace(score_columns(profile, columns, len(table)), when=when)
    for problem in checker.problems:
        blank = " is blank" in problem.cause or " is missing" in problem.cause
        if not blank and problem.columns[0] in scores.parts:
            scores.parts[problem.columns[0]].state[problem.rows] = IMPOSSIBLE
    return scores


def with_scores(table: pd.DataFrame, scores: Scores) -> pd.DataFrame:
    """The table's rows and columns, then the scores. Earlier scores are replaced."""
    return table.loc[:, ~table.columns.isin(SCORE_COLUMNS)].assign(
        risk=scores.risk,
        screen=scores.screen.astype(np.int8),
        unseen=scores.reasons(),
        profile=id_column(scores.profile, len(table)),
        decided_by=scores.decided_by,
    )


def id_column(profile: Profile, rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), pd.Index([profile.id]))
