"""A fitted model's terms, as a profile holds them."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.models.fitted import FittedModel
from rprof.models.predictor import unseen_fixed_effect
from rprof.models.thin_levels import POOL
from rprof.pathway import Characteristic, Kind
from rprof.privacy import withheld
from rprof.profiling.profile import Category, Level, Slope


def sum_by(column: pd.Series, counts: pd.Series) -> pd.Series:
    levels = column.cat.categories
    sums = np.bincount(column.cat.codes.to_numpy().astype(np.intp), counts, len(levels))
    return pd.Series(sums, levels).astype(np.int64)


def level_totals(cohorts: pd.DataFrame, characteristic: str) -> pd.DataFrame:
    names = ("total", "szrscrn", "svy", "svylkg")
    return pd.DataFrame({name: sum_by(cohorts[characteristic], cohorts[name]) for name in names})


def term_of(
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
    return category_of(
        name,
        characteristic.kind,
        without_small_groups(levels),
        fitted.sd if fitted else None,
        pooled,
    )


def category_of(
    name: str, kind: Kind, levels: dict[str, Level], sd: float | None, pooled: str | None
) -> Category:
    """`sd` is lme4's, if it fitted the term as random. `pooled` is a level in glm's pool."""
    if sd is not None:
        return Category(name, kind, levels, 0.0, sd)
    effects = {code: level.effect for code, level in levels.items()}
    distinct = set(effects.values())
    centre = sum(distinct) / len(distinct)
    spread = math.sqrt(sum(sorted((e - centre) ** 2 for e in distinct)) / len(distinct))
    passengers = {code: level.total for code, level in levels.items()}
    unseen = unseen_fixed_effect(effects, passengers, pooled)
    return Category(name, kind, levels, unseen, spread if kind == "random" else 0.0)


def without_small_groups(levels: dict[str, Level]) -> dict[str, Level]:
    """A profile is passed on, so it holds no finds that could be one person's."""
    small = withheld(np.array([level.total for level in levels.values()]))
    seldom_surveyed = withheld(np.array([level.svy or 0 for level in levels.values()]), small)
    return {
        code: replace(
            level, szrscrn=None if few else level.szrscrn, svylkg=None if seldom else level.svylkg
        )
        for (code, level), few, seldom in zip(levels.items(), small, seldom_surveyed, strict=True)
    }
