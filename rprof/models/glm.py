"""Fixed effects only, through base R's glm."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rprof.models.design import Design, build_design
from rprof.models.fitted import FittedModel
from rprof.models.r_fit import RFit
from rprof.models.rate_model import Rate, RateModel
from rprof.models.spec import Pooled, Random, Spec

# Up to this many rows × coefficients, glm itself is quick. Beyond it, see rbridge/glm.R.
MOST_FOR_DENSE = 1_000_000


@dataclass(frozen=True)
class PooledInstead(Pooled):
    random: Random

    def column(self, cohorts: pd.DataFrame) -> Any:
        return self.random.column(cohorts)


class Glm(RateModel):
    def spec_for(self, rate: Rate) -> Spec:
        terms = rate.spec.terms
        return Spec(tuple(PooledInstead(t.name, t) if isinstance(t, Random) else t for t in terms))

    def fit(self, rate: Rate) -> FittedModel:
        design = build_design(rate.cohorts, rate.response, self.spec_for(rate), legacy=self.legacy)
        return fit_glm(design, rate)


def fit_glm(design: Design, rate: Rate) -> FittedModel:
    r = RFit(design, rate.progress)
    sparse = design.rows * len(design.coefficients) > MOST_FOR_DENSE
    values = r.call("fit_glm", sparse=sparse, **design.for_r())
    return r.fitted("sparse glm" if sparse else "glm", values)
