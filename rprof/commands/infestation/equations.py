"""The paper's closed forms. `alpha` is an infestation rate on the complementary log-log scale."""

import numpy as np
from numpy.typing import ArrayLike

from rprof.arrays import Floats

LEVEL = 0.95  # of every interval and one-sided bound


def rate_of(alpha: ArrayLike) -> Floats:
    """The inverse of the link. Under Equation 5 it is the median rate."""
    return np.asarray(-np.expm1(-np.exp(np.minimum(alpha, 50.0))))


def alpha_of(rate: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(-np.log1p(np.negative(rate))))


def sensitivity_of(rate: ArrayLike, sampled: ArrayLike) -> Floats:
    """Equation 1: the chance that a sample holds an infested unit."""
    return rate_of(alpha_of(rate) + np.log(sampled))


def rate_from_failures(share_failed: ArrayLike, sampled: ArrayLike) -> Floats:
    """Equation 2: the rate at which that share of consignments fails, if all are alike."""
    return rate_of(alpha_of(share_failed) - np.log(sampled))


def taylor_mean(alpha: ArrayLike, sigma: ArrayLike) -> Floats:
    """Equation B1: the second-order approximation to the mean rate."""
    hazard = np.exp(alpha)
    bend = hazard * np.exp(-hazard) * (1 - hazard)
    return np.asarray(rate_of(alpha) + bend * np.square(sigma) / 2)
