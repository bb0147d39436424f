"""Equation 5 in NumPy: the optimum that glmer starts from, and profile-likelihood intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import ndtr

from rprof.arrays import Floats, Ints, Mask
from rprof.commands.infestation.equations import rate_of
from rprof.commands.infestation.likelihood import FALL, Likelihood
from rprof.commands.infestation.newton import settle, step_to_level, step_to_peak
from rprof.commands.infestation.quadrature import ZERO_SIGMA, mean_rate
from rprof.commands.infestation.settings import LARGEST_SIGMA

RANGE = (ZERO_SIGMA, LARGEST_SIGMA)
# Unequal samples can give sigma two peaks, so the search starts from the best of these.
SCAN = (ZERO_SIGMA, 0.1, 0.3, 0.6, 1.0, 2.0, 4.0, 8.0, LARGEST_SIGMA)
ANGLES = np.linspace(0, np.pi, 11)


@dataclass(frozen=True)
class Optimum:
    """Equation 5's best fit to each of `pathways`."""

    pathways: Ints
    alpha: Floats
    sigma: Floats
    value: Floats  # the log-likelihood there
    scanned: Floats  # and its highest at each sigma of SCAN

    def only(self, kept: Mask) -> "Optimum":
        return Optimum(*(values[..., kept] for values in vars(self).values()))

    @property
    def likelihood_ratio(self) -> Floats:
        """Twice the gain in log-likelihood over sigma = 0."""
        return np.where(self.sigma == 0, 0, np.maximum(2 * (self.value - self.scanned[0]), 0))

    @property
    def p_value(self) -> Floats:
        """Sigma = 0 is on the boundary, so the chi-squared tail is halved."""
        ratio = self.likelihood_ratio
        return np.where(ratio > 0, ndtr(-np.sqrt(ratio)), 1)


class Ridge:
    """The profile likelihood of sigma. Each search for alpha starts from where the last ended."""

    def __init__(self, counts: Likelihood, pathways: Ints, alpha: Floats, sigma: Floats) -> None:
        self._counts, self._pathways = counts, pathways
        self.alpha, self._sigma = alpha.copy(), sigma.copy()
        self._tilt = np.zeros(len(pathways))

    def at(self, sigma: Floats, i: Ints) -> tuple[Floats, Floats, Floats]:
        """Its value, slope and bend."""
        start = self.alpha[i] + self._tilt[i] * (sigma - self._sigma[i])
        self.alpha[i], top = self._counts.peak(start, sigma, self._pathways[i])
        self._sigma[i] = sigma
        self._tilt[i] = np.clip(step_to_peak(top.twist, top.alpha_bend), -6, 6)
        return top.value, top.sigma_slope, top.sigma_bend + self._tilt[i] * top.twist


def gives_sigma(counts: Likelihood) -> Mask:
    """Sigma takes two consignments, and a sample that is neither clean nor wholly infested."""
    return (counts.total(1.0) > 1) & (counts.total((counts.infested > 0) & (counts.clean > 0)) > 0)


def find_optimum(counts: Likelihood, pathways: Ints) -> Optimum:
    each = np.arange(len(pathways))
    ridge = Ridge(counts, pathways, counts.rough_alpha[pathways], np.zeros(len(each)))
    values, alphas = np.empty((2, len(SCAN), len(each)))
    for row, scanned in enumerate(SCAN):
        values[row] = ridge.at(np.full(len(each), scanned), each)[0]
        alphas[row] = ridge.alpha
    best = values.argmax(axis=0)
    start = np.take(SCAN, best)
    ridge = Ridge(counts, pathways, alphas[best, each], start)
    # At 0 the slope always vanishes, so start above it.
    start = np.maximum(start, SCAN[1] / 2)
    sigma = settle(lambda s, i: step_to_peak(*ridge.at(s, i)[1:]), start, start / 2, 1e-5, RANGE)
    value = ridge.at(sigma, each)[0]
    zero = value < values[0] + 1e-8
    return Optimum(
        pathways,
        np.where(zero, alphas[0], ridge.alpha),
        np.where(zero, 0, sigma),
        np.where(zero, values[0], value),
        values,
    )


def profile_intervals(counts: Likelihood, optimum: Optimum) -> dict[str, Floats]:
    """Limits for sigma, the median and the mean. NaN for one that lies past the largest sigma.

    A profile-likelihood limit is the extreme of its quantity along one contour of the likelihood.
    Both rates rise with alpha, so their limits lie on the contour's left and right edges.
    """
    (least, alpha_least), (most, alpha_most) = (_sigma_limit(counts, optimum, s) for s in (-1, 1))
    unbounded = most >= LARGEST_SIGMA
    limits = {
        "sigma_lower": np.where(least <= ZERO_SIGMA, 0, least),
        "sigma_upper": np.where(unbounded, np.nan, most),
    }

    def edge(side: int, angle: Floats, start: Floats) -> tuple[Floats, Floats]:
        # Spacing sigma by a cosine makes the edge smooth at its two tips.
        sigma = least + (most - least) * (1 - np.cos(angle)) / 2
        level = np.resize(optimum.value - FALL, start.size)
        which = np.resize(optimum.pathways, start.size)
        alpha = counts.crossing(level, side, start.ravel(), sigma.ravel(), which)
        return alpha.reshape(start.shape), sigma

    angles = ANGLES[:, None]
    centre = alpha_least + (alpha_most - alpha_least) * (1 - np.cos(angles)) / 2
    fine = np.linspace(0, np.pi, 401)
    spline = CubicSpline(ANGLES, np.eye(len(ANGLES)))
    for side, end in ((-1, "lower"), (1, "upper")):
        alpha, sigma = edge(side, angles, centre)
        for name, rate in (("p_median", lambda a, _: rate_of(a)), ("p_mean", mean_rate)):
            heights = side * np.log(np.maximum(rate(alpha, sigma), 1e-300))
            # Interpolation only picks the place. The limit is a true point of the contour.
            angle = fine[(spline(fine) @ heights).argmax(axis=0)]
            limit = rate(*edge(side, angle, (spline(angle).T * alpha).sum(axis=0)))
            limits[f"{name}_{end}"] = np.where(unbounded & (angle > ANGLES[-2]), np.nan, limit)
    return limits


def _sigma_limit(counts: Likelihood, optimum: Optimum, side: int) -> tuple[Floats, Floats]:
    """One limit for sigma, and the best alpha there."""
    level = optimum.value - FALL
    ridge = Ridge(counts, optimum.pathways, optimum.alpha, optimum.sigma)

    def step(sigma: Floats, i: Ints) -> Floats:
        value, slope, bend = ridge.at(sigma, i)
        return step_to_level(value - level[i], slope, bend, side)

    # Start from the outermost scanned sigma that is inside, in case there is a second peak.
    inside = np.where(optimum.scanned > level, np.array(SCAN)[:, None], optimum.sigma)
    start = side * np.maximum((side * inside).max(axis=0), side * optimum.sigma)
    return settle(step, start, 0.25 + start / 2, 1e-4, RANGE), ridge.alpha
