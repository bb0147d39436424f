"""What a profile truly catches when each year's data was screened by the last year's profile.

    python3 run.py python benchmarks/closed_loop.py [--seeds 12] [--world curved] [--cores 2]

A simulated port is retrained five times, each time on one year alone. In year 2 a flight that the
profile passes over turns risky. It exits with 1 if capture decays.
"""

import argparse
import sys
from itertools import product

import numpy as np
import pandas as pd
from detection import RATE, interval
from joblib import Parallel, delayed
from measure import SEED, verdict
from scipy.special import logit

import rprof
from rprof.io.channels import ChannelVolumes
from rprof.models.registry import model_named
from rprof.profiling.algorithm import fit_rates
from rprof.profiling.raking import rates_expecting
from rprof.profiling.threshold import cut
from rprof.settings.generate import Settings
from rprof.synthetic.port import pass_through_channels
from rprof.synthetic.sizes import SIZES, WORLDS

MODELS = ("glmer", "adaptive")
# The share of screening that follows the profile. With none, there is no loop.
FOLLOWING = {"not at all": 0.0, "in part": 0.5, "exactly": 1.0}
RETRAININGS, TURNS, FLIGHT_SHARE = 5, 2, 0.02
SETTINGS, SIZE = Settings(screen_rate=RATE), "adelaide"


def loop(world: str, seed: int, model: str, following: str) -> list[dict[str, object]]:
    """Year 0 has no profile. Each later year is screened by the one trained on the year before."""
    truth = rprof.simulate(SIZE, seed=seed, world=world).truth
    cohorts, total = truth[["flt", "origin", "gender", "age"]], truth["total"].to_numpy()
    risk = truth["true_approach_rate"].to_numpy().copy()
    effectiveness = truth["true_hit_rate"].to_numpy() / risk
    by_judgement = rates_expecting(RATE * total.sum(), total, logit(truth["true_p_screen"].values))
    rng, fitter = np.random.default_rng([seed, 5]), model_named(model).for_replicates()

    def top(log_odds: np.ndarray) -> np.ndarray:
        return cut(log_odds, total.astype(float), SETTINGS).screen

    def retrained(p_screen: np.ndarray) -> np.ndarray:
        rates = {"true_approach_rate": risk, "true_hit_rate": risk * effectiveness}
        rates = pd.DataFrame(rates | {"true_p_screen": p_screen})
        counts, screened = pass_through_channels(total, rates, SIZES[SIZE].surveys, rng)
        volumes = ChannelVolumes(screened.sum(), total.sum() - screened.sum())
        final = fit_rates(cohorts.assign(**counts), volumes, SETTINGS, fitter).models["risk"]
        return top(final.log_odds(cohorts))

    # Of the flights with next to nobody worth screening, the one nearest FLIGHT_SHARE in size.
    flights = pd.DataFrame({"all": total, "top": total * top(logit(risk))}).groupby(cohorts["flt"])
    sums = flights.sum()
    quiet = sums.loc[(sums["top"] / sums["all"]).nsmallest(len(sums) // 3).index, "all"]
    group = (cohorts["flt"] == (quiet / total.sum() - FLIGHT_SHARE).abs().idxmin()).to_numpy()

    rows, screen, share = [], retrained(by_judgement), FOLLOWING[following]
    for year in range(1, RETRAININGS + 2):
        if year == TURNS:  # it becomes as risky as those who ought to be screened
            usual = np.average(risk, weights=total * top(logit(risk)))
            risk[group] = rates_expecting(usual * total @ group, total[group], logit(risk[group]))
        carriers, best = total * risk, top(logit(risk))
        rows.append(
            {"seed": seed, "model": model, "following": following, "year": year}
            | {"capture": 100 * (carriers @ screen) / carriers.sum()}
            | {"best": 100 * (carriers @ best) / carriers.sum()}
            | {"seen": (total @ (group & best & screen)) / max(total @ (group & best), 1)}
        )
        if year <= RETRAININGS:
            screen = retrained(share * screen + (1 - share) * by_judgement)
    return rows


def years_unseen(run: pd.DataFrame) -> float:
    """Until half of those on the flight who ought to be screened are. The least possible is 1."""
    found = run[(run["year"] > TURNS) & (run["seen"] >= 0.5)]
    return found["year"].min() - TURNS if len(found) else np.inf


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=SEED)
    parser.add_argument("--world", choices=WORLDS, default="curved")
    parser.add_argument("--cores", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    jobs = (delayed(loop)(options.world, *x) for x in product(seeds, MODELS, FOLLOWING))
    runs = pd.DataFrame([row for rows in Parallel(options.cores)(jobs) for row in rows])

    keys = ["model", "following"]
    print(f"True capture at {RATE:.0%} screened, in percent, over {len(seeds)} ports")
    print(runs.pivot_table("capture", keys, "year", sort=False).round(1).to_string())
    print("The true ranking:", *runs.groupby("year")["best"].mean().round(1))
    met = []
    for (model, following), own in runs.groupby(keys, sort=False):
        unseen = own.groupby("seed").apply(years_unseen).value_counts().sort_index()
        print(f"{model}, followed {following}. Ports by years unseen: {unseen.to_dict()}")
        # From year 3, every profile has been trained since the flight turned.
        by_year = own.pivot(index="seed", columns="year", values="capture")
        change = by_year[RETRAININGS + 1] - by_year[TURNS + 1]
        low, high = interval(change)
        name = f"change from year {TURNS + 1} to the last ({low:+.2f} to {high:+.2f})"
        met.append(verdict(name, change.mean(), "no clear fall", high >= 0))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
