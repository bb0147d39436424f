"""The numbers behind the slider. They are `cutoff`'s own, so the page works nothing out."""

from typing import Any

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.cutoff.summary import origin_of, when

FLIGHTS_SHOWN = 12


def slider_rates(share: float) -> list[float]:
    """Every whole percent up to half of the passengers, or to all for a profile beyond that."""
    return [percent / 100 for percent in range(1, 51 if share <= 0.5 else 101)]


def slider_data(load: ScreeningLoad, share: float) -> dict[str, Any] | None:
    cutoffs = load.cutoffs[load.cutoffs["screen_rate"].isin(slider_rates(share))]
    if cutoffs.empty:
        return None
    cells = load.screening_load
    busy = cells.loc[cells["passengers"] > 0, "hour"]
    cells = cells[cells["hour"].between(busy.min(), busy.max())]
    days, hours = list(cells["weekday"].unique()), cells["hour"].unique().tolist()
    maps = dict(list(cells.groupby("screen_rate")["screened"]))
    heaviest = (
        load.flight_load.drop_duplicates(["screen_rate", "flt"])
        .groupby("screen_rate")
        .head(FLIGHTS_SHOWN)
    )
    flights = dict(list(_flights(heaviest).groupby(heaviest["screen_rate"])))
    cutoffs = cutoffs.assign(busiest=when(cutoffs["busiest_weekday"], cutoffs["busiest_hour"]))
    figures = ["threshold", "screened_share", "screened_per_day", "expected_capture", "busiest"]
    stops = {
        round(100 * row["screen_rate"]): {
            name: row[name] for name in (*figures, "busiest_screened")
        }
        | {
            "cells": maps[row["screen_rate"]].tolist(),  # day by day
            "flights": flights[row["screen_rate"]].to_numpy().tolist(),
        }
        for row in cutoffs.to_dict("records")
    }
    start = min(stops, key=lambda percent: abs(percent - 100 * share))
    return {"days": days, "hours": hours, "stops": stops, "start": start}


def _flights(rows: pd.DataFrame) -> pd.DataFrame:
    words = {"from": origin_of(rows), "when": when(rows["weekday"], rows["hour"])}
    return rows.assign(**words)[["flt", *words, "screened", "passengers", "screened_share"]]
