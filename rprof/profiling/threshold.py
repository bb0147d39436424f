"""Step 10: rank the cohorts, and screen as far down as the capacity allows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from rprof.arrays import Floats, Ints, Mask, SmallInts
from rprof.errors import SettingsError
from rprof.pathway import pathway
from rprof.settings.generate import Settings

TIE = 1e-9  # cohorts this close on the logit scale go in or out together
FIRST_IN_LINE = 30.0  # log-odds above any real risk


@dataclass(frozen=True)
class Cutoff:
    screen: Mask
    threshold: float  # a cohort is screened when its risk is above this
    capacity: int
    passengers: int


class Ranking:
    """Cohorts from the highest risk down. Each place where the list can end is a numbered cut."""

    def __init__(self, log_odds: Floats, total: Floats, override: SmallInts | None = None) -> None:
        """Those with an `override` of 1 are within every cut, and those with -1 within none."""
        if override is not None and override.any():
            log_odds = np.select([override > 0, override < 0], [FIRST_IN_LINE, -np.inf], log_odds)
        self._log_odds, self.everyone = log_odds, round(total.sum())
        # Monthly data repeats each cohort on neighbouring rows, which need sorting only once.
        self._runs = np.flatnonzero(np.r_[True, log_odds[1:] != log_odds[:-1]])
        self._order = np.argsort(-log_odds[self._runs])
        self._ranked = np.append(log_odds[self._runs][self._order], -np.inf)
        running = self._running(total)
        self.ends = np.flatnonzero((self._ranked[:-1] > self._ranked[1:] + TIE) & (running > 0))
        self.passengers = running[self.ends]
        if not len(self.ends):
            raise SettingsError("Nobody can be screened: the policy says never for everyone.")

    def _running(self, values: Floats) -> Floats:
        return np.cumsum(np.add.reduceat(values, self._runs)[self._order])

    def share_above(self, values: Floats) -> Floats:
        """For each cut, the share of `values` that belongs to the cohorts above it."""
        running = self._running(values)
        return np.asarray(running[self.ends] / running[-1])

    def fitting(self, settings: Settings) -> int:
        """The last cut within the capacity."""
        capacity = settings.capacity(self.everyone)
        if self.passengers[0] > capacity:
            fixed = self.bounds(0)[1] == FIRST_IN_LINE
            raise _nothing_fits(
                math.ceil(self.passengers[0]), capacity, self.everyone, settings, fixed
            )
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
        everyone, needed = self.everyone, int(self.passengers[cut])
        rates = (float(-(-needed * 10**d // everyone) / 10**d) for d in range(16))  # rounded up
        return next(
            r for r in rates if self.passengers[self.fitting(Settings(screen_rate=r))] == needed
        )


def cut(
    log_odds: Floats,
    total: Floats,
    settings: Settings,
    overrides: Mapping[date, SmallInts] | None = None,
) -> Cutoff:
    """`overrides` are the policy's, from each day on which they change, starting with today.

    One threshold serves on all those days, so it is the highest that any of them needs.
    """
    threshold, last_in = -1.0, np.inf
    days: Mapping[date, SmallInts | None] = overrides or {date.min: None}
    for position, (day, override) in enumerate(days.items()):
        ranking = Ranking(log_odds, total, override)
        try:
            last = ranking.fitting(settings)
        except SettingsError as error:
            raise SettingsError(f"From {day}: {error}" if position else str(error)) from None
        if ranking.threshold(last) > threshold:
            threshold, last_in = ranking.threshold(last), ranking.bounds(last)[1]
    screen = log_odds >= last_in
    if overrides:
        today = next(iter(overrides.values()))
        screen = np.where(today == 0, screen, today > 0)
    return Cutoff(screen, threshold, settings.capacity(int(total.sum())), int(total @ screen))


def _nothing_fits(
    needed: int, capacity: int, everyone: int, settings: Settings, by_policy: bool
) -> SettingsError:
    if settings.pax_per_day and settings.days:
        least = f"--pax-per-day {_rounded_up(needed / settings.days)}"
    else:
        least = f"--screen-rate {_rounded_up(needed / everyone)}"
    if by_policy:
        a_day = f", or {(needed - capacity) / settings.days:,.1f} a day" if settings.days else ""
        return SettingsError(
            f"Those who are always screened come to {needed:,} {pathway().units}, and the capacity "
            f"is {capacity:,}. That is {needed - capacity:,} too many{a_day}. Narrow the always "
            f"rows of the policy, or give at least {least}."
        )
    return SettingsError(
        f"Nobody can be screened: the highest risk is shared by {needed:,} {pathway().units}, and "
        f"the capacity is {capacity:,}. The least that would do is {least}."
    )


def _rounded_up(value: float) -> str:
    scale = 10 ** (3 - math.floor(math.log10(value)))
    return f"{math.ceil(value * scale) / scale:.10g}"
