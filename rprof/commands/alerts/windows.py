"""Each run of test months up to the latest, against the same calendar months of training.

A stratum is one calendar month in one channel. Given a stratum's finds, those in the test months
are hypergeometric whatever its rate, so neither season nor the mix of channels has to be modelled.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri, stdtr, stdtrit, xlogy

from rprof.arrays import Floats, Ints, Mask, quotient
from rprof.commands.alerts.counts import Counts
from rprof.commands.alerts.dispersion import Dispersion, estimate_dispersion
from rprof.privacy import SMALLEST_GROUP

# Where training lacks a calendar month, the nearest stands in. This is the standard deviation
# of the log rate that season is then allowed, for each month between the two.
SEASON_PER_MONTH = 0.1
NOTHING = 1e-9  # a variance that is only rounding


@dataclass(frozen=True)
class Baseline:
    """All that is learnt from the training months. It does not change between runs."""

    surveys: Floats  # series × calendar month × channel
    finds: Floats
    months: Ints  # how many of them each series was surveyed in
    stand_in: Ints  # series × calendar month: the nearest one in which it was surveyed
    distance: Ints
    dispersion: Dispersion

    @classmethod
    def of(cls, counts: Counts) -> "Baseline":
        by_calendar = np.eye(12)[counts.calendar[counts.train]].T
        surveys, finds = (by_calendar @ x[:, counts.train] for x in (counts.surveys, counts.finds))
        apart = np.abs(np.arange(12)[:, np.newaxis] - np.arange(12))
        apart = np.where(surveys.any(axis=2)[:, np.newaxis], np.minimum(apart, 12 - apart), 12)
        months = counts.surveys[:, counts.train].any(axis=2).sum(axis=1)
        nearest = apart.argmin(axis=2), apart.min(axis=2)
        return cls(surveys, finds, months, *nearest, estimate_dispersion(counts))


@dataclass(frozen=True)
class Windows:
    """Arrays of series × the test month that the window starts in."""

    monthly_excess: Floats  # of that month alone
    finds: Floats
    total: Floats  # the finds in the window and in its training months
    expected: Floats  # the window's share of that total, if nothing has changed
    usual: Floats  # the window's finds at the training rates
    baseline_weight: Floats  # the denominator of the Mantel-Haenszel ratio
    variance: Floats  # of the excess, with every allowance
    df: Floats
    too_few: Mask  # surveyed, in the window or in its training months, for it to be tested

    @property
    def excess(self) -> Floats:
        return self.finds - self.expected

    def _binomial(self) -> tuple[Floats, Floats, Floats]:
        """The successes, failures and probability of the binomial with this mean and variance."""
        chance = quotient(self.expected, self.total, 0.5).clip(NOTHING, 1 - NOTHING)
        scale = quotient(self.total * chance * (1 - chance), self.variance)
        return scale * self.finds, scale * (self.total - self.finds), chance

    def p_values(self) -> Floats:
        """Two-sided Jeffreys (mid-p) tails, widened to a t for the dispersion's uncertainty."""
        hits, misses, chance = self._binomial()
        up = self.excess > 0
        near, far = np.where(up, [hits, misses], [misses, hits]) + 0.5
        tail = betainc(near, far, np.where(up, chance, 1 - chance))
        both = 2 * stdtr(self.df, ndtri(np.maximum(tail, 1e-300)))
        return np.where(self.variance > 0, np.minimum(both, 1), 1.0)

    def support(self) -> Floats:
        """The log likelihood ratio for a change that begins with the window."""
        hits, misses, chance = self._binomial()
        sides = ((hits, chance), (misses, 1 - chance))
        return np.sum([xlogy(x, quotient(x, (hits + misses) * p)) for x, p in sides], axis=0)

    def ratios(self) -> tuple[Floats, Floats, Floats]:
        """The Mantel-Haenszel ratio of the rates, R ÷ S, and its 95% score interval.

        The ends solve (R − ratio × S)² = t² × ratio × variance, which works with no finds too.
        """
        s = self.baseline_weight
        r = np.where(self.finds > 0, s + self.excess, 0)
        slack = stdtrit(self.df, 0.975) ** 2 * self.variance
        far = r * s + slack / 2 + np.sqrt(np.maximum(slack * (r * s + slack / 4), 0))
        ends = quotient(r, s, np.inf), quotient(r**2, far), quotient(far, s**2, np.inf)
        ratio, low, high = np.where(self.variance > 0, ends, np.nan)
        return ratio, low, high


def compare_windows(baseline: Baseline, surveys: Floats, finds: Floats, calendar: Ints) -> Windows:
    """`surveys` and `finds` are series × test month × channel."""
    rows = np.arange(len(surveys))
    stratum = baseline.stand_in[:, calendar]
    trained = np.stack(
        [x[rows[:, np.newaxis], stratum] for x in (baseline.surveys, baseline.finds)]
    )

    # What later months hold in the same stratum. A month adds the difference that it makes.
    own = np.stack([surveys, finds])
    later, running = np.zeros_like(own), np.zeros((2, *baseline.surveys.shape))
    for month in reversed(range(len(calendar))):
        later[:, :, month] = running[:, rows, stratum[:, month]]
        running[:, rows, stratum[:, month]] += own[:, :, month]
    added = _stratum_terms(later + own, trained) - _stratum_terms(later, trained)
    found, total, expected, usual, weight, now, then, variance = _from_each_month_on(added)
    # A result for so few could give away one passenger's find. Longer windows take them in.
    too_few = np.minimum(now, then) < SMALLEST_GROUP
    variance[too_few | (variance < NOTHING)] = 0

    # A wandering rate weighs more in a larger sample, so the excess grows if the survey does.
    monthly = surveys.sum(axis=2)
    size = quotient(_from_each_month_on(monthly), _from_each_month_on(monthly > 0))
    before = quotient(baseline.surveys.sum(axis=(1, 2)), baseline.months)[:, np.newaxis]
    growth = 1 + np.maximum(quotient(size, before) - 1, 0) * (1 - quotient(expected, total))
    factor = 1 + (baseline.dispersion.factor[:, np.newaxis] - 1) * growth
    season = SEASON_PER_MONTH * _from_each_month_on(baseline.distance[:, calendar] * added[-1])
    return Windows(
        monthly_excess=added[0] - added[2],
        finds=found,
        total=total,
        expected=expected,
        usual=usual,
        baseline_weight=np.where(weight > NOTHING, weight, 0),
        variance=np.where(variance > 0, factor * variance + season**2, 0),
        df=baseline.dispersion.df[:, np.newaxis],
        too_few=too_few,
    )


def _stratum_terms(test: Floats, train: Floats) -> Floats:
    """The sums that `Windows` needs, over the channels that both periods surveyed."""
    (surveys, finds), (old_surveys, old_finds) = test * (train[0] > 0), train * (test[0] > 0)
    everyone, total = surveys + old_surveys, finds + old_finds
    share = surveys / np.maximum(everyone, 1)
    variance = total * share * (1 - share) * (everyone - total) / np.maximum(everyone - 1, 1)
    usual = old_finds * surveys / np.maximum(old_surveys, 1)
    weight = old_finds * share
    terms = np.stack([finds, total, total * share, usual, weight, surveys, old_surveys, variance])
    return np.asarray(terms @ np.ones(terms.shape[-1]))


def _from_each_month_on(values: np.ndarray) -> Floats:
    return np.asarray(values[..., ::-1].cumsum(axis=-1, dtype=float)[..., ::-1])
