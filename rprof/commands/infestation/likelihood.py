"""The likelihood of every pathway at once, and the best alpha for a given sigma."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rprof.arrays import Floats, Ints
from rprof.commands.infestation.equations import LEVEL, alpha_of
from rprof.commands.infestation.newton import settle, step_to_level, step_to_peak
from rprof.commands.infestation.quadrature import Surface, marginal

# How far the log-likelihood falls to the ends of a profile-likelihood interval.
FALL = NormalDist().inv_cdf((1 + LEVEL) / 2) ** 2 / 2


@dataclass(frozen=True)
class Likelihood:
    """Each distinct sample of a pathway once, in pathway order, and how often it was seen."""

    pathway: Ints
    infested: Floats
    clean: Floats
    offset: Floats
    weight: Floats
    pathways: int

    @classmethod
    def of_counts(cls, samples: pd.DataFrame, pathways: int) -> Self:
        """Equations 4 and 5."""
        infested, sampled = samples["infested"], samples["sampled"]
        return cls._of(samples, infested, sampled - infested, 0.0, pathways)

    @classmethod
    def of_results(cls, samples: pd.DataFrame, pathways: int) -> Self:
        """Equation 3: a whole sample acts as one unit, with its size as the exposure."""
        failed = samples["failed"].astype(float)
        return cls._of(samples, failed, 1 - failed, np.log(samples["sampled"]), pathways)

    @classmethod
    def of_records(cls, samples: pd.DataFrame, pathways: int) -> Self:
        """All that is known: each count, or where a failure has none, Equation 3's term."""
        censored = samples["infested"].isna() & samples["failed"]
        infested = samples["infested"].fillna(censored.astype(float))
        clean = (samples["sampled"] - infested).mask(censored, 0)
        return cls._of(samples, infested, clean, np.log(samples["sampled"]) * censored, pathways)

    @classmethod
    def _of(
        cls,
        samples: pd.DataFrame,
        infested: pd.Series,
        clean: pd.Series,
        offset: ArrayLike,
        pathways: int,
    ) -> Self:
        keys = {"infested": infested, "clean": clean, "offset": offset}
        table = pd.DataFrame({"pathway": samples["pathway"], **keys, "n": samples["consignments"]})
        cells = table.groupby(["pathway", *keys], as_index=False).sum()
        k, m, offsets, weight = (cells[name].to_numpy(dtype=float) for name in (*keys, "n"))
        return cls(cells["pathway"].to_numpy(dtype=np.intp), k, m, offsets, weight, pathways)

    @cached_property
    def _firsts(self) -> Ints:
        return np.searchsorted(self.pathway, np.arange(self.pathways + 1))

    def cells(self, pathway: int) -> dict[str, Floats]:
        rows = slice(self._firsts[pathway], self._firsts[pathway + 1])
        names = ("infested", "clean", "offset", "weight")
        return {name: getattr(self, name)[rows] for name in names}

    def total(self, values: ArrayLike) -> Floats:
        """Each pathway's sum over its consignments."""
        sums = np.bincount(self.pathway, np.multiply(self.weight, values), self.pathways)
        return sums.astype(float)

    @cached_property
    def rough_alpha(self) -> Floats:
        units = self.total((self.infested + self.clean) * np.exp(self.offset))
        return alpha_of((self.total(self.infested) + 0.5) / (units + 1))

    def at(self, alpha: Floats, sigma: Floats, pathways: Ints) -> Surface:
        """One point for each of `pathways`, which may repeat."""
        sizes = np.diff(self._firsts)[pathways]
        point = np.repeat(np.arange(len(pathways)), sizes)
        rows = np.arange(len(point)) + (self._firsts[pathways] - np.cumsum(sizes) + sizes)[point]
        eta = alpha[point] + self.offset[rows]
        terms = self.weight[rows] * marginal(
            self.infested[rows], self.clean[rows], eta, sigma[point]
        )
        return Surface(*(np.bincount(point, term, len(pathways)) for term in terms))

    def peak(self, start: Floats, sigma: Floats, pathways: Ints) -> tuple[Floats, Surface]:
        """The root of the score in alpha, and the surface there. It is concave, so has one."""
        found = np.full((len(Surface._fields), len(start)), np.nan)

        def step(alpha: Floats, i: Ints) -> Floats:
            here = self.at(alpha, sigma[i], pathways[i])
            move = step_to_peak(here.alpha_slope, here.alpha_bend)
            # Carried over the last, tiny step, which saves evaluating again.
            found[:, i] = here._replace(
                value=here.value + here.alpha_slope * move / 2,
                sigma_slope=here.sigma_slope + here.twist * move,
            )
            return move

        return settle(step, start, 2 + sigma, np.where(sigma, 1e-4, 1e-9)), Surface(*found)

    def crossing(
        self, level: Floats, side: ArrayLike, start: Floats, sigma: Floats, pathways: Ints
    ) -> Floats:
        """The alpha at which the log-likelihood equals `level`, on one side of its peak."""
        sides = np.broadcast_to(side, len(start))

        def step(alpha: Floats, i: Ints) -> Floats:
            here = self.at(alpha, sigma[i], pathways[i])
            return step_to_level(here.value - level[i], here.alpha_slope, here.alpha_bend, sides[i])

        return settle(step, start, 2 + sigma, np.where(sigma, 1e-3, 1e-7))

    def alpha_interval(self, sigma: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Each pathway's alpha for a known sigma, with its low and high limits.

        Where nothing is infested, or everything, there is no estimate and only one limit: the
        alpha at which that outcome has a 5% chance.
        """
        sigmas = np.broadcast_to(sigma, self.pathways).astype(float)
        everyone = np.arange(self.pathways)
        found, clean = self.total(self.infested) > 0, self.total(self.clean) > 0
        rough = np.where(np.isnan(sigmas), np.nan, self.rough_alpha)
        alpha, top = self.peak(np.where(found & clean, rough, np.nan), sigmas, everyone)
        level = np.where(found & clean, top.value - FALL, np.log(1 - LEVEL))
        start = np.where(found & clean, alpha, rough)
        low, high = (
            self.crossing(level, side, np.where(limited, start, np.nan), sigmas, everyone)
            for side, limited in ((-1, found), (1, clean))
        )
        return alpha, low, high
