"""Passengers for a schedule that the volumes do not cover: next season, or new flights."""

import calendar
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rprof.errors import InputError, listed
from rprof.io.airports import countries_of
from rprof.io.grouping import combinations
from rprof.io.volumes import MonthlyArrivals
from rprof.months import month_runs, year_and_month
from rprof.profiling.timetable import Timetable, services_in

COLUMNS = ["flt", "origin_airport", "mix_from", "passengers", "months"]


class Season(NamedTuple):
    arrivals: MonthlyArrivals  # with their schedule
    new_flights: pd.DataFrame
    notes: list[str]


def season_of(
    known: MonthlyArrivals,
    schedule: pd.DataFrame,
    earlier: pd.DataFrame | None,
    countries: dict[str, str],
    *,
    estimate: bool | None,
) -> Season:
    """`earlier` is the schedule that the volumes flew to, if `schedule` is another.

    Left open, `estimate` holds only where the volumes have none of the schedule's months.
    """
    covered = schedule["month"].isin(known.months)
    if not (estimate or (estimate is None and not covered.any())):
        absent = sorted(set(schedule["flt"][covered]) - set(known.columns["flt"].categories))
        note = (
            f"Scheduled with no volumes, and so left out: {listed(absent, 3)}. If they are new "
            "flights, --estimate gives them passengers."
        )
        nothing = pd.DataFrame(columns=COLUMNS)
        return Season(replace(known, schedule=schedule), nothing, [note] * bool(absent))

    wanted = services_in(schedule[schedule["month"] >= known.months[0]])
    if wanted.empty:
        raise InputError(
            f"The schedule ends before the volumes of {month_runs(known.months)} begin. "
            "Check that both cover the same port and months."
        )
    flown = _flown(known, wanted, schedule if earlier is None else earlier)
    names = countries_of({*wanted["airport"], *flown["airport"]}, countries)
    wanted, flown = (x.assign(country=x["airport"].map(names)) for x in (wanted, flown))
    months = sorted(set(wanted["month"]))
    missing = wanted[~_keys(wanted).isin(_keys(flown))]
    rows = _Rows(known)
    parts, new = [rows.of(flown[flown["month"].isin(months)])], []
    for service in missing.to_dict("records"):
        donors, source = _donors(service, flown)
        scale = _scale(service, donors)
        parts.append(rows.like(donors, service["flt"], service["month"], scale))
        if source:
            people = scale * donors["passengers"].sum()
            new.append((service["flt"], service["airport"], source, people, service["month"]))
    ways: Any = {"origin_airport": "last", "mix_from": "last", "passengers": "sum"}
    table = pd.DataFrame(new, columns=COLUMNS).groupby("flt", as_index=False)
    new_flights = table.agg(ways | {"months": month_runs})
    arrivals = rows.arrivals(parts, months, schedule)
    return Season(arrivals, new_flights, _notes(missing, new_flights, flown))


def require_scheduled(timetable: Timetable, arrivals: MonthlyArrivals) -> None:
    if not timetable.scheduled.any():
        raise InputError(
            f"The schedule has none of the volumes' flights in {month_runs(arrivals.months)}. "
            "Check that both cover the same port and months."
        )


def _keys(services: pd.DataFrame) -> pd.Index:
    return pd.MultiIndex.from_frame(services[["flt", "month"]])


def _days(month: int) -> int:
    return calendar.monthrange(*year_and_month(month))[1]


