"""When a simulated port's passengers arrive."""

from typing import Any

import numpy as np
import pandas as pd

from rprof.io.times import WEEKDAYS
from rprof.months import Window, year_and_month

# Real airports, so that each has a country. The flights from them are made up.
AIRPORTS = ["AKL", "SIN", "HKG", "DPS", "LAX", "DXB", "KUL", "NRT", "BKK", "CAN"]
AIRPORTS += ["PVG", "NAN", "ICN", "MNL", "DEL", "SGN", "YVR", "JNB", "SCL", "DOH"]
# A morning peak and an evening one, like the report's Figure 5.3.
ARRIVALS_BY_HOUR = {
    5: 2,
    6: 14,
    7: 12,
    8: 10,
    9: 9,
    10: 7,
    11: 4,
    12: 2,
    13: 2,
    14: 2,
    15: 3,
    16: 2,
}
ARRIVALS_BY_HOUR |= {17: 5, 18: 5, 19: 4, 20: 5, 21: 4, 22: 2, 23: 1}


def spread_over_months(
    total: Any, window: Window, rng: np.random.Generator
) -> tuple[Any, Any, Any]:
    """Share each cohort's passengers over the months: the cohort, month and count of each row."""
    months = np.array(window.months, dtype=np.int16)
    season = 1 + 0.12 * np.cos(2 * np.pi * (months % 12) / 12)  # busiest in January
    parts = []
    for start in range(0, len(total), step := 100_000):
        counts = rng.multinomial(total[start : start + step], season / season.sum())
        rows, columns = np.nonzero(counts)
        parts.append((start + rows, months[columns], counts[rows, columns]))
    cohorts, month, count = map(np.concatenate, zip(*parts, strict=True))
    return cohorts, month, count


def draw_schedule(
    port: str, flights: pd.Index, window: Window, rng: np.random.Generator, *, reroute: bool = False
) -> pd.DataFrame:
    """Table 3.3, with a row for each weekday. `reroute` moves the first flight half-way through."""
    weights = np.array(list(ARRIVALS_BY_HOUR.values()))
    hours = rng.choice(list(ARRIVALS_BY_HOUR), len(flights), p=weights / weights.sum())
    services = pd.DataFrame(
        {
            "Carr": flights.str[:2],
            "Flt": flights.str[2:].astype(int),
            "Citizenship": rng.choice(AIRPORTS[:-1], len(flights)),
            "ETA": 100 * hours + 5 * rng.integers(12, size=len(flights)),
            "Seatsin": rng.choice([176, 297, 375, 484], len(flights)),
        }
    )
    operates = rng.random((len(flights), 7)) < rng.choice([0.45, 1], (len(flights), 1))
    operates[np.arange(len(flights)), rng.integers(7, size=len(flights))] = True
    service, weekday = np.nonzero(operates)
    week = services.take(service).assign(Weekday=np.array(WEEKDAYS)[weekday], service=service)
    table = pd.DataFrame({"number": window.months}).merge(week, how="cross")
    moved = (table["service"] == 0) & (table["number"] >= np.median(window.months)) & reroute
    table.loc[moved, "Citizenship"] = AIRPORTS[-1]
    year, month = year_and_month(table["number"])
    table = table.assign(Yr=year, Mth=month, Port=port, Via="NA", Dest="NA")
    columns = ["Yr", "Mth", "Port", "Carr", "Flt", "Citizenship", "Via", "Dest", "ETA", "Seatsin"]
    return table[columns].assign(Rte=table["Citizenship"] + f"-{port}", Weekday=table["Weekday"])
