"""The settings of `rprof study`."""

from typing import Annotated

from pydantic.dataclasses import dataclass

from rprof.commands.compare.settings import SAME_SEED
from rprof.errors import SettingsError
from rprof.months import Window
from rprof.settings.checked import Checked, setting
from rprof.settings.values import Between, Fractions, Seed, Text, Texts

EXPERIMENTS = ("survey-size", "ageing", "uncertainty")


@dataclass(frozen=True)
class StudySettings(Checked):
    experiments: Texts = setting(
        (),
        "The experiments that rprof run includes.",
        choices=EXPERIMENTS,
        example=EXPERIMENTS,
        flags=(),
    )
    replicates: Annotated[int, Between(2, 10_000)] | None = setting(
        None,
        "How many to fit.",
        example=50,
        shown_default="50 for each survey size; 100 for uncertainty",
    )
    survey_share: Fractions = setting(
        (0.01, 0.1, 1.0), "A survey size to try, as a share of the real one."
    )
    first_window: Text | None = setting(
        None,
        "The months that ageing trains on.",
        example="2015-07:2016-06",
        metavar="FIRST:LAST",
        shown_default="the first 12",
    )
    seed: Seed = setting(1, SAME_SEED)
    cores: Annotated[int, Between(1, 1024)] | None = setting(
        None,
        "How many cores to use. The answer is the same on any number.",
        example=2,
        shown_default="all, within about 6 GB",
    )

    SECTION = "study"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.survey_share:
            raise SettingsError("survey_share needs at least one fraction, such as 0.1.")
        if self.first_window is not None:
            Window.parse("first_window", self.first_window)
