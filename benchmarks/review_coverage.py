"""How often review's intervals cover the simulated truth, and whether its weights remove bias.

    python3 run.py python benchmarks/review_coverage.py [--trials 400]

Each trial draws a year at a new port, party by party. The truth is what happened in that year.
It needs no R: the list is the top tenth by a noisy reading of the true risk.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.review import channels
from rprof.commands.review.adherence import adherence
from rprof.commands.review.groups import neyman
from rprof.commands.review.period import UNDATED, Period
from rprof.commands.review.survey import Survey
from rprof.io.cohorts import CohortRows
from rprof.months import month_number

SHARES = np.array([0.62, 0.29, 0.09])  # of screening: X-ray, dogs and manual
FINDING = np.array([0.45, 0.55, 0.7])
Port = tuple[
    int, int, int, int
]  # flights, citizenships on each, and a year's passengers and surveys
PORTS = {
    "Adelaide": (24, 10, 480_000, 2_500),
    "Sydney": (80, 8, 8_000_000, 18_600),
}


@dataclass(frozen=True)
class World:
    party: float = 1  # the mean size of a group that is screened, surveyed and found together
    shocks: float = 0  # the standard deviation of the log rate, for each flight's month
    survey: str = "equal"  # or "planned", or "seasonal"
    dated: bool = True


WORLDS = {
    "Independent": World(),
    "Families": World(party=2),
    "Families, and flights' bad months": World(party=2, shocks=0.5),
    "Independent, no months": World(dated=False),
    "Families, no months": World(party=2, dated=False),
    "Survey by the plan": World(survey="planned"),
    "Survey by the plan, families": World(party=2, survey="planned"),
    "Survey heavier in the risky season": World(survey="seasonal"),
}


def draw_year(port: Port, world: World, rng: np.random.Generator) -> tuple[Any, ...]:
    """Counts by flight, citizenship and month, and then by channel, with the exit last."""
    flights, aboard, passengers, surveys = port
    flight, seat, month = np.indices((flights, aboard, 12)).reshape(3, -1)
    origin = np.argsort(rng.random((flights, 3 * aboard)), axis=1)[flight, seat]
    size = rng.lognormal(0, 0.8, flights)[flight] / (seat + 1) ** 1.5
    size *= passengers / size.sum()
    lasting = rng.lognormal(0, 0.45, flights)[flight] * rng.lognormal(0, 0.7, 3 * aboard)[origin]
    season = np.exp(0.3 * np.cos(month * np.pi / 6))
    risk = lasting * season * rng.lognormal(0, world.shocks, (flights, 12))[flight, month]
    risk = np.minimum(0.025 * risk / np.average(risk, weights=size), 0.6)
    score = lasting * rng.lognormal(0, 0.3, 3 * aboard)[origin]
    listed = score >= np.quantile(score, 0.9, weights=size, method="inverted_cdf")
    screened = np.where(listed, 0.7, 0.12)
    through = np.column_stack([np.outer(screened, SHARES), 1 - screened])

    effort = season**2 if world.survey == "seasonal" else np.ones(len(size))
    if world.survey == "planned":
        came = np.bincount(flight, size)
        rate = np.bincount(flight, size * risk) / came
        effort = (neyman(came.round(), rate, surveys) / came)[flight]
    sampling = np.outer(effort, [1.1, 1.1, 1.1, 1])
    sampling *= surveys / (size @ (through * sampling)).sum()

    def people(expected: Floats) -> Floats:
        """A Poisson number of parties, whose sizes are geometric."""
        parties = rng.poisson(expected / world.party)
        if world.party > 1:
            parties[parties > 0] += rng.negative_binomial(parties[parties > 0], 1 / world.party)
        return parties

    arriving = size[:, np.newaxis] * through
    carrying = arriving * risk[:, np.newaxis]
    found = carrying * [*FINDING, 0]  # and so clean by the time of the survey
    cleared = people(found * sampling)
    finds = cleared + people(found * (1 - sampling))
    leaking, clean = carrying - found, arriving - carrying
    leaks, passed = people(leaking * sampling), people(clean * sampling)
    leaked = leaks + people(leaking * (1 - sampling))
    total = finds + leaked + passed + rng.poisson(clean * (1 - sampling))
    keys = flight, origin, month, score, listed
    return keys, total, finds, leaked, leaks + passed + cleared, leaks


def trial(port: Port, world: World, rng: np.random.Generator) -> tuple[Any, ...]:
    """Each interval with its truth, and the estimates of the leakage as shares of the truth."""
    keys, total, finds, leaked, surveys, leaks = draw_year(port, world, rng)
    flight, origin, month, score, listed = keys

    def sides(counts: Floats) -> Floats:
        return np.column_stack([counts[:, :3].sum(axis=1), counts[:, 3]]).astype(float)

    counts = {"total": total.sum(axis=1).astype(float), "szrscrn": finds.sum(axis=1)}
    counts |= dict(zip(("svyscrn", "svyexit"), sides(surveys).T, strict=True))
    counts |= dict(zip(("lkgscrn", "lkgexit"), sides(leaks).T, strict=True))
    named = {"flt": pd.Categorical(flight), "origin": pd.Categorical(origin)}
    dates = month + month_number(2018, 1) if world.dated else 0 * month + UNDATED
    period = Period("", CohortRows(named, np.arange(len(month)), counts), dates, list(named))
    volumes = sides(total).sum(axis=0)
    survey = Survey.of(period, volumes)
    leakage, seen = survey.leakage(volumes), survey.rows
    found = [("leakage", *leakage.interval, leaked.sum())]
    for place in range(12 * world.dated):
        own = survey.leakage(sides(total)[month == place].sum(axis=0), survey.place == place)
        found.append(("a month's", *own.interval, leaked[month == place].sum()))
    followed = adherence(survey, volumes, listed[seen] * 1.0, np.ones(len(seen), bool))
    for row, group in zip(followed.itertuples(), (listed, ~listed), strict=True):
        truth = total[group, :3].sum() / total[group].sum()
        found.append((row.group, row.lower, row.upper, truth))

    band, weight = channels.bands(score, finds.sum(axis=1)), np.zeros(len(month))
    weight[seen] = survey.weight
    by_channel = np.array([finds, surveys, leaks], float)[:, :, :3]
    table = channels.effectiveness(by_channel, band, weight, survey, total.sum(axis=0)[:3])
    within = band == np.arange(3)[:, np.newaxis]
    caught, missed = within @ finds[:, :3], within @ leaked[:, :3]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = dict(zip(channels.BANDS, missed / caught, strict=True))
        ratios[channels.ALL] = missed.sum(axis=0) / caught.sum(axis=0)
        ratios[channels.ALIKE] = np.nansum(
            caught.sum(axis=1) / caught.sum() * (missed / caught).T, 1
        )
    for row, channel in zip(table.itertuples(), pd.factorize(table["channel"])[0], strict=True):
        name = "a channel's band" if row.band in channels.BANDS else f"channel, {row.band}"
        found.append((name, row.lower, row.upper, 1 / (1 + ratios[row.band][channel])))
    plain = volumes @ (sides(leaks).sum(axis=0) / sides(surveys).sum(axis=0))
    return found, leakage, np.array([leakage.value, plain, leaked.sum()])


def measure(port: Port, world: World, trials: int, seed: Any = 1) -> dict[str, float]:
    rng, covered, estimates, nation = np.random.default_rng(seed), defaultdict(list), [], []
    for _ in range(trials):
        found, leakage, values = trial(port, world, rng)
        estimates.append(values[:2] / values[2] - 1)
        nation.append((leakage, values[2]))
        for name, lower, upper, truth in found:
            covered[name] += [] if np.isnan(lower) else [lower <= truth <= upper]
    for (first, one), (second, other) in zip(nation, nation[1:] + nation[:1], strict=True):
        lower, upper = (first + second).interval
        covered["two ports"].append(lower <= one + other <= upper)
    bias = dict(zip(("bias", "bias unweighted"), np.mean(estimates, axis=0), strict=True))
    bias["its error"] = np.std(estimates, axis=0)[0] / np.sqrt(trials)
    return {name: np.mean(hits) for name, hits in covered.items() if hits} | bias


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rows = {
        (name, title): measure(port, world, given.trials, [given.seed, number, len(name)])
        for name, port in PORTS.items()
        for number, (title, world) in enumerate(WORLDS.items())
    }
    print((100 * pd.DataFrame(rows).T).round(1).to_string())
