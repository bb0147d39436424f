"""What each candidate truly catches, and whether the intervals cover, on simulated ports.

    python3 run.py python benchmarks/detection.py [--seeds 12] [--parts adelaide tiny] [--quick]

It takes about ten minutes, and exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measure import SEED, verdict
from scipy.special import stdtrit

import rprof
from rprof.commands.compare.candidates import Port, Trainer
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
PARTS = ("adelaide", "tiny", "glmer-coverage", "adaptive-coverage")
# The least share of the gap from glmer to the true ranking to close, by world.
TARGETS = {"linked": {"plain": 0.5}, "adaptive": {"plain": 0.65, "uneven": 0.4, "curved": 0.7}}
IDEAS = ("one link", "three links", "linked and national averaged", "national adaptive")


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


def captures(world: str, seed: int, models: Sequence[str]) -> dict[str, object]:
    port, *others = three_adelaides(world, seed)
    tables = port.train_data, port.channel_volumes
    other_ports = [(other.train_data, other.channel_volumes) for other in others]
    result = rprof.compare(
        *tables, port.test_data, models=models, other_ports=other_ports, resamples=100
    )

    def trained(model: RateModel, name: str = "glmer") -> Ranks:
        trainer = Trainer(port_of(port), result.test_data, Settings(), lambda _: model)
        return replace(trainer, other_ports=list(map(port_of, others))).named(name).ranks

    ideas = (
        trained(OneLink().for_replicates()),
        trained(ThreeLinks().for_replicates()),
        Ranks(result.scores[["linked", "national"]].mean(axis=1).to_numpy()),
        trained(Adaptive().for_replicates(), "national"),
    )
    ranks = result.ranks | dict(zip(IDEAS, ideas, strict=True))
    return {"world": world} | caught(ranks, result.test_data, port)


def tiny_captures(world: str, seed: int) -> dict[str, object]:
    simulated = rprof.simulate("tiny", seed=seed, world=world)
    port = port_of(simulated)
    trainer = Trainer(port, port.cohorts, Settings(), RateModel.for_replicates)
    ranks = {name: trainer.named(name).ranks for name in ("glmer", *TARGETS)}
    return {"world": world} | caught(ranks, port.cohorts, simulated)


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


def judge(runs: pd.DataFrame, *, gaps: bool) -> Iterator[bool]:
    """Nothing may lose to glmer. With `gaps`, each model must also close its share of the gap."""
    print(runs.groupby("world", sort=False).mean().T.round(1).to_string())
    for world, own in runs.groupby("world", sort=False):
        for name in own.columns.intersection([*TARGETS, "national", *IDEAS]):
            low, high = interval(gain := own[name] - own["glmer"])
            closed = gain.mean() / (own[TRUTH] - own["glmer"]).mean()
            print(
                f"{world}: {name} - glmer = {gain.mean():+.2f} ({low:+.2f} to {high:+.2f}), "
                f"which is {closed:.0%} of the gap"
            )
            if name in TARGETS:
                yield verdict("upper limit of the gain", high, "0", high >= 0)
            if gaps and (least := TARGETS.get(name, {}).get(world)):
                yield verdict("share of the gap closed", closed, str(least), closed >= least)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cores", type=int, default=-1)
    parser.add_argument("--quick", action="store_true", help="only the candidates with targets")
    options = parser.parse_args()
    pool, met = Parallel(options.cores), []

    def seeds(times: int) -> range:
        return range(SEED, SEED + times * options.seeds)

    chosen = partial(captures, models=[*TARGETS, "national"] if options.quick else ["all"])
    for part, job, times in (("adelaide", chosen, 1), ("tiny", tiny_captures, 4)):
        if part in options.parts:
            print(f"True capture at {RATE:.0%}, in percent, over {len(seeds(times))} {part} ports")
            runs = pool(delayed(job)(world, seed) for world in WORLDS for seed in seeds(times))
            met += judge(pd.DataFrame(runs), gaps=part == "adelaide")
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
