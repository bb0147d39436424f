"""Raw extracts for several simulated ports, with the blemishes of real ones."""

import calendar
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from rprof.io.grouping import stacked
from rprof.months import Window, month_number, year_and_month
from rprof.synthetic.port import (
    SCREENING_CHANNELS,
    draw_population,
    pass_through_channels,
    port_size,
    seeded,
)
from rprof.synthetic.sizes import SIZES, PortSize
from rprof.synthetic.timetable import draw_schedule, spread_over_months

FOUR_YEARS = Window(month_number(2015, 7), month_number(2019, 6))
FIVE_YEARS = Window(month_number(2014, 7), month_number(2019, 6))
# About 100 million passengers in 30 million rows, with 600,000 surveys, like the report's data.
NATIONAL = {
    port: replace(SIZES[size], surveys=round(2.5 * SIZES[size].surveys))
    for size, ports in (("sydney", "SYD MEL"), ("brisbane", "BNE PER ADL OOL CNS DRW HBA"))
    for port in ports.split()
}


@dataclass(frozen=True)
class SimulatedExtracts:
    volumes: pd.DataFrame
    channels: pd.DataFrame
    interceptions: pd.DataFrame
    survey: pd.DataFrame
    schedules: pd.DataFrame | None  # mail has none
    truth: pd.DataFrame  # the true counts by port, month and cohort, without the blemishes


def simulate_extracts(
    size: str = "small",
    *,
    seed: int = 1,
    visa: bool = False,
    ports: Sequence[str] = ("ADL", "MEL", "SYD"),
    drift: bool = False,
) -> SimulatedExtracts:
    """Three ports of one size from July 2015 to June 2019, or nine over five years ("national").

    The first flight at each port changes its route half-way through. With `drift`, the busiest
    flight's rate trebles in the last year.
    """
    national, rng = size == "national", seeded(seed)
    sizes: Mapping[str, PortSize] = NATIONAL if national else dict.fromkeys(ports, port_size(size))
    window = FIVE_YEARS if national else FOUR_YEARS
    drawn = [_one_port(port, target, window, visa, drift, rng) for port, target in sizes.items()]
    names = [field.name for field in fields(SimulatedExtracts)]
    return SimulatedExtracts(*(stacked([getattr(port, name) for port in drawn]) for name in names))


def _one_port(
    port: str, target: PortSize, window: Window, visa: bool, drift: bool, rng: np.random.Generator
) -> SimulatedExtracts:
    cohorts, rates = draw_population(target, visa, rng)
    rows, months, total = spread_over_months(cohorts.pop("total").to_numpy(), window, rng)
    year, month = year_and_month(months)
    rates = rates.iloc[rows]
    if drift:
        flight = cohorts["flt"].cat.codes.to_numpy()[rows]
        risen = (flight == np.bincount(flight, total).argmax()) & (months > window.last - 12)
        factor = np.where(risen, np.minimum(3, 1 / rates["true_approach_rate"] - 1e-9), 1)
        rates = rates.assign(
            **{x: factor * rates[x] for x in ("true_approach_rate", "true_hit_rate")}
        )
    counts, screened = pass_through_channels(total, rates, target.surveys, rng)
    keys = cohorts.iloc[rows].reset_index(drop=True).astype({"age": np.int16})
    keys = keys.assign(port=pd.Categorical([port]).repeat(len(keys)), year=year, month=month)
    truth = keys.assign(**{name: values.astype(np.int32) for name, values in counts.items()})

    # The report's volumes hold ages 0 to 120. Infants are real passengers, outside the age range.
    infants = truth.sample(len(truth) // 200, random_state=rng).assign(
        age=np.int16(0), total=np.int32(1)
    )
    volumes = pd.concat([truth, infants])
    volumes = volumes.take(rng.permutation(len(volumes)))
    return SimulatedExtracts(
        volumes=_renamed(
            volumes,
            Yr="year",
            Mth="month",
            Port="port",
            Flt="flt",
            Citizenship="origin",
            Age="age",
            Gender="gender",
            Total="total",
        ),
        channels=_channels(port, months, total - screened, screened, rng),
        interceptions=_interceptions(truth, rng),
        survey=_survey(truth, rng),
        schedules=draw_schedule(port, cohorts["flt"].cat.categories, window, rng, reroute=True),
        truth=truth,
    )


