"""glmer, with the small survey borrowing from the large record of finds."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.models.fitted import FittedModel
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.spec import Numeric, Spec

LINK = "(ncr effects)"
LEAST_LINK_SD = 0.01


@dataclass(frozen=True)
class Link(Numeric):
    """A cohort's log-odds in some of the terms of the earlier model `source`, standardised.

    Where those hardly vary it is a constant, so the fit leaves it out and says so.
    """

    source: str
    effects: FittedModel = field(compare=False, repr=False)
    mean: float
    sd: float

    @classmethod
    def to(cls, name: str, source: str, effects: FittedModel, cohorts: pd.DataFrame) -> "Link":
        values = effects.log_odds(cohorts)
        return cls(name, source, effects, values.mean(), values.std())

    def column(self, cohorts: pd.DataFrame) -> Floats:
        if self.sd < LEAST_LINK_SD:
            return np.zeros(len(cohorts))
        return (self.effects.log_odds(cohorts) - self.mean) / self.sd


class Linked(Glmer):
    def spec_for(self, rate: Rate) -> Spec:
        if rate.name not in ("leak_screen", "leak_exit"):
            return rate.spec
        effects = rate.earlier["ncr"].random_part()
        return rate.spec.plus(Link.to(LINK, "ncr", effects, rate.cohorts))
