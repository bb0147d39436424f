"""The integral over a consignment's random effect, which Equation 5 and its mean both need.

Gauss-Hermite rules fail at a large sigma, where a clean sample cuts the normal curve off like a
cliff. The integrand is log-concave, so its mode and both its ends are easy to find. Gauss-Legendre
panels between the ends, the mode and the cliff put the nodes where it changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike

from rprof.arrays import Floats, Ints
from rprof.commands.infestation.equations import rate_of
from rprof.commands.infestation.newton import settle, step_to_peak

NODES, WEIGHTS = leggauss(24)
DROP = 36.0  # the ends are where the log of the integrand has fallen by this much
BLOCK = 2048  # integrals at a time, to stay in the processor's cache
ZERO_SIGMA = 1e-4  # a standard deviation under this is zero


class Surface(NamedTuple):
    """A log-likelihood, with its first (slope) and second (bend, twist) derivatives."""

    value: Floats
    alpha_slope: Floats
    alpha_bend: Floats
    sigma_slope: Floats
    sigma_bend: Floats
    twist: Floats


def marginal(infested: Floats, clean: Floats, alpha: Floats, sigma: Floats) -> Floats:
    """A column of `Surface` for each sample, without its binomial coefficient.

    Where every sigma is 0 nothing is integrated, and the derivatives in sigma are left at 0.
    """
    surface = np.zeros((len(Surface._fields), len(alpha)))
    if not sigma.any():
        surface[:3] = log_binomial(infested, clean, alpha), *_derivatives(infested, clean, alpha)
        return surface
    columns = infested, clean, alpha, np.maximum(sigma, ZERO_SIGMA)
    for first in range(0, len(alpha), BLOCK):
        block = slice(first, first + BLOCK)
        surface[:, block] = _integrate(*(column[block] for column in columns))
    return surface


def log_chance(infested: ArrayLike, clean: ArrayLike, alpha: ArrayLike, sigma: ArrayLike) -> Floats:
    """The log of the chance of drawing so many infested units and then so many clean ones."""
    columns = np.broadcast_arrays(infested, clean, alpha, sigma)
    value = marginal(*(column.astype(float).ravel() for column in columns))[0]
    return np.asarray(np.minimum(value, 0).reshape(columns[0].shape))


def mean_rate(alpha: ArrayLike, sigma: ArrayLike) -> Floats:
    """The mean over consignments, which is the chance that one unit is infested."""
    return np.where(np.equal(sigma, 0), rate_of(alpha), np.exp(log_chance(1, 0, alpha, sigma)))


def _hazard(eta: Floats) -> Floats:
    return np.exp(np.clip(eta, -600, 100))


def log_binomial(infested: Floats, clean: Floats, eta: Floats) -> Floats:
    hazard = _hazard(eta)
    return np.asarray(infested * np.log(-np.expm1(-hazard)) - clean * hazard)


def _derivatives(infested: Floats, clean: Floats, eta: Floats) -> tuple[Floats, Floats]:
    hazard = _hazard(eta)
    ratio = hazard / -np.expm1(-hazard)
    pull = infested * ratio * np.exp(-hazard)
    return pull - clean * hazard, pull * (1 - ratio) - clean * hazard


def _integrate(infested: Floats, clean: Floats, alpha: Floats, sigma: Floats) -> Surface:
    def height(z: Floats) -> Floats:
        return log_binomial(infested, clean, alpha + sigma * z) - z * z / 2

    cliff = (np.log(np.log1p((infested + 0.5) / (clean + 0.5))) - alpha) / sigma
    mode = _mode(infested, clean, alpha, sigma, cliff)
    peak = height(mode)
    # Bisect the log of the distance to each end. No tail is longer than the normal curve's own.
    sides, far = np.array([[-1.0], [1.0]]), np.full((2, len(mode)), np.sqrt(2 * DROP))
    for shrink in np.exp(-8 * 0.5 ** np.arange(11)):
        nearer = far * shrink
        far = np.where(height(mode + sides * nearer) < peak - DROP, nearer, far)
    left, right = mode + sides * far
    edges = np.sort([left, mode, np.clip(cliff, left, right), right], axis=0)[:, None]

    half = (edges[1:] - edges[:-1]) / 2
    z = (edges[:-1] + half * (1 + NODES[:, None])).reshape(-1, len(mode))
    mass = (half * WEIGHTS[:, None]).reshape(z.shape) * np.exp(height(z) - peak)
    total = mass.sum(axis=0)
    # Every derivative is a moment of the random effect, given the sample.
    m1, m2, m3, m4 = (np.multiply(mass, z, out=mass).sum(axis=0) / total for _ in range(4))
    return Surface(
        value=peak + np.log(total / np.sqrt(2 * np.pi)),
        alpha_slope=m1 / sigma,
        alpha_bend=(m2 - m1**2 - 1) / sigma**2,
        sigma_slope=(m2 - 1) / sigma,
        sigma_bend=(m4 - m2**2 - 3 * m2 + 1) / sigma**2,
        twist=(m3 - m1 * m2 - 2 * m1) / sigma**2,
    )


def _mode(infested: Floats, clean: Floats, alpha: Floats, sigma: Floats, cliff: Floats) -> Floats:
    def step(z: Floats, i: Ints) -> Floats:
        slope, bend = _derivatives(infested[i], clean[i], alpha[i] + sigma[i] * z)
        return step_to_peak(sigma[i] * slope - z, sigma[i] ** 2 * bend - 1)

    precision = sigma**2 * (infested + 0.5)
    start = cliff * precision / (1 + precision)
    # A clean sample can only pull the mode down, and a wholly infested one only up.
    start = np.clip(start, np.where(clean, -np.inf, 0), np.where(infested, np.inf, 0))
    return settle(step, start, 2 / sigma, 0.05 / np.sqrt(1 + precision))
