"""How far the test data's finds come in clusters, measured against an earlier period's.

A port's flights are not a sample: their lasting differences are what a model is meant to find.
What is chance is a flight's good or bad year, and a family that is found together. Any variation
between the two periods is put down to the test period, which errs toward wider intervals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, quotient
from rprof.commands.compare.gain import PROXIES, Gain
from rprof.io.cohorts import cohort_numbers, columns_of
from rprof.io.grouping import stacked
from rprof.pathway import Characteristic, pathway

# The variances of a flight's log rate that are tried. At 1, it is much as if whole flights were
# resampled, which is what remains when the periods share too few flights to tell.
SHOCK_VARIANCES = np.linspace(0, 1, 101) ** 2


@dataclass(frozen=True)
class Clustering:
    """One proxy's finds, in parts that are each within one cohort and one flight."""

    finds: Floats
    cohort: Ints  # counting only the cohorts with finds, as a Gain does
    flight: Ints
    family: float = 1  # the finds' variance within a flight, as a multiple of the Poisson's
    family_df: float = 1e9
    flight_df: float = 1e9
    misfit: Floats | None = None  # the flights' chi-squared, at each of SHOCK_VARIANCES
    guide: "Clustering | None" = None  # a proxy with more finds on the same flights

    @classmethod
    def independent(cls, finds: Floats) -> "Clustering":
        """For cohorts whose finds are known not to cluster."""
        rows = np.arange(len(finds))
        return cls(finds, rows, 0 * rows)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Plausible values of `family`, and of the variance of a flight's log rate.

        Drawing these carries their own uncertainty, which is large at a port with few flights.
        """
        family = self.family * self.family_df / rng.chisquare(self.family_df, count)
        variance = self._variance_at(rng.chisquare(max(self.flight_df, 1), count))
        if self.guide:
            # The survey is too small to rule out wild years, but the interceptions can. They do
            # not overrule what the survey itself shows.
            shown = self._variance_at(np.array(self.flight_df))
            variance = np.minimum(variance, np.maximum(self.guide.draw(count, rng)[1], shown))
        return np.maximum(family, 1), variance

    def _variance_at(self, chi_squared: Floats) -> Floats:
        if self.misfit is None:
            return 0 * chi_squared
        if not self.flight_df:
            return np.full_like(chi_squared, SHOCK_VARIANCES[-1], float)
        return np.asarray(np.interp(-chi_squared, -self.misfit, SHOCK_VARIANCES))


def measure_clustering(
    earlier: pd.DataFrame,
    test: pd.DataFrame,
    characteristics: Sequence[Characteristic],
    scores: Sequence[str] = (),
) -> dict[str, Clustering]:
    """By proxy. The tables have the characteristics of the cohorts, and may have `flt` besides.

    Without flights, the first random characteristic, such as citizenship, stands in for them.
    `scores` are further columns that tell the test's cohorts apart.
    """
    names = [c.name for c in characteristics]
    lead = pathway().watched[0]
    flights = [lead] * (lead in earlier and lead in test)
    groups = list(dict.fromkeys(flights + [c.name for c in characteristics if c.kind == "random"]))
    # A family shares a flight and a citizenship, but is spread over ages and genders.
    cells = groups[:2] if len(groups) > 1 else list(dict.fromkeys(groups + names))
    both = stacked([earlier[cells], test[cells]])
    cell, examples = cohort_numbers(columns_of(both, cells), len(both))
    flight = cohort_numbers(columns_of(both.iloc[examples], groups[:1]), len(examples))[0]
    periods = list(zip((earlier, test), np.split(cell, [len(earlier)]), strict=True))
    measured: dict[str, Clustering] = {}
    for proxy in Gain.proxies_in(test):
        old_finds, old_among, finds, among = (
            np.bincount(rows, table[name], len(examples)).astype(float)
            for table, rows in periods
            for name in PROXIES[proxy]
        )
        compared = (old_among > 0) & (among > 0)
        old, new = ((x[compared], n[compared]) for x, n in ((old_finds, old_among), (finds, among)))
        pairs = _Pairs(*old, *new, flight[compared])
        family, family_df = pairs.within_flights()
        found = test[PROXIES[proxy][0]].to_numpy(float)
        rows = np.flatnonzero(found)
        measured[proxy] = Clustering(
            found[rows],
            cohort_numbers(columns_of(test.iloc[rows], [*names, *scores]), len(rows))[0],
            flight[periods[1][1][rows]],
            family,
            family_df,
            *pairs.between_flights(max(family, 1)),
            guide=measured.get("interceptions"),
        )
    return measured


@dataclass(frozen=True)
class _Pairs:
    """Each cell in both periods. Given its finds in both, the test's are binomial at any rate."""

    old_finds: Floats
    old_among: Floats
    finds: Floats
    among: Floats
    flight: Ints

    def _residuals(self, group: Ints) -> tuple[Floats, Floats]:
        """With their variances, at each group's Mantel-Haenszel ratio between the periods."""
        share, total = self.among / (self.among + self.old_among), self.finds + self.old_finds
        now = share * np.bincount(group, self.finds * (1 - share))[group]
        then = (1 - share) * np.bincount(group, self.old_finds * share)[group]
        chance = quotient(now, now + then)
        return self.finds - total * chance, total * chance * (1 - chance)

    def _to_test(self, ratio: float) -> float:
        """A dispersion seen between the periods, as the test period's if it were all its own."""
        old = float(quotient(self.old_finds.sum(), (self.old_finds + self.finds).sum()))
        return 1 + (ratio - 1) / max(old, 0.5)

    def within_flights(self) -> tuple[float, float]:
        """The dispersion, and its degrees of freedom."""
        residual, variance = self._residuals(self.flight)
        expected = variance * (
            1 - quotient(variance, np.bincount(self.flight, variance)[self.flight])
        )
        # Large cells count alike, and small ones by their size, which their own finds must not set.
        size = self.among + self.old_among
        weight = 1 / (1 + size * quotient(variance.sum(), size.sum()))
        if (whole := weight @ expected) < 1:
            return 1, Clustering.family_df
        df = whole**2 / ((weight * expected) ** 2).sum()
        finds, ratio = np.bincount(self.flight, self.finds + self.old_finds)[self.flight], 1.0
        for _ in range(4):
            # A flight of few families looks less variable than it is, by the usual n ÷ (n − 1).
            families = np.maximum(finds / max(ratio, 1), 2)
            ratio = weight @ residual**2 / (weight @ (expected * families / (families - 1)))
        return self._to_test(float(ratio)), float(df)

    def between_flights(self, family: float) -> tuple[float, Floats]:
        """The degrees of freedom, and Cochran's Q for the flights' changes (Paule and Mandel)."""
        residual, variance = (np.bincount(self.flight, x) for x in self._residuals(0 * self.flight))
        known = variance > 0
        change = residual[known] / variance[known]
        weight = 1 / (family / variance[known] + SHOCK_VARIANCES[:, np.newaxis])
        centre = quotient(weight @ change, weight.sum(axis=1))[:, np.newaxis]
        return max(len(change) - 1, 0), (weight * (change - centre) ** 2).sum(axis=1)