def _renamed(table: pd.DataFrame, **names: str) -> pd.DataFrame:
    names |= {"Visa": "visa"} if "visa" in table else {}
    return pd.DataFrame({theirs: table[ours].array for theirs, ours in names.items()})


def _people(truth: pd.DataFrame, count: Any, rng: np.random.Generator) -> pd.DataFrame:
    """One row for each person counted, spelled as the border staff's system does."""
    people = _renamed(
        truth.take(np.repeat(np.arange(len(truth)), count)),
        Citizenship="origin",
        Flightnumber="flt",
        Gender="gender",
        Age="age",
        Year="year",
        Month="month",
        Port="port",
    )
    flights = people["Flightnumber"].astype("str")
    spellings = [
        flights,
        flights.str[:2] + "0" + flights.str[2:],
        (flights.str[:2] + " " + flights.str[2:]).str.lower(),
    ]
    return people.assign(
        Flightnumber=np.choose(rng.choice(3, len(people), p=[0.8, 0.15, 0.05]), spellings),
        Gender=people["Gender"].astype("str").replace({"F": "Female", "M": "Male"}),
    )


def _screening_channels(people: int, rng: np.random.Generator) -> Any:
    return rng.choice(list(SCREENING_CHANNELS), people, p=list(SCREENING_CHANNELS.values()))


def _interceptions(truth: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    finds = _people(truth, truth["szrscrn"], rng)
    declarations = rng.choice(["Undeclared", "Declared Prompted"], len(finds), p=[0.8, 0.2])
    finds = finds.assign(Risk="High-Risk", Declaration=declarations).astype({"Age": "str"})
    few = finds.sample(max(1, len(finds) // 300), random_state=rng)
    table = pd.concat(
        [
            finds,
            finds.assign(Risk="Risk"),
            finds.assign(Declaration="Declared"),
            few.assign(Flightnumber="ZZ9999"),
            few.assign(Age="unknown"),
            few.assign(Citizenship=""),
        ]
    ).sample(frac=1, random_state=rng)
    return table.assign(Channel=_screening_channels(len(table), rng))[["Channel", *finds]].astype(
        {"Citizenship": "str"}
    )


def _survey(truth: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    parts = []
    for side in ("exit", "scrn"):
        leaks = truth[f"lkg{side}"]
        for found, count in ((1, leaks), (0, truth[f"svy{side}"] - leaks)):
            people = _people(truth, count, rng)
            channels = _screening_channels(len(people), rng)
            only = (channels != "Manual") & (rng.random(len(people)) < 0.95)
            names = (
                "Exit" if side == "exit" else np.where(only, np.char.add(channels, "O"), channels)
            )
            parts.append(people.assign(Channel=names, NC=found)[["Channel", *people, "NC"]])
    return pd.concat(parts).sample(frac=1, random_state=rng)


def _channels(
    port: str, months: Any, exited: Any, screened: Any, rng: np.random.Generator
) -> pd.DataFrame:
    rows = []
    for number, sums in (
        pd.DataFrame({"exited": exited, "screened": screened}).groupby(months).sum().iterrows()
    ):
        year, month = year_and_month(number)
        by_channel = rng.multinomial(sums["screened"], list(SCREENING_CHANNELS.values()))
        volumes = {"Exit": sums["exited"], **dict(zip(SCREENING_CHANNELS, by_channel, strict=True))}
        volumes["Other"] = rng.poisson(3)
        rows += [(calendar.month_abbr[month], year, port, n, name) for name, n in volumes.items()]
    return pd.DataFrame(rows, columns=["Month", "Year", "Airport", "Volume", "Channel"])
