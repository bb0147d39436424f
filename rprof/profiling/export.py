"""A fitted model's terms, as a profile holds them."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.models.fitted import FittedModel
from rprof.models.predictor import unseen_fixed_effect
from rprof.models.terms import LevelSlope, Pair, Stretch
from rprof.models.thin_levels import POOL
from rprof.pathway import Characteristic, Kind
from rprof.privacy import withheld
from rprof.profiling.interactions import ExtraSlopes, Interaction, PairEffects
from rprof.profiling.profile import Category, Curve, Level, Slope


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
        return _number_of(model, name, float(np.average(cohorts[name], weights=cohorts["total"])))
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


def _number_of(model: FittedModel, name: str, mean: float) -> Slope:
    pieces = [t for t in model.spec.terms if isinstance(t, Stretch) and t.number == name]
    if not pieces:
        return Slope(name, model.slopes.get(name, 0.0), mean)
    assert all(piece.power == 1 for piece in pieces), "a profile's curve is straight between knots"
    knots = sorted({end for piece in pieces for end in (piece.low, piece.high)})
    at_knots = pd.DataFrame({name: knots})
    heights = np.sum([model.slopes[x.name] * x.column(at_knots) for x in pieces], axis=0)
    return Curve(name, 0.0, mean, tuple(knots), tuple(heights.tolist()))


def interactions_of(model: FittedModel, cohorts: pd.DataFrame) -> tuple[Interaction, ...]:
    """Pairs whose effect is 0 are not listed. Every pair of under 5 passengers is one of them."""
    found: list[Interaction] = []
    if extra := [term for term in model.spec.terms if isinstance(term, LevelSlope)]:
        slopes = {term.level: model.slopes[term.name] for term in extra}
        found.append(ExtraSlopes(extra[0].category, extra[0].number, extra[0].centre, slopes))
    for pair in (term for term in model.spec.terms if isinstance(term, Pair)):
        table = cohorts[list(pair.inputs)].drop_duplicates()
        estimates = model.levels[pair.name].estimates
        effects: dict[str, dict[str, float]] = {}
        for level, (first, second) in zip(pair.column(table), table.to_numpy(), strict=True):
            if effect := estimates.get(level):
                effects.setdefault(first, {})[second] = float(effect)
        found += [PairEffects(pair.first, pair.second, effects)] if effects else []
    return tuple(found)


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
