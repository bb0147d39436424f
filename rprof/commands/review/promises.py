"""Which profile each month is held against, and what it expected of that month's passengers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.commands.compare.overlap import require_separate_months
from rprof.commands.review.period import UNDATED
from rprof.errors import listed
from rprof.io.cohorts import columns_of
from rprof.months import month_runs, year_and_month
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import score_columns
from rprof.profiling.shares import screened_share
from rprof.project.history import History

MIDDLE = 15  # the day that stands for its month


class Held(NamedTuple):
    profile: Profile
    in_force: bool | None  # None where that cannot be told


Holder = Callable[[int], Held]  # from a month


@dataclass(frozen=True)
class Promise:
    """For each passenger of each row."""

    screened: Floats
    risk: Floats  # of being non-compliant
    effectiveness: Floats

    @property
    def finds(self) -> Floats:
        return self.screened * self.risk * self.effectiveness


def day_in(month: int, day: int = MIDDLE) -> date:
    return date(*year_and_month(int(month)), day)


def holder_for(history: History, usual: Profile, *, chosen: bool) -> Holder:
    """The profile in force, under that day's policy. `usual` serves if chosen, or if none was."""
    version = cache(history.version)

    def held(month: int) -> Held:
        if month == UNDATED:
            return Held(usual, None if history.adoptions else False)
        adoption = history.in_force(day := day_in(month))
        if chosen or adoption is None:
            return Held(usual, bool(adoption and adoption.id == usual.id))
        return Held(replace(version(adoption), as_of=day), True)

    return held


def without_overlap(held: Mapping[int, Held], source: str) -> tuple[dict[int, Held], list[str]]:
    """Leave out the months that their own profile was trained on. Some must remain."""
    trained = {m for m, (x, _) in held.items() if x.months and x.months.holds(m)}
    ids = listed(dict.fromkeys(held[month].profile.id for month in sorted(trained)))
    if trained == set(held):
        require_separate_months(trained, held, (f"The training data of {ids}", source))
    note = f"Left out, since {ids} was trained on them: {month_runs(trained)}."
    return {m: x for m, x in held.items() if m not in trained}, [note] * bool(trained)


def changes_within(history: History, months: list[int]) -> Iterator[str]:
    for adoption in history.adoptions:
        start = adoption.start
        within = start.replace(day=MIDDLE) in map(day_in, months)
        if within and start.day > 1 and history.in_force(start) == adoption:
            yield (
                f"{adoption.id} came into force on {start}. That whole month is held against "
                f"what was in force on the {MIDDLE}th."
            )


def promise_for(
    keys: Mapping[str, object],
    cohort: Ints,
    month: Ints,
    held: Mapping[int, Held],
    effectiveness: float,
) -> Promise:
    """`effectiveness` stands in for a profile that does not record its own."""
    alike: dict[tuple[str, tuple[int, ...]], list[int]] = {}
    for number, (profile, _) in held.items():
        policy = tuple(profile.policy.holding_on(profile.day))
        alike.setdefault((profile.id, policy), []).append(number)
    cohorts = pd.DataFrame(keys, copy=False)
    columns = columns_of(cohorts, keys)
    promise = Promise(*np.zeros((3, len(cohort))))
    for months in alike.values():
        profile = held[months[0]].profile
        rows = np.isin(month, months) if len(alike) > 1 else slice(None)
        scores = score_columns(profile, columns, len(cohorts))
        found, risk = profile.training.get("effectiveness", effectiveness), scores.risk
        if profile.metric in ("hit_rate", "ncr"):  # these are what screening would find
            risk = np.minimum(risk / (found or np.nan), 1)
        promise.screened[rows] = screened_share(scores)[cohort[rows]]
        promise.risk[rows] = risk[cohort[rows]]
        promise.effectiveness[rows] = found
    return promise
