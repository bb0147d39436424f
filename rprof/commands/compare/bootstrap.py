"""Intervals for gain curves, and for their differences from a baseline's.

The test data's finds are resampled, with its passengers and surveys held fixed. Each resample
has as few independent finds as families leave, and gives each flight a good or a bad year. Every
ranking meets the same resamples, so what they have in common cancels out of a difference.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.compare.clustering import Clustering
from rprof.commands.compare.gain import PROXIES, Gain

UNCLEAR = "no clear difference"
NOISE = 1e-12
BATCH = 200_000  # weights held at once


def gain_table(
    gains: Mapping[str, Mapping[str, Gain]],
    clustering: Mapping[str, Clustering],
    rates: Sequence[float],
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each model, proxy and rate. The first model in `gains` is the baseline."""
    tables = []
    for proxy in next(iter(gains.values())):
        curves = [by_proxy[proxy] for by_proxy in gains.values()]
        credit = np.stack([curve.credit(rates) for curve in curves], axis=1)
        estimate = np.array([[*curve.captured(rates), curve.area] for curve in curves])
        rng = np.random.default_rng([seed, list(PROXIES).index(proxy)])
        draws = _resampled(clustering[proxy], credit, resamples, rng)
        measures = _with_intervals(estimate, draws)
        changes = _with_intervals(estimate - estimate[:1], draws - draws[:, :1])
        verdicts = _verdicts(changes, draws - draws[:, :1])
        columns = {"model": np.repeat(list(gains), len(rates)), "proxy": proxy}
        columns["screen_rate"] = np.tile(rates, len(gains))
        for name, prefix, part in (
            ("captured", "", list(range(len(rates)))),
            ("auc", "auc_", [-1] * len(rates)),
        ):
            columns |= {name + end: values[:, part].ravel() for end, values in measures.items()}
            columns |= {f"{prefix}difference{x}": v[:, part].ravel() for x, v in changes.items()}
            columns[f"{prefix}verdict"] = verdicts[:, part].ravel()
        tables.append(pd.DataFrame(columns).assign(finds=int(curves[0].finds.sum())))
    return pd.concat(tables, ignore_index=True)


def _resampled(
    clusters: Clustering, credit: Floats, resamples: int, rng: np.random.Generator
) -> Floats:
    """The mean credit in each resample, by model and measure."""
    finds, count = clusters.finds, int(clusters.finds.sum())
    flat = credit[clusters.cohort].reshape(len(finds), -1)
    family, variance = clusters.draw(resamples, rng)
    picks = np.ceil(count / family).astype(int)
    spread = np.sqrt(variance)[:, np.newaxis]
    shocks = rng.lognormal(0, spread, (resamples, clusters.flight.max() + 1))
    # Picking finds one by one is the quicker way while most cohorts have just one.
    sparse = count < 5 * len(finds)
    part_of = np.repeat(np.arange(len(finds)), finds.astype(int)) if sparse else None

    def mean_credit(batch: slice) -> Floats:
        sizes = picks[batch]
        if part_of is None:
            picked = rng.multinomial(sizes, finds / count)
        else:
            cells = part_of.take(rng.integers(count, size=sizes.sum()))
            cells += np.repeat(np.arange(len(sizes)) * len(finds), sizes)
            picked = np.bincount(cells, None, len(sizes) * len(finds)).reshape(len(sizes), -1)
        weights = picked * shocks[batch].take(clusters.flight, axis=1)
        return np.asarray(weights @ flat / weights.sum(axis=1, keepdims=True))

    step = max(1, BATCH // len(finds))
    means = np.concatenate([mean_credit(slice(x, x + step)) for x in range(0, resamples, step)])
    return np.asarray(means.reshape(resamples, *credit.shape[1:]))


def _with_intervals(estimate: Floats, draws: Floats) -> dict[str, Floats]:
    lower, upper = np.quantile(draws, [0.025, 0.975], axis=0)
    return {"": estimate, "_lower": lower, "_upper": upper}


def _verdicts(changes: dict[str, Floats], draws: Floats) -> np.ndarray:
    """A difference is only probable if the number of candidates tried could explain it."""
    difference, spread = changes[""], np.maximum(draws.std(axis=0), NOISE)
    largest = np.abs((draws - difference) / spread).max(axis=1)
    beyond_chance = np.abs(difference) / spread > np.quantile(largest, 0.95, axis=0)
    apart = (changes["_lower"] > NOISE) | (changes["_upper"] < -NOISE)
    words = np.where(difference > 0, "better", "worse")
    verdicts = np.select([apart & beyond_chance, apart], [words, "probably " + words], UNCLEAR)
    verdicts[0] = "baseline"
    return np.asarray(verdicts)
