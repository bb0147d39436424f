"""A fitted model as plain numbers, and prediction from it without R."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from rprof.arrays import Floats
from rprof.models.design import Design
from rprof.models.predictor import ByLevel, BySlope, Predictor, unseen_fixed_effect
from rprof.models.rbridge.session import RObject
from rprof.models.spec import Spec
from rprof.models.thin_levels import POOL


@dataclass(frozen=True)
class FitRecord:
    """How a fit was reached."""

    route: str
    rows: int
    deviance: float | None = None
    search_evaluations: int = 0
    r_evaluations: int = 0
    newton_decrement: float | None = None
    singular: bool = False
    search_seconds: float = 0.0
    r_seconds: float = 0.0


@dataclass(frozen=True)
class LevelEffects:
    """What each level of a category adds to the log-odds. `sd` is set for a random term."""

    table: pd.DataFrame  # indexed by level: estimate, std_error
    sd: float | None = None
    groups: dict[str, str] = field(default_factory=dict)
    unseen: float = 0.0  # the effect of any other level

    @property
    def estimates(self) -> dict[str, float]:
        return dict(zip(self.table.index, self.table["estimate"], strict=True))


@dataclass(frozen=True)
class FittedModel:
    title: str
    intercept: float
    record: FitRecord
    fixed_effects: pd.DataFrame = field(default_factory=lambda: coefficient_table([], [], []))
    spec: Spec = field(default_factory=Spec)  # the terms that were fitted
    slopes: dict[str, float] = field(default_factory=dict)
    levels: dict[str, LevelEffects] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    r_object: RObject | None = field(default=None, repr=False)

    @property
    def standard_deviations(self) -> dict[str, float]:
        return {name: term.sd for name, term in self.levels.items() if term.sd is not None}

    @property
    def mixed(self) -> bool:
        return bool(self.standard_deviations)

    def with_note(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def without(self, *names: str) -> Self:
        """The numbers of the other terms, not fitted again."""
        return replace(
            self,
            spec=self.spec.without(*names),
            slopes={name: slope for name, slope in self.slopes.items() if name not in names},
            levels={name: term for name, term in self.levels.items() if name not in names},
            r_object=None,
        )

    def random_part(self) -> Self:
        """Its log-odds are each cohort's summed random effects."""
        fixed = (name for name in self.spec.names() if name not in self.standard_deviations)
        return replace(self.without(*fixed), intercept=0.0)

    def level_table(self, characteristics: list[str]) -> pd.DataFrame:
        """Each level's effect with its 95% interval: the numbers in Figure 8.1."""
        rows = [
            (name, level, estimate, std_error, term.sd)
            for name, term in self.levels.items()
            if name in characteristics
            for level, estimate, std_error in term.table.itertuples()
        ]
        text, numbers = ["characteristic", "level"], ["estimate", "std_error", "sd"]
        table = pd.DataFrame(rows, columns=text + numbers)
        table = table.astype(dict.fromkeys(text, "str") | dict.fromkeys(numbers, "float"))
        reach = ndtri(0.975) * table["std_error"]
        return table.assign(lower=table["estimate"] - reach, upper=table["estimate"] + reach)

    def log_odds(self, cohorts: pd.DataFrame) -> Floats:
        """Predict for checked cohorts. An unseen level scores as it does in a profile."""
        effects: dict[str, ByLevel | BySlope] = {
            name: ByLevel(term.estimates, term.unseen) for name, term in self.levels.items()
        }
        effects |= {name: BySlope(slope) for name, slope in self.slopes.items()}
        predictor = Predictor(self.intercept, effects)
        return predictor.predict(self.spec.columns(cohorts), len(cohorts))[0]


def coefficient_table(terms: list[str], estimate: Any, std_error: Any) -> pd.DataFrame:
    """The columns of the report's Table 8.1."""
    z = np.divide(estimate, std_error)
    columns = {"estimate": estimate, "std_error": std_error, "z": z, "p": 2 * ndtr(-np.abs(z))}
    return pd.DataFrame(columns, index=pd.Index(terms, name="term", dtype="str"))


def read_fit(
    design: Design,
    values: dict[str, Any],
    record: FitRecord,
    warnings: Sequence[str] = (),
    r_object: RObject | None = None,
) -> FittedModel:
    """Name the numbers that R returned."""
    labels = [name + level for name, level in design.coefficients]
    table = coefficient_table(labels, values["estimate"], values["std_error"])
    notes = [*design.notes, *warnings]
    notes += [
        f"{label} adds nothing to the other terms, and is left out."
        for label in table.index[table["estimate"].isna()]
    ]
    numbers = table[["estimate", "std_error"]].fillna(0.0).to_numpy()
    row_of = dict(zip(design.coefficients, numbers, strict=True))

    def effects(levels: Any, rows: Any) -> pd.DataFrame:
        return pd.DataFrame(rows, pd.Index(levels, name="level"), ["estimate", "std_error"])

    levels, first = {}, 0
    for position, (name, factor) in enumerate(design.random.items()):
        span = slice(first, first := first + len(factor.levels))
        rows = np.column_stack([values["modes"][span], np.sqrt(values["mode_variances"][span])])
        if name in design.withheld:
            rows[design.withheld[name], 0] = 0
        levels[name] = LevelEffects(effects(factor.levels, rows), float(values["sd"][position]))
        if levels[name].sd == 0:
            notes.append(f"{name} has a standard deviation of zero: its levels do not differ.")
    for name, groups in design.groups.items():
        rows = np.array([row_of.get((name, group), (0.0, 0.0)) for group in groups.values()])
        pooled = next((level for level, group in groups.items() if group == POOL), None)
        estimates = dict(zip(groups, rows[:, 0], strict=True))
        unseen = unseen_fixed_effect(estimates, design.passengers[name], pooled)
        levels[name] = LevelEffects(effects(list(groups), rows), groups=groups, unseen=unseen)
    slopes = {name: float(row_of[name, ""][0]) for name in design.fixed if name not in levels}
    return FittedModel(
        design.response.title,
        float(numbers[0, 0]),
        record,
        table.dropna(),
        design.spec,
        slopes,
        levels,
        tuple(notes),
        r_object,
    )
