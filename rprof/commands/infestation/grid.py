"""Equation 5 on a grid of pathways that might be, so that pooling needs only matrix products.

A node is a mean rate, on the cloglog scale, with a log sigma. A consignment's own rate is one of
`ETAS`, and each node gives each of those a chance.
"""

from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline, RectBivariateSpline
from scipy.sparse import csc_array
from scipy.special import ndtr

from rprof.arrays import Floats
from rprof.commands.infestation.equations import alpha_of
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.quadrature import log_binomial, mean_rate

MEANS = np.linspace(-24, 1.5, 103)
LOG_SIGMAS = np.linspace(np.log(0.05), np.log(12), 34)
SHAPE = (len(MEANS), len(LOG_SIGMAS))
ETAS, ETA_STEP = np.linspace(-32, 4, 721, retstep=True)
BLOCK = 1024  # distinct samples at a time
TINY = 1e-140  # the least chance that is kept, since products that underflow are very slow


@cache
def alphas() -> Floats:
    """The alpha that gives each node its mean."""
    columns = []
    for sigma in np.exp(LOG_SIGMAS):
        tried = np.linspace(MEANS[0] - 1 - 7 * sigma, MEANS[-1] + 0.2 + 2.6 * sigma, 120)
        columns.append(CubicSpline(alpha_of(mean_rate(tried, sigma)), tried)(MEANS))
    return np.column_stack(columns)


def alpha_at(mean: Floats, log_sigma: Floats) -> Floats:
    """The same, between nodes."""
    return np.asarray(RectBivariateSpline(MEANS, LOG_SIGMAS, alphas()).ev(mean, log_sigma))


@cache
def consignment_chances() -> Floats:
    """A row for each node, and a column for each of `ETAS`. The ends take the tails."""
    alpha, sigma = alphas()[..., None], np.exp(LOG_SIGMAS)[:, None]
    z, step = (ETAS - alpha) / sigma, ETA_STEP / sigma
    chances = np.exp(np.maximum(-z * z / 2, np.log(TINY))) * step / np.sqrt(2 * np.pi)
    chances[..., 0] += ndtr(z[..., 0] - step[:, 0] / 2)
    chances[..., -1] += ndtr(-z[..., -1] - step[:, 0] / 2)
    return np.asarray(chances.reshape(-1, len(ETAS)))


def log_likelihoods(records: Likelihood) -> Floats:
    """A row for each pathway and a column for each node, with 0 at a row's best."""
    cells = np.column_stack([records.infested, records.clean, records.offset])
    samples, which = np.unique(cells, axis=0, return_inverse=True)
    seen = csc_array((records.weight, (records.pathway, which)), (records.pathways, len(samples)))
    total = np.zeros((records.pathways, alphas().size))
    for first in range(0, len(samples), BLOCK):
        infested, clean, offset = samples[first : first + BLOCK].T[..., None]
        at_rates = log_binomial(infested, clean, ETAS + offset)
        at_rates = np.maximum(at_rates - at_rates.max(axis=1, keepdims=True), np.log(TINY))
        total += seen[:, first : first + BLOCK] @ np.log(np.exp(at_rates) @ consignment_chances().T)
    return np.asarray(total - total.max(axis=1, keepdims=True))
