"""The exceptions to the ranking: who is always screened, and who never."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from typing import Any

from rprof.names import label

ALWAYS, NEVER = "always", "never"


@dataclass(frozen=True)
class PolicyRow:
    action: str
    codes: dict[str, str] = field(default_factory=dict)
    # For a number, the least and the greatest that match. None leaves that end open.
    ranges: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    first_day: date | None = None
    last_day: date | None = None
    reason: str = ""
    source: str = ""  # its file and row

    @property
    def characteristics(self) -> list[str]:
        return [*self.codes, *self.ranges]

    def holds_on(self, day: date) -> bool:
        return (self.first_day or date.min) <= day <= (self.last_day or date.max)

    @property
    def who(self) -> str:
        parts = [f"{label(name)} {code}" for name, code in self.codes.items()]
        parts += [f"{label(name)} {_span(*ends, 'g')}" for name, ends in self.ranges.items()]
        return ", ".join(parts) or "everyone"

    @property
    def when(self) -> str:
        return _span(self.first_day, self.last_day) if self.first_day or self.last_day else ""

    def __str__(self) -> str:
        rule = ", ".join(filter(None, [f"{self.action} screen {self.who}", self.when]))
        return f"{rule} ({self.reason})" if self.reason else rule

    def to_document(self) -> dict[str, Any]:
        days = {"first_day": self.first_day, "last_day": self.last_day}
        return asdict(self) | {name: day and day.isoformat() for name, day in days.items()}

    @classmethod
    def from_document(cls, saved: Mapping[str, Any]) -> "PolicyRow":
        if saved["action"] not in (ALWAYS, NEVER):
            raise ValueError("a row of the policy has no known action")
        first, last = (saved[x] and date.fromisoformat(saved[x]) for x in ("first_day", "last_day"))
        ranges = {name: (low, high) for name, (low, high) in saved["ranges"].items()}
        words = str(saved["reason"]), str(saved["source"])
        return cls(saved["action"], dict(saved["codes"]), ranges, first, last, *words)


@dataclass(frozen=True)
class Policy:
    """The first row that matches a passenger decides."""

    written: tuple[PolicyRow, ...] = ()  # policy.csv
    # Anyone outside the ages that `prepare` kept is in no fit and in no load, so on no list.
    ages: tuple[int, int] | None = None

    @property
    def rows(self) -> tuple[PolicyRow, ...]:
        if self.ages is None:
            return self.written
        (low, high), source = self.ages, "prepare"
        reason = f"outside the ages of {low} to {high} that the profile was built for"
        ends = (None, low - 1), (high + 1, None)
        outside = (PolicyRow(NEVER, {}, {"age": x}, None, None, reason, source) for x in ends)
        return (*self.written, *outside)

    def holding_on(self, day: date) -> list[int]:
        return [number for number, row in enumerate(self.rows) if row.holds_on(day)]

    def turning_days(self, today: date) -> list[date]:
        """Today, and each later day on which a row starts or has lapsed."""
        days = {row.first_day for row in self.written if row.first_day}
        days |= {row.last_day + timedelta(1) for row in self.written if row.last_day}
        return [today, *sorted(day for day in days if day > today)]


def _span(low: Any, high: Any, spec: str = "") -> str:
    if low is None or high is None:
        return f"up to {high:{spec}}" if low is None else f"from {low:{spec}}"
    return f"{low:{spec}}" if low == high else f"{low:{spec}} to {high:{spec}}"
