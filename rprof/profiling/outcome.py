"""What Algorithm 1 works out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rprof.io.cohorts import columns_of
from rprof.io.volumes import Arrivals
from rprof.models.fitted import FittedModel
from rprof.months import Window
from rprof.pathway import Pathway
from rprof.profiling.export import interactions_of, term_of
from rprof.profiling.policy import Policy
from rprof.profiling.policy_effects import policy_effects
from rprof.profiling.profile import Profile
from rprof.profiling.threshold import Cutoff
from rprof.settings.checked import as_stored
from rprof.settings.generate import Settings
from rprof.settings.unseen import UnseenSettings


@dataclass(frozen=True, repr=False)
class Outcome:
    """A port's profiles, with every step that led to them."""

    cohorts: pd.DataFrame  # full_train_data.csv
    models: dict[str, FittedModel]  # keyed by the column that each one predicts
    cutoff: Cutoff
    settings: Settings
    policy: Policy
    port: str | None
    input_notes: tuple[str, ...]
    r_versions: dict[str, str]
    # What a port's folder adds. The inputs and the timings are as run.json has them.
    unseen: UnseenSettings = field(default_factory=UnseenSettings)
    months: Window | None = None
    inputs: list[dict[str, Any]] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)

    @property
    def characteristics(self) -> list[str]:
        return [characteristic.name for characteristic in self.settings.characteristics]

    @property
    def pathway(self) -> Pathway:
        return self.settings.described

    @property
    def threshold(self) -> float:
        """A cohort is screened when its risk is above this."""
        return self.cutoff.threshold

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """profiles.csv: the cohorts, highest risk first."""
        columns = self.cohorts[[*self.characteristics, "total", "risk", "screen"]]
        return columns.take(np.argsort(-columns["risk"].to_numpy(), kind="stable")).reset_index(
            drop=True
        )

    @cached_property
    def profile(self) -> Profile:
        """profile.json: what `score`, `explain`, `rules` and `cutoff` apply."""
        settings, final = self.settings, self.models["risk"]
        return Profile(
            intercept=final.intercept,
            terms=tuple(term_of(final, self.cohorts, c) for c in settings.characteristics),
            interactions=interactions_of(final, self.cohorts),
            threshold=self.threshold,
            model=settings.model,
            mode=settings.mode,
            metric=settings.metric,
            training={
                "years": settings.years,
                "months": self.months and str(self.months),
                "cohorts": len(self.cohorts),
                "passengers": int(self.cohorts["total"].sum()),
                "capacity": self.cutoff.capacity,
                "screened": self.cutoff.passengers,
                "effectiveness": self.effectiveness,
            },
            port=self.port,
            settings=as_stored(settings.changed()),
            policy=self.policy,
            unseen=self.unseen,
            inputs={x["name"]: x["sha256"] for x in self.inputs},
        )

    @cached_property
    def policy_effects(self) -> pd.DataFrame:
        """policy_effects.csv: each row's passengers in the training data, and its cost."""
        total = self.cohorts["total"].to_numpy(dtype=float)
        columns = columns_of(self.cohorts, self.characteristics)
        return policy_effects(self.profile, Arrivals(columns, total, self.settings.days or 0))

    @property
    def screened_share(self) -> float:
        return self.cutoff.passengers / int(self.cohorts["total"].sum())

    @property
    def screened_per_day(self) -> float | None:
        return None if self.settings.days is None else self.cutoff.passengers / self.settings.days

    @property
    def expected_capture(self) -> float:
        """The screened cohorts' share of all non-compliance, by the final model."""
        expected = self.cohorts["total"].to_numpy() * self.cohorts["risk"].to_numpy()
        return float(expected[self.cutoff.screen].sum() / expected.sum())

    @property
    def effectiveness(self) -> float:
        """Of the non-compliance that went through screening, the share that was found."""
        found = self.cohorts["szrscrn"].sum()
        return float(
            found / (found + (self.cohorts["leak_screen"] * self.cohorts["screened"]).sum())
        )

    @property
    def notes(self) -> list[str]:
        """Every warning and fallback."""
        by_model = [f"{m.title}: {note}" for m in self.models.values() for note in m.notes]
        return [*self.input_notes, *by_model]

    @property
    def fixed_effects(self) -> pd.DataFrame:
        """Table 8.1, for each of the five models."""
        tables = {name: model.fixed_effects for name, model in self.models.items()}
        return pd.concat(tables, names=["model"]).reset_index()

    @cached_property
    def random_effects(self) -> pd.DataFrame:
        """The numbers in Figure 8.1, for each model. Under glm these are fixed effects."""
        tables = {name: m.level_table(self.settings.random) for name, m in self.models.items()}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)
