"""The profile that a run of Algorithm 1 yields."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rprof.models.fitted import FittedModel
from rprof.models.thin_levels import POOL
from rprof.pathway import Characteristic
from rprof.profiling.profile import Category, Level, Profile, Slope

if TYPE_CHECKING:
    from rprof.profiling.result import Generation


def profile_of(result: "Generation") -> Profile:
    settings, final = result.settings, result.models["risk"]
    return Profile(
        intercept=final.intercept,
        terms=tuple(_term(final, result.cohorts, c) for c in settings.characteristics),
        threshold=result.threshold,
        model=settings.model,
        mode=settings.mode,
        metric=settings.metric,
        training={
            "years": settings.years,
            "cohorts": len(result.cohorts),
            "passengers": int(result.cohorts["total"].sum()),
            "capacity": result.cutoff.capacity,
            "screened": result.cutoff.passengers,
        },
    )


def sum_by(column: pd.Series, counts: pd.Series) -> pd.Series:
    levels = column.cat.categories
    sums = np.bincount(column.cat.codes.to_numpy().astype(np.intp), counts, len(levels))
    return pd.Series(sums, levels).astype(np.int64)


def level_totals(cohorts: pd.DataFrame, characteristic: str) -> pd.DataFrame:
    names = ("total", "szrscrn", "svy", "svylkg")
    return pd.DataFrame({name: sum_by(cohorts[characteristic], cohorts[name]) for name in names})


def _term(
    model: FittedModel, cohorts: pd.DataFrame, characteristic: Characteristic
) -> Category | Slope:
    """A term or a level that the model left out is still listed, with an effect of 0."""
    name = characteristic.name
    if characteristic.kind == "numeric":
        mean = np.average(cohorts[name], weights=cohorts["total"])
        return Slope(name, model.slopes.get(name, 0.0), float(mean))
    totals = level_totals(cohorts, name)
    totals = totals[totals["total"] > 0]
    fitted = model.levels.get(name)
    effects = fitted.table["estimate"].reindex(totals.index, fill_value=0.0) if fitted else 0.0
    totals.insert(0, "effect", effects)
    levels = {str(code): Level(*row) for code, *row in totals.itertuples()}
    pooled = next((x for x in levels if fitted and fitted.groups.get(x) == POOL), None)
    return Category.of(name, characteristic.kind, levels, fitted.sd if fitted else None, pooled)
