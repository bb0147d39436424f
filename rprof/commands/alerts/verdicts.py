"""From every window's p-value to one verdict a series, within a yearly budget of false alarms.

The budget is split by weighted Bonferroni over the series, the monthly runs and the windows. That
holds however they are correlated, as a flight and the citizenships on it are.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rprof.arrays import Floats, Ints, Mask, quotient
from rprof.commands.alerts.counts import PORT, Counts
from rprof.commands.alerts.windows import Baseline, Windows, compare_windows
from rprof.months import month_name
from rprof.privacy import SMALLEST_GROUP

Columns = dict[str, NDArray[Any]]
VERDICTS = ("retrain", "watch", "new", "stable", "insufficient data")  # most urgent first
PORT_SHARE = 0.1
WHOLE_PERIOD_SHARE = 0.7
WATCH_RATE = 0.1  # at most this share of runs at a stable port show a `watch`
SUSTAINED = 0.01  # the p-value that must remain without the most extreme month
LEAST_EXPECTED = 5
# Each verdict with its reason. The first that applies is given.
RULINGS = (
    ("new", "not surveyed in training"),
    ("insufficient data", "not surveyed in the test months"),
    ("insufficient data", f"fewer than {SMALLEST_GROUP} surveys to compare"),
    ("insufficient data", f"fewer than {LEAST_EXPECTED} finds expected"),
    ("insufficient data", "one training month cannot show normal variation"),
    ("stable", "within normal variation"),
    ("watch", "unusual, but too few finds to act on"),
    ("watch", "one training month cannot show normal variation"),
    ("watch", "unusual, but could still be chance"),
    ("watch", "rests on a single month"),
    ("retrain", "a sustained change"),
)


@dataclass(frozen=True)
class Judgement:
    """Arrays with an entry for each series."""

    verdict: NDArray[Any]
    reason: NDArray[Any]
    windows: Windows
    rising: Mask
    p_value: Floats  # of the window with the strongest evidence
    p_adjusted: Floats  # over its share of the budget: compare with the false-alarm rate

    @property
    def flagged(self) -> Mask:
        return np.isin(self.verdict, VERDICTS[:2])

    def starts(self) -> Ints:
        """The test month in which each flagged change most likely began; 0 for the rest."""
        agrees = (self.windows.excess > 0) == self.rising[:, np.newaxis]
        support = np.where(agrees, self.windows.support(), 0)
        # Of windows that differ only by months with no surveys, the last.
        latest_best = support.shape[1] - 1 - support[:, ::-1].argmax(axis=1)
        return np.where(self.flagged, latest_best, 0)


def judge(counts: Counts, baseline: Baseline, false_alarm_rate: float) -> Judgement:
    surveys, finds = counts.surveys[:, counts.test], counts.finds[:, counts.test]
    calendar, rows = counts.calendar[counts.test], np.arange(len(surveys))
    windows = compare_windows(baseline, surveys, finds, calendar)
    p_values = windows.p_values()
    weighted = p_values / window_shares(len(calendar))
    best = weighted.argmin(axis=1)
    rising = windows.excess[rows, best] > 0
    this_run = quotient(weighted[rows, best], series_shares(baseline), np.inf)
    this_year = this_run / run_share(len(calendar))

    alarming = this_year <= false_alarm_rate
    sustained = np.zeros_like(alarming)
    if alarming.any():
        push = np.where(rising[:, np.newaxis], 1, -1) * windows.monthly_excess
        months = np.arange(len(calendar))
        extreme = np.where(months >= best[:, np.newaxis], push, -np.inf).argmax(axis=1)
        kept = (months != extreme[:, np.newaxis])[..., np.newaxis]
        rest = compare_windows(baseline, surveys * kept, finds * kept, calendar)
        same_way = (rest.excess[rows, best] > 0) == rising
        sustained = same_way & (rest.p_values()[rows, best] <= SUSTAINED)

    ordinary = ~alarming & (this_run > WATCH_RATE)
    thin = np.maximum(windows.expected, windows.usual)[:, 0] < LEAST_EXPECTED
    applies = (
        baseline.months == 0,
        ~surveys.any(axis=(1, 2)),
        windows.too_few[:, 0],
        ordinary & thin,
        ordinary & (baseline.months == 1),
        ordinary,
        thin,
        baseline.months == 1,
        ~alarming,
        ~sustained,
        sustained,
    )
    verdict, reason = np.array(RULINGS, object)[np.argmax(applies, axis=0)].T
    p_adjusted = np.minimum(this_year, 1)
    return Judgement(verdict, reason, windows, rising, p_values[rows, best], p_adjusted)


def verdict_columns(counts: Counts, baseline: Baseline, judgement: Judgement) -> Columns:
    """The first columns of alerts.csv."""
    windows, starts = judgement.windows, judgement.starts()
    chosen = np.arange(len(starts)), starts
    names = np.array([month_name(month) for month in counts.months[counts.test]], object)
    # A rise from no finds at all has no finite ratio.
    ratio, low, high = (np.where(np.isinf(x), np.nan, x)[chosen] for x in windows.ratios())
    tested, excess = windows.variance[chosen] > 0, windows.excess[chosen]
    direction = np.where(excess > 0, "up", "down").astype(object)
    figures = {
        "finds": windows.finds[chosen],
        "expected": windows.usual[chosen].clip(0),
        "p_value": judgement.p_value,
        "p_adjusted": judgement.p_adjusted,
        "dispersion": baseline.dispersion.factor,
    }
    return {
        "characteristic": counts.characteristic,
        "level": counts.level,
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "direction": np.where(tested & (np.abs(excess) > 1e-9), direction, np.nan),
        "ratio": ratio,
        "ratio_lower": low,
        "ratio_upper": high,
        "since": np.where(judgement.flagged, names[starts], np.nan),
    } | {name: np.where(tested, values, np.nan) for name, values in figures.items()}


def series_shares(baseline: Baseline) -> Floats:
    """By the root of the training surveys: large series matter more, and small ones still count."""
    roots = np.sqrt(baseline.surveys[:PORT].sum(axis=(1, 2)))
    return np.append((1 - PORT_SHARE) * roots / roots.sum(), PORT_SHARE)


def run_share(test_months: int) -> float:
    """In the first year later runs get more, having more to go on. Each year's sum to 1."""
    return test_months**2 / sum(t**2 for t in range(1, 13)) if test_months <= 12 else 1 / 12


def window_shares(test_months: int) -> Floats:
    if test_months == 1:
        return np.ones(1)
    later = np.full(test_months - 1, (1 - WHOLE_PERIOD_SHARE) / (test_months - 1))
    return np.append(WHOLE_PERIOD_SHARE, later)