def _flown(known: MonthlyArrivals, wanted: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Each flight's passengers in each month of the volumes, with its seats and landings."""
    rows = pd.DataFrame({"flt": known.columns["flt"], "month": known.month, "n": known.total})
    flown = rows.groupby(["flt", "month"], as_index=False).agg(passengers=("n", "sum"))
    flown = flown[flown["passengers"] > 0].astype({"flt": "str", "month": int})
    then = pd.concat([services_in(earlier), wanted]).drop_duplicates(["flt", "month"])
    flown = flown.merge(then, how="left").assign(days=lambda x: x["month"].map(_days))
    # With no schedule for that month, a flight is taken to have been as large as it is now.
    daily = wanted[["seats", "landings"]].div(wanted["month"].map(_days), axis=0)
    now = daily.groupby(wanted["flt"]).mean().reindex(flown["flt"]).set_axis(flown.index)
    airports = flown["flt"].map(wanted.groupby("flt")["airport"].last())
    guessed = flown["landings"].isna()
    flown.loc[guessed, ["seats", "landings"]] = now.mul(flown["days"], axis=0)[guessed]
    return flown.assign(airport=flown["airport"].fillna(airports).fillna(""), guessed=guessed)


def _donors(service: dict[Any, Any], flown: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The services whose passengers stand in for this one's, and for a new flight, which."""
    sized = flown[flown["landings"].notna()]
    choices = [("", flown[flown["flt"] == service["flt"]])]
    for place in ("airport", "country"):
        if service[place]:
            choices.append((service[place], sized[sized[place] == service[place]]))
    choices.append(("the whole port", sized))
    for source, donors in choices:
        if len(donors):
            # The same month of the latest year, or else the nearest to it in the calendar.
            apart = (donors["month"] - service["month"]) % 12
            month = donors["month"][(apart := np.minimum(apart, 12 - apart)) == apart.min()].max()
            return donors[donors["month"] == month], source
    raise InputError(
        f"The schedule has none of the volumes' flights, so {service['flt']} cannot be estimated. "
        "Check that both cover the same port."
    )


def _scale(service: dict[Any, Any], donors: pd.DataFrame) -> float:
    """The same passengers a seat, or where seats are not known, a landing."""
    size = "landings" if np.isnan([service["seats"], *donors["seats"]]).any() else "seats"
    return float(service[size] / donors[size].sum())


class _Rows:
    """Takes rows of the volumes, to stand for other flights and months."""

    def __init__(self, known: MonthlyArrivals) -> None:
        self.known, flights = known, known.columns["flt"]
        keys = pd.DataFrame({"flt": flights, "month": known.month})
        self._rows: Any = keys.groupby(["flt", "month"]).indices
        others = (getattr(x, "codes", x) for name, x in known.columns.items() if name != "flt")
        self._cohort, self._example = combinations(others, len(known.total))

    def _taken(self, services: pd.DataFrame) -> Any:
        return np.concatenate([np.empty(0, int), *(self._rows[key] for key in _keys(services))])

    def of(self, services: pd.DataFrame) -> tuple[Any, ...]:
        known, rows = self.known, self._taken(services)
        return rows, known.columns["flt"][rows], known.month[rows], known.total[rows]

    def like(self, donors: pd.DataFrame, flt: str, month: int, scale: float) -> tuple[Any, ...]:
        rows = self._taken(donors)
        cohorts, position = np.unique(self._cohort[rows], return_inverse=True)
        total, size = scale * np.bincount(position, self.known.total[rows]), len(cohorts)
        flights = pd.Categorical.from_codes(np.zeros(size, int), pd.Index([flt], dtype="str"))
        return self._example[cohorts], flights, np.full(size, month, np.int16), total

    def arrivals(
        self, parts: list[tuple[Any, ...]], months: list[int], schedule: pd.DataFrame
    ) -> MonthlyArrivals:
        taken, flights, month, total = zip(*parts, strict=True)
        rows = np.concatenate(taken)
        columns = {name: column[rows] for name, column in self.known.columns.items()}
        columns["flt"] = pd.api.types.union_categoricals(list(flights), sort_categories=True)
        when = sum(map(_days, months)), np.concatenate(month), months
        return MonthlyArrivals(columns, np.concatenate(total), *when, self.known.port, schedule)


def _notes(missing: pd.DataFrame, new_flights: pd.DataFrame, flown: pd.DataFrame) -> list[str]:
    notes = []
    if len(again := missing[~missing["flt"].isin(new_flights["flt"])]):
        guessed = flown.loc[flown["flt"].isin(again["flt"]), "guessed"].all()
        size = "a day, since last season's schedule is not here" if guessed else "a seat"
        notes.append(
            f"Passengers are estimated in {month_runs(again['month'])}, where the volumes lack "
            f"them. A known flight keeps its mix, and its passengers {size}."
        )
    if len(new_flights):
        named = new_flights["flt"] + " (as from " + new_flights["mix_from"] + ")"
        notes.append(f"New flights are estimated: {listed(named, 8)}.")
    return notes
