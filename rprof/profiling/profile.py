"""profile.json, the model of record: all that scoring a passenger needs, without R."""

from typing import Any

import numpy as np

from rprof import __version__
from rprof.models.thin_levels import POOL
from rprof.profiling.result import Generation
from rprof.settings import Characteristic

FORMAT_VERSION = 1


def profile_document(result: Generation) -> dict[str, Any]:
    settings = result.settings
    return {
        "format": "rprof profile",
        "format_version": FORMAT_VERSION,
        "rprof_version": __version__,
        "mode": settings.mode,
        "model": settings.model,
        "metric": settings.metric,
        "threshold": result.threshold,
        "training": {
            "years": settings.years,
            "cohorts": len(result.cohorts),
            "passengers": int(result.cohorts["total"].sum()),
            "capacity": result.cutoff.capacity,
            "screened": result.cutoff.passengers,
        },
        "intercept": result.models["risk"].intercept,
        "terms": [_term(result, characteristic) for characteristic in settings.characteristics],
    }


def _term(result: Generation, characteristic: Characteristic) -> dict[str, Any]:
    """A term that the model left out is still listed, with effects of 0."""
    name, model = characteristic.name, result.models["risk"]
    term: dict[str, Any] = {"name": name, "kind": characteristic.kind}
    if characteristic.kind == "numeric":
        mean = np.average(result.cohorts[name], weights=result.cohorts["total"])
        return term | {"slope": model.slopes.get(name, 0.0), "mean": float(mean)}

    totals = result.totals_by(name).drop(columns="to_screen")
    totals = totals[totals["total"] > 0]
    fitted = model.levels.get(name)
    totals.insert(0, "effect", fitted.table["estimate"] if fitted else 0.0)
    if characteristic.kind == "random" and result.settings.model == "glmer":
        term |= {"sd": fitted.sd if fitted else 0.0, "unseen_effect": 0.0}
    elif fitted and (pool := [level for level, g in fitted.groups.items() if g == POOL]):
        term["unseen_effect"] = float(fitted.table["estimate"][pool[0]])
    else:
        term["unseen_effect"] = float(np.average(totals["effect"], weights=totals["total"]))
    return term | {"levels": totals.to_dict("index")}
