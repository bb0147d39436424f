"""Which bends in the effect of age the finds support: a curve, gender × age, both or neither."""

import numpy as np
import pandas as pd
from scipy.special import expit

from rprof.arrays import Floats, quotient
from rprof.io.grouping import combinations
from rprof.models.fitted import FittedModel
from rprof.models.rate_model import Rate
from rprof.models.spec import Fixed, Numeric, Spec
from rprof.models.terms import level_slopes, with_spline

PIECES = (3, 6, 10)
FINDS_A_PIECE = 25
PENALTY = 3.0  # of chi-square, for each coefficient. AIC's 2 lets in too much noise.


def supported_bends(rate: Rate, straight: FittedModel) -> Spec:
    """The terms with the best score test against `straight`, the fit without any, less PENALTY."""
    spec, response = rate.spec, rate.response
    number, categories = spec.plain(Numeric)[0], spec.plain(Fixed)[:1]
    keys = [rate.cohorts[x].cat.codes.to_numpy() for x in categories]
    values = rate.cohorts[number].to_numpy(dtype=float)
    groups, examples = combinations([values, *keys], len(values))
    table, fitted = rate.cohorts.iloc[examples], expit(straight.log_odds(rate.cohorts))
    finds, expected, variance = (
        np.bincount(groups, response.weight * share)
        for share in (response.rate, fitted, fitted * (1 - fitted))
    )
    spread = np.sqrt(variance)
    residuals = quotient(finds - expected, spread)
    usual: list[Floats] = [np.ones(len(table))]
    usual += [pd.get_dummies(table[x]).to_numpy(float) for x in categories]

    def merit(candidate: Spec) -> float:
        terms = [t for t in candidate.terms if t.name == number or number in t.inputs]
        matrix = np.column_stack([*usual, *(t.column(table) for t in terms)]) * spread[:, None]
        explained = matrix @ np.linalg.lstsq(matrix, residuals)[0]
        return float(explained @ explained - PENALTY * len(terms))

    allowed = (pieces for pieces in PIECES if finds.sum() >= pieces * FINDS_A_PIECE)
    knots = (_knots(values[examples], finds, pieces) for pieces in allowed)
    shapes = [spec, *(with_spline(spec, number, x) for x in knots if len(x) > 2)]
    slopes = [
        slope
        for slope in level_slopes(rate.cohorts, spec)
        if finds @ (table[slope.category] == slope.level) >= FINDS_A_PIECE
    ]
    return max([*shapes, *(shape.plus(*slopes) for shape in shapes)], key=merit)


def _knots(values: Floats, finds: Floats, pieces: int) -> list[float]:
    """The ends of the range, and between them an equal share of the finds for each piece."""
    inner = np.quantile(values, np.arange(1, pieces) / pieces, weights=finds, method="inverted_cdf")
    found = values[finds > 0]
    inner = np.unique(inner[(inner > found.min()) & (inner < found.max())])
    return [values.min(), *inner, values.max()]
