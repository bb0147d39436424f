"""Fit a rate on the characteristics, with glmer or glm as the terms require."""

from typing import Protocol

import pandas as pd

from rprof.errors import InputError
from rprof.models.design import Design, Response, build_design
from rprof.models.fast.laplace import whole
from rprof.models.fitted import FitRecord, FittedModel, read_fit
from rprof.models.glmer import fit_by_search, fit_glmer
from rprof.models.r_calls import RCalls, cannot_fit
from rprof.settings.generate import Settings

# R holds the fixed-effects matrix densely, in several copies.
MAX_DENSE_ENTRIES = 100_000_000


class Fitter(Protocol):
    """A way to fit each of Algorithm 1's five models."""

    def __call__(
        self,
        title: str,
        cohorts: pd.DataFrame,
        response: Response,
        settings: Settings,
        recycle: FittedModel | None = None,
        /,
    ) -> FittedModel: ...


def fit_rate(
    title: str,
    cohorts: pd.DataFrame,
    response: Response,
    settings: Settings,
    recycle: FittedModel | None = None,
    *,
    bars: bool = True,
) -> FittedModel:
    """`recycle` is a model whose R object is finished with, and may lend this one its matrices.

    Without `bars`, the random effects get no standard errors, whose cost grows with the square
    of their number.
    """
    design = _checked_design(title, cohorts, response, settings)
    if design.random:
        return fit_glmer(
            title, design, settings, recycle=recycle.r_object if recycle else None, bars=bars
        )
    r = RCalls(title)
    values = r.call("fit_glm", **design.for_r())
    notes = ["No random term is left, so glm fitted it."] if settings.mixed else []
    record = r.completed(FitRecord("glm", design.rows), values)
    return read_fit(title, design, values, record, notes + r.warnings, r.model)


def fit_replicate(
    title: str,
    cohorts: pd.DataFrame,
    response: Response,
    settings: Settings,
    _: FittedModel | None = None,
) -> FittedModel:
    """For a study's many refits. R is asked only for a model that the search cannot settle."""
    design = _checked_design(title, cohorts, response, settings)
    found = fit_by_search(title, design, settings) if design.random else None
    return found or fit_rate(title, cohorts, response, settings)


def _checked_design(
    title: str, cohorts: pd.DataFrame, response: Response, settings: Settings
) -> Design:
    require_both_outcomes(title, response)
    design = build_design(cohorts, response, settings)
    if settings.legacy and design.random and not whole(response.rate * response.weight).any():
        raise cannot_fit(
            title, "glmer would round every cohort's count to 0. Run it without --legacy."
        )
    return design


def require_within_size_limit(cohorts: pd.DataFrame, settings: Settings) -> None:
    """Refuse, before any fit, a table whose fixed effects R could not hold."""
    columns = 1 + sum(
        1 if c.kind == "numeric" else len(cohorts[c.name].cat.categories) - 1
        for c in settings.characteristics
        if c.kind != "random" or settings.model == "glm"
    )
    if len(cohorts) * columns > MAX_DENSE_ENTRIES:
        remedy = "Use --model glmer" if settings.model == "glm" else "Use --add-random"
        raise InputError(
            f"{len(cohorts):,} cohorts × {columns:,} fixed effects is past the limit of "
            f"{MAX_DENSE_ENTRIES:,}. {remedy} for characteristics with many levels."
        )


def require_both_outcomes(title: str, response: Response) -> None:
    rate = response.rate[response.weight > 0]
    if not len(rate):
        raise cannot_fit(title, f"{response.weight_name} is 0 in every cohort.")
    if not rate.any() or rate.min() >= 1:
        raise cannot_fit(title, f"{response.name} is {rate[0]:g} in every cohort.")
