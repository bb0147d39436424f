"""The settings of `rprof compare`."""

from collections.abc import Sequence
from typing import Annotated

from pydantic.dataclasses import dataclass

from rprof.pathway import Kind
from rprof.settings.checked import Checked, setting
from rprof.settings.generate import columns_setting
from rprof.settings.values import Between, Columns, Paths, Seed, Texts

BASELINE = "glmer"
CANDIDATES = {
    BASELINE: "Algorithm 1",
    "linked": "Algorithm 1, with the survey borrowing from the finds",
    "adaptive": "Algorithm 1, borrowing likewise, and bending where the finds support it",
    "survey": "One model of the survey alone",
    "historical": "The earlier method: grouped cohorts, the same share of every flight",
    "hit-rate": "Algorithm 1, ranked by hit rate",
    "ncr": "Algorithm 1, ranked by the rate found at screening",
    "interactions": "Algorithm 1, with gender × age and flight × citizenship",
    "spline": "Algorithm 1, with a curve for age",
    "national": "Algorithm 1, trained on every port",
    "glm": "Algorithm 1, with fixed effects only",
    "gbm": "Algorithm 1, with gradient boosting",
    "forest": "Algorithm 1, with a random forest",
    "bayes": "Algorithm 1, with naive Bayes",
}
USUAL_CANDIDATES = ("linked", "survey", "historical")
CAPTURE_RATES = (0.05, 0.1, 0.2, 0.25, 0.4)
HEADLINE_RATE = 0.1
SAME_SEED = "The same seed gives the same answer."


@dataclass(frozen=True)
class CompareSettings(Checked):
    models: Texts = setting(
        (),
        "A model to try, or all.",
        choices=(*CANDIDATES, "all"),
        example=USUAL_CANDIDATES,
        metavar="NAME",
        flags=["--model"],
        shown_default=", ".join(USUAL_CANDIDATES),
    )
    other_port: Paths = setting(
        (), "Another port's folder, for the national model.", example=["../MEL"], metavar="DIR"
    )
    with_fixed: Columns = columns_setting(
        "Try adding a characteristic with a few levels.", "visa", flags=["--with-fixed", "--with"]
    )
    with_random: Columns = columns_setting("Try adding a characteristic with many levels.", "agent")
    with_numeric: Columns = columns_setting(
        "Try adding a characteristic that is a number.", "trips"
    )
    without: Columns = columns_setting("Try leaving out a characteristic.", "gender")
    scores: Columns = columns_setting(
        "Your own scores, in the test data. Higher is riskier.", "my_score"
    )
    resamples: Annotated[int, Between(100, 20_000)] = setting(
        2000, "How many resamples the intervals use."
    )
    seed: Seed = setting(1, SAME_SEED)

    SECTION = "compare"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("scores", tuple(dict.fromkeys(self.scores)))

    @property
    def trials(self) -> dict[str, Kind]:
        """The characteristics to try adding."""
        kinds: dict[Kind, Sequence[str]] = {
            "fixed": self.with_fixed,
            "random": self.with_random,
            "numeric": self.with_numeric,
        }
        return {name: kind for kind, names in kinds.items() for name in names}
