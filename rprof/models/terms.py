"""Terms that are worked out from the characteristics: a curve, and two kinds of interaction.

Each is also an R expression in the plain columns, so R's predict() needs no others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.errors import InputError
from rprof.io.grouping import combinations
from rprof.models.rbridge.values import Call, r_column
from rprof.models.spec import Fixed, Numeric, Random, Spec

LEAST_SHARE = 0.05  # of passengers, for a level to get a slope of its own
# With a third random term, the search holds a dense block of pairs × the other terms' levels.
MAX_PAIR_ENTRIES = 3_000_000


@dataclass(frozen=True)
class Stretch(Numeric):
    """How far a number has come from `low` towards `high`. Several of them make a spline."""

    number: str
    low: float
    high: float
    power: int = 1

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.number,)

    def column(self, cohorts: pd.DataFrame) -> Floats:
        values = cohorts[self.number].to_numpy(dtype=float)
        return np.asarray((values.clip(self.low, self.high) - self.low) ** self.power)

    def in_r(self) -> Call:
        held = Call("pmin", Call("pmax", r_column(self.number), self.low), self.high)
        come = Call("-", held, self.low)
        return Call("I", come if self.power == 1 else Call("^", Call("(", come), self.power))


@dataclass(frozen=True)
class LevelSlope(Numeric):
    """An extra slope for one level of a category, as in gender × age. It is 0 at `centre`."""

    category: str
    level: str
    number: str
    centre: float

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.category, self.number

    def column(self, cohorts: pd.DataFrame) -> Floats:
        values = cohorts[self.number].to_numpy(dtype=float)
        return np.asarray((values - self.centre) * (cohorts[self.category].array == self.level))

    def in_r(self) -> Call:
        member = Call("==", r_column(self.category), self.level)
        distance = Call("-", r_column(self.number), self.centre)
        return Call("I", Call("*", Call("(", member), Call("(", distance)))


@dataclass(frozen=True)
class Pair(Random):
    """A random intercept for each combination of two categories, as in flight × citizenship."""

    first: str
    second: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.first, self.second

    def column(self, cohorts: pd.DataFrame) -> pd.Categorical:
        keys = [pd.Categorical(cohorts[name]) for name in self.inputs]
        numbers, examples = combinations((key.codes for key in keys), len(cohorts))
        # Codes are in upper case, so this joint cannot be part of one.
        names = map(" x ".join, zip(*(key[examples].tolist() for key in keys), strict=True))
        return pd.Categorical.from_codes(numbers, pd.Index(list(names)))

    def grouping(self) -> Call:
        return Call(":", r_column(self.first), r_column(self.second))


def with_spline(spec: Spec, number: str, knots: Sequence[float], degree: int = 1) -> Spec:
    """In place of the number's slope. It is flat beyond the first and the last knot."""
    low, *inner, high = map(float, knots)
    if degree == 1:  # each coefficient is then the slope between two knots
        spans = [(*ends, 1) for ends in pairwise([low, *inner, high])]
    else:
        spans = [(low, high, power) for power in range(1, degree + 1)]
        spans += [(knot, high, degree) for knot in inner]
    stretches = (
        Stretch(f"{number} {a:.10g} to {b:.10g}{f' ^{power}' * (power > 1)}", number, a, b, power)
        for a, b, power in spans
    )
    return spec.without(number).plus(*stretches)


def level_slopes(cohorts: pd.DataFrame, spec: Spec) -> list[LevelSlope]:
    """The first fixed category × the first number, for each common level but the first."""
    if not (spec.plain(Fixed) and spec.plain(Numeric)):
        return []
    category, number, total = spec.plain(Fixed)[0], spec.plain(Numeric)[0], cohorts["total"]
    shares = total.groupby(cohorts[category]).sum() / total.sum()
    centre = float(f"{np.average(cohorts[number], weights=total):.3g}")
    return [
        LevelSlope(f"{category}{level} × {number}", category, level, number, centre)
        for level in shares.index[shares >= LEAST_SHARE][1:]
    ]


def pairs(cohorts: pd.DataFrame, spec: Spec) -> list[Pair]:
    """The first two random categories together, unless one of them settles the other."""
    names = spec.plain(Random)
    if len(names) < 2:
        return []
    pair = Pair(" × ".join(names[:2]), *names[:2])
    count, levels = len(pair.column(cohorts).categories), [cohorts[x].nunique() for x in names]
    if len(names) > 2 and count * sum(levels) > MAX_PAIR_ENTRIES:
        raise InputError(
            f"its {pair.name} pairs × levels come to {count * sum(levels):,}, past the limit of "
            f"{MAX_PAIR_ENTRIES:,}."
        )
    return [] if count in levels[:2] else [pair]
