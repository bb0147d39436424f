"""Training each candidate, and ranking the test data with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rprof.commands.compare import terms
from rprof.commands.compare.gain import Ranks
from rprof.commands.compare.historical import historical_ranks
from rprof.errors import SettingsError
from rprof.io.channels import ChannelVolumes
from rprof.io.cohorts import summed_by
from rprof.io.grouping import stacked
from rprof.models.fitted import FittedModel
from rprof.models.rate_model import Rate, RateModel
from rprof.models.registry import MODELS
from rprof.models.response import Response
from rprof.models.spec import Spec
from rprof.profiling.algorithm import fit_rates, model_of
from rprof.settings.generate import Settings

LEARNERS = ("gbm", "forest", "bayes")


class Port(NamedTuple):
    """A port's training data."""

    cohorts: pd.DataFrame
    volumes: ChannelVolumes


class Trained(NamedTuple):
    ranks: Ranks
    models: Sequence[FittedModel] = ()


@dataclass(frozen=True)
class Trainer:
    """`port` and `test` have a column for every characteristic that any candidate uses.

    `adapt` may wrap or change the model that the settings name.
    """

    port: Port
    test: pd.DataFrame
    settings: Settings
    adapt: Callable[[RateModel], RateModel] = lambda model: model
    other_ports: Sequence[Port] = ()
    seed: int = 1

    def named(self, name: str) -> Trained:
        settings = self.settings
        if name in MODELS:
            return self.algorithm(replace(settings, model=name))
        if name in ("hit-rate", "ncr"):
            return self.algorithm(replace(settings, metric=name))
        if name in ("interactions", "spline"):
            train = self._cohorts(settings)
            spec = getattr(terms, name)(train, Spec.of(settings.characteristics))
            return self._run(Port(train, self.port.volumes), self.test, settings, spec=spec)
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
        final = self.algorithm(settings).models[-1]
        return lambda test: Ranks(final.log_odds(test))

    def learner(self, learner: Any) -> Trained:
        from rprof.models.learners import Learner

        port = Port(self._cohorts(self.settings), self.port.volumes)
        return self._run(port, self.test, self.settings, Learner(learner))

    def _cohorts(self, settings: Settings) -> pd.DataFrame:
        cohorts = self.port.cohorts
        present = set(cohorts.columns[: list(cohorts).index("total")])
        same = present == {c.name for c in settings.characteristics}
        return cohorts if same else summed_by(cohorts, settings.characteristics)

    def _run(
        self,
        port: Port,
        test: pd.DataFrame,
        settings: Settings,
        model: RateModel | None = None,
        spec: Spec | None = None,
    ) -> Trained:
        models = fit_rates(*port, settings, model or self.adapt(model_of(settings)), spec).models
        return Trained(Ranks(models["risk"].log_odds(test)), list(models.values()))

    def _survey(self) -> Trained:
        train, spec = self._cohorts(self.settings), Spec.of(self.settings.characteristics)
        found = Response.of_counts(
            "Survey model", "svylkg / svy", train["svylkg"], "svy", train["svy"]
        )
        model = self.adapt(model_of(self.settings)).fit(Rate("survey", found, train, spec))
        return Trained(Ranks(model.log_odds(self.test)), [model])

    def _national(self) -> Trained:
        if not self.other_ports:
            raise SettingsError("it needs other ports. Name their folders with --other-port.")
        ports = [Port(self._cohorts(self.settings), self.port.volumes), *self.other_ports]
        passengers = np.array([port.cohorts["total"].sum() for port in ports], dtype=float)
        screened = float(passengers @ [port.volumes.screened_share for port in ports])
        cohorts = summed_by(stacked([x.cohorts for x in ports]), self.settings.characteristics)
        nation = Port(cohorts, ChannelVolumes(screened, passengers.sum() - screened))
        return self._run(nation, self.test, self.settings)
