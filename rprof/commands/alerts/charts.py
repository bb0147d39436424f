"""The report's two control charts (equations 7.1 to 7.4), for every series at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, Mask, quotient
from rprof.commands.alerts.counts import Counts
from rprof.commands.alerts.settings import AlertSettings
from rprof.months import year_and_month

CONSTANTS = ("cusum_k", "cusum_limit", "top", "p_sigma", "min_np")
ROUNDING = 1e-12  # a point that is on a limit, but for rounding, is inside it


@dataclass(frozen=True)
class Chart:
    """Arrays with a row for each series. `shown` lists those on the sheet, in its order."""

    shown: Ints
    rate: Floats
    centre: Floats
    lower: Floats
    upper: Floats
    high: Floats  # what is held against the upper limit
    low: Floats

    @property
    def red(self) -> Mask:
        beyond = (self.high > self.upper + ROUNDING) | (self.low < self.lower - ROUNDING)
        return beyond & ~np.isnan(self.rate)


def control_charts(counts: Counts, settings: AlertSettings) -> dict[str, Chart]:
    surveys, finds = counts.surveys.sum(axis=2), counts.finds.sum(axis=2)
    rate = quotient(finds, surveys, np.nan)
    trained = ~np.isnan(rate[:, counts.train])
    months, surveyed, found = (
        values[:, counts.train].sum(axis=1, keepdims=True) for values in (trained, surveys, finds)
    )
    # The sort is stable, so ties stay in order of name.
    order = np.argsort(-surveyed[:, 0], kind="stable")[: np.count_nonzero(surveyed)]
    ranked = [order[counts.characteristic[order] == name] for name in counts.characteristics]

    mean = quotient(np.nansum(rate[:, counts.train], axis=1, keepdims=True), months, np.nan)
    squares = np.nansum((rate[:, counts.train] - mean) ** 2, axis=1, keepdims=True)
    sd = np.sqrt(quotient(squares, months - 1, np.nan))
    sd[sd < ROUNDING] = 0
    high, low = cusum(rate - mean, settings.cusum_k * sd)
    limit = settings.cusum_limit * sd
    largest = np.concatenate([rows[: settings.top] for rows in ranked])

    pooled = quotient(found, surveyed, np.nan)
    reach = settings.p_sigma * np.sqrt(pooled * (1 - pooled) * quotient(months, surveyed))
    lower, upper = np.maximum(pooled - reach, 0), np.minimum(pooled + reach, 1)
    every = np.concatenate(ranked)
    eligible = every[quotient(found, months)[every, 0] > settings.min_np]
    return {
        "cusum": Chart(largest, rate, mean, 0 - limit, limit, high, low),
        "p": Chart(eligible, rate, pooled, lower, upper, rate, rate),
    }


def cusum(departures: Floats, slack: Floats) -> tuple[Floats, Floats]:
    """The high and low sums along each row. They carry unchanged over a missing month."""
    steps = np.nan_to_num([departures - slack, -departures - slack])
    # max(0, previous + step) is the running total less its lowest point so far.
    totals = steps.cumsum(axis=2)
    sums = totals - np.minimum(np.minimum.accumulate(totals, axis=2), 0)
    sums = np.where(np.isnan(slack), np.nan, sums)
    return sums[0], 0 - sums[1]


def chart_table(counts: Counts, charts: dict[str, Chart], settings: AlertSettings) -> pd.DataFrame:
    """control_charts.csv: a row for each chart, series and month, with the constants used."""
    year, month = year_and_month(counts.months)
    period = np.where(np.arange(len(month)) < counts.train.stop, "train", "test")
    parts = []
    for name, chart in charts.items():
        columns = {
            "chart": name,
            "characteristic": counts.characteristic[:, np.newaxis],
            "level": counts.level[:, np.newaxis],
            "year": year,
            "month": month,
            "period": period,
            "svy": counts.surveys.sum(axis=2).astype(np.int64),
            "svylkg": counts.finds.sum(axis=2).astype(np.int64),
            "rate": chart.rate,
            "centre": chart.centre,
            "lower": chart.lower,
            "upper": chart.upper,
            "cusum_high": chart.high if name == "cusum" else np.nan,
            "cusum_low": chart.low if name == "cusum" else np.nan,
            "red": chart.red.astype(np.int64),
            **{constant: getattr(settings, constant) for constant in CONSTANTS},
            "made_by": "rprof",
        }
        shape = chart.rate.shape
        flat = {x: np.broadcast_to(y, shape)[chart.shown].ravel() for x, y in columns.items()}
        parts.append(flat)
    return pd.DataFrame({x: np.concatenate([part[x] for part in parts]) for x in parts[0]})
