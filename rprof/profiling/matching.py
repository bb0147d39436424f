"""Which of a plan's landings a passenger is on."""

from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rprof.arrays import Mask, SmallInts
from rprof.profiling.plan import HOURS, Plan

UNKNOWN = -1


class When(NamedTuple):
    """What is known of each passenger's arrival."""

    weekday: Any = UNKNOWN
    hour: Any = UNKNOWN
    month: Any = UNKNOWN  # 0 is January


def flight_numbers(plan: Plan, flights: Any) -> SmallInts:
    """From a Categorical. A blank, or a flight that the plan lacks, is UNKNOWN."""
    numbers = [plan.flights.get(code, UNKNOWN) for code in flights.categories]
    return np.asarray(np.array([*numbers, UNKNOWN], np.int32)[flights.codes])


def locate(plan: Plan, flights: Any, when: When) -> tuple[SmallInts, Mask]:
    """Each passenger's landing or UNKNOWN, and whether a time would have been needed.

    Of a flight's landings on one weekday, the time picks the nearest. Without one the month
    narrows them, and the highest threshold is taken, since that overfills no hour.
    """
    by_month = np.where(when.month == UNKNOWN, UNKNOWN, HOURS + when.month)
    clue = np.where(when.hour == UNKNOWN, by_month, when.hour)
    place = flight_numbers(plan, flights), when.weekday, clue
    found, doubtful = _index(plan)
    return found[place], doubtful[place]


@lru_cache(maxsize=2)
def _index(plan: Plan) -> tuple[SmallInts, Mask]:
    """By flight, weekday, and hour or month. The last of each is for UNKNOWN."""
    shape, landings = (len(plan.flights) + 1, 8, HOURS + 13), plan.landings
    found, doubtful = np.full(shape, UNKNOWN, np.int32), np.zeros(shape, bool)
    days = defaultdict(list)
    for number, landing in sorted(enumerate(landings), key=lambda pair: -pair[1].threshold):
        days[plan.flights[landing.flt], landing.weekday].append(number)
    for (flight, weekday), numbers in days.items():
        place = (flight,) if plan.per_flight else (flight, weekday)
        found[place] = numbers[0]
        if len(numbers) == 1 or plan.per_flight:
            continue
        hours = np.array([landings[n].hour for n in numbers])
        nearest = np.abs(np.arange(HOURS)[:, np.newaxis] - hours).argmin(axis=1)
        found[place][:HOURS] = np.take(numbers, nearest)
        for month in range(13):
            then = [n for n in numbers if landings[n].months >> month & 1] or numbers
            found[place][HOURS + month] = then[0]
            doubtful[place][HOURS + month] = len({landings[n].threshold for n in then}) > 1
    return found, doubtful
