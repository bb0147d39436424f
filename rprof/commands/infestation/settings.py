"""The settings of `rprof infestation`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeVar

from rprof.errors import SettingsError
from rprof.names import header_key
from rprof.settings.checked import Checked, several, whole_number

COLUMNS = ("pathway", "infested", "sampled", "result", "failed", "inspected")
PAPER_FILTERS = {"min_sampled": 20, "max_sampled": 1000, "min_consignments": 30}  # §2.4.2
MOST_UNITS = 2_000_000_000
MOST_VALUES = 50  # of a repeatable option
MOST_DRAWS = 500_000_000  # simulated consignments in one experiment
MOST_REPLICATES = 1_000_000
LARGEST_SIGMA = 20.0
Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class InfestationSettings(Checked):
    """For `estimate`. The first six name columns, where the usual names do not apply."""

    pathway: str | None = None
    infested: str | None = None
    sampled: str | None = None
    result: str | None = None
    failed: str | None = None
    inspected: str | None = None
    sample_size: int | None = None
    sigma: Sequence[float] = (0.5, 1.0, 2.0, 3.0)
    paper_filters: bool = False
    min_sampled: int | None = None
    max_sampled: int | None = None
    min_consignments: int | None = None

    EITHER = ("sampled", "sample_size")

    def __post_init__(self) -> None:
        super().__post_init__()
        named = self.named_columns
        for role, name in named.items():
            if not isinstance(name, str) or not header_key(name):
                raise SettingsError(f"{role} must be the name of a column, not {name!r}.")
            if len(roles := [other for other in named if named[other] == name]) > 1:
                raise SettingsError(f"{' and '.join(roles)} cannot share the column {name!r}.")
        for name in ("sample_size", *PAPER_FILTERS):
            if (value := getattr(self, name)) is not None:
                self._set(name, whole(name, value))
            elif self.paper_filters:
                self._set(name, PAPER_FILTERS.get(name))
        if self.sampled and self.sample_size:
            raise SettingsError("Give sampled, which names a column, or sample_size. Not both.")
        if (self.min_sampled or 1) > (self.max_sampled or MOST_UNITS):
            raise SettingsError(
                f"min_sampled, {self.min_sampled}, is above max_sampled, {self.max_sampled}."
            )
        self._set("sigma", distinct("sigma", self.sigma, spread))

    @property
    def named_columns(self) -> dict[str, str]:
        return {role: name for role in COLUMNS if (name := getattr(self, role)) is not None}


@dataclass(frozen=True)
class ExperimentSettings(Checked):
    """For `simulate`. The defaults are the paper's (§2.4.1)."""

    alpha: Sequence[float] = (-9.2, -8.1, -6.9, -5.8, -4.6, -3.5, -2.3, -1.0)
    sigma: Sequence[float] = (0.0, 0.5, 1.0, 2.0)
    consignments: int = 100
    sample_size: int = 600
    replicates: int = 1000
    seed: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("alpha", distinct("alpha", self.alpha, link_value))
        self._set("sigma", distinct("sigma", self.sigma, spread, most=12))
        self._set("sample_size", whole("sample_size", self.sample_size))
        self._set("seed", whole("seed", self.seed, 0, 2**53))
        for name in ("consignments", "replicates"):
            self._set(name, whole(name, getattr(self, name), 1, MOST_REPLICATES))
        draws = len(self.alpha) * len(self.sigma) * self.consignments * self.replicates
        if draws > MOST_DRAWS:
            raise SettingsError(
                f"That is {draws:,} simulated consignments, past the limit of {MOST_DRAWS:,}."
            )


def _between(name: str, value: Any, low: float, high: float, kind: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise SettingsError(f"{name} must be {kind} from {low:,.0f} to {high:,.0f}, not {value!r}.")
    return float(value)


def whole(name: str, value: Any, low: int = 1, high: int = MOST_UNITS) -> int:
    return whole_number(name, value, low, high)


def spread(name: str, value: Any) -> float:
    return _between(name, value, 0, LARGEST_SIGMA, "a number")


def link_value(name: str, value: Any) -> float:
    return _between(name, value, -100, 3, "on the complementary log-log scale,")


def proper_fraction(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 1e-15 <= float(value) < 1:
        raise SettingsError(
            f"{name} is a fraction above 0 and below 1, such as 0.005 for 0.5%, not {value!r}."
        )
    return float(value)


def distinct(
    name: str, values: Any, check: Callable[[str, Any], Number], most: int = MOST_VALUES
) -> tuple[Number, ...]:
    """One value or many: checked, sorted, and each only once."""
    checked = sorted({check(name, value) for value in several(values)})
    if not 0 < len(checked) <= most:
        raise SettingsError(f"{name} takes from 1 to {most} values, not {len(checked):,}.")
    return tuple(checked)
