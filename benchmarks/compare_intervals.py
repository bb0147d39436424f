"""How often `rprof compare` calls two equally good models different, and how often it sees a gap.

    python3 run.py python benchmarks/compare_intervals.py [TRIALS [SEED]]

Scores and counts are simulated, and nothing is fitted. It exits with 1 if the target is missed.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
from measure import SEED, verdict
from scipy.optimize import brentq

from rprof.commands.compare.bootstrap import UNCLEAR, gain_table
from rprof.commands.compare.clustering import Clustering, measure_clustering
from rprof.commands.compare.gain import PROXIES, Gain, Ranks
from rprof.pathway import AIR, Characteristic

RATE, RESAMPLES, TRAINING_YEARS, CITIZENSHIPS, AGES = 0.1, 400, 3, 12, 6
# Flights, and a year's finds at screening and in the survey: a small port, and Brisbane.
PORTS = ((8, 1_000, 50), (110, 6_000, 180))
TRIALS_A_PORT = 4
GAPS = {"interceptions": 0.03, "survey": 0.1}  # in capture, between unequal models


@dataclass(frozen=True)
class Case:
    flight_shock: float = 0  # the standard deviation of a flight's log rate in the test year
    family: float = 1  # the mean number found together
    citizenship_shock: float = 0
    shocked: tuple[str, ...] = tuple(PROXIES)
    in_model: bool = True  # whether the flight is a characteristic
    in_data: bool = True


BOTH = Case(flight_shock=0.3, family=1.5)
CASES = {
    "No clustering": Case(),
    "Families": Case(family=2),
    "Flight shocks of 0.5": Case(flight_shock=0.5),
    "The same, in the survey alone": Case(flight_shock=0.5, shocked=("survey",)),
    "Both": BOTH,
    "Both, flight not in the model": replace(BOTH, in_model=False),
}
# These shocks are in groups that the intervals do not follow, so they are reported but not held.
UNSEEN = {
    "Both, no flights in the data": replace(BOTH, in_model=False, in_data=False),
    "Citizenship shocks of 0.2": Case(citizenship_shock=0.2),
}


class World:
    """A port of uneven flights, each with a home country, and its true rates."""

    def __init__(self, size: tuple[int, int, int], case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng, flights = case, rng, size[0]
        flt, origin, age = np.indices((flights, CITIZENSHIPS, AGES)).reshape(3, -1)
        self.keys = {"flt": flt, "origin": origin, "age": age}
        share = rng.lognormal(0, 0.9, flights)[flt] * rng.lognormal(0, 0.3, len(flt))
        share *= 1 / (1 + origin) + 2 * (origin == flt % CITIZENSHIPS)
        self.share = share / share.sum()
        risk = np.exp(self.noise(by_flight=True))
        self.expected = self.share * risk / (self.share @ risk)
        self.finds = dict(zip(PROXIES, size[1:], strict=True))
        self.names = ["flt"] * case.in_model + ["origin", "age"]
        self.cohort = np.arange(len(flt)) % (len(flt) if case.in_model else CITIZENSHIPS * AGES)

    def noise(self, *, by_flight: bool) -> np.ndarray:
        sds = {"flt": 0.4 * by_flight, "origin": 0.5, "age": 0.2}
        return sum(self.shock(name, sd) for name, sd in sds.items())

    def shock(self, name: str, sd: float) -> np.ndarray:
        return self.rng.normal(0, sd, self.keys[name].max() + 1)[self.keys[name]]

    def period(self, years: int, shocked: tuple[str, ...] = ()) -> pd.DataFrame:
        shock = self.shock("flt", self.case.flight_shock)
        shock += self.shock("origin", self.case.citizenship_shock)
        table = pd.DataFrame(self.keys).astype({"flt": "category", "origin": "category"})
        for proxy, (found, among) in PROXIES.items():
            count = years * self.finds[proxy]
            mean = count * self.expected * np.exp(shock * (proxy in shocked)) / self.case.family
            row = np.repeat(np.arange(len(mean)), self.rng.poisson(mean))
            row = np.repeat(row, 1 + self.rng.poisson(self.case.family - 1, len(row)))
            # Half of a family's members are in another cohort of its flight and citizenship.
            moved = row - row % AGES + self.rng.integers(AGES, size=len(row))
            row = np.where((self.rng.random(len(row)) < 0.5) & (self.case.family > 1), moved, row)
            table[found], table[among] = np.bincount(row, None, len(mean)), 40 * count * self.share
        return table

    def gain(self, score: np.ndarray, finds: np.ndarray) -> Gain:
        return Gain.of(Ranks(score), *(np.bincount(self.cohort, x) for x in (finds, self.share)))

    def models(self, gaps: list[float]) -> list[np.ndarray]:
        """A score, and others that truly capture `gaps` less, if such can be found here."""
        # Where families spread, the finds are evener over the ages than the rates are.
        spread = self.expected.reshape(-1, AGES).mean(axis=1).repeat(AGES)
        expected = (self.expected + spread) / 2 if self.case.family > 1 else self.expected
        truth = np.log(np.bincount(self.cohort, expected) / np.bincount(self.cohort, self.share))

        def error() -> np.ndarray:
            return self.noise(by_flight=self.case.in_model)[: len(truth)]

        def excess(scale: float, noise: np.ndarray, wanted: float) -> float:
            return self.gain(truth + scale * noise, expected).captured([RATE])[0] - wanted

        scores = [truth + (first := error())]
        for wanted in excess(1, first, 0) - np.array(gaps):
            for noise in (error() for _ in range(20)):
                if excess(0, noise, wanted) > 0 > excess(8, noise, wanted):
                    scale = brentq(excess, 0, 8, (noise, wanted), 1e-3)
                    # Capture moves in steps as cohorts change places, so it may not be met.
                    if abs(excess(scale, noise, wanted)) < 0.001:
                        scores.append(truth + scale * noise)
                        break
            else:
                return []
        return scores


def trials_on(
    size: tuple[int, int, int], case: Case, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Without end. Making a port and its models is the slow part, so each serves several trials."""
    while True:
        world = World(size, case, rng)
        if scores := world.models([0, *GAPS.values()]):
            yield from (trial(world, scores) for _ in range(TRIALS_A_PORT))


