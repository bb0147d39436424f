"""What each candidate truly catches, and whether the intervals cover, on simulated ports.

    python3 run.py python benchmarks/detection.py [--seeds 12] [--parts targeted tiny]

It takes about ten minutes, and exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measure import SEED, verdict
from scipy.special import stdtrit

import rprof
from rprof.commands.compare.candidates import Port, Trained, Trainer
from rprof.commands.compare.gain import Gain, Ranks
from rprof.io.training import load_inputs
from rprof.models.adaptive import Adaptive
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate, RateModel
from rprof.models.spec import Spec
from rprof.settings.generate import Settings
from rprof.synthetic.port import SimulatedPort
from rprof.synthetic.sizes import SIZES, WORLDS, PortSize

KEYS = ["flt", "origin", "gender", "age"]
PORTS, RATE, TRUTH = 3, 0.1, "the true ranking"
PARTS = ("targeted", "tiny", "every_candidate", "glmer-coverage", "adaptive-coverage")
# The least share of the gap from glmer to the true ranking to close, by world.
TARGETS = {"linked": {"plain": 0.5}, "adaptive": {"plain": 0.65, "uneven": 0.4, "curved": 0.7}}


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


class ThreeLinks(Glmer):
    """adaptive, with the exit's leakage fitted to the exit survey alone."""

    def spec_for(self, rate: Rate) -> Spec:
        return Adaptive().spec_for(rate)


class OneLink(Glmer):
    """The same, and with step 6's log-odds as the only slope in both leakage models."""

    def spec_for(self, rate: Rate) -> Spec:
        name = "leak_screen" if rate.name == "leak_exit" else rate.name
        return Adaptive().spec_for(replace(rate, name=name))


def port_of(simulated: SimulatedPort) -> Port:
    cohorts, volumes = load_inputs(simulated.train_data, simulated.channel_volumes, Settings())
    return Port(cohorts.frame, volumes)


def caught(ranks: dict[str, Ranks], test: pd.DataFrame, port: SimulatedPort) -> dict[str, float]:
    truth, passengers = true_rates(test, port), test["total"].to_numpy(float)
    gains = {
        name: Gain.of(x, truth * passengers, passengers)
        for name, x in ({TRUTH: Ranks(truth)} | ranks).items()
    }
    return {name: 100 * gain.captured([RATE])[0] for name, gain in gains.items()}


def every_candidate(world: str, seed: int) -> dict[str, float]:
    port, *others = three_adelaides(world, seed)
    tables = port.train_data, port.channel_volumes
    other_ports = [(other.train_data, other.channel_volumes) for other in others]
    result = rprof.compare(
        *tables, port.test_data, models="all", other_ports=other_ports, resamples=100
    )
    return caught(result.ranks, result.test_data, port)


def targeted(world: str, seed: int) -> dict[str, float]:
    """The models that have targets, by the search alone, and what was tried for `uneven`."""
    port, *others = three_adelaides(world, seed)
    trainer = Trainer(port_of(port), port.test_data, Settings(), RateModel.for_replicates)
    fits = {name: trainer.named(name) for name in ("glmer", *TARGETS)}
    ranks = {name: fit.ranks for name, fit in fits.items()}
    if world == "uneven":
        trainer = replace(trainer, other_ports=list(map(port_of, others)))

        def trained(model: RateModel, name: str = "glmer") -> Trained:
            return replace(trainer, adapt=lambda _: model.for_replicates()).named(name)

        national = trainer.named("national")
        both = sum(x.models[-1].log_odds(port.test_data) for x in (fits["linked"], national))
        ranks |= {
            "one link": trained(OneLink()).ranks,
            "three links": trained(ThreeLinks()).ranks,
            "national": national.ranks,
            "linked and national averaged": Ranks(both),
            "national adaptive": trained(Adaptive(), "national").ranks,
        }
    return caught(ranks, port.test_data, port)


def tiny(world: str, seed: int) -> dict[str, float]:
    simulated = rprof.simulate("tiny", seed=seed, world=world)
    port = port_of(simulated)
    trainer = Trainer(port, port.cohorts, Settings(), RateModel.for_replicates)
    ranks = {name: trainer.named(name).ranks for name in ("glmer", *TARGETS)}
    return caught(ranks, port.cohorts, simulated)


def coverage(model: str, world: str, replicates: int, seed: int) -> float:
    port = rprof.simulate("adelaide", seed=seed, world=world)
    tables = port.train_data, port.channel_volumes
    settings = {"model": model, "replicates": replicates, "cores": 1, "seed": seed}
    table = rprof.study("uncertainty", *tables, screen_rate=RATE, **settings).table
    truth = true_rates(table, port)
    covered = (table["risk_lower"] <= truth) & (truth <= table["risk_upper"])
    return 100 * np.average(covered, weights=table["total"])


def interval(values: pd.Series) -> tuple[float, float]:
    reach = stdtrit(len(values) - 1, 0.975) * values.sem()
    return values.mean() - reach, values.mean() + reach


def judge(runs: pd.DataFrame, least: dict[str, float]) -> Iterator[bool]:
    """No model with a target may lose to glmer, and some must close the `least` of its gap."""
    gap = (runs[TRUTH] - runs["glmer"]).mean()
    for name, own in runs.items():
        low, high = interval(gain := own - runs["glmer"])
        print(
            f"  {name:<30}{own.mean():5.1f}  against glmer {gain.mean():+.2f} "
            f"({low:+.2f} to {high:+.2f}), {gain.mean() / gap:.0%} of the gap"
        )
        if name in TARGETS:
            yield verdict("upper limit of the gain", high, "0", high >= 0)
        if name in least:
            closed = gain.mean() / gap
            yield verdict(
                "share of the gap closed", closed, str(least[name]), closed >= least[name]
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cores", type=int, default=-1)
    options = parser.parse_args()
    pool, met = Parallel(options.cores), []

    def seeds(times: int) -> range:
        return range(SEED, SEED + times * options.seeds)

    for (job, times), world in product(((targeted, 1), (tiny, 2), (every_candidate, 1)), WORLDS):
        if job.__name__ in options.parts:
            print(f"{job.__name__}, {world}: % caught at {RATE:.0%}, in {len(seeds(times))} ports")
            runs = pd.DataFrame(pool(delayed(job)(world, seed) for seed in seeds(times)))
            least = {x: by[world] for x, by in TARGETS.items() if world in by and job is targeted}
            met += judge(runs, least)
    for model, world, replicates, times in (
        ("glmer", "plain", 100, 2),
        ("adaptive", "curved", 20, 1),
    ):
        if f"{model}-coverage" in options.parts:
            jobs = (delayed(coverage)(model, world, replicates, seed) for seed in seeds(times))
            held = pd.Series(pool(jobs))
            print(f"Coverage over {len(held)} {world} ports: {held.min():.1f} to {held.max():.1f}")
            met.append(
                verdict(f"{model}'s coverage", held.mean(), "90 to 98", 90 <= held.mean() <= 98)
            )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
