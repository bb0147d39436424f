"""The true rates behind a simulated port."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit

from rprof.arrays import Floats, Mask
from rprof.errors import SettingsError
from rprof.profiling.raking import rates_expecting
from rprof.synthetic.sizes import WORLDS, PortSize

EFFECTIVENESS = 0.5  # the share of carriers that screening finds; near Sydney's in Table 3.8
# Share of passengers, and effect on the log-odds of non-compliance.
VISAS = {"RESIDENT": (0.6, 0.0), "STUDENT": (0.1, 0.4), "VISITOR": (0.3, 0.2)}
# What a pocket multiplies the odds by, and the most passengers in one and in all of one kind.
POCKET_ODDS, LARGEST_POCKET, POCKETS_SHARE = 8.0, 0.003, 0.01


def draw_true_rates(
    cohorts: pd.DataFrame, total: Floats, target: PortSize, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The approach rate, and the chance of screening under a profile that half knows it."""

    effect = partial(_random_effect, cohorts, rng)

    # Gender and age as in Table 8.1.
    risk = -0.23 * (cohorts["gender"] == "M").to_numpy() + 0.01 * cohorts["age"].to_numpy()
    risk += effect("flt", 0.45) + effect("origin", 0.7)
    if "visa" in cohorts:
        risk += np.array([shift for _, shift in VISAS.values()])[cohorts["visa"].cat.codes]
    attention = 0.6 * risk + effect("flt", 0.4) + effect("origin", 0.35)
    p_screen = rates_expecting(target.screened_share * total.sum(), total, attention)
    return rates_expecting(target.finds / EFFECTIVENESS, total * p_screen, risk), p_screen


def _random_effect(cohorts: pd.DataFrame, rng: np.random.Generator, name: str, sd: float) -> Floats:
    codes = cohorts[name].cat
    return np.asarray(rng.normal(0, sd, len(codes.categories))[codes.codes])


def in_world(
    world: str, cohorts: pd.DataFrame, rates: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """The plain world's rates, moved to another. The expected finds stay about the same."""
    if world not in WORLDS:
        raise SettingsError(f"world must be one of {', '.join(WORLDS)}, not {world!r}.")
    if world == "plain":
        return rates
    approach_rate, effectiveness = rates["true_approach_rate"].to_numpy(), np.array(EFFECTIVENESS)
    screened = (cohorts["total"] * rates["true_p_screen"]).to_numpy()
    carriers = screened * approach_rate
    if world == "uneven":
        knack = sum(_random_effect(cohorts, rng, name, 0.8) for name in ("flt", "origin"))
        effectiveness = rates_expecting(EFFECTIVENESS * carriers.sum(), carriers, np.array(knack))
    elif world == "pockets":
        log_odds = logit(approach_rate) + np.log(POCKET_ODDS) * _in_pockets(cohorts, rng)
        approach_rate = rates_expecting(carriers.sum(), screened, log_odds)
    else:
        age, male = cohorts["age"].to_numpy(), (cohorts["gender"] == "M").to_numpy()
        flight, origin = (cohorts[name].cat.codes.to_numpy() for name in ("flt", "origin"))
        pairs = rng.normal(0, 0.4, (int(flight.max()) + 1, int(origin.max()) + 1))[flight, origin]
        bends = 0.7 * np.exp(-(((age - 22) / 6) ** 2) / 2) - 0.8 * (age < 15) + 0.5 * (age > 60)
        log_odds = logit(approach_rate) + pairs + bends - 0.012 * male * (age - 40)
        approach_rate = rates_expecting(carriers.sum(), screened, log_odds)
    return rates.assign(
        true_approach_rate=approach_rate, true_hit_rate=approach_rate * effectiveness
    )


def _in_pockets(cohorts: pd.DataFrame, rng: np.random.Generator) -> Mask:
    """One citizenship on one flight, or one gender and decade of a citizenship on every flight."""
    inside = np.zeros(len(cohorts), dtype=bool)
    for keys in (["flt", "origin"], ["origin", "gender", cohorts["age"] // 10]):
        groups = cohorts.groupby(keys).ngroup().to_numpy()
        shares = np.bincount(groups, cohorts["total"]) / cohorts["total"].sum()
        rare = np.flatnonzero((shares > LARGEST_POCKET / 6) & (shares < LARGEST_POCKET))
        rare = rng.permutation(rare)
        inside |= np.isin(groups, rare[shares[rare].cumsum() < POCKETS_SHARE])
    return inside
