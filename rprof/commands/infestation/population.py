"""How pathways differ from one another, learnt from their records (§4.1).

Alpha and log sigma are jointly normal across pathways, which takes five numbers. With few records
those five are themselves in doubt, and fixing them at their best values makes intervals too narrow.
So they are averaged over, by importance sampling on fixed points, which leaves nothing random.
"""

import numpy as np
from scipy.optimize import approx_fprime, minimize
from scipy.special import ndtri, softmax

from rprof.arrays import Floats
from rprof.commands.infestation.grid import LOG_SIGMAS, TINY, alphas

# What is believed before any records, as centres and standard deviations of: the mean of alpha; the
# mean of log sigma, about that of the typical sigma; alpha's slope on log sigma; the log of alpha's
# spread at one sigma; and the log of log sigma's spread.
CENTRES = np.array([-7.0, 0.0, 0.0, np.log(1.2), np.log(0.35)])
DOUBTS = np.array([2.5, 0.5, 2.0, 0.6, 0.6])
LEAST_SPREADS = np.array([0.25, 0.12])  # the grid cannot show a population narrower than this
DRAWS = 512
WIDENING = 1.3  # of the draws, so that they reach past the tails of what they stand for


def priors(log_likelihoods: Floats, typical_sigma: float) -> Floats:
    """For each pathway, the weight that the other pathways give to each node of the grid."""
    likelihoods = np.exp(np.maximum(log_likelihoods, np.log(TINY)))

    def weigh(points: Floats) -> tuple[Floats, Floats, Floats]:
        """Each point's population, each pathway's chance in it, and the point's log posterior."""
        populations = _populations(CENTRES + DOUBTS * points, typical_sigma)
        evidence = likelihoods @ populations.T
        return populations, evidence, np.log(evidence).sum(axis=0) - (points**2).sum(axis=1) / 2

    def cost(point: Floats) -> tuple[float, Floats]:
        steps = 1e-4 * np.eye(len(point))
        costs = -weigh(np.vstack([point, point + steps, point - steps]))[2]
        ahead, behind = costs[1:].reshape(2, -1)
        return costs[0], (ahead - behind) / 2e-4

    centre = minimize(cost, np.zeros(len(CENTRES)), jac=True, method="L-BFGS-B").x
    bends, axes = np.linalg.eigh(approx_fprime(centre, lambda point: cost(point)[1], 1e-3))
    normal = _normal_points()
    points = centre + WIDENING * normal @ (axes / np.sqrt(np.maximum(bends, 0.5)) @ axes.T)
    populations, evidence, heights = weigh(points)
    weights = softmax(heights + (normal**2).sum(axis=1) / 2)
    # Dividing by a pathway's own evidence stops its records from counting twice.
    return np.asarray((weights / evidence) @ populations)


def _normal_points() -> Floats:
    """Richtmyer's evenly spread points, and their mirror images."""
    half = ndtri(np.outer(np.arange(1, DRAWS // 2 + 1), np.sqrt([2, 3, 5, 7, 11])) % 1)
    return np.vstack([half, -half])


def _populations(numbers: Floats, typical_sigma: float) -> Floats:
    """The share of pathways at each node, for each row of the five numbers."""
    alpha, log_sigma, slope = numbers.T[:3, :, None, None]
    spreads = np.hypot(np.exp(numbers[:, 3:]), LEAST_SPREADS).T[..., None, None]
    above = LOG_SIGMAS - np.log(typical_sigma) - log_sigma
    squares = ((alphas() - alpha - slope * above) / spreads[0]) ** 2 + (above / spreads[1]) ** 2
    squares -= squares.min(axis=(1, 2), keepdims=True)
    # Nodes are evenly spaced in the mean rate, so they stand for unequal widths of alpha.
    shares = np.exp(np.maximum(-squares / 2, np.log(TINY))) * np.gradient(alphas(), axis=0)
    return np.asarray(shares / shares.sum(axis=(1, 2), keepdims=True)).reshape(len(numbers), -1)
