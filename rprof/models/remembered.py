"""Fitting a model once, however many candidates or steps ask for it."""

from dataclasses import dataclass, replace

import pandas as pd

from rprof.models.fitted import FittedModel
from rprof.models.rate_model import Rate, RateModel
from rprof.models.spec import Spec
from rprof.sharing import kept


def remembered(model: RateModel) -> RateModel:
    """The same model, which keeps its fits while work is being shared."""
    return model if kept() is None else _Remembered(model)


def ranking_only(model: RateModel) -> RateModel:
    """For a caller that needs no error bars and no model in R, so that an earlier fit will do."""
    return remembered(replace(model, error_bars=False))


@dataclass(frozen=True)
class _Remembered(RateModel):
    model: RateModel

    def spec_for(self, rate: Rate) -> Spec:
        return self.model.spec_for(rate)

    def bent(self, rate: Rate) -> Spec:
        return self.model.bent(rate)

    def fit(self, rate: Rate) -> FittedModel:
        model, response, store = self.model, rate.response, kept()
        assert store is not None
        key = model.legacy, model.optimizer, self.spec_for(rate), response.title
        columns = [*rate.spec.columns(rate.cohorts).values(), response.rate, response.weight]
        rows = pd.DataFrame(dict(enumerate(columns)), copy=False)
        earlier: list[tuple[pd.DataFrame, FittedModel]] = store.setdefault(key, [])
        for other, fitted in () if model.error_bars else earlier:
            if other.equals(rows):
                return fitted
        fitted = model.fit(rate)
        earlier.append((rows, replace(fitted, r_object=None)))  # so that R can let go of its copy
        return fitted
