"""The left-hand side of a model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rprof.arrays import Floats
from rprof.errors import FitError


@dataclass(frozen=True)
class Response:
    """A rate for each cohort and the trials behind it, with the names that R shows for them."""

    title: str  # of its model
    name: str
    rate: Floats
    weight_name: str
    weight: Floats

    @classmethod
    def of_counts(
        cls, title: str, name: str, successes: Any, weight_name: str, trials: Any
    ) -> "Response":
        weight = np.asarray(trials, dtype=float)
        rate = np.divide(np.asarray(successes), weight, np.zeros_like(weight), where=weight > 0)
        return cls(title, name, rate, weight_name, weight)

    def take(self, rows: Any) -> "Response":
        return replace(self, rate=self.rate[rows], weight=self.weight[rows])

    def cannot_fit(self, reason: str) -> FitError:
        return FitError(f"{self.title}: cannot be fitted, because {reason}")

    def require_both_outcomes(self) -> None:
        rate = self.rate[self.weight > 0]
        if not len(rate):
            raise self.cannot_fit(f"{self.weight_name} is 0 in every cohort.")
        if not rate.any() or rate.min() >= 1:
            raise self.cannot_fit(f"{self.name} is {rate[0]:g} in every cohort.")
