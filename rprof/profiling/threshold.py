"""Step 10: rank the cohorts, and screen as far down as the capacity allows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rprof.arrays import Floats, Ints, Mask
from rprof.errors import SettingsError
from rprof.settings.generate import Settings

TIE = 1e-9  # cohorts this close on the logit scale go in or out together


@dataclass(frozen=True)
class Cutoff:
    screen: Mask
    threshold: float  # a cohort is screened when its risk is above this
    capacity: int
    passengers: int


class Ranking:
    """Cohorts from the highest risk down. Each place where the list can end is a numbered cut."""

    def __init__(self, log_odds: Floats, total: Floats) -> None:
        self._log_odds = log_odds
        # Monthly data repeats each cohort on neighbouring rows, which need sorting only once.
        self._runs = np.flatnonzero(np.diff(log_odds, prepend=np.nan) != 0)
        self._order = np.argsort(-log_odds[self._runs])
        self._ranked = np.append(log_odds[self._runs][self._order], -np.inf)
        running = self._running(total)
        self.ends = np.flatnonzero((self._ranked[:-1] - self._ranked[1:] > TIE) & (running > 0))
        self.passengers = running[self.ends]

    def _running(self, values: Floats) -> Floats:
        return np.cumsum(np.add.reduceat(values, self._runs)[self._order])

    def share_above(self, values: Floats) -> Floats:
        """For each cut, the share of `values` that belongs to the cohorts above it."""
        running = self._running(values)
        return np.asarray(running[self.ends] / running[-1])

    def fitting(self, settings: Settings) -> int:
        """The last cut within the capacity."""
        everyone = round(self.passengers[-1])
        capacity = settings.capacity(everyone)
        if self.passengers[0] > capacity:
            raise _nothing_fits(math.ceil(self.passengers[0]), capacity, everyone, settings)
        return int(np.searchsorted(self.passengers, capacity, side="right")) - 1

    def bounds(self, cut: Any) -> tuple[Any, Any]:
        """The log-odds of the first cohort out and of the last one in."""
        return self._ranked[self.ends[cut] + 1], self._ranked[self.ends[cut]]

    def threshold(self, cut: int) -> float:
        return float(np.exp(-np.logaddexp(0, -sum(self.bounds(cut)) / 2)))

    def screen(self, cut: int) -> Mask:
        return np.asarray(self._log_odds >= self.bounds(cut)[1])

    def first_to_take(self, cuts: Ints) -> Ints:
        """For each cohort, the first of these rising cuts that screens it, or their number."""
        return np.searchsorted(-self.bounds(cuts)[1], -self._log_odds)

    def shortest_rate(self, cut: int) -> float:
        """The screening rate with the fewest digits that gives this cut."""
        everyone, needed = int(self.passengers[-1]), int(self.passengers[cut])
        rates = (float(-(-needed * 10**d // everyone) / 10**d) for d in range(16))  # rounded up
        return next(
            r for r in rates if self.passengers[self.fitting(Settings(screen_rate=r))] == needed
        )


def cut(log_odds: Floats, total: Floats, settings: Settings) -> Cutoff:
    ranking = Ranking(log_odds, total)
    last = ranking.fitting(settings)
    capacity = settings.capacity(int(total.sum()))
    return Cutoff(
        ranking.screen(last), ranking.threshold(last), capacity, int(ranking.passengers[last])
    )


def _nothing_fits(needed: int, capacity: int, everyone: int, settings: Settings) -> SettingsError:
    if settings.pax_per_day and settings.days:
        least = f"--pax-per-day {_rounded_up(needed / settings.days)}"
    else:
        least = f"--screen-rate {_rounded_up(needed / everyone)}"
    return SettingsError(
        f"Nobody can be screened: the highest risk is shared by {needed:,} passengers, and the "
        f"capacity is {capacity:,}. The least that would do is {least}."
    )


def _rounded_up(value: float) -> str:
    scale = 10 ** (3 - math.floor(math.log10(value)))
    return f"{math.ceil(value * scale) / scale:.10g}"
