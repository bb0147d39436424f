"""The settings of `rprof infestation`."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from annotated_types import Interval, Len
from pydantic import BeforeValidator
from pydantic.dataclasses import dataclass

from rprof.errors import SettingsError
from rprof.names import header_key
from rprof.settings.checked import Checked, setting
from rprof.settings.values import (
    ASCENDING,
    ONE_OR_MORE,
    Between,
    Positive,
    Seed,
    Switch,
    Text,
    Texts,
    checked,
    must_be,
)

COLUMNS = ("pathway", "infested", "sampled", "result", "failed", "inspected", "group")
PAPER_FILTERS = {"min_sampled": 20, "max_sampled": 1000, "min_consignments": 30}  # §2.4.2
MOST_UNITS = 2_000_000_000
LARGEST_SAMPLE = 50_000  # in a plan
MOST_VALUES = 50  # of a repeatable option
MOST_DRAWS = 500_000_000  # simulated consignments in one experiment
MOST_REPLICATES = 1_000_000
LARGEST_SIGMA = 20.0
USUAL_SIGMA = 2.0  # what pooling expects, until counts show otherwise
USUAL_UNITS = 10_000  # in a consignment whose size nobody gave

Units = Annotated[int, Between(1, MOST_UNITS)]
Sample = Annotated[int, Between(0, LARGEST_SAMPLE)]
Sigma = Annotated[float, Between(0, LARGEST_SIGMA, "a number")]
Alpha = Annotated[float, Between(-100, 3, "on the complementary log-log scale,")]
Rate = Annotated[
    float,
    Interval(ge=1e-15, lt=1),
    must_be("a fraction above 0 and below 1, such as 0.005 for 0.5%"),
]
A_FEW = must_be(f"from 1 to {MOST_VALUES} values", never=())
Sigmas = Annotated[Sequence[Sigma], ONE_OR_MORE, ASCENDING, Len(1, MOST_VALUES), A_FEW]
Alphas = Annotated[Sequence[Alpha], ONE_OR_MORE, ASCENDING, Len(1, MOST_VALUES), A_FEW]
SampleSizes = Annotated[Sequence[Units], ONE_OR_MORE, ASCENDING, Len(1, MOST_VALUES), A_FEW]
Repeats = Annotated[int, Between(1, MOST_REPLICATES)]


def _column(text: str) -> Any:
    return setting(None, text, metavar="COLUMN")


@dataclass(frozen=True)
class InfestationSettings(Checked):
    """For `estimate`. The first seven name columns, where the usual names do not apply."""

    pathway: Text | None = _column("The column that names the pathway.")
    infested: Text | None = _column("The column of infested units found.")
    sampled: Text | None = _column("The column of units in each sample.")
    result: Text | None = _column("The column that says pass or fail.")
    failed: Text | None = _column(
        "The column with 1 for a failure, or with --inspected the number that failed."
    )
    inspected: Text | None = _column(
        "The column of consignments inspected, where a row is a total."
    )
    group: Text | None = _column("The column of commodity types. Pathways pool within each.")
    sample_size: Units | None = setting(
        None, "The units in every sample, if no column says.", example=600
    )
    sigma: Sigmas = setting(
        (0.5, 1.0, 2.0, 3.0),
        "A spread to assume for pass/fail results. Pooling expects it, if it is the only one.",
    )
    min_sampled: Units | None = setting(None, "Drop samples of fewer units.", example=20)
    max_sampled: Units | None = setting(None, "Drop samples of more units.", example=1000)
    min_consignments: Units | None = setting(
        None, "Then drop pathways with fewer consignments.", example=30
    )
    paper_filters: Switch = setting(False, "Set those three as the paper does: 20, 1000 and 30.")

    SECTION = "infestation"
    EITHER = ("sampled", "sample_size")

    def __post_init__(self) -> None:
        super().__post_init__()
        named = self.named_columns
        for role, name in named.items():
            if not header_key(name):
                raise SettingsError(f"{role} must be the name of a column, not {name!r}.")
            if len(roles := [other for other in named if named[other] == name]) > 1:
                raise SettingsError(f"{' and '.join(roles)} cannot share the column {name!r}.")
        for name, usual in PAPER_FILTERS.items() if self.paper_filters else ():
            self._set(name, getattr(self, name) or usual)
        if self.sampled and self.sample_size:
            raise SettingsError("Give sampled, which names a column, or sample_size. Not both.")
        if (self.min_sampled or 1) > (self.max_sampled or MOST_UNITS):
            raise SettingsError(
                f"min_sampled, {self.min_sampled}, is above max_sampled, {self.max_sampled}."
            )

    @property
    def expected_sigma(self) -> float:
        return min(max(self.sigma[0], 0.1), 8) if len(self.sigma) == 1 else USUAL_SIGMA

    @property
    def named_columns(self) -> dict[str, str]:
        return {role: name for role in COLUMNS if (name := getattr(self, role)) is not None}


def _as_options(given: Any) -> Any:
    """A dict, or a table in rprof.toml, stands for options such as Rosa=3."""
    return [f"{name}={x}" for name, x in given.items()] if isinstance(given, Mapping) else given


ByPathway = Annotated[Texts, BeforeValidator(_as_options)]


@dataclass(frozen=True)
class AllocationSettings(Checked):
    """For `allocate`, which takes those of `estimate` too."""

    mean_sample: Positive | None = setting(
        None, "The units to share out, as a mean for each consignment.", example=150
    )
    budget: Positive | None = setting(None, "Or their total.", example=1_000_000)
    floor: Sample = setting(20, "The smallest sample, so that every pathway is watched.")
    ceiling: Annotated[int, Between(1, LARGEST_SAMPLE)] = setting(600, "The largest sample.")
    weight: ByPathway = setting(
        (),
        "The harm of a pathway's leaked unit, where the rest are 1.",
        metavar="PATHWAY=WEIGHT",
        example=["Rosa=3"],
    )
    fixed: ByPathway = setting(
        (), "A sample that regulation sets.", metavar="PATHWAY=UNITS", example=["Rosa=600"]
    )
    units: Text | None = _column("The column of units in each consignment.")
    by_size: Switch = setting(False, "Let a pathway's samples grow with the consignment's size.")
    backtest: Switch = setting(False, "Plan on half of the records, and score on the rest.")
    splits: Annotated[int, Between(10, 10_000)] = setting(40, "Times to halve the records.")
    backtest_records: Units | None = setting(
        None, "Let the backtest plan on only so many records a pathway.", example=10
    )
    seed: Seed = setting(1, "The same seed gives the same splits.")

    SECTION = "infestation"
    EITHER = ("mean_sample", "budget")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mean_sample and self.budget:
            raise SettingsError("Give mean_sample or budget. Not both.")
        if self.floor > self.ceiling:
            raise SettingsError(f"floor, {self.floor}, is above ceiling, {self.ceiling}.")
        for name in ("weight", "fixed"):
            self.by_pathway(name)

    def by_pathway(self, name: str) -> list[tuple[str, float]]:
        """`weight` or `fixed`, as names and numbers."""
        pairs = []
        for text in getattr(self, name):
            if not (match := re.fullmatch(r"(.+)= *(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?) *", text)):
                example = self.about()[name].example[0]
                raise SettingsError(
                    f"{name} must be a pathway and a number, such as {example}, not {text!r}."
                )
            kind = Positive if name == "weight" else Sample
            pairs.append((match[1], checked(name, float(match[2]), kind)))
        return pairs


@dataclass(frozen=True)
class ExperimentSettings(Checked):
    """For `simulate`. The defaults are the paper's (§2.4.1)."""

    alpha: Alphas = setting(
        (-9.2, -8.1, -6.9, -5.8, -4.6, -3.5, -2.3, -1.0), "A median rate, on the cloglog scale."
    )
    sigma: Annotated[Sigmas, Len(1, 12), must_be("12 values at most", never=())] = setting(
        (0.0, 0.5, 1.0, 2.0), "A spread between consignments."
    )
    consignments: Repeats = setting(100, "Consignments in each pathway.")
    sample_size: Units = setting(600, "Units in each sample.")
    replicates: Repeats = setting(1000, "Times to repeat each pathway.")
    seed: Annotated[int, Between(0, 2**53)] = setting(1, "The same seed gives the same results.")

    def __post_init__(self) -> None:
        super().__post_init__()
        draws = len(self.alpha) * len(self.sigma) * self.consignments * self.replicates
        if draws > MOST_DRAWS:
            raise SettingsError(
                f"That is {draws:,} simulated consignments, past the limit of {MOST_DRAWS:,}."
            )
