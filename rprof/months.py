"""Months as whole numbers, and windows of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rprof.errors import SettingsError

FIRST_YEAR, LAST_YEAR = 1950, 2100


def month_number(year: Any, month: Any) -> Any:
    return 12 * year + month - 1


def year_and_month(number: Any) -> tuple[Any, Any]:
    year = number // 12
    return year, number - 12 * year + 1


def month_name(number: int) -> str:
    return "{}-{:02}".format(*year_and_month(int(number)))


def month_runs(months: Iterable[int]) -> str:
    """Consecutive months as ranges: "2016-01, 2016-05 to 2016-08"."""
    present = set(map(int, months))
    starts = sorted(month for month in present if month - 1 not in present)
    ends = sorted(month for month in present if month + 1 not in present)
    runs = (dict.fromkeys(map(month_name, run)) for run in zip(starts, ends, strict=True))
    return ", ".join(" to ".join(run) for run in runs)


@dataclass(frozen=True)
class Window:
    """A run of months, both ends included."""

    first: int
    last: int

    @classmethod
    def parse(cls, name: str, text: Any) -> "Window":
        month = r"\s*((?:19[5-9]|20\d)\d)-(0?[1-9]|1[0-2])\s*"
        if isinstance(text, str) and (parts := re.fullmatch(f"{month}(?::{month})?", text)):
            numbers = [int(part) for part in parts.groups() if part]
            window = cls(month_number(*numbers[:2]), month_number(*numbers[-2:]))
            if window.first <= window.last:
                return window
        raise SettingsError(
            f"{name} must be a first and a last month, such as 2015-07:2018-06, not {text!r}."
        )

    def __str__(self) -> str:
        return f"{month_name(self.first)}:{month_name(self.last)}"

    @property
    def months(self) -> range:
        return range(self.first, self.last + 1)

    def holds(self, month: Any) -> Any:
        return (month >= self.first) & (month <= self.last)
