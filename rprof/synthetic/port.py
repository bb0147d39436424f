"""Draw a port's passengers, send them through the channels, and survey some of them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from string import ascii_uppercase

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.errors import SettingsError
from rprof.months import Window, month_number, year_and_month
from rprof.synthetic.sizes import SIZES, YEARS, PortSize
from rprof.synthetic.timetable import draw_schedule, spread_over_months
from rprof.synthetic.truth import EFFECTIVENESS, VISAS, draw_true_rates, in_world

CARRIERS = [*(f"Z{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"), "Z7", "3Z"]
PORT, NEXT_YEAR = "SIM", Window(month_number(2018, 7), month_number(2019, 6))
AGES = np.arange(1, 101)
SCREENING_CHANNELS = {"X-Ray": 0.62, "Detector Dogs": 0.29, "Manual": 0.09}


@dataclass(frozen=True)
class SimulatedPort:
    """The inputs of `generate` and `cutoff`, and the truth behind them, cohort by cohort."""

    train_data: pd.DataFrame
    channel_volumes: pd.DataFrame
    truth: pd.DataFrame
    seed: int
    years: int = YEARS

    @cached_property
    def vol_data(self) -> pd.DataFrame:
        """The year after the training data (Table 3.2), drawn afresh from the same cohorts."""
        rng, cohorts = np.random.default_rng([self.seed, 1]), self.train_data
        rows, months, total = spread_over_months(
            rng.poisson(cohorts["total"] / YEARS), NEXT_YEAR, rng
        )
        year, month = year_and_month(months)
        names = {
            "flt": "Flt",
            "origin": "Citizenship",
            "age": "Age",
            "gender": "Gender",
            "visa": "visa",
        }
        keys = {
            theirs: cohorts[ours].array[rows] for ours, theirs in names.items() if ours in cohorts
        }
        port = pd.Categorical([PORT]).repeat(len(rows))
        return pd.DataFrame({"Yr": year, "Mth": month, "Port": port, **keys, "Total": total})

    @cached_property
    def test_data(self) -> pd.DataFrame:
        """That year's counts by cohort, under the same true rates."""
        rng, train = np.random.default_rng([self.seed, 3]), self.train_data
        total = rng.poisson(train["total"] / YEARS)
        counts, _ = pass_through_channels(total, self.truth, train["svy"].sum() // YEARS, rng)
        return train.assign(**counts)[total > 0].reset_index(drop=True)

    @cached_property
    def schedule(self) -> pd.DataFrame:
        """That year's schedule (Table 3.3). It lacks the smallest flight, as a charter would be."""
        flights = (
            self.train_data.groupby("flt")["total"].sum().sort_values().index[1:].astype("str")
        )
        return draw_schedule(PORT, flights, NEXT_YEAR, np.random.default_rng([self.seed, 2]))


def simulate(
    size: str | PortSize = "small", *, seed: int = 1, visa: bool = False, world: str = "plain"
) -> SimulatedPort:
    """Simulate three years at one port. `visa` adds a fifth characteristic.

    The true rates of the "plain" world have the model's own form. In "uneven", screening works
    better for some flights and citizenships than for others. "curved" has interactions, and an
    effect of age that bends. "pockets" has a few rare groups that are very risky. The codes are
    made up: citizenships come from ISO 3166's private range, XAA to XZZ.
    """
    target, rng = size if isinstance(size, PortSize) else port_size(size), seeded(seed)
    cohorts, rates = draw_population(target, visa, rng)
    rates = in_world(world, cohorts, rates, np.random.default_rng([seed, 4]))
    total = cohorts.pop("total").to_numpy()
    counts, screened = pass_through_channels(total, rates, target.surveys, rng)
    by_channel = rng.multinomial(screened.sum(), list(SCREENING_CHANNELS.values()))
    volumes = [total.sum() - screened.sum(), *by_channel]
    return SimulatedPort(
        train_data=cohorts.assign(**counts),
        channel_volumes=pd.DataFrame({"Channel": ["Exit", *SCREENING_CHANNELS], "Volume": volumes}),
        truth=cohorts.assign(total=total, true_screened=screened).join(rates),
        seed=seed,
    )


def port_size(name: str) -> PortSize:
    if name not in SIZES:
        raise SettingsError(f"size must be one of {', '.join(SIZES)}, not {name!r}.")
    return SIZES[name]


def seeded(seed: int) -> np.random.Generator:
    if seed < 0:
        raise SettingsError(f"seed must be 0 or more, not {seed}.")
    return np.random.default_rng(seed)


def draw_population(
    target: PortSize, visa: bool, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cohorts with their totals, and their true rates."""
    cohorts = _draw_cohorts(target, rng)
    if visa:
        cohorts = _split_by_visa(cohorts, rng)
    approach_rate, p_screen = draw_true_rates(cohorts, cohorts["total"].to_numpy(), target, rng)
    rates = {"true_p_screen": p_screen, "true_approach_rate": approach_rate}
    return cohorts, pd.DataFrame(rates | {"true_hit_rate": approach_rate * EFFECTIVENESS})


def pass_through_channels(
    total: Ints, rates: pd.DataFrame, surveys: int, rng: np.random.Generator
) -> tuple[dict[str, Ints], Ints]:
    """The counts that the department would record, and the number truly screened."""
    approach_rate = rates["true_approach_rate"].to_numpy()
    screened = rng.binomial(total, rates["true_p_screen"].to_numpy())
    carriers = rng.binomial(screened, approach_rate)
    found = rng.binomial(carriers, rates["true_hit_rate"].to_numpy() / approach_rate)
    exited = total - screened
    exit_carriers = rng.binomial(exited, approach_rate)

    # The real survey over-samples the screening channels a little (Tables 3.7 and 3.8).
    survey_rate = surveys / (exited.sum() + 1.1 * screened.sum())
    lkgscrn = rng.binomial(carriers - found, 1.1 * survey_rate)
    svyscrn = lkgscrn + rng.binomial(screened - carriers + found, 1.1 * survey_rate)
    lkgexit = rng.binomial(exit_carriers, survey_rate)
    svyexit = lkgexit + rng.binomial(exited - exit_carriers, survey_rate)
    counts = {"total": total, "svyexit": svyexit, "svyscrn": svyscrn, "lkgexit": lkgexit}
    counts |= {"lkgscrn": lkgscrn, "szrscrn": found}
    return counts | {"svy": svyexit + svyscrn, "svylkg": lkgexit + lkgscrn}, screened


def _draw_cohorts(target: PortSize, rng: np.random.Generator) -> pd.DataFrame:
    by_age = np.exp(-(((AGES - 29) / 11) ** 2) / 2) + 0.7 * np.exp(-(((AGES - 54) / 13) ** 2) / 2)
    by_age += 0.22 * (AGES < 18)
    gender_age = np.outer([0.51, 0.49], by_age / by_age.sum()).ravel()
    blocks = []
    for flight, means in enumerate(_expected_passengers(target, gender_age, rng)):
        counts = rng.poisson(np.outer(means, gender_age))
        origin, column = np.nonzero(counts)
        blocks.append([np.full_like(origin, flight), origin, column, counts[origin, column]])
    flt, origin, column, total = np.concatenate(blocks, axis=1)

    pairs = ["".join(pair) for pair in product(ascii_uppercase, repeat=2)]
    flights = [f"{CARRIERS[i % 26]}{101 + i // 26}" for i in range(target.flights)]
    citizenships = [f"X{pair}" for pair in pairs[: target.citizenships]]
    return pd.DataFrame(
        {
            "flt": pd.Categorical.from_codes(flt, pd.Index(flights)),
            "origin": pd.Categorical.from_codes(origin, pd.Index(citizenships)),
            "gender": pd.Categorical.from_codes(column // len(AGES), pd.Index(["F", "M"])),
            "age": AGES[column % len(AGES)],
            "total": total,
        }
    )


def _expected_passengers(target: PortSize, gender_age: Floats, rng: np.random.Generator) -> Floats:
    """Flights by citizenships. Each flight carries locals, its home nation, and a long tail."""
    shape = (target.flights, target.citizenships)
    ranks = np.arange(1.0, target.citizenships + 1)
    flight_sizes = rng.lognormal(0, 0.8, (target.flights, 1))
    flight_sizes *= target.passengers / flight_sizes.sum()
    main = np.zeros(shape)
    main[:, 0] = rng.beta(6, 5, target.flights)
    popularity = ranks[1:] ** -1.5
    homes = 1 + rng.choice(len(popularity), target.flights, p=popularity / popularity.sum())
    main[np.arange(target.flights), homes] = 1 - main[:, 0]
    tail = ranks**-1.9 * rng.lognormal(0, 1.0, shape)
    tail /= tail.sum(axis=1, keepdims=True)

    def mixed(tail_share: float) -> Floats:
        return np.asarray(flight_sizes * ((1 - tail_share) * main + tail_share * tail))

    # How many gender and age combinations turn up among a given number of passengers.
    grid = np.geomspace(1e-4, 1e7, 400)
    cohorts_at = -np.expm1(-np.outer(grid, gender_age)).sum(axis=1)

    shares = np.geomspace(1e-3, 0.8, 40)
    cohorts = [np.interp(mixed(share), grid, cohorts_at).sum() for share in shares]
    return mixed(float(np.interp(target.cohorts, cohorts, shares)))


def _split_by_visa(cohorts: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    counts = rng.multinomial(cohorts["total"].to_numpy(), [share for share, _ in VISAS.values()])
    row, visa = np.nonzero(counts)
    split = cohorts.drop(columns="total").iloc[row].reset_index(drop=True)
    return split.assign(
        visa=pd.Categorical.from_codes(visa, pd.Index(list(VISAS))), total=counts[row, visa]
    )
