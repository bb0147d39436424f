"""Each pathway's posterior, given its own records and those of the others in its group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import make_interp_spline

from rprof.arrays import Floats, Ints
from rprof.commands.infestation import grid
from rprof.commands.infestation.equations import LEVEL, rate_of
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.population import priors

QUANTILES = (0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2)
DROP = 14.0  # a posterior ends where its log has fallen by this much
FINE = (161, 41)  # points across it, in the mean and in log sigma


@dataclass(frozen=True)
class Pooled:
    table: pd.DataFrame  # p_shrunk and its limits, alpha_shrunk and sigma_shrunk
    chances: Floats  # of each of `ETAS`, for each pathway's next consignment

    def leak_rates(self, sizes: Ints) -> Floats:
        """The chance that a unit is infested and the sample clean, by pathway and sample size."""
        return np.asarray(self.chances @ _leaking(sizes).T)

    def leak_rate_of(self, pathways: Ints, sizes: Floats) -> Floats:
        """The same, for each of these pathways at its own size."""
        return np.asarray((self.chances[pathways] * _leaking(sizes)).sum(axis=1))


def _leaking(sizes: Ints | Floats) -> Floats:
    logs = np.maximum(-np.outer(sizes, np.exp(grid.ETAS)), np.log(grid.TINY))
    return np.asarray(rate_of(grid.ETAS) * np.exp(logs))


def pool(samples: pd.DataFrame, groups: ArrayLike, typical_sigma: float) -> Pooled:
    """`groups` has one entry for each pathway, and the samples' `pathway` is a position in it.

    A pathway with no samples gets what is known of its group.
    """
    groups = np.asarray(groups)
    heights = grid.log_likelihoods(Likelihood.of_records(samples, len(groups)))
    for group in np.unique(groups):
        members = groups == group
        heights[members] += np.log(priors(heights[members], typical_sigma))
    medians = np.empty((len(groups), 4))
    for pathway, row in enumerate(heights):
        medians[pathway], row[:] = _posterior(row.reshape(grid.SHAPE))
    mean, lower, upper, log_sigma = medians.T
    columns = {
        "p_shrunk": rate_of(mean),
        "p_shrunk_lower": rate_of(lower),
        "p_shrunk_upper": rate_of(upper),
        "alpha_shrunk": grid.alpha_at(mean, log_sigma),
        "sigma_shrunk": np.exp(log_sigma),
    }
    return Pooled(pd.DataFrame(columns), np.maximum(heights @ grid.consignment_chances(), 0))


def _posterior(heights: Floats) -> tuple[Floats, Floats]:
    """The mean's quantiles with log sigma's median, and a weight for each node.

    Many records make a posterior narrower than the grid's steps. Its log is smooth all the same,
    so splines carry that to finer points, and their transpose carries the weights back.
    """
    axes = (grid.MEANS, grid.LOG_SIGMAS)
    box = _box(heights, margin=3)
    nodes = [axis[part] for axis, part in zip(axes, box, strict=True)]
    splines = [make_interp_spline(along, np.eye(len(along))) for along in nodes]
    points, fine = nodes, heights[box]
    for _ in range(2):
        ends = (along[part][[0, -1]] for along, part in zip(points, _box(fine, 1), strict=True))
        points = [np.linspace(a, b, count) for (a, b), count in zip(ends, FINE, strict=True)]
        down, across = (spline(along) for spline, along in zip(splines, points, strict=True))
        fine = down @ heights[box] @ across.T
    mass = np.exp(np.maximum(fine - fine.max(), np.log(grid.TINY)))
    weights = np.zeros(grid.SHAPE)
    weights[box] = down.T @ (mass / mass.sum()) @ across
    means = _quantiles(points[0], mass.sum(axis=1))
    return np.append(means, _quantiles(points[1], mass.sum(axis=0))[0]), weights.ravel()


def _box(heights: Floats, margin: int) -> tuple[slice, ...]:
    inside = np.nonzero(heights > heights.max() - DROP)
    return tuple(slice(max(along.min() - margin, 0), along.max() + margin + 1) for along in inside)


def _quantiles(points: Floats, density: Floats) -> Floats:
    below = cumulative_trapezoid(density, initial=0)
    return np.asarray(np.interp(QUANTILES, below / below[-1], points))
