"""The settings of `rprof infestation`."""

from collections.abc import Sequence
from typing import Annotated, Any

from annotated_types import Interval, Len
from pydantic.dataclasses import dataclass

from rprof.errors import SettingsError
from rprof.names import header_key
from rprof.settings.checked import Checked, setting
from rprof.settings.values import ASCENDING, ONE_OR_MORE, Between, Switch, Text, must_be

COLUMNS = ("pathway", "infested", "sampled", "result", "failed", "inspected", "group")
PAPER_FILTERS = {"min_sampled": 20, "max_sampled": 1000, "min_consignments": 30}  # §2.4.2
MOST_UNITS = 2_000_000_000
MOST_VALUES = 50  # of a repeatable option
MOST_DRAWS = 500_000_000  # simulated consignments in one experiment
MOST_REPLICATES = 1_000_000
LARGEST_SIGMA = 20.0

Units = Annotated[int, Between(1, MOST_UNITS)]
Sigma = Annotated[float, Between(0, LARGEST_SIGMA, "a number")]
TypicalSigma = Annotated[float, Interval(ge=0.1, le=8), must_be("a number from 0.1 to 8")]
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
    sigma: Sigmas = setting((0.5, 1.0, 2.0, 3.0), "A spread to assume for pass/fail results.")
    typical_sigma: TypicalSigma = setting(
        2.0, "The spread that pooling expects, until counts show otherwise."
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
    def named_columns(self) -> dict[str, str]:
        return {role: name for role in COLUMNS if (name := getattr(self, role)) is not None}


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
