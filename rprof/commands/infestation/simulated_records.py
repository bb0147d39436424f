"""Simulated consignment inspections, drawn from Equation 5 of Trouvé and Robinson."""

import numpy as np
import pandas as pd

from rprof.commands.infestation.consignments import MOST_ROWS
from rprof.io.limits import MAX_LEVELS
from rprof.settings.values import whole_number

# Each trade's share of the pathways, and its median sample with the spread of that on a log scale.
TRADES = {"PRODUCE": (0.55, 600, 0.0), "FLOWERS": (0.25, 520, 0.25), "PLANTS": (0.2, 90, 0.9)}


def simulate_consignments(
    seed: int = 1, pathways: int = 62, consignments: int = 140
) -> pd.DataFrame:
    """One row for each consignment, with about `consignments` to a pathway.

    `true_alpha` and `true_sigma` are the values that its pathway was drawn from.
    """
    rng = np.random.default_rng(whole_number("seed", seed, 0, 2**53))
    pathways = whole_number("pathways", pathways, 1, MAX_LEVELS)
    consignments = whole_number("consignments", consignments, 1, MOST_ROWS // pathways)
    shares, usual_sample, sample_spread = np.array(list(TRADES.values())).T
    trade = rng.choice(len(TRADES), pathways, p=shares)
    names = [f"{list(TRADES)[kind]} {i + 1:0{len(str(pathways))}}" for i, kind in enumerate(trade)]
    sigma = np.where(rng.random(pathways) < 0.08, 0, rng.uniform(0.8, 3.5, pathways))
    # More variable pathways have lower medians, and small samples go with dirtier goods.
    alpha = rng.normal(0.8, 0.9, pathways) - np.log(usual_sample[trade]) - sigma
    volume = rng.lognormal(0, 0.6, pathways)
    sizes = 1 + rng.multinomial(pathways * (consignments - 1), volume / volume.sum())
    row = rng.permutation(np.repeat(np.arange(pathways), sizes))
    sampled = usual_sample[trade[row]] * rng.lognormal(0, sample_spread[trade[row]])
    sampled = np.clip(sampled.round(-1), 20, 1000).astype(np.int64)
    rate = -np.expm1(-np.exp(rng.normal(alpha[row], sigma[row])))
    return pd.DataFrame(
        {
            "pathway": np.take(names, row),
            "infested": rng.binomial(sampled, rate),
            "sampled": sampled,
            "true_alpha": alpha[row],
            "true_sigma": sigma[row],
        }
    )
