"""Passengers for a schedule that the volumes do not cover: next season, or new flights."""

import calendar
from collections import defaultdict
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
LIKENESSES, WHOLE_PORT = ("flt", "airport", "country", "port"), "the whole port"
Service = dict[Any, Any]  # one flight in one month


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
        raise _nothing_in_common(known)
    flown = _flown(known, wanted, schedule if earlier is None else earlier)
    names = countries_of({*wanted["airport"], *flown["airport"]}, countries)
    wanted, flown = (x.assign(country=x["airport"].map(names)) for x in (wanted, flown))
    months = sorted(set(wanted["month"]))
    missing = wanted[~_keys(wanted).isin(_keys(flown))]
    rows, groups = _Rows(known, wanted["flt"]), _by_likeness(flown)
    parts, new = [rows.of(flown[flown["month"].isin(months)].to_dict("records"))], []
    for service in missing.to_dict("records"):
        donors, source = _donors(service, groups)
        scale = _scale(service, donors)
        parts.append(rows.like(donors, service["flt"], service["month"], scale))
        if source:
            people = scale * sum(x["passengers"] for x in donors)
            new.append((service["flt"], service["airport"], source, people, service["month"]))
    ways: Any = {"origin_airport": "last", "mix_from": "last", "passengers": "sum"}
    table = pd.DataFrame(new, columns=COLUMNS).groupby("flt", as_index=False)
    new_flights = table.agg(ways | {"months": month_runs})
    arrivals = rows.arrivals(parts, months, schedule)
    return Season(arrivals, new_flights, _notes(missing, new_flights, flown))


def require_scheduled(timetable: Timetable, arrivals: MonthlyArrivals) -> None:
    if not timetable.scheduled.any():
        raise _nothing_in_common(arrivals)


def _nothing_in_common(arrivals: MonthlyArrivals) -> InputError:
    return InputError(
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


def _by_likeness(flown: pd.DataFrame) -> dict[tuple[str, str], list[Service]]:
    """The services of each flight, and those of known size from each airport and country."""
    groups = defaultdict(list)
    for service in flown.to_dict("records"):
        groups["flt", service["flt"]].append(service)
        for kind in LIKENESSES[1:] if pd.notna(service["landings"]) else ():
            groups[kind, service.get(kind, WHOLE_PORT)].append(service)
    return groups


def _donors(
    service: Service, groups: dict[tuple[str, str], list[Service]]
) -> tuple[list[Service], str]:
    """The services whose passengers stand in for this one's, and for a new flight, which."""

    def distance(month: int) -> tuple[int, int]:
        """The same month of the latest year comes first, and then the nearest in the calendar."""
        return min((month - service["month"]) % 12, (service["month"] - month) % 12), -month

    for kind in LIKENESSES:
        if (name := service.get(kind, WHOLE_PORT)) and (donors := groups.get((kind, name))):
            month = min((x["month"] for x in donors), key=distance)
            return [x for x in donors if x["month"] == month], "" if kind == "flt" else name
    raise InputError(
        f"The schedule has none of the volumes' flights, so {service['flt']} cannot be estimated. "
        "Check that both cover the same port."
    )


def _scale(service: Service, donors: list[Service]) -> float:
    """The same passengers a seat, or where seats are not known, a landing."""
    size = "landings" if np.isnan([x["seats"] for x in (service, *donors)]).any() else "seats"
    return float(service[size] / sum(x[size] for x in donors))


class _Rows:
    """Takes rows of the volumes, to stand for other flights and months."""

    def __init__(self, known: MonthlyArrivals, scheduled: pd.Series) -> None:
        self.known, flights = known, known.columns["flt"]
        self.flights = pd.Index(sorted({*flights.categories, *scheduled}), dtype="str")
        keys = pd.DataFrame({"flt": flights, "month": known.month})
        self._rows: Any = keys.groupby(["flt", "month"]).indices
        others = (getattr(x, "codes", x) for name, x in known.columns.items() if name != "flt")
        self._cohort, self._example = combinations(others, len(known.total))

    def _taken(self, services: list[Service]) -> Any:
        rows = (self._rows[x["flt"], x["month"]] for x in services)
        return np.concatenate([np.empty(0, int), *rows])

    def of(self, services: list[Service]) -> tuple[Any, ...]:
        known, rows = self.known, self._taken(services)
        flights = known.columns["flt"]
        numbers = self.flights.get_indexer(flights.categories)[flights.codes[rows]]
        return rows, numbers, known.month[rows], known.total[rows]

    def like(self, donors: list[Service], flt: str, month: int, scale: float) -> tuple[Any, ...]:
        rows = self._taken(donors)
        cohorts, position = np.unique(self._cohort[rows], return_inverse=True)
        total, size = scale * np.bincount(position, self.known.total[rows]), len(cohorts)
        flights = np.full(size, self.flights.get_loc(flt))
        return self._example[cohorts], flights, np.full(size, month, np.int16), total

    def arrivals(
        self, parts: list[tuple[Any, ...]], months: list[int], schedule: pd.DataFrame
    ) -> MonthlyArrivals:
        taken, flights, month, total = zip(*parts, strict=True)
        rows = np.concatenate(taken)
        columns = {name: column[rows] for name, column in self.known.columns.items()}
        columns["flt"] = pd.Categorical.from_codes(np.concatenate(flights), self.flights)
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
