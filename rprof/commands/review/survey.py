"""The survey as a sample: what each surveyed passenger stands for, and how far they cluster.

The target is the period's own total, so a flight's bad year is part of the answer and is not
chance. What is chance is who was surveyed, and families are surveyed and found together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from rprof.arrays import Floats, Ints, quotient
from rprof.commands.review.estimate import Estimate
from rprof.commands.review.period import SIDES, Period
from rprof.io.grouping import combinations
from rprof.privacy import SMALLEST_GROUP

UNEQUAL = 0.001  # the chance below which a survey counts as unequal
FEWEST_SURVEYS = 3  # flights or months with fewer share one weight
PRIOR_COUNT = 3  # how far a level's own rate is drawn toward the port's
LEAST_DF = 4
RAKING_ROUNDS = 50


class Dispersion(NamedTuple):
    factor: float  # the variance, as a multiple of what independent passengers would give
    df: float


@dataclass(frozen=True)
class Survey:
    """The rows of the period that have any surveys. Counts have a column for each of SIDES."""

    rows: Ints
    place: Ints  # of the month
    surveys: Floats
    finds: Floats
    weight: Floats  # relative, within a channel
    unequal: tuple[str, ...]  # what the weights are by
    unseen_share: float  # of passengers, on flights with no survey
    of_finds: Dispersion
    of_surveys: Dispersion

    @classmethod
    def of(cls, period: Period, volumes: Floats) -> "Survey":
        counts = period.rows.counts
        rows = np.flatnonzero(counts["svyscrn"] + counts["svyexit"])
        surveys, finds = (
            np.column_stack([counts[kind + side][rows] for side in SIDES]).astype(float)
            for kind in ("svy", "lkg")
        )
        # A family shares a flight, a citizenship and a month, but is spread over ages and genders.
        margins = {name: period.column(name).codes for name in period.groups[:2]}
        margins["month"] = period.place
        keys = [*margins.values(), *[period.rows.cohort] * (len(period.groups) < 2)]
        cell, examples = combinations(keys, len(period.total))
        levels = {name: codes[examples] for name, codes in margins.items()}
        total, cell = np.bincount(cell, period.total), cell[rows]
        n, x = (
            np.column_stack([np.bincount(cell, side, len(total)) for side in both.T])
            for both in (surveys, finds)
        )
        of_surveys = dispersion(n.sum(axis=1), total, list(levels.values()))
        at, side = np.nonzero(n)
        of_finds = dispersion(x[at, side], n[at, side], [side, *(v[at] for v in levels.values())])

        strata = {name: levels[name] for name in (*period.groups[:1], "month")}
        unequal = {
            name: level
            for name, level in strata.items()
            if _is_unequal(level, total, n @ quotient(volumes, n.sum(axis=0)), n, of_surveys)
        }
        weight = _raked(list(unequal.values()), total, n, volumes)
        flight = next(iter(strata.values()))
        unseen = total @ (np.bincount(flight, n.sum(axis=1)) == 0)[flight] / total.sum()
        place, how = period.place[rows], (tuple(unequal), float(unseen), of_finds, of_surveys)
        return cls(rows, place, surveys, finds, weight[cell], *how)

    def expansion(self, volumes: Floats, chosen: Any = True) -> Floats:
        """How many passengers each survey stands for, among the chosen rows."""
        return expansion(self.weight * chosen, self.surveys, volumes)

    def leakage(self, volumes: Floats, chosen: Any = True) -> Estimate:
        """Σ over channels of volume × survey finds ÷ surveys."""
        surveyed = (self.surveys.T * chosen).sum(axis=1)
        if ((surveyed < SMALLEST_GROUP) & (volumes > 0)).any():
            return Estimate()
        return self.total_of(self.finds, self.surveys, self.expansion(volumes, chosen))

    def total_of(self, finds: Floats, surveys: Floats, weight: Floats, scale: Any = 1) -> Estimate:
        """Σ scale × weight × finds. A column is a channel, and is surveyed without replacement."""
        rate = quotient((weight * finds).sum(axis=0), (weight * surveys).sum(axis=0))
        spread = self.of_finds.factor * scale**2 * weight * np.maximum(weight - 1, 0)
        variance = float((spread * (finds * (1 - rate) ** 2 + (surveys - finds) * rate**2)).sum())
        return Estimate(
            float((scale * weight * finds).sum()),
            variance,
            variance**2 / self.of_finds.df,
            float(finds[weight > 0].sum()),
            float((scale * weight * surveys).sum()),
            float((spread * surveys).sum()),
        )


def expansion(weight: Floats, surveys: Floats, volumes: Floats) -> Floats:
    return np.outer(weight, quotient(volumes, weight @ surveys))


def dispersion(counts: Floats, among: Floats, margins: Sequence[Ints]) -> Dispersion:
    """From how much more the cells' counts vary than Poisson counts would.

    A cell's mean comes from the other cells of its flight, citizenship and so on, since its own
    cluster would hide itself. Real differences in rate look like clusters in a large cell, so
    the small cells count for most.
    """
    mean = among * quotient(counts.sum(), among.sum())
    for level in margins:
        seen, due = (np.bincount(level, x)[level] - x + PRIOR_COUNT for x in (counts, mean))
        mean = mean * quotient(seen, due)
    weight = 1 / (1 + mean) ** 2
    whole = weight @ counts + 1  # where every cell is large, this leaves the factor near 1
    excess = (counts - mean) ** 2 - counts
    factor = max(float(1 + weight @ excess / whole), 1.0)
    variance = ((weight * (excess - (factor - 1) * counts)) ** 2).sum() / whole**2
    return Dispersion(factor, max(float(quotient(2 * factor**2, variance, np.inf)), LEAST_DF))


def _is_unequal(
    level: Ints, total: Floats, implied: Floats, surveys: Floats, clusters: Dispersion
) -> bool:
    """Whether the passengers that the unweighted survey implies are not the ones who came."""
    came, implied = np.bincount(level, total), np.bincount(level, implied)
    expected = came * surveys.sum() / came.sum()
    seen = quotient(implied * surveys.sum(), implied.sum())
    # The smallest levels are taken together, or one survey among them would decide.
    group = np.where(expected < FEWEST_SURVEYS, len(came), np.arange(len(came)))
    seen, expected = np.bincount(group, seen), np.bincount(group, expected)
    chi_squared = quotient((seen - expected) ** 2, expected).sum() / clusters.factor
    return bool(chdtrc(max(np.count_nonzero(expected) - 1, 1), chi_squared) < UNEQUAL)


def _raked(margins: Sequence[Ints], total: Floats, surveys: Floats, volumes: Floats) -> Floats:
    """Weights with which the survey gives back each flight's, month's and channel's passengers.

    That takes the ratio between the channels' sampling rates to be the same for the whole port.
    """
    weight, strata = np.ones(len(total)), []
    for level in margins:
        thin = np.bincount(level, surveys.sum(axis=1)) < FEWEST_SURVEYS
        stratum = np.where(thin, len(thin), np.arange(len(thin)))[level]
        # Surveys that match no passenger, as on a mistyped flight, then stand for nobody.
        strata.append((stratum, np.bincount(stratum, total)))
    surveyed = np.flatnonzero(surveys.any(axis=1))
    own, surveys = weight[surveyed], surveys[surveyed]
    for _ in range(RAKING_ROUNDS):
        for stratum, came in strata:
            implied = (expansion(own, surveys, volumes) * surveys).sum(axis=1)
            at = stratum[surveyed]
            own = own * quotient(came, np.bincount(at, implied, len(came)))[at]
    weight[surveyed] = own
    return weight
