"""The profile that a run of Algorithm 1 yields."""

from typing import TYPE_CHECKING

import numpy as np

from rprof.models.thin_levels import POOL
from rprof.profiling.profile import Category, Level, Profile, Slope
from rprof.settings.terms import Characteristic

if TYPE_CHECKING:
    from rprof.profiling.result import Generation


def profile_of(result: "Generation") -> Profile:
    settings = result.settings
    return Profile(
        intercept=result.models["risk"].intercept,
        terms=tuple(_term(result, characteristic) for characteristic in settings.characteristics),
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


def _term(result: "Generation", characteristic: Characteristic) -> Category | Slope:
    """A term that the model left out is still listed, with effects of 0."""
    name, model = characteristic.name, result.models["risk"]
    if characteristic.kind == "numeric":
        mean = np.average(result.cohorts[name], weights=result.cohorts["total"])
        return Slope(name, model.slopes.get(name, 0.0), float(mean))
    totals = result.totals_by(name).drop(columns="to_screen")
    totals = totals[totals["total"] > 0]
    fitted = model.levels.get(name)
    totals.insert(0, "effect", fitted.table["estimate"] if fitted else 0.0)
    levels = {str(code): Level(*row) for code, *row in totals.itertuples()}
    pooled = next((x for x in levels if fitted and fitted.groups.get(x) == POOL), None)
    return Category.of(name, characteristic.kind, levels, fitted.sd if fitted else None, pooled)
