"""Step 10: rank the cohorts, and screen as far down as the capacity allows."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rprof.arrays import Floats, Ints, Mask
from rprof.errors import SettingsError
from rprof.settings import Settings

TIE = 1e-9  # cohorts this close on the logit scale go in or out together


@dataclass(frozen=True)
class Cutoff:
    ranking: Ints  # highest risk first
    screen: Mask
    threshold: float  # a cohort is screened when its risk is above this
    capacity: int
    passengers: int


def cut(log_odds: Floats, total: Floats, settings: Settings) -> Cutoff:
    capacity = settings.capacity(int(total.sum()))
    ranking = np.argsort(-log_odds, kind="stable")
    ranked = np.append(log_odds[ranking], -np.inf)
    passengers = np.cumsum(total[ranking])
    ends = np.flatnonzero((ranked[:-1] - ranked[1:] > TIE) & (passengers > 0))
    fitting = np.searchsorted(passengers[ends], capacity, side="right")
    if fitting == 0:
        raise _nothing_fits(int(passengers[ends[0]]), capacity, int(total.sum()), settings)
    last = ends[fitting - 1]
    threshold = float(expit((ranked[last] + ranked[last + 1]) / 2))
    return Cutoff(ranking, log_odds >= ranked[last], threshold, capacity, int(passengers[last]))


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
