"""A roster's plan: a threshold for each planned arrival."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

HOURS = 25  # 23:30 onward is hour 24 of the same day


class Landing(NamedTuple):
    """A flight, in one hour of the week."""

    flt: str
    weekday: int  # 0 is Monday
    hour: int
    threshold: float  # 0 screens everyone, and 1 nobody
    share: float  # of all the passengers that were planned for
    months: int  # a bit for each month of the year in which it lands, January lowest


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
    def thresholds(self) -> list[float]:
        return [landing.threshold for landing in self.landings]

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
