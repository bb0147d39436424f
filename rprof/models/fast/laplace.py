"""lme4's Laplace deviance for a binomial model with random intercepts, with its exact gradient.

The parameters are the variances, then the fixed effects. Variances, unlike standard deviations,
keep an informative slope at zero. A row's odds are its cell's times its fixed pattern's, so the
work for each row is a few multiplications.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from rprof.arrays import Floats
from rprof.io.grouping import combinations
from rprof.models.design import Design
from rprof.models.fast.crossed import Crossing, NestedPrecision, Precision

VARIANCE_FLOOR = 1e-12  # stands for zero


@dataclass(frozen=True)
class Point:
    """The deviance at one set of parameters."""

    parameters: Floats
    deviance: float
    gradient: Floats
    information: Floats  # approximates the Hessian
    modes: Floats
    # Enough to predict the modes at a nearby point.
    score: Floats
    cell_weights: Floats
    zwx: Floats


class Laplace:
    def __init__(self, design: Design, *, rounded: bool) -> None:
        self.terms = sorted(design.random, key=lambda name: -len(design.random[name].levels))
        factors = [design.random[name] for name in self.terms]
        self._cell_of_row, examples = combinations((f.codes for f in factors), design.rows)
        self._crossing = Crossing(
            [f.codes[examples] for f in factors], [len(f.levels) for f in factors]
        )
        self._pattern_of_row, self._x = design.patterns[0], design.pattern_matrix

        # From here on the rows are in cell order.
        order = np.argsort(self._cell_of_row, kind="stable")
        self._cell, self._pattern = self._cell_of_row[order], self._pattern_of_row[order]
        self._bounds = np.searchsorted(self._cell, np.arange(len(examples) + 1))
        self._trials = design.response.weight[order]
        successes = self._trials * design.response.rate[order]
        self.mean_rate = float(successes.sum() / self._trials.sum())
        self._successes = self._by_cell(successes), self._by_pattern(successes)
        # The modes always come from the counts as they are. The likelihood may be rounded.
        outer = _rounded if rounded else _unrounded
        successes, self._outer_trials, self._constant = outer(successes, self._trials)
        self._outer_successes = self._by_cell(successes), self._by_pattern(successes)

        self._mu, self._weights, self._softplus, self._scratch = np.empty((4, design.rows))
        self._weight_matrix = csr_array(
            (self._weights, self._pattern, self._bounds), shape=(len(examples), len(self._x))
        )
        self._weights = self._weight_matrix.data
        self.evaluations = 0

    def linear_predictor(self, point: Point) -> Floats:
        cells = self._crossing.z @ point.modes
        patterns = self._x @ point.parameters[len(self.terms) :]
        return np.asarray(cells[self._cell_of_row] + patterns[self._pattern_of_row])

    def at(self, parameters: Floats, near: Point | None = None) -> Point:
        """Evaluate at `parameters`. A nearby point saves most of the inner iterations."""
        self.evaluations += 1
        crossing, x = self._crossing, self._x
        variances, beta = np.split(parameters, [len(self.terms)])
        prior, pattern_eta = 1 / variances[crossing.term_of], x @ beta
        modes = np.zeros(crossing.size)
        if near is not None:
            score = near.score - near.zwx @ (beta - near.parameters[len(self.terms) :])
            change = crossing.precision(near.cell_weights, prior).solve(score - prior * near.modes)
            modes = near.modes + np.clip(change, -3, 3)
        modes, step, score, cell_weights, precision = self._find_modes(modes, prior, pattern_eta)

        effect_variances, leverage = precision.variances()
        deviance = self._constant + prior @ modes**2 + precision.log_determinant()
        deviance += self._misfit(modes, pattern_eta, self._outer_successes, self._outer_trials)
        deviance -= np.log(prior).sum()

        # The slope in each row's log-odds, of the likelihood and of the log-determinant.
        slope = np.multiply(self._mu, -2, out=self._scratch)
        slope += 1
        slope *= self._weights
        slope *= leverage.take(self._cell, out=self._softplus, mode="clip")
        self._mu *= self._outer_trials
        slope += np.multiply(self._mu, 2, out=self._mu)
        by_mode = crossing.zt @ (self._by_cell(slope) - 2 * self._outer_successes[0])
        by_mode += 2 * prior * modes
        by_beta = x.T @ (self._by_pattern(slope) - 2 * self._outer_successes[1])

        # The modes move with the parameters. One solve carries that through to every one of them.
        zwx = crossing.zt @ (self._weight_matrix @ x)
        adjoint = precision.solve(by_mode)
        pull = prior * (modes + step)
        curvature = prior * (1 - prior * effect_variances)
        by_variance = curvature - pull**2 + prior * (adjoint + 2 * step) * pull

        information = np.zeros((len(parameters),) * 2)
        np.fill_diagonal(information[: len(variances)], crossing.by_term(curvature**2))
        xwx = (x.T * self._by_pattern(self._weights)) @ x
        information[len(variances) :, len(variances) :] = 2 * (xwx - zwx.T @ precision.solve(zwx))
        return Point(
            parameters=parameters,
            deviance=float(deviance + by_mode @ step),
            gradient=np.concatenate([crossing.by_term(by_variance), by_beta - zwx.T @ adjoint]),
            information=information,
            modes=modes + step,
            score=pull,
            cell_weights=cell_weights,
            zwx=zwx,
        )

    def _find_modes(
        self, modes: Floats, prior: Floats, pattern_eta: Floats
    ) -> tuple[Floats, Floats, Floats, Floats, Precision | NestedPrecision]:
        """Newton's method with step halving. Returns the last point, and the tiny step left."""
        best, step = np.inf, np.zeros_like(modes)
        for _ in range(200):
            self._update_rows(modes, pattern_eta)
            value = self._misfit(modes, pattern_eta, self._successes, self._trials)
            value += float(prior @ modes**2)
            if not value <= best + 1e-10 * abs(best):
                step = step / 2
                modes = modes - step
                continue
            best = value
            score = self._crossing.zt @ (self._successes[0] - self._by_cell(self._scratch))
            cell_weights = self._by_cell(self._weights)
            precision = self._crossing.precision(cell_weights, prior)
            step = precision.solve(score - prior * modes)
            if step @ (score - prior * modes) < 1e-10:
                return modes, step, score, cell_weights, precision
            step = step * min(1, 5 / np.abs(step).max())
            modes = modes + step
        raise np.linalg.LinAlgError("the conditional modes did not converge")

    def _update_rows(self, modes: Floats, pattern_eta: Floats) -> None:
        """Fill the row buffers in place. `_scratch` is left holding the expected successes."""
        cell_odds = np.exp(np.clip(self._crossing.z @ modes, -300, 300))
        pattern_odds = np.exp(np.clip(pattern_eta, -300, 300))
        odds = cell_odds.take(self._cell, out=self._mu, mode="clip")
        odds *= pattern_odds.take(self._pattern, out=self._scratch, mode="clip")
        one_plus_odds = np.add(odds, 1, out=self._softplus)
        np.divide(odds, one_plus_odds, out=self._mu)
        np.multiply(self._mu, self._trials, out=self._scratch)
        np.divide(self._scratch, one_plus_odds, out=self._weights)
        np.log(one_plus_odds, out=self._softplus)

    def _misfit(
        self, modes: Floats, pattern_eta: Floats, successes: tuple[Floats, Floats], trials: Floats
    ) -> float:
        """−2 × the log-likelihood, less its constant."""
        linear = successes[0] @ (self._crossing.z @ modes) + successes[1] @ pattern_eta
        return float(2 * (trials @ self._softplus - linear))

    def _by_cell(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._bounds[:-1])

    def _by_pattern(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._pattern, values, len(self._x)), dtype=float)


def whole(counts: Floats) -> Floats:
    """Counts as lme4 rounds them: halves go up."""
    return np.floor(counts + 0.5)


def _unrounded(successes: Floats, trials: Floats) -> tuple[Floats, Floats, float]:
    """The counts unchanged, and the constant that turns the misfit into the residual deviance."""
    rate = successes / trials
    entropy = sum(x * np.log(np.maximum(x, 1e-300)) for x in (rate, 1 - rate))
    return successes, trials, 2 * float(trials @ entropy)


def _rounded(successes: Floats, trials: Floats) -> tuple[Floats, Floats, float]:
    """The counts that glmer's likelihood sees: each row is rounded, then scaled to its weight."""
    k, m = whole(successes), whole(trials)
    scale = np.divide(trials, m, np.zeros_like(m), where=m > 0)
    some = np.flatnonzero(k)
    ways = gammaln(m[some] + 1) - gammaln(k[some] + 1) - gammaln(m[some] - k[some] + 1)
    return scale * k, scale * m, -2 * float(scale[some] @ ways)
