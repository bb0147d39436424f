"""The method that Algorithm 1 replaced (Figure 4.1a), reconstructed: group, rake, smooth."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import betaln, expit, logit

from rprof.arrays import Floats, Ints
from rprof.commands.compare.gain import Ranks
from rprof.errors import InputError
from rprof.io.channels import ChannelVolumes
from rprof.io.cohorts import cohort_numbers, columns_of
from rprof.io.grouping import stacked
from rprof.names import COUNTS
from rprof.profiling.metrics import approach_and_hit_rates
from rprof.profiling.raking import rake

LEAST_SURVEYS = 30
AGE_BAND = 10
GROUPING = ("flt", "origin", "gender", "age")  # dropped from the right


def historical_ranks(train: pd.DataFrame, volumes: ChannelVolumes, test: pd.DataFrame) -> Ranks:
    if "flt" not in train:
        raise InputError("it works flight by flight, and flt is not among the characteristics.")
    names = [name for name in GROUPING if name in train]
    both = stacked([train[names], test[names]])
    keys = columns_of(both, names)
    if "age" in keys and both["age"].dtype != "category":
        keys["age"] = keys["age"] // AGE_BAND
    group = _groups(keys, np.r_[train["svy"], np.zeros(len(test))])
    size = int(group.max()) + 1
    sums = {name: np.bincount(group[: len(train)], train[name], size) for name in COUNTS}
    flights = test["flt"].cat.codes.to_numpy().astype(np.intp)
    return Ranks(_hit_rates(sums, volumes)[group[len(train) :]], flights)


def _groups(keys: dict[str, object], surveys: Floats) -> Ints:
    """Each row's group: the finest with enough surveys, of the rows that no finer one took."""
    group, names, used = np.full(len(surveys), -1), list(keys), 0
    for kept in range(len(names), 0, -1):
        numbers, examples = cohort_numbers({name: keys[name] for name in names[:kept]}, len(group))
        enough = np.bincount(numbers, surveys * (group < 0)) >= LEAST_SURVEYS
        settled = (group < 0) & (enough[numbers] | (kept == 1))
        group[settled] = used + numbers[settled]
        used += len(examples)
    return pd.factorize(group)[0]


def _hit_rates(sums: dict[str, Floats], volumes: ChannelVolumes) -> Floats:
    total, finds, surveys = sums["total"], sums["szrscrn"], sums["svyscrn"] + sums["svyexit"]
    # One notional survey at the port's share keeps a group with none off 0 and 1.
    share = (sums["svyscrn"] + volumes.screened_share) / (surveys + 1)
    target = total.sum() * volumes.screened_share
    seed = np.maximum(total * share, finds)
    screened = rake(seed, total, finds, target, legacy=False, source=volumes.source)
    share = np.divide(screened, total, share, where=total > 0)
    found = share * smoothed(finds, screened)
    leaks = (smoothed(sums[f"lkg{side}"], sums[f"svy{side}"]) for side in ("scrn", "exit"))
    return approach_and_hit_rates(np.ones_like(total), share, 1 - share, found, *leaks)[1]


def smoothed(successes: Floats, trials: Floats) -> Floats:
    """Posterior means, under the beta prior that makes these counts most likely."""
    pooled = (successes.sum() + 0.5) / (trials.sum() + 1)

    def prior(parameters: Floats) -> Floats:
        return np.asarray(expit([parameters[0], -parameters[0]]) * np.exp(parameters[1]))

    def misfit(parameters: Floats) -> float:
        a, b = prior(parameters)
        return float((betaln(a, b) - betaln(a + successes, b + trials - successes)).sum())

    best = minimize(misfit, [logit(pooled), 4], method="Nelder-Mead", bounds=[(-20, 20), (-2, 14)])
    a, b = prior(best.x)
    return np.asarray((a + successes) / (a + b + trials))
