"""NumPy locates a mixed model's optimum, and lme4 builds and evaluates the model there."""

import time
from typing import Any

import numpy as np

from rprof.arrays import Floats
from rprof.models.design import Design
from rprof.models.fast import search
from rprof.models.fast.laplace import Laplace, Point
from rprof.models.fitted import FitRecord, FittedModel, read_fit
from rprof.models.r_fit import RFit
from rprof.models.rate_model import SEARCH_ALONE, Rate, RateModel

# What must hold before lme4's optimiser is left out.
MAX_DECREMENT = 1e-5
MAX_DEVIANCE_GAP = 1e-8  # relative
MAX_LOG_ODDS_GAP = 1e-6
ZERO_SD = 1e-4


class SearchError(Exception):
    """The search's answer cannot be trusted."""


def fit(design: Design, rate: Rate, model: RateModel) -> FittedModel:
    if model.optimizer == SEARCH_ALONE:
        return _without_r(design)
    r = RFit(design, rate.progress)
    # Step 9 has the rows of step 6, whose model in R is finished with and can lend its matrices.
    lender = rate.earlier["ncr"].r_object if rate.name == "risk" and rate.earlier else None
    r.begin(
        "build_glmer",
        rounded=design.legacy,
        bars=model.error_bars,
        recycle=lender and lender.id,
        **_sample(design),
        **design.for_r(),
    )
    began = time.perf_counter()
    laplace, point, decrement = _optimum(design)
    sd, beta = _parameters(design, laplace, point)
    eta, seconds = laplace.linear_predictor(point), time.perf_counter() - began
    values = r.call("evaluate_glmer", sd=sd, beta=beta, eta=eta)
    _require_agreement(point, values)
    return r.fitted(
        "search, then lme4 evaluation",
        values,
        search_evaluations=laplace.evaluations,
        newton_decrement=decrement,
        search_seconds=seconds,
    )


def _without_r(design: Design) -> FittedModel:
    laplace, point, _ = _optimum(design)
    terms = len(design.random)
    covariance = 2 * np.linalg.inv(point.information[terms:, terms:])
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
    return read_fit(design, values, record)


def _optimum(design: Design) -> tuple[Laplace, Point, float]:
    """The lowest point, and the fall in deviance that one more Newton step promises there."""
    matrix = design.pattern_matrix
    if np.linalg.matrix_rank(matrix / np.linalg.norm(matrix, axis=0), rtol=1e-7) < matrix.shape[1]:
        raise SearchError("some fixed terms repeat others")
    laplace = Laplace(design, rounded=design.legacy)
    try:
        *higher, lowest = search.locate(laplace, matrix.shape[1])
        decrement = search.decrement(lowest, len(design.random))
    except np.linalg.LinAlgError as error:
        raise SearchError(f"the search could not settle it ({error})") from None
    if higher and design.legacy:  # only glmer's own path shows where glmer would end up
        raise SearchError("the rounded deviance has more than one minimum")
    if not decrement <= MAX_DECREMENT:
        raise SearchError(f"the deviance could still fall by {decrement:.2g}")
    return laplace, lowest, decrement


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


def _require_agreement(point: Point, values: dict[str, Any]) -> None:
    gap = abs(values["deviance"][0] - point.deviance)
    if not gap <= MAX_DEVIANCE_GAP * max(abs(point.deviance), 100):
        raise SearchError(f"its deviance differs from the search's by {gap:.2g}")
    if not values["eta_gap"][0] <= MAX_LOG_ODDS_GAP:
        raise SearchError(f"its log-odds differ from the search's by {values['eta_gap'][0]:.2g}")
    if values["improvable"][0]:
        raise SearchError("a standard deviation of zero was not the best value")
