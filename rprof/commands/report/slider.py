"""The numbers behind the load by hour and the slider. They are `cutoff`'s own."""

from typing import Any

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.cutoff.summary import origin_of, when
from rprof.text import daily

FLIGHTS_SHOWN = 12


def slider_rates(share: float) -> list[float]:
    """Every whole percent up to half of the passengers, or to all for a profile beyond that."""
    return [percent / 100 for percent in range(1, 51 if share <= 0.5 else 101)]


def slider_data(load: ScreeningLoad, lanes: pd.DataFrame | None) -> dict[str, Any] | None:
    """A stop for each rate, and one for the profile as it stands, where the slider starts."""
    if (own := load.listed) is None:
        return None
    cells = own.screening_load
    busy = cells[cells["hour"].isin(cells.loc[cells["passengers"] > 0, "hour"])]
    maps = dict(list(load.screening_load.groupby("screen_rate")["screened"]))
    heaviest = load.flight_load.drop_duplicates(["screen_rate", "flt"])
    heaviest = heaviest.groupby("screen_rate").head(FLIGHTS_SHOWN)
    flights = dict(list(_flights(heaviest).groupby(heaviest["screen_rate"])))
    tables = [(maps[rate], flights[rate]) for rate in load.cutoffs["screen_rate"]]
    tables.append(
        (cells["screened"], _flights(own.flight_load.drop_duplicates("flt").head(FLIGHTS_SHOWN)))
    )
    totals = pd.concat([load.cutoffs, own.totals], ignore_index=True)
    totals["busiest"] = when(totals["busiest_weekday"], totals["busiest_hour"])
    stops = [
        {
            "rate": None if pd.isna(row["screen_rate"]) else row["screen_rate"],
            "share": row["screened_share"],
            "capture": row["expected_capture"],
            "effect": f"That is {daily(row['screened_per_day'])} a day, and is expected to capture "
            f"{row['expected_capture']:.1%}.",
            "busiest": f"The busiest hour is {row['busiest']}, with "
            f"{daily(row['busiest_screened'])}.",
            "threshold": f"{row['threshold']:.2%}",
            "cells": screened.to_numpy()[busy.index].tolist(),  # day by day
            "flights": top.to_numpy().tolist(),
        }
        for row, (screened, top) in zip(totals.to_dict("records"), tables, strict=True)
    ]
    stops.sort(key=lambda stop: stop["rate"] or stop["share"])
    capacity = None
    if lanes is not None and lanes["weekday"].isin(busy["weekday"]).any():
        places = busy.merge(lanes, "left", ["weekday", "hour"])["capacity"]
        capacity = places.fillna(0).tolist()
    return {
        "days": list(busy["weekday"].unique()),
        "hours": busy["hour"].unique().tolist(),
        "capacity": capacity,
        "stops": stops,
        "start": [stop["rate"] for stop in stops].index(None),
        "planned": bool(load.profile.plan),
    }


def _flights(rows: pd.DataFrame) -> pd.DataFrame:
    words = {"from": origin_of(rows), "when": when(rows["weekday"], rows["hour"])}
    return rows.assign(**words)[["flt", *words, "screened", "passengers", "screened_share"]]
