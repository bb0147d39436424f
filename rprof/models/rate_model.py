"""What a model must do to fill Algorithm 1's five places.

A new model is one file with a subclass of RateModel, and one line in registry.py.
tests/test_rate_models.py holds the contract.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from rprof.models.fitted import FittedModel
from rprof.models.response import Response
from rprof.models.spec import Spec

SEARCH_ALONE = "search"  # an optimizer for replicates, which users are not offered


@dataclass(frozen=True)
class Rate:
    """One rate to fit."""

    name: str  # the column that it predicts, such as "ncr"
    response: Response
    cohorts: pd.DataFrame  # with `total`, and the columns that `spec` reads
    spec: Spec
    earlier: Mapping[str, FittedModel] = field(default_factory=dict)  # by name
    progress: Callable[[str], None] = lambda _: None


@dataclass(frozen=True, kw_only=True)
class RateModel(ABC):
    legacy: bool = False
    optimizer: str = "auto"
    # Whether random effects get standard errors, whose cost grows with the square of their number.
    error_bars: bool = True

    def spec_for(self, rate: Rate) -> Spec:
        """The terms that this model gives the rate."""
        return rate.spec

    def bent(self, rate: Rate) -> Spec:
        """The rate's terms, with any curve or interaction that this model would add to them."""
        return rate.spec

    @abstractmethod
    def fit(self, rate: Rate) -> FittedModel:
        """The result predicts and describes itself. Raises FitError if there can be none."""

    def for_replicates(self) -> Self:
        """For a study's many refits, which need no model in R."""
        return replace(self, optimizer=SEARCH_ALONE)
