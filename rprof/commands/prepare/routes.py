"""Flight numbers that moved to another route (the report's §3.2)."""

from itertools import pairwise

import numpy as np
import pandas as pd

from rprof.months import FIRST_YEAR, month_name, month_number

ROUTE_COLUMNS = ["flt", "old_route", "new_route", "first_month", "last_month", "old_flt"]


def find_route_changes(schedule: pd.DataFrame) -> pd.DataFrame:
    """Each spell that a flight spent on a route other than its latest.

    A month with no schedule continues the route before it, and the first route goes back for ever.
    A number that serves two routes in one month is on both, and that is no change.
    """
    named = schedule["route"].astype("str").replace("NA", None)
    routes = named.fillna(schedule["airport"].astype("str"))
    flown = schedule[["flt", "month"]].assign(route=routes).dropna().drop_duplicates()
    varied = flown[flown.groupby("flt")["route"].transform("nunique") > 1]
    spells = []
    for flight, rows in varied.groupby("flt"):
        by_month = rows.groupby("month")["route"].agg(frozenset)
        latest = by_month.iloc[-1]
        firsts, sets = [month_number(FIRST_YEAR, 1), *by_month.index[1:]], list(by_month)
        # A spell ends where the routes differ from the month before.
        starts = [i for i in range(len(sets)) if i == 0 or sets[i] != sets[i - 1]]
        for start, following in pairwise(starts):
            if sets[start].isdisjoint(latest):
                old, new = ("+".join(sorted(names)) for names in (sets[start], latest))
                span = firsts[start], firsts[following] - 1
                spells.append((flight, old, new, *span, f"{flight} ({old})"))
    return pd.DataFrame(spells, columns=ROUTE_COLUMNS)


def separate_old_routes(frame: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """Give the rows of each old spell a flight code of their own."""
    if changes.empty:
        return frame
    flights = frame["flt"].cat
    levels = flights.categories.union(changes["old_flt"].unique().tolist())
    first, last = changes["first_month"].min(), changes["last_month"].max()
    # One row for each flight and one column for each month, with a spare column at each end.
    lookup = np.repeat(levels.get_indexer(flights.categories)[:, np.newaxis], last - first + 3, 1)
    rows = flights.categories.get_indexer(pd.Index(changes["flt"]))
    spans = changes[["first_month", "last_month"]].to_numpy() - first + 1
    codes = levels.get_indexer(pd.Index(changes["old_flt"]))
    for row, (start, end), code in zip(rows, spans, codes, strict=True):
        lookup[row, start : end + 1] = code
    columns = np.clip(frame["month"].to_numpy() - int(first) + 1, 0, lookup.shape[1] - 1)
    renamed = lookup.astype(np.int16)[flights.codes.to_numpy(), columns]
    return frame.assign(flt=pd.Categorical.from_codes(renamed, levels, validate=False))


def route_report(changes: pd.DataFrame, first: int, *, separated: bool) -> pd.DataFrame:
    """The spells from the month `first` on."""
    changes = changes[changes["last_month"] >= first]
    changes = changes.assign(first_month=changes["first_month"].clip(lower=first))
    months = {end: changes[end].map(month_name) for end in ("first_month", "last_month")}
    return changes.assign(**months, old_flt=changes["old_flt" if separated else "flt"]).astype(
        "str"
    )
