"""A roster's plan: a threshold for each planned arrival, and which arrival a passenger is on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rprof.arrays import Floats, Mask, SmallInts

HOURS = 25  # 23:30 onward is hour 24 of the same day
UNKNOWN = -1


class Landing(NamedTuple):
    """A flight, in one hour of the week."""

    flt: str
    weekday: int  # 0 is Monday
    hour: int
    threshold: float  # 0 screens everyone, and 1 nobody
    share: float  # of all the passengers that were planned for
    months: int  # a bit for each month of the year in which it lands, January lowest


class When(NamedTuple):
    """What is known of each passenger's arrival."""

    weekday: Any = UNKNOWN
    hour: Any = UNKNOWN
    month: Any = UNKNOWN  # 0 is January


@dataclass(frozen=True)
class Plan:
    landings: tuple[Landing, ...] = field(repr=False)
    per_flight: bool = False  # so a flight's thresholds are all the same
    basis: str = ""  # the lanes that it was made for, in words
    made_from: str = ""  # a hash of those lanes, and of the arrivals

    def __str__(self) -> str:
        return f"by {'flight' if self.per_flight else 'weekday and hour'}, for {self.basis}"

    @cached_property
    def flights(self) -> dict[str, int]:
        return {flt: n for n, flt in enumerate(sorted({x.flt for x in self.landings}))}

    @cached_property
    def thresholds(self) -> Floats:
        return np.array([landing.threshold for landing in self.landings])

    def flight_numbers(self, flights: Any) -> SmallInts:
        """From a Categorical. A blank, or a flight that the plan lacks, is UNKNOWN."""
        numbers = [self.flights.get(code, UNKNOWN) for code in flights.categories]
        return np.asarray(np.array([*numbers, UNKNOWN], np.int32)[flights.codes])

    def locate(self, flights: Any, when: When) -> tuple[SmallInts, Mask]:
        """Each passenger's landing or UNKNOWN, and whether a time would have been needed.

        Of a flight's landings on one weekday, the time picks the nearest. Without one the month
        narrows them, and the highest threshold is taken, since that overfills no hour.
        """
        by_month = np.where(when.month == UNKNOWN, UNKNOWN, HOURS + when.month)
        clue = np.where(when.hour == UNKNOWN, by_month, when.hour)
        place = self.flight_numbers(flights), when.weekday, clue
        found, doubtful = self._index
        return found[place], doubtful[place]

    @cached_property
    def _index(self) -> tuple[SmallInts, Mask]:
        """By flight, weekday, and hour or month. The last of each is for UNKNOWN."""
        shape = len(self.flights) + 1, 8, HOURS + 13
        found, doubtful = np.full(shape, UNKNOWN, np.int32), np.zeros(shape, bool)
        days = defaultdict(list)
        for number in np.argsort(-self.thresholds, kind="stable"):
            landing = self.landings[number]
            days[self.flights[landing.flt], landing.weekday].append(number)
        for (flight, weekday), numbers in days.items():
            place = (flight,) if self.per_flight else (flight, weekday)
            found[place] = numbers[0]
            if len(numbers) == 1 or self.per_flight:
                continue
            hours = np.array([self.landings[n].hour for n in numbers])
            nearest = np.abs(np.arange(HOURS)[:, np.newaxis] - hours).argmin(axis=1)
            found[place][:HOURS] = np.take(numbers, nearest)
            for month in range(13):
                then = [n for n in numbers if self.landings[n].months >> month & 1] or numbers
                found[place][HOURS + month] = then[0]
                doubtful[place][HOURS + month] = np.ptp(self.thresholds[then]) > 0
        return found, doubtful

    def to_document(self) -> dict[str, Any]:
        columns = map(list, zip(*self.landings, strict=True))
        landings = dict(zip(Landing._fields, columns, strict=True))
        return {x.name: getattr(self, x.name) for x in fields(self)} | {"landings": landings}

    @classmethod
    def from_document(cls, saved: Mapping[str, Any]) -> "Plan":
        rows = zip(*(saved["landings"][name] for name in Landing._fields), strict=True)
        landings = tuple(
            Landing(flt.strip(), int(day), int(hour), float(threshold), float(share), int(months))
            for flt, day, hour, threshold, share, months in rows
        )
        if not landings or not all(
            0 <= x.weekday < 7 and 0 <= x.hour < HOURS and 0 <= x.threshold <= 1 and x.share > 0
            for x in landings
        ):
            raise ValueError("the plan has an impossible arrival, or none")
        return cls(
            landings, bool(saved["per_flight"]), str(saved["basis"]), str(saved["made_from"])
        )
