"""Locate the minimum of the Laplace deviance. This only supplies lme4's starting values."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.special import logit

from rprof.arrays import Floats
from rprof.models.fast.laplace import VARIANCE_FLOOR, Laplace, Point

# The search stops when a Newton step would lower the deviance by less than this, which puts
# every parameter within 0.0001 of a standard error of the optimum.
CONVERGED = 1e-8


def locate(laplace: Laplace, coefficients: int) -> list[Point]:
    """The minimum reached from ordinary starting values, then any lower ones, lowest last."""
    terms = len(laplace.terms)
    start = np.r_[np.full(terms, 0.25), logit(laplace.mean_rate), np.zeros(coefficients - 1)]
    minima = [_descend(laplace, laplace.at(start))]
    # On thin data, and above all with rounding, a variance can have a second minimum at zero.
    for term in range(terms):
        best = minima[-1]
        variance, standard_error = best.parameters[term], np.sqrt(2 / best.information[term, term])
        if 2 * VARIANCE_FLOOR < variance < 5 * standard_error:
            parameters = best.parameters.copy()
            parameters[term] = VARIANCE_FLOOR
            at_zero = laplace.at(parameters, near=best)
            if at_zero.gradient[term] > 0:
                other = _descend(laplace, at_zero)
                minima += [other] if other.deviance < best.deviance - 1e-4 else []
    return minima


def _descend(laplace: Laplace, point: Point) -> Point:
    for _ in range(4):
        point = _score(laplace, point)
        if decrement(point, len(laplace.terms)) < CONVERGED:
            break
        point = _refine(laplace, point)
    return point


def decrement(point: Point, terms: int) -> float:
    """The fall in deviance that one more Newton step promises."""
    return float(-point.gradient @ _newton_step(point, terms) / 2)


def _newton_step(point: Point, terms: int) -> Floats:
    step = -np.linalg.solve(point.information, point.gradient)
    step[:terms] = np.maximum(step[:terms], VARIANCE_FLOOR - point.parameters[:terms])
    return step


def _score(laplace: Laplace, point: Point) -> Point:
    """Fisher scoring, for as long as it makes quick progress."""
    terms = len(laplace.terms)
    for _ in range(30):
        promised = decrement(point, terms)
        if promised < CONVERGED:
            break
        proposal = point.parameters + _newton_step(point, terms)
        # A long step can overshoot a variance to zero, and the way back from there is slow.
        lowest = point.parameters[:terms] / 10 if promised > 1 else VARIANCE_FLOOR
        proposal[:terms] = np.maximum(proposal[:terms], np.maximum(lowest, VARIANCE_FLOOR))
        trial = laplace.at(proposal, near=point)
        if not trial.deviance < point.deviance + 1e-13 * abs(point.deviance):
            break
        point = trial
        if promised < 10 and decrement(point, terms) > promised / 20:
            break
    return point


def _refine(laplace: Laplace, origin: Point) -> Point:
    """L-BFGS-B, on parameters whitened by the information at `origin`."""
    terms, size = len(laplace.terms), len(origin.parameters)
    scale = solve_triangular(np.linalg.cholesky(origin.information).T, np.eye(size))
    latest = origin

    def objective(z: Floats) -> tuple[float, Floats]:
        nonlocal latest
        if z.any():
            parameters = origin.parameters + scale @ z
            parameters[:terms] = np.maximum(parameters[:terms], VARIANCE_FLOOR)
            latest = laplace.at(parameters, near=latest)
        else:
            latest = origin
        return latest.deviance - origin.deviance, scale.T @ latest.gradient

    def stop_when_converged(_: Floats) -> None:
        if decrement(latest, terms) < CONVERGED:
            raise StopIteration

    # With every parameter bounded, L-BFGS-B begins with the Newton step.
    bounds = np.full((size, 2), [-1e4, 1e4])
    bounds[:terms, 0] = (VARIANCE_FLOOR - origin.parameters[:terms]) / scale.diagonal()[:terms]
    minimize(
        objective,
        np.zeros(size),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=stop_when_converged,
        options={"maxfun": 60, "maxls": 8, "ftol": 0, "gtol": 0},
    )
    return min(latest, origin, key=lambda point: point.deviance)