def trial(world: World, scores: list[np.ndarray]) -> np.ndarray:
    """Whether a difference is called: by proxy, for equal and unequal models, by both methods."""
    case, rng = world.case, world.rng
    train, test = world.period(TRAINING_YEARS), world.period(1, case.shocked)
    seen = (x if case.in_data else x.drop(columns="flt") for x in (train, test))
    measured = measure_clustering(*seen, [Characteristic(x, AIR.kinds[x]) for x in world.names])
    called = []
    for (proxy, (found, _)), worse in zip(PROXIES.items(), scores[2:], strict=True):
        rivals = {"baseline": scores[0], "equal": scores[1], "worse": worse}
        gains = {name: {proxy: world.gain(x, test[found])} for name, x in rivals.items()}
        for clusters in (Clustering.independent(gains["equal"][proxy].finds), measured[proxy]):
            table = gain_table(gains, {proxy: clusters}, [RATE], RESAMPLES, rng.integers(1e9))
            called.append([table["verdict"][1] != UNCLEAR, "worse" in table["verdict"][2]])
    return np.reshape(called, (2, 2, 2)).swapaxes(1, 2)


def main(trials: int = 300, seed: int = SEED) -> int:
    print(f"{trials} simulated trials a line, seed {seed}. Percent, ignoring clusters → allowing.")
    print("| Finds | Flights | Equal, interceptions | survey | Unequal, interceptions | survey |")
    held = []
    for name, case in (CASES | UNSEEN).items():
        for size in PORTS:
            rng = np.random.default_rng([seed, size[0], *name.encode()])
            rates = 100 * np.mean(list(islice(trials_on(size, case, rng), trials)), axis=0)
            cells = (f"{a:.1f} → {b:.1f}" for a, b in rates.swapaxes(0, 1).reshape(-1, 2))
            print(f"| {name} | {size[0]} | {' | '.join(cells)} |", flush=True)
            held += list(rates[:, 0, 1]) * (name in CASES)
    # One line in twenty would pass two standard errors by chance, so the worst is allowed three.
    limit = 5 + 300 * np.sqrt(0.05 * 0.95 / trials)
    met = [
        verdict("equal models called different, %", np.mean(held), "5 at most", np.mean(held) <= 5),
        verdict("on the worst line, %", max(held), f"{limit:.1f} at most", max(held) <= limit),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
