"""What each candidate truly catches, and whether the intervals cover, on simulated ports.

    python3 run.py python benchmarks/detection.py [--seeds 12]

It takes about five minutes, and exits with 1 if a target is missed.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measure import SEED, verdict
from scipy.special import stdtrit

import rprof
from rprof.commands.compare.candidates import Port, Trainer
from rprof.commands.compare.gain import Gain, Ranks
from rprof.io.training import load_inputs
from rprof.models.glmer import Glmer
from rprof.models.linked import LINK, Link
from rprof.models.rate_model import Rate
from rprof.models.spec import Spec
from rprof.settings.generate import Settings
from rprof.synthetic.port import SimulatedPort
from rprof.synthetic.sizes import SIZES, WORLDS, PortSize

KEYS = ["flt", "origin", "gender", "age"]
PORTS, RATE = 3, 0.1


def three_adelaides(world: str, seed: int) -> list[SimulatedPort]:
    """Ports that share their citizenships' effects, and have flights of their own."""
    one = SIZES["adelaide"]
    scaled = {
        x: PORTS * getattr(one, x) for x in ("cohorts", "passengers", "flights", "surveys", "finds")
    }
    size: PortSize = replace(one, **scaled)
    nation, ports = rprof.simulate(size, seed=seed, world=world), []
    for number in range(PORTS):
        rows = nation.truth["flt"].cat.codes % PORTS == number
        train, truth = (x[rows].reset_index(drop=True) for x in (nation.train_data, nation.truth))
        screened = truth["true_screened"].sum()
        volumes = {
            "Channel": ["X-Ray", "Exit"],
            "Volume": [screened, truth["total"].sum() - screened],
        }
        ports.append(SimulatedPort(train, pd.DataFrame(volumes), truth, seed))
    return ports


def true_rates(cohorts: pd.DataFrame, port: SimulatedPort) -> np.ndarray:
    text = dict.fromkeys(KEYS[:3], "str")
    joined = cohorts[KEYS].astype(text).merge(port.truth.astype(text), "left", KEYS)
    return joined["true_approach_rate"].to_numpy()


class Anchored(Glmer):
    """A challenger to `linked`: the leakage models take gender and age from step 6 as well."""

    def spec_for(self, rate: Rate) -> Spec:
        if not rate.name.startswith("leak"):
            return rate.spec
        return rate.spec.without("gender", "age").plus(Link(LINK, rate.earlier["ncr"], 0.0, 1.0))


def captures(world: str, seed: int) -> dict[str, object]:
    port, *others = three_adelaides(world, seed)
    tables = port.train_data, port.channel_volumes
    other_ports = [(other.train_data, other.channel_volumes) for other in others]
    result = rprof.compare(
        *tables, port.test_data, models="all", other_ports=other_ports, resamples=100
    )
    usual, test = Settings(), result.test_data
    cohorts, volumes = load_inputs(*tables, usual)
    trainer = Trainer(Port(cohorts.frame, volumes), test, usual, lambda _: Anchored())
    challenger = trainer.algorithm(usual)
    truth, passengers = true_rates(test, port), test["total"].to_numpy(float)
    ranks = {"the true ranking": Ranks(truth), **result.ranks, "anchored": challenger.ranks}
    gains = {name: Gain.of(x, truth * passengers, passengers) for name, x in ranks.items()}
    return {"world": world} | {name: 100 * gain.captured([RATE])[0] for name, gain in gains.items()}


def coverage(seed: int) -> float:
    port = rprof.simulate("adelaide", seed=seed)
    tables = port.train_data, port.channel_volumes
    table = rprof.study("uncertainty", *tables, screen_rate=RATE, cores=1, seed=seed).table
    truth = true_rates(table, port)
    covered = (table["risk_lower"] <= truth) & (truth <= table["risk_upper"])
    return 100 * np.average(covered, weights=table["total"])


def interval(values: pd.Series) -> tuple[float, float]:
    reach = stdtrit(len(values) - 1, 0.975) * values.sem()
    return values.mean() - reach, values.mean() + reach


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    seeds = range(SEED, SEED + parser.parse_args().seeds)
    pool = Parallel(-1)
    runs = pd.DataFrame(pool(delayed(captures)(world, seed) for world in WORLDS for seed in seeds))
    print(f"True capture at {RATE:.0%} screened, in percent, over {len(seeds)} seeds")
    print(runs.groupby("world", sort=False).mean().T.round(1).to_string())
    met = []
    for world, own in runs.groupby("world", sort=False):
        for first, second in (("linked", "glmer"), ("anchored", "linked")):
            low, high = interval(gain := own[first] - own[second])
            print(f"{world}: {first} - {second} = {gain.mean():+.2f} ({low:+.2f} to {high:+.2f})")
        mean = own.mean(numeric_only=True)
        closed = (mean["linked"] - mean["glmer"]) / (mean["the true ranking"] - mean["glmer"])
        over = ", ".join(
            f"{x} {mean[x] / mean['historical'] - 1:+.0%}" for x in ("glmer", "linked")
        )
        print(f"{world}: linked closes {closed:.0%} of the gap. Gain over historical: {over}")
        if world == WORLDS[0]:
            met.append(verdict("share of the gap closed", closed, "0.5", closed >= 0.5))
        best = interval(own["linked"] - own["glmer"])[1]
        met.append(verdict(f"{world}, upper limit of linked - glmer", best, "0", best >= 0))
    covered = pd.Series(pool(map(delayed(coverage), range(SEED, SEED + 2 * len(seeds)))))
    print(f"Coverage over {len(covered)} ports: from {covered.min():.1f} to {covered.max():.1f}")
    met.append(verdict("coverage", covered.mean(), "90 to 98", 90 <= covered.mean() <= 98))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
