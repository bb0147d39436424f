"""Gain curves: the share of non-compliance caught against the share of passengers screened.

Screening works down a ranking, so each cohort is taken between one screening rate and another.
Cohorts that tie share their stretch, which draws the curve straight through them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.privacy import SMALLEST_GROUP, too_small

# For each proxy, what is found and what it is found among (equations 4.1 and 4.2).
PROXIES = {"interceptions": ("szrscrn", "total"), "survey": ("svylkg", "svy")}
CURVE_RATES = np.arange(201) / 200
STRIDES = (1, 2, 5, 10)  # along CURVE_RATES. Each lands on every multiple of 5%.


class Ranks(NamedTuple):
    """A score for each cohort. With `within`, the same share of each such group is screened."""

    score: Floats
    within: Ints | None = None


@dataclass(frozen=True)
class Gain:
    """Each cohort with finds, and the screening rates between which it is taken."""

    finds: Floats
    start: Floats
    end: Floats
    stride: int = 1  # of the points of its curve that may be shown

    @classmethod
    def of(cls, ranks: Ranks, finds: Floats, among: Floats) -> "Gain":
        rows = np.flatnonzero((among > 0) | (finds > 0))
        score, among, finds = ranks.score[rows], among[rows], finds[rows]
        order = np.argsort(-score)
        group = np.zeros(len(rows), np.intp) if ranks.within is None else ranks.within[rows]
        if ranks.within is not None:
            order = order[np.argsort(group[order], kind="stable")]
        score, group = score[order], group[order]
        first = np.r_[True, (score[1:] != score[:-1]) | (group[1:] != group[:-1])]
        tie = np.empty_like(order)
        tie[order] = np.cumsum(first) - 1

        size, group = np.bincount(tie, among), group[first]
        group_size = np.bincount(group, size)
        reached = np.cumsum(size) - (np.cumsum(group_size) - group_size)[group]
        found = tie[finds > 0]
        whole = np.maximum(group_size[group[found]], 1e-300)
        ends = (reached - size)[found] / whole, reached[found] / whole
        return cls(finds[finds > 0], *ends, _stride(among) or STRIDES[-1])

    @classmethod
    def by_proxy(
        cls, ranks: Ranks, cohorts: pd.DataFrame, proxies: Sequence[str] = ()
    ) -> dict[str, "Gain"]:
        return {
            proxy: cls.of(ranks, *(cohorts[name].to_numpy(float) for name in PROXIES[proxy]))
            for proxy in proxies or cls.proxies_in(cohorts)
        }

    @staticmethod
    def proxies_with_finds(cohorts: pd.DataFrame) -> list[str]:
        return [proxy for proxy, (finds, _) in PROXIES.items() if cohorts[finds].any()]

    @classmethod
    def proxies_in(cls, cohorts: pd.DataFrame) -> list[str]:
        """The proxies that have any finds, among enough passengers to show them."""
        among = {x: cohorts[PROXIES[x][1]].to_numpy(float) for x in cls.proxies_with_finds(cohorts)}
        return [proxy for proxy in among if _stride(among[proxy])]

    def credit(self, rates: Sequence[float]) -> Floats:
        """For each cohort, the share of it that is screened at each rate, and then its area."""
        return np.column_stack([*map(self._taken, rates), 1 - (self.start + self.end) / 2])

    def captured(self, rates: Sequence[float] | Floats) -> Floats:
        return np.array([self._mean(self._taken(rate)) for rate in rates])

    def curve(self) -> Floats:
        """The capture at CURVE_RATES, drawn straight between the points that may be shown."""
        rates = CURVE_RATES[:: self.stride]
        return np.interp(CURVE_RATES, rates, self.captured(rates))

    @property
    def area(self) -> float:
        return self._mean(self.credit([])[:, 0])

    def _taken(self, rate: float) -> Floats:
        return np.clip((rate - self.start) / np.maximum(self.end - self.start, 1e-300), 0, 1)

    def _mean(self, values: Floats) -> float:
        return float((self.finds * values).sum() / self.finds.sum())


def _stride(among: Floats) -> int | None:
    """A step of a curve shows the finds of those in it, so it must not be a mere handful."""
    if not too_small(among).any():
        return 1
    steps = len(CURVE_RATES) - 1
    return next((x for x in STRIDES if x * among.sum() >= SMALLEST_GROUP * steps), None)


def curve_table(gains: dict[str, Gain], **labels: object) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(labels | {"proxy": x, "screen_rate": CURVE_RATES, "captured": gain.curve()})
        for x, gain in gains.items()
    )
