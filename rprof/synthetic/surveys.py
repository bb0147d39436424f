"""A simulated monthly endpoint survey, with as much season, noise and change as is asked for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.months import month_number, year_and_month

FIRST_TEST_MONTH = month_number(2018, 7)
RATE = 0.025
SCREENED_SHARE = 0.3  # of the training surveys
CHANNEL_RISK = np.array([0.5, 1.2]) / (0.5 * SCREENED_SHARE + 1.2 * (1 - SCREENED_SHARE))
CHANGED_FLIGHT = "ZA101"


@dataclass(frozen=True)
class Scenario:
    """Season and noise are on the scale of the log rate."""

    train_months: int = 36
    test_months: int = 12
    flights: int = 50
    citizenships: int = 50
    citizenships_a_flight: int = 10
    surveys_a_month: float = 2_000  # the report's Sydney has about 1,550
    season: float = 0  # the amplitude; each flight peaks in a month of its own
    flight_noise: float = 0  # the standard deviation of each flight's month
    port_noise: float = 0  # the same, shared by every flight
    memory: float = 0  # the correlation of that noise from one month to the next
    party: int = 1  # passengers who are surveyed, and found, together
    test_screened_share: float = SCREENED_SHARE
    test_effort: float = 1  # the test months' surveys, as a multiple of training's
    # CHANGED_FLIGHT has a rate of 2.5%, multiplied by `change` from that test month on.
    changed_surveys: float = 150
    change: float = 1
    change_month: int = 1


class SimulatedSurveys(NamedTuple):
    train_survey: pd.DataFrame
    test_survey: pd.DataFrame


class Draw(NamedTuple):
    flight: Ints  # of each pair of a flight and a citizenship
    citizenship: Ints
    months: Ints
    surveys: Ints  # pair × month × channel
    finds: Ints


def draw_counts(scenario: Scenario, rng: np.random.Generator) -> Draw:
    s = scenario
    flight, citizenship, size = _routes(s, rng)
    risk = rng.lognormal(0, 0.3, s.flights)[flight]
    risk *= rng.lognormal(0, 0.5, s.citizenships)[citizenship]
    for part in (flight == 0, flight > 0):
        risk[part] *= RATE / np.average(risk[part], weights=size[part])

    time = np.arange(-s.train_months, s.test_months)
    peak = rng.normal(6, 2, (s.flights, 1))
    swing = s.season * np.cos((time - peak) * np.pi / 6)
    swing += s.flight_noise * _noise(s.flights, len(time), s.memory, rng)
    swing += s.port_noise * _noise(1, len(time), s.memory, rng)
    swing -= (s.season**2 / 2 + s.flight_noise**2 + s.port_noise**2) / 2  # keeps the mean rate
    swing[0, time >= s.change_month - 1] += np.log(s.change)
    rate = (risk[:, np.newaxis] * np.exp(swing)[flight])[..., np.newaxis] * CHANNEL_RISK

    screened = np.where(time < 0, SCREENED_SHARE, s.test_screened_share)
    effort = np.where(time < 0, 1, s.test_effort) * np.array([screened, 1 - screened])
    parties = rng.poisson(size[:, np.newaxis, np.newaxis] * effort.T / s.party)
    finds = rng.binomial(parties, np.minimum(rate, 1))
    return Draw(flight, citizenship, FIRST_TEST_MONTH + time, s.party * parties, s.party * finds)


def simulate_surveys(scenario: Scenario, seed: int) -> SimulatedSurveys:
    """The tables in train_survey.csv and test_survey.csv. The codes are made up."""
    draw = draw_counts(scenario, np.random.default_rng(seed))
    month, pair = np.nonzero(draw.surveys.any(axis=2).T)
    surveys, finds = draw.surveys[pair, month], draw.finds[pair, month]
    flights = np.array([f"ZA{101 + i}" for i in range(scenario.flights)])
    citizenships = np.array([f"X{i:03}" for i in range(scenario.citizenships)])
    table = pd.DataFrame(
        dict(zip(("year", "month"), year_and_month(draw.months[month]), strict=True))
        | {"flt": flights[draw.flight[pair]], "origin": citizenships[draw.citizenship[pair]]}
        | {"svy": surveys.sum(axis=1), "svylkg": finds.sum(axis=1)}
        | {"svyscrn": surveys[:, 0], "lkgscrn": finds[:, 0]}
        | {"svyexit": surveys[:, 1], "lkgexit": finds[:, 1]}
    )
    test = month >= scenario.train_months
    return SimulatedSurveys(*(table[rows].reset_index(drop=True) for rows in (~test, test)))


def _routes(s: Scenario, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Uneven flights, each with its home country, and others in proportion to their size."""
    national = 1 / np.arange(1, s.citizenships + 1)
    luck = np.log(national) + rng.gumbel(size=(s.flights, s.citizenships))
    home = np.arange(s.flights) % s.citizenships
    luck[np.arange(s.flights), home] = np.inf
    aboard = np.argsort(-luck, axis=1)[:, : s.citizenships_a_flight]
    mix = national[aboard]
    mix[:, 0] += 0.3 * mix.sum(axis=1)
    size = rng.lognormal(0, 0.9, s.flights)
    size *= (s.surveys_a_month - s.changed_surveys) / size[1:].sum()
    size[0] = s.changed_surveys
    surveys = size[:, np.newaxis] * mix / mix.sum(axis=1, keepdims=True)
    return np.repeat(np.arange(s.flights), aboard.shape[1]), aboard.ravel(), surveys.ravel()


def _noise(series: int, months: int, memory: float, rng: np.random.Generator) -> Floats:
    noise = rng.normal(size=(series, months))
    for month in range(1, months if memory else 0):
        noise[:, month] = memory * noise[:, month - 1] + np.sqrt(1 - memory**2) * noise[:, month]
    return noise
