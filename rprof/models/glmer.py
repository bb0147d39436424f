"""A mixed model: NumPy locates the optimum, and lme4 builds and evaluates the model there."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from rprof.arrays import Floats
from rprof.models.design import Design
from rprof.models.fast import search
from rprof.models.fast.laplace import VARIANCE_FLOOR, Laplace, Point
from rprof.models.fitted import FitRecord, FittedModel, read_fit
from rprof.models.r_calls import RCalls
from rprof.models.rbridge.session import RObject
from rprof.settings.generate import Settings

# Up to this many rows, lme4's optimiser finishes the fit, since that costs little.
SMALL_MODEL = 500
# What lme4's evaluation must confirm before its optimiser is left out.
MAX_DECREMENT = 1e-5
MAX_DEVIANCE_GAP = 1e-8  # relative
MAX_LOG_ODDS_GAP = 1e-6
ZERO_SD = 1e-4
LEGACY_ADVICE = "Rounding can ruin a fit on small cohorts: try it without --legacy."


class SearchError(Exception):
    """The search cannot give a start that can be trusted."""


def fit_glmer(
    title: str,
    design: Design,
    settings: Settings,
    *,
    recycle: RObject | None = None,
    start: Floats | None = None,
    bars: bool = True,
) -> FittedModel:
    """`start` replaces the search: the standard deviations, then the fixed effects."""
    r = RCalls(title, LEGACY_ADVICE if settings.legacy else "")
    arguments = design.for_r() | _sample(design) | {"bars": bars}
    r.begin("build_glmer", rounded=settings.legacy, recycle=recycle and recycle.id, **arguments)
    record = FitRecord("lme4 optimiser", design.rows)

    def finish(values: dict[str, Any], *notes: str) -> FittedModel:
        complete = replace(r.completed(record, values), singular=values["singular"][0])
        return read_fit(title, design, values, complete, [*notes, *r.warnings], r.model)

    if settings.optimizer == "lme4":
        return finish(r.call("optimise_glmer"))

    began = time.perf_counter()
    try:
        laplace, point = _search(design, settings, start)
        left = search.decrement(point, len(design.random))
    except (SearchError, np.linalg.LinAlgError) as error:
        doubt: str | None = f"the search could not settle it ({error})"
    else:
        sd, beta = _parameters(design, laplace, point)
        found = {"sd": sd, "beta": beta, "eta": laplace.linear_predictor(point)}
        record = replace(
            record,
            search_evaluations=laplace.evaluations,
            newton_decrement=left,
            search_seconds=time.perf_counter() - began,
        )
        doubt = None if left <= MAX_DECREMENT else f"the deviance could still fall by {left:.2g}"
        if not doubt and design.rows <= SMALL_MODEL:
            record = replace(record, route="search, then lme4 optimiser")
            return finish(r.call("optimise_glmer", start=found))
        if not doubt:
            values = r.call("evaluate_glmer", start=found)
            if not (doubt := _disagreement(point, values)):
                record = replace(record, route="search, then lme4 evaluation")
                return finish(values)
    return finish(r.call("optimise_glmer"), f"lme4's own optimiser took over, because {doubt}.")


def fit_by_search(title: str, design: Design, settings: Settings) -> FittedModel | None:
    """The optimum as the search alone finds it, or None if that cannot be trusted."""
    try:
        laplace, point = _search(design, settings, None)
        left = search.decrement(point, terms := len(design.random))
        covariance = 2 * np.linalg.inv(point.information[terms:, terms:])
    except (SearchError, np.linalg.LinAlgError):
        return None
    if not left <= MAX_DECREMENT:
        return None
    sd, beta = _parameters(design, laplace, point)
    sd[sd < ZERO_SD] = 0
    ends = np.cumsum([len(design.random[name].levels) for name in laplace.terms])
    modes = dict(zip(laplace.terms, np.split(point.modes, ends), strict=False))
    values = {
        "estimate": beta,
        "std_error": np.sqrt(np.abs(covariance.diagonal())),
        "sd": sd,
        "modes": np.concatenate(
            [modes[x] * (s > 0) for x, s in zip(design.random, sd, strict=True)]
        ),
        "mode_variances": np.full(len(point.modes), np.nan),
    }
    record = FitRecord("search alone", design.rows, point.deviance, laplace.evaluations)
    return read_fit(title, design, values, record, [], None)


def _search(design: Design, settings: Settings, start: Floats | None) -> tuple[Laplace, Point]:
    matrix = design.pattern_matrix
    if np.linalg.matrix_rank(matrix / np.linalg.norm(matrix, axis=0), rtol=1e-7) < matrix.shape[1]:
        raise SearchError("some fixed terms repeat others")
    laplace = Laplace(design, rounded=settings.legacy)
    if start is None:
        *higher, lowest = search.locate(laplace, matrix.shape[1])
        if higher and settings.legacy:  # only glmer's own path shows where glmer would end up
            raise SearchError("the rounded deviance has more than one minimum")
        return laplace, lowest
    sd = dict(zip(design.random, start, strict=False))
    variances = [max(sd[name] ** 2, VARIANCE_FLOOR) for name in laplace.terms]
    return laplace, laplace.at(np.r_[variances, start[len(sd) :]])


def _sample(design: Design) -> dict[str, Any]:
    """A few rows that show lme4 every fixed pattern, and then every random level."""
    pattern_of_row, examples = design.patterns
    rows = [examples]
    for codes, levels in design.random.values():
        rows.append(np.empty(len(levels), dtype=np.intp))
        rows[-1][codes] = np.arange(design.rows)
    return {"sample_rows": np.concatenate(rows), "pattern_rows": pattern_of_row.astype(np.int32)}


def _parameters(design: Design, laplace: Laplace, point: Point) -> tuple[Floats, Floats]:
    """The standard deviations in the design's order, and the fixed effects."""
    variances, beta = np.split(point.parameters, [len(laplace.terms)])
    return np.sqrt([variances[laplace.terms.index(name)] for name in design.random]), beta


def _disagreement(point: Point, values: dict[str, Any]) -> str | None:
    gap = abs(values["deviance"][0] - point.deviance)
    if not gap <= MAX_DEVIANCE_GAP * max(abs(point.deviance), 100):
        return f"its deviance differs from the search's by {gap:.2g}"
    if not values["eta_gap"][0] <= MAX_LOG_ODDS_GAP:
        return f"its log-odds differ from the search's by {values['eta_gap'][0]:.2g}"
    if values["improvable"][0]:
        return "a standard deviation of zero was not the best value"
    return None
