"""Linear algebra for crossed random intercepts.

A *cell* is one combination of the random terms' levels. Z maps the stacked random effects to
the cells. The term with the most levels comes first: its block of Z'WZ is diagonal, so only the
other terms' levels need a dense factorisation.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from rprof.arrays import Floats, Ints


class Crossing:
    def __init__(self, codes: list[Ints], sizes: list[int]) -> None:
        offsets = np.cumsum([0, *sizes])
        self.leading, self.size = sizes[0], int(offsets[-1])
        self.term_of = np.repeat(np.arange(len(sizes)), sizes)
        self.index = np.array(codes, dtype=np.intp) + offsets[:-1, np.newaxis]
        terms, cells = self.index.shape
        self.z = csr_array(
            (np.ones(terms * cells), self.index.T.ravel(), terms * np.arange(cells + 1)),
            shape=(cells, self.size),
        )
        self.zt = self.z.T
        # Where each cell lands in the rows of Z'WZ that lie below the leading block.
        self.pairs = (self.index[1:, np.newaxis] - self.leading) * self.size + self.index
        # An interaction has a level for every cell, and far too many for a dense block.
        nested = terms > 1 and np.array_equal(self.index[0], np.arange(cells))
        self.others = Crossing(codes[1:], sizes[1:]) if nested else None

    def precision(self, cell_weights: Floats, prior: Floats) -> "Precision | NestedPrecision":
        if self.others:
            return NestedPrecision(self.others, cell_weights, prior)
        return Precision(self, cell_weights, prior)

    def by_term(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.term_of, values), dtype=float)


class Precision:
    """Z'WZ + diag(prior), factorised by eliminating the leading block."""

    def __init__(self, crossing: Crossing, cell_weights: Floats, prior: Floats) -> None:
        self._crossing = crossing
        lead, rest = crossing.leading, crossing.size - crossing.leading
        weights = np.broadcast_to(cell_weights, crossing.pairs.shape).ravel()
        sums = np.bincount(crossing.pairs.ravel(), weights, rest * crossing.size)
        lower = sums.reshape(rest, crossing.size)
        self._diagonal = np.bincount(crossing.index[0], cell_weights, lead) + prior[:lead]
        self._scaled = lower[:, :lead] / self._diagonal
        schur = lower[:, lead:] + np.diag(prior[lead:]) - self._scaled @ lower[:, :lead].T
        self._factor = cho_factor(schur, check_finite=False)

    def log_determinant(self) -> float:
        return float(np.log(self._diagonal).sum() + 2 * np.log(self._factor[0].diagonal()).sum())

    def solve(self, right: Floats) -> Floats:
        top, bottom = np.split(right, [self._crossing.leading])
        bottom = cho_solve(self._factor, bottom - self._scaled @ top, check_finite=False)
        return np.concatenate([(top.T / self._diagonal).T - self._scaled.T @ bottom, bottom])

    def variances(self) -> tuple[Floats, Floats]:
        """The conditional variance of each random effect, and of each cell's sum of them."""
        crossing = self._crossing
        corner = cho_solve(self._factor, np.eye(len(self._scaled)), check_finite=False)
        cross = -corner @ self._scaled
        leading = 1 / self._diagonal - (self._scaled * cross).sum(axis=0)
        lower = np.hstack([2 * cross, corner]).ravel()
        cells = leading[crossing.index[0]] + lower[crossing.pairs].sum(axis=(0, 1))
        return np.concatenate([leading, corner.diagonal()]), cells


class NestedPrecision:
    """The same, where the leading levels are the cells. Eliminating them shrinks the weights."""

    def __init__(self, others: Crossing, cell_weights: Floats, prior: Floats) -> None:
        self._others, cells = others, len(cell_weights)
        self._diagonal = cell_weights + prior[:cells]
        self._share, self._left = cell_weights / self._diagonal, prior[:cells] / self._diagonal
        self._inner = Precision(others, cell_weights * self._left, prior[cells:])

    def log_determinant(self) -> float:
        return float(np.log(self._diagonal).sum() + self._inner.log_determinant())

    def solve(self, right: Floats) -> Floats:
        top, bottom = np.split(right, [len(self._diagonal)])
        bottom = self._inner.solve(bottom - self._others.zt @ (top.T * self._share).T)
        top = (top.T / self._diagonal - (self._others.z @ bottom).T * self._share).T
        return np.concatenate([top, bottom])

    def variances(self) -> tuple[Floats, Floats]:
        effects, cells = self._inner.variances()
        own = 1 / self._diagonal
        return np.concatenate([own + self._share**2 * cells, effects]), own + self._left**2 * cells
