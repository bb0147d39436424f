"""Training each candidate, and ranking the test data with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.compare import terms
from rprof.commands.compare.gain import Ranks
from rprof.commands.compare.historical import historical_ranks
from rprof.errors import SettingsError
from rprof.io.channels import ChannelVolumes
from rprof.io.cohorts import columns_of, summed_by
from rprof.io.grouping import stacked
from rprof.models.design import Response
from rprof.models.fit import Fitter, fit_rate, require_within_size_limit
from rprof.models.fitted import FittedModel
from rprof.profiling.algorithm import fit_rates
from rprof.profiling.export import terms_of
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import score_columns
from rprof.settings.generate import Settings
from rprof.settings.planning import Policy

LEARNERS = ("gbm", "forest", "bayes")


class Port(NamedTuple):
    """A port's training data."""

    cohorts: pd.DataFrame
    volumes: ChannelVolumes


class Trained(NamedTuple):
    ranks: Ranks
    models: Sequence[FittedModel] = ()


class SharedFits:
    """Fits a model once, however many candidates ask for it."""

    def __init__(self) -> None:
        self._fitted: list[tuple[Any, Response, FittedModel]] = []

    def __call__(
        self,
        title: str,
        cohorts: pd.DataFrame,
        response: Response,
        settings: Settings,
        recycle: FittedModel | None = None,
    ) -> FittedModel:
        form = (title, settings.characteristics, settings.mixed)
        for other_form, other, model in self._fitted:
            pairs = ((other.rate, response.rate), (other.weight, response.weight))
            if other_form == form and all(np.array_equal(*pair) for pair in pairs):
                return model
        model = fit_rate(title, cohorts, response, settings, recycle, bars=False)
        self._fitted.append((form, response, model))
        return model

    def release(self) -> None:
        """Let R drop its copies. The numbers are all that a later candidate needs."""
        self._fitted = [(*key, replace(model, r_object=None)) for *key, model in self._fitted]


def log_odds_on(
    test: pd.DataFrame, model: FittedModel, train: pd.DataFrame, settings: Settings
) -> Floats:
    """What `rprof score` would make of new cohorts, unseen levels included."""
    characteristics = settings.characteristics
    profile = Profile(model.intercept, terms_of(model, train, characteristics), None, "")
    columns = columns_of(test, (c.name for c in characteristics))
    return score_columns(profile, columns, Policy(), len(test)).log_odds


@dataclass(frozen=True)
class Trainer:
    """`port` and `test` have a column for every characteristic that any candidate uses."""

    port: Port
    test: pd.DataFrame
    settings: Settings
    fit: Fitter
    other_ports: Sequence[Port] = ()
    seed: int = 1

    def named(self, name: str) -> Trained:
        settings = self.settings
        if name in ("glmer", "glm", "linked"):
            return self.algorithm(replace(settings, model=name))
        if name in ("hit-rate", "ncr"):
            return self.algorithm(replace(settings, metric=name))
        if name in ("interactions", "spline"):
            extend, wider = getattr(terms, name)(train := self._cohorts(settings), settings)
            return self._run(Port(extend(train), self.port.volumes), extend(self.test), wider)
        if name in LEARNERS:
            from rprof.models.learners import BuiltIn

            return self.learner(BuiltIn(name, self.seed))
        if name == "historical":
            train = self._cohorts(settings)
            return Trained(historical_ranks(train, self.port.volumes, self.test))
        return {"survey": self._survey, "national": self._national}[name]()

    def algorithm(self, settings: Settings) -> Trained:
        return self._run(Port(self._cohorts(settings), self.port.volumes), self.test, settings)

    def ranker(self, settings: Settings) -> Callable[[pd.DataFrame], Ranks]:
        """Algorithm 1, trained once for several test tables."""
        final, train = self.algorithm(settings).models[-1], self._cohorts(settings)
        return lambda test: Ranks(log_odds_on(test, final, train, settings))

    def learner(self, learner: Any) -> Trained:
        from rprof.models.learners import LearnerFitter

        train = self._cohorts(self.settings)
        models = fit_rates(train, self.port.volumes, self.settings, LearnerFitter(learner)).models
        return Trained(Ranks(models["risk"].log_odds(self.test)), list(models.values()))

    def _cohorts(self, settings: Settings) -> pd.DataFrame:
        cohorts = self.port.cohorts
        present = set(cohorts.columns[: list(cohorts).index("total")])
        same = present == {c.name for c in settings.characteristics}
        return cohorts if same else summed_by(cohorts, settings.characteristics)

    def _run(self, port: Port, test: pd.DataFrame, settings: Settings) -> Trained:
        require_within_size_limit(port.cohorts, settings)
        models = fit_rates(*port, settings, self.fit).models
        scores = log_odds_on(test, models["risk"], port.cohorts, settings)
        return Trained(Ranks(scores), list(models.values()))

    def _survey(self) -> Trained:
        train = self._cohorts(self.settings)
        response = Response.of_counts("svylkg / svy", train["svylkg"], "svy", train["svy"])
        model = self.fit("Survey model", train, response, self.settings)
        return Trained(Ranks(log_odds_on(self.test, model, train, self.settings)), [model])

    def _national(self) -> Trained:
        if not self.other_ports:
            raise SettingsError("it needs other ports. Name their folders with --other-port.")
        ports = [Port(self._cohorts(self.settings), self.port.volumes), *self.other_ports]
        passengers = np.array([port.cohorts["total"].sum() for port in ports], dtype=float)
        screened = float(passengers @ [port.volumes.screened_share for port in ports])
        cohorts = summed_by(stacked([x.cohorts for x in ports]), self.settings.characteristics)
        nation = Port(cohorts, ChannelVolumes(screened, passengers.sum() - screened))
        return self._run(nation, self.test, self.settings)
