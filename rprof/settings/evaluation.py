"""The settings of `rprof compare` and `rprof study`."""

from collections.abc import Sequence
from dataclasses import dataclass

from rprof.months import Window
from rprof.pathway import Kind
from rprof.settings.checked import Checked, choice, column_names, fractions, several, whole_number

BASELINE = "glmer"
CANDIDATES = {
    BASELINE: "Algorithm 1",
    "linked": "Algorithm 1, with the survey borrowing from the finds",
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
EXPERIMENTS = ("survey-size", "ageing", "uncertainty")
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class CompareSettings(Checked):
    """docs/compare.md describes each field."""

    models: Sequence[str] = ()
    other_port: Sequence[str] = ()  # folders, from this port's
    with_fixed: Sequence[str] = ()
    with_random: Sequence[str] = ()
    with_numeric: Sequence[str] = ()
    without: Sequence[str] = ()
    scores: Sequence[str] = ()
    resamples: int = 2000
    seed: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        names = (choice("model", name, (*CANDIDATES, "all")) for name in several(self.models))
        self._set("models", tuple(dict.fromkeys(names)))
        for name in ("with_fixed", "with_random", "with_numeric", "without", "scores"):
            self._set(name, tuple(dict.fromkeys(column_names(name, getattr(self, name)))))
        self._set("other_port", tuple(map(str, several(self.other_port))))
        self._set("resamples", whole_number("resamples", self.resamples, 100, 20_000))
        self._set("seed", whole_number("seed", self.seed, 0, MAX_SEED))

    @property
    def trials(self) -> dict[str, Kind]:
        """The characteristics to try adding."""
        kinds: dict[Kind, Sequence[str]] = {
            "fixed": self.with_fixed,
            "random": self.with_random,
            "numeric": self.with_numeric,
        }
        return {name: kind for kind, names in kinds.items() for name in names}


@dataclass(frozen=True)
class StudySettings(Checked):
    """docs/study.md describes each field."""

    experiments: Sequence[str] = ()  # those that `rprof run` includes
    replicates: int | None = None
    survey_share: Sequence[float] = (0.01, 0.1, 1.0)
    first_window: str | None = None
    seed: int = 1
    cores: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least, most in (("replicates", 2, 10_000), ("cores", 1, 1024)):
            if (value := getattr(self, name)) is not None:
                self._set(name, whole_number(name, value, least, most))
        self._set(
            "experiments",
            tuple(choice("experiments", x, EXPERIMENTS) for x in several(self.experiments)),
        )
        self._set("survey_share", fractions("survey_share", self.survey_share or [None]))
        self._set("seed", whole_number("seed", self.seed, 0, MAX_SEED))
        if self.first_window is not None:
            Window.parse("first_window", self.first_window)
