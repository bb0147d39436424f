"""Compare rprof's scores and gain curves with those of compare_models.R."""

import numpy as np
import pandas as pd
from scipy.special import expit

from rprof.arrays import Floats
from rprof.commands.compare.comparison import Comparison
from rprof.commands.compare.gain import Gain, Ranks
from rprof.commands.parity.agreement import Agreement
from rprof.commands.parity.profile import NEGLIGIBLE, NEGLIGIBLE_IN_R

ARITHMETIC = 1e-10
TITLE = (
    "The model comparison. Largest differences from R: relative for risks, and absolute for the "
    "curves. Two cohorts of nearly one risk can swap places, so the curves from each side's own "
    "scores are only reported."
)


def compare_comparisons(
    ours: Comparison,
    r_table: pd.DataFrame,
    r_scores: dict[str, Floats],
    tolerances: dict[str, float],
) -> Agreement:
    """`r_scores` are in the order of our test data. A model that only R has is checked on them."""
    rows = []
    for model, theirs in r_scores.items():
        reported = r_table[r_table["model"] == model]
        if model in tolerances:
            gap, far = np.inf, np.inf
            if ranks := ours.ranks.get(model):
                a, b = expit(ranks.score), expit(theirs)
                compared = ~((a < NEGLIGIBLE) & (b < NEGLIGIBLE_IN_R))
                gap = np.max(np.abs(a - b)[compared] / np.maximum(b[compared], 1e-12), initial=0)
                far = _curve_gap(ranks, ours.test_data, reported)
            rows.append((model, "risk", gap, tolerances[model]))
        gap = _curve_gap(Ranks(theirs), ours.test_data, reported)
        rows.append((model, "curves from R's scores", gap, ARITHMETIC))
        if model in tolerances:
            rows.append((model, "curves from our scores", far, np.nan))
    steps = pd.DataFrame(rows, columns=["model", "quantity", "difference", "tolerance"])
    return Agreement.of("compare_models.R", "comparison", TITLE, steps)


def _curve_gap(ranks: Ranks, test: pd.DataFrame, reported: pd.DataFrame) -> float:
    gains, gaps = Gain.by_proxy(ranks, test, Gain.proxies_with_finds(test)), []
    if set(gains) != set(reported["proxy"]):
        return np.inf
    for proxy, rows in reported.groupby("proxy"):
        gain = gains[str(proxy)]
        gaps += [
            rows["captured"] - gain.captured(rows["screen_rate"].to_numpy()),
            rows["auc"] - gain.area,
        ]
    return float(np.abs(np.concatenate(gaps)).max())
