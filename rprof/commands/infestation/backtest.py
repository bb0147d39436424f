"""Planning on half of the records, and scoring the plan on the other half with no model."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln, stdtrit

from rprof.arrays import Floats
from rprof.commands.infestation.equations import LEVEL
from rprof.commands.infestation.optimiser import Queue, alike
from rprof.commands.infestation.pooling import pool
from rprof.commands.infestation.settings import AllocationSettings
from rprof.commands.infestation.trade import Trade, lots_of, sizes_of
from rprof.errors import InputError

EQUAL, VOLUMES = "equal samples", "volumes alone"
BY_PATHWAY, BY_SIZE = "by pathway", "by pathway and size"


def leak_rate(infested: ArrayLike, sampled: ArrayLike, size: ArrayLike) -> Floats:
    """An unbiased estimate of E[p (1 - p)^size], from a count in a larger sample.

    It is the chance that one unit drawn from that sample is infested, and the next `size` clean.
    """
    k, n, m = np.broadcast_arrays(infested, sampled, size)
    spare = np.maximum(n - k - m, 0)
    logs = gammaln(n - k + 1) - gammaln(spare + 1) - gammaln(n) + gammaln(n - m)
    return np.where((k > 0) & (m <= n - k), k / n * np.exp(np.minimum(logs, 0)), 0)


def backtest(
    trade: Trade,
    mean_sample: float,
    sigma: float,
    settings: AllocationSettings,
    progress: Callable[[str], None],
) -> pd.DataFrame:
    """A row for each plan: its leakage on the held-out records, as a share of equal samples'."""
    samples, pathways = trade.samples, trade.pathways.copy()
    pathway = samples["pathway"]
    total = pathway.map(pathways["records"])
    counted = samples["infested"].notna().groupby(pathway).transform("all") & (total > 1)
    counted &= pathway.isin(trade.arrivals["pathway"])
    if not counted.any():
        raise InputError("A backtest needs counts of infested units, on two or more consignments.")
    # A record can score only a smaller sample, so every plan stays under a pathway's usual one.
    usual = samples["sampled"].groupby(pathway).quantile(0.5, interpolation="lower")
    for end in ("least", "most"):
        pathways[end] = np.fmin(pathways[end], usual.reindex(pathways.index) - 1)
    usable = counted & (samples["sampled"] > pathway.map(pathways["most"]))

    rng, scores = np.random.default_rng(settings.seed), []
    for split in range(settings.splits):
        if split % 10 == 0:
            progress(f"Backtest: split {split + 1} of {settings.splits}")
        turn = pd.Series(rng.random(len(samples)), samples.index).groupby(pathway).rank()
        held = counted & (turn > (total + 1) // 2)
        known = ~held & (~counted | (turn <= (settings.backtest_records or np.inf)))
        if (held & usable).any():
            pooled = pool(samples[known], pathways["group"], sigma)
            rates = pooled.leak_rates(np.arange(int(pathways["most"].max()) + 1))
            standing = _standing_for(samples[held & usable], trade.arrivals)
            scores.append(score(standing, pathways, rates, mean_sample, by_size=settings.by_size))
    return compared(pd.DataFrame(scores))


def _standing_for(held: pd.DataFrame, arrivals: pd.DataFrame) -> pd.DataFrame:
    """The held-out records, each standing for its share of its pathway's arrivals."""
    coming = arrivals["consignments"].groupby(arrivals["pathway"]).sum()
    units = (arrivals["consignments"] * arrivals["units"]).groupby(arrivals["pathway"]).sum()
    return held.assign(
        consignments=held["pathway"].map(coming / held["pathway"].value_counts()),
        units=sizes_of(held, held["pathway"].map(units / coming)),
    )


def score(
    held: pd.DataFrame, pathways: pd.DataFrame, rates: Floats, mean_sample: float, *, by_size: bool
) -> dict[str, float]:
    """Each plan's weighted leakage. The plans see the held-out volumes, but not the counts."""
    arriving = held["consignments"].sum()
    worth = held["consignments"] * held["pathway"].map(pathways["weight"])

    def leaked(sizes: Floats) -> float:
        rate = leak_rate(held["infested"], held["sampled"], sizes)
        return float((worth * rate * (held["units"] - sizes).clip(lower=0)).sum())

    lots, lot = lots_of(held, pathways, by_size=False)
    if (budget := mean_sample * arriving) >= lots.cost(lots.most):
        raise InputError(
            "A backtest can score only samples that are smaller than those in the records. Here "
            f"that takes a mean sample under {lots.cost(lots.most) / arriving:,.0f} units."
        )
    equal = lots.equal(budget)[lot]
    # Where the equal sample is not a whole number, some consignments get one unit more.
    fewer, more = leaked(np.floor(equal)), leaked(np.ceil(equal))
    scores = {"scored": len(held), EQUAL: fewer + (equal % 1).max() * (more - fewer)}
    plans = {VOLUMES: (lots, lot, alike(rates)), BY_PATHWAY: (lots, lot, rates)}
    if by_size:
        plans[BY_SIZE] = (*lots_of(held, pathways, by_size=True), rates)
    for name, (lots, lot, believed) in plans.items():
        queue = Queue(lots, lots.leaks(believed[:, lots.sizes]))
        scores[name] = leaked(queue.sizes(budget, use_remainder=name != BY_SIZE)[lot].astype(float))
    return scores


def compared(scores: pd.DataFrame) -> pd.DataFrame:
    """A random half varies about the whole much as the whole varies about the truth.

    So the interval is from the spread between splits, and more splits do not narrow it.
    """
    if len(scores) < 2 or not (equal := scores[EQUAL]).any():
        raise InputError("The held-out records show no leakage, so a backtest has none to compare.")
    leaked = scores.drop(columns=["scored", EQUAL])
    ratio = leaked.sum() / equal.sum()
    error = (leaked - np.outer(equal, ratio)).std() / equal.mean()
    reach = np.exp(stdtrit(len(scores) - 1, (1 + LEVEL) / 2) * error / ratio)
    columns = {
        "ratio": ratio,
        "ratio_lower": ratio / reach,
        "ratio_upper": ratio * reach,
        "leaked": leaked.mean(),
        "leaked_if_uniform": equal.mean(),
        "splits": len(scores),
        "splits_better": leaked.lt(equal, axis=0).sum(),
        "scored": scores["scored"].mean(),
    }
    return pd.DataFrame(columns).rename_axis("plan").reset_index()[::-1].reset_index(drop=True)
