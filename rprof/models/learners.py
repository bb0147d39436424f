"""Classifiers in scikit-learn's form, as the five models of Algorithm 1 (§4.4)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from rprof.arrays import Floats
from rprof.errors import FitError
from rprof.models.fitted import FitRecord, FittedModel
from rprof.models.rate_model import Rate, RateModel

NEAREST = 1e-9  # to a rate of 0 or 1, which raking and the logit cannot take
EVENTS_A_LEAF = 10
DRAWS_A_TREE = 100_000


@dataclass(frozen=True)
class Learner(RateModel):
    """The classifier sees a cohort as two rows, weighted by its successes and by its failures."""

    classifier: Any

    def fit(self, rate: Rate) -> FittedModel:
        response, table = rate.response, rate.cohorts[rate.spec.names()]
        response.require_both_outcomes()
        weights = np.r_[1 - response.rate, response.rate] * np.tile(response.weight, 2)
        kept = np.flatnonzero(weights > 0)
        outcome, rows = np.divmod(kept, len(table))
        classifier = clone(self.classifier, safe=False)
        try:
            weighting = dict.fromkeys(_weight_arguments(classifier), weights[kept])
            classifier.fit(table.iloc[rows], outcome, **weighting)
        except (TypeError, ValueError) as error:
            raise response.cannot_fit(f"the learner reports: {_first_line(error)}") from error
        record = FitRecord(type(classifier).__name__, int((response.weight > 0).sum()))
        return LearnedModel(
            response.title, 0.0, record, spec=rate.spec, classifier=classifier, trained_on=table[:0]
        )


@dataclass(frozen=True, kw_only=True)
class LearnedModel(FittedModel):
    classifier: Any
    trained_on: pd.DataFrame  # no rows: only the columns and their categories

    def log_odds(self, cohorts: pd.DataFrame) -> Floats:
        """The classifier sees the training data's categories, and any other level as missing."""
        table = cohorts[list(self.trained_on)]
        for name, column in self.trained_on.select_dtypes("category").items():
            table[name] = table[name].cat.set_categories(column.cat.categories)
        try:
            rates = np.asarray(self.classifier.predict_proba(table), dtype=float)[:, 1]
        except (TypeError, ValueError) as error:
            reason = _first_line(error)
            raise FitError(f"{self.title}: the learner cannot predict: {reason}") from error
        if not np.isfinite(rates).all():
            raise FitError(f"{self.title}: the learner predicts values that are not numbers.")
        return np.asarray(logit(np.clip(rates, NEAREST, 1 - NEAREST)))


def _weight_arguments(classifier: Any) -> list[str]:
    """What `fit` calls the weights. A Pipeline takes them step by step, unless it routes them."""
    if not isinstance(classifier, Pipeline) or get_config()["enable_metadata_routing"]:
        return ["sample_weight"]
    *transformers, (last, final) = classifier.steps
    weighted = (name for name, step in transformers if has_fit_parameter(step, "sample_weight"))
    return [
        *(f"{name}__sample_weight" for name in weighted),
        *(f"{last}__{argument}" for argument in _weight_arguments(final)),
    ]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


class BuiltIn(BaseEstimator):  # type: ignore[misc]
    """One of the report's three learners, with the coding of levels that suits it."""

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.seed = name, seed

    def fit(self, table: pd.DataFrame, outcome: Any, sample_weight: Floats) -> "BuiltIn":
        self._coders = {
            name: self._coder(column, outcome, sample_weight) for name, column in table.items()
        }
        rate = np.average(outcome, weights=sample_weight)
        self._model = self._classifier(min(rate, 1 - rate), sample_weight.sum())
        with threadpool_limits(1, "openmp"):  # its threads spin when a core is busy
            self._model.fit(self._coded(table), outcome, sample_weight=sample_weight)
        if self.name == "bayes":
            for position in np.flatnonzero(table.dtypes == "category"):
                # Smoothing would count an unseen level as strong evidence for the rarer outcome.
                self._model.feature_log_prob_[position][:, -1] = 0
        return self

    def predict_proba(self, table: pd.DataFrame) -> Any:
        if self.name == "forest":  # threads would add up the trees in any order
            self._model.set_params(n_jobs=1)
        with threadpool_limits(1, "openmp"):
            return self._model.predict_proba(self._coded(table))

    def _classifier(self, rarer: float, trials: float) -> Any:
        if self.name == "bayes":
            return CategoricalNB(min_categories=[len(x.codes) for x in self._coders.values()])
        if self.name == "gbm":
            return HistGradientBoostingClassifier(
                learning_rate=0.15,
                max_iter=50,
                max_depth=3,
                l2_regularization=EVENTS_A_LEAF,
                early_stopping=False,
                random_state=self.seed,
            )
        draws = int(np.clip(trials, 1, DRAWS_A_TREE))
        return RandomForestClassifier(
            n_estimators=50,
            max_samples=draws,
            min_weight_fraction_leaf=min(0.25, EVENTS_A_LEAF / (rarer * draws)),
            n_jobs=-1,
            random_state=self.seed,
        )

    def _coder(self, column: pd.Series, outcome: Any, weights: Floats) -> "_Coder":
        if column.dtype != "category":
            if self.name != "bayes":
                return _Coder(np.empty(0))
            tenths = np.quantile(column, np.arange(1, 10) / 10)
            return _Coder(np.arange(10), tenths)
        codes, size = column.cat.codes.to_numpy(), len(column.cat.categories) + 1
        if self.name == "bayes":
            return _Coder(np.arange(size))
        # For a tree, the best split of the levels lies along their order by rate.
        overall = np.average(outcome, weights=weights)
        successes, trials = (np.bincount(codes, w, size) for w in (weights * outcome, weights))
        notional = EVENTS_A_LEAF / min(overall, 1 - overall)
        return _Coder((successes + notional * overall) / (trials + notional))

    def _coded(self, table: pd.DataFrame) -> Floats:
        return np.column_stack([coder(table[name]) for name, coder in self._coders.items()])


@dataclass(frozen=True)
class _Coder:
    """A number for each level, with the last for an unseen one, or for each band of a number."""

    codes: Any
    edges: Floats | None = None

    def __call__(self, column: pd.Series) -> Any:
        if column.dtype == "category":
            return self.codes[column.cat.codes.to_numpy()]
        return column.to_numpy() if self.edges is None else np.searchsorted(self.edges, column)
