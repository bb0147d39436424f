"""From a port's demand and its lanes to a plan, and what that is expected to do."""

import hashlib
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, pdtrc, pdtri

from rprof.arrays import Floats
from rprof.commands.roster.budget import Placed, place_lanes
from rprof.commands.roster.demand import CELLS, Demand, Ladder
from rprof.commands.roster.result import Roster
from rprof.commands.roster.settings import RosterSettings
from rprof.errors import SettingsError, listed
from rprof.io.times import WEEKDAYS, hour_name
from rprof.months import month_name
from rprof.profiling.plan import HOURS, Landing, Plan
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import threshold_log_odds
from rprof.profiling.season import Season
from rprof.profiling.threshold import TIE


def room_in(capacity: Any, overflow: float | None) -> Any:
    """The highest mean load that the places may take. A day's count is taken as Poisson."""
    if overflow is None:
        return capacity
    return np.fmin(capacity, pdtri(np.floor(capacity), 1 - overflow))


def place(ports: "list[Planner]", settings: RosterSettings) -> Placed:
    def room_of(lanes: Any) -> Any:
        return room_in(lanes * settings.per_lane, settings.overflow)

    cells = [cell for port in ports for cell in port.cells]
    return place_lanes(cells, settings.lane_hours or 0, room_of, overfill=settings.allow_overfill)


class Planner:
    def __init__(self, profile: Profile, season: Season, settings: RosterSettings) -> None:
        threshold_log_odds(profile)  # which serves for any arrival that is not planned
        self.profile, self.season, self.settings = profile.unplanned, season, settings
        monthly, floor = settings.overflow is not None, settings.floor or 0.0
        self.demand = Demand(self.profile, season.arrivals, monthly=monthly, floor=floor)

    @cached_property
    def cells(self) -> list[Ladder]:
        return list(map(self.demand.of_cell, range(CELLS)))

    def roster(self, given: Floats | None) -> Roster:
        """`given` is the roster, by weekday and hour, unless the settings give the lanes."""
        settings, demand, curve = self.settings, self.demand, None
        capacity: Any
        if given is not None:
            capacity = np.nan_to_num(given.ravel())
        elif settings.lane_hours is None:
            capacity = np.full(CELLS, float(settings.capacity_per_hour or 0))
        else:
            placed = place([self], settings)
            capacity, curve = placed.lanes * (settings.per_lane or 0), curve_of(placed, [self])
        room = room_in(capacity, settings.overflow)
        notes = [*self.season.notes, *self._overfilled(room)]
        thresholds, bound = self._by_flight(room) if settings.per_flight else (None, np.nan)
        steps = zip(self.cells, room, strict=True)
        own = np.array([x.threshold(x.fitting(n), closed=n == 0) for x, n in steps])
        thresholds = own[demand.cell] if thresholds is None else thresholds

        everyone, screened, caught = demand.outcome(thresholds)
        table = self._cells(capacity, room, *map(demand.by_cell, (everyone, screened, caught)))
        table.insert(5, "threshold", np.nan if settings.per_flight else own)
        plan = self._plan(capacity, thresholds, everyone)
        profile = replace(self.profile, plan=plan)
        days = demand.days[demand.cell].sum(axis=1)
        flights = pd.DataFrame(
            {
                "flt": demand.flights,
                **_when(demand.cell),
                "threshold": thresholds,
                "passengers": everyone.sum(axis=1) / days,
                "screened": screened.sum(axis=1) / days,
            }
        )
        gain = self._gain(room, thresholds, screened.sum(), bound)
        notes += self._notes(table, given, everyone.sum())
        table, flights, gain = (x.assign(profile=profile.id) for x in (table, flights, gain))
        new_flights = self.season.new_flights
        return Roster(table, flights, gain, curve, new_flights, tuple(notes), profile, settings)

    def _overfilled(self, room: Floats) -> list[str]:
        excess = np.array([cell.needed[0] for cell in self.cells]) - room * (1 + 1e-12)
        if not (over := np.argsort(-excess, kind="stable")[: (excess > 0).sum()]).size:
            return []
        named = (f"{hour_name(*divmod(x, HOURS))} by {excess[x]:.3g}" for x in over)
        text = f"Those who are always screened overfill {len(over)} hours: {listed(named, 4)}."
        if not self.settings.allow_overfill:
            raise SettingsError(
                f"{text} Open more lanes then, or narrow the always rows of the policy. Or give "
                "--allow-overfill, and nobody else is screened in those hours."
            )
        return [f"{text} Nobody else is screened in those hours."]

    def _by_flight(self, room: Floats) -> tuple[Floats, float]:
        # SciPy's solvers take longer to load than a plan by the hour takes to make.
        from rprof.commands.roster.by_flight import Flight, best_steps

        numbers, position = np.unique(self.demand.flight, return_inverse=True)
        ladders, cases = zip(*map(self.demand.of_flight, numbers), strict=True)
        distinct = np.unique(np.concatenate(cases))
        flights = [
            Flight(ladder, np.searchsorted(distinct, own))
            for ladder, own in zip(ladders, cases, strict=True)
        ]
        always = np.zeros(len(distinct))
        for flight in flights:
            always[flight.cases] += flight.ladder.load[0]
        steps, bound = best_steps(flights, np.maximum(room[distinct % CELLS], always))
        closed = np.bincount(position, room[self.demand.cell] == 0) > 0
        chosen = zip(ladders, steps, closed, strict=True)
        return np.array([x.threshold(k, closed=shut) for x, k, shut in chosen])[position], bound

    def _cells(
        self, capacity: Floats, room: Floats, everyone: Floats, screened: Floats, caught: Floats
    ) -> pd.DataFrame:
        demand, settings = self.demand, self.settings
        daily, days = screened / demand.days, demand.days.sum(axis=1)
        busiest = np.array(list(map(month_name, demand.arrivals.months)))[daily.argmax(axis=1)]

        def change(places: float) -> Floats:
            other = room_in(np.maximum(capacity + places, 0), settings.overflow)
            rooms = zip(self.cells, other, room, strict=True)
            return np.array([abs(cell.reach(a) - cell.reach(b)) for cell, a, b in rooms])

        lane = settings.per_lane
        return pd.DataFrame(
            {
                **_when(np.arange(CELLS)),
                "capacity": capacity,
                "passengers": everyone.sum(axis=1) / days,
                "screened": screened.sum(axis=1) / days,
                "captured": caught / demand.expected,
                "value_of_more": change(1),
                "cost_of_less": change(-1),
                **({"value_of_lane": change(lane), "cost_of_lane": change(-lane)} if lane else {}),
                "finds_per_year": caught,
                "busiest_month": np.where(daily.any(axis=1), busiest, ""),
                "busiest_screened": daily.max(axis=1),
                "overflow_chance": pdtrc(np.floor(capacity), daily.max(axis=1)),
            }
        )

    def _plan(self, capacity: Floats, thresholds: Floats, everyone: Floats) -> Plan:
        demand, settings = self.demand, self.settings
        bits = np.bitwise_or.reduce((everyone > 0) << np.array(demand.arrivals.months) % 12, axis=1)
        # To six figures, so that another machine's rounding gives the same id.
        shares = [float(f"{x:.6g}") for x in everyone.sum(axis=1) / everyone.sum()]
        weekday, hour = np.divmod(demand.cell, HOURS)
        columns = demand.flights, weekday, hour, thresholds, np.array(shares), bits
        landings = tuple(map(Landing, *(column.tolist() for column in columns)))
        if settings.lane_hours is None:
            basis = [f"{capacity.sum():,.0f} places a week"]
        else:
            basis = [f"{settings.lane_hours:,} lane-hours of {settings.per_lane:g} a week"]
        basis += [f"overflow held to {settings.overflow:.3g}"] if settings.overflow else []
        basis += [f"a floor of {settings.floor:.3g}"] if settings.floor else []
        lanes = capacity if settings.lane_hours is None else capacity[:0]
        made_from = hashlib.sha256(repr([lanes.tolist(), [x[:3] for x in landings]]).encode())
        return Plan(landings, settings.per_flight, ", ".join(basis), made_from.hexdigest()[:12])

    def _gain(self, room: Floats, planned: Floats, screened: float, bound: float) -> pd.DataFrame:
        """The plan beside single thresholds, which are excused from the hours that are closed."""
        demand, is_open = self.demand, room[self.demand.cell] > 0
        first_out = [
            cell.log_odds[step]
            for cell, places in zip(self.cells, room, strict=True)
            if places > 0 and (step := cell.fitting(places)) < len(cell.log_odds)
        ]
        fitting = max(expit(max(first_out) + TIE / 2), demand.floor) if first_out else demand.floor
        singles = {
            "one threshold that fits": fitting,
            "one threshold, as many screened": self._screening_as_many(screened, is_open),
            "the profile's threshold": self.profile.threshold or 0.0,
        }
        rows = []
        for name, threshold in {"plan": np.nan, **singles}.items():
            thresholds = planned if name == "plan" else np.where(is_open, threshold, 1.0)
            _, load, caught = demand.outcome(thresholds)
            average = demand.by_cell(load.sum(axis=1)) / demand.days.sum(axis=1)
            worst = (demand.by_cell(load) / demand.days).max(axis=1) if demand.monthly else average
            rows.append(
                {
                    "choice": name,
                    "threshold": threshold,
                    "screened_per_day": load.sum() / demand.arrivals.days,
                    "screened_share": load.sum() / demand.arrivals.total.sum(),
                    "expected_capture": caught.sum() / demand.expected,
                    "finds_per_year": caught.sum(),
                    "hours_overfilled": int((worst > room * (1 + 1e-9)).sum()),
                    "capture_bound": bound / demand.expected if name == "plan" else np.nan,
                }
            )
        return pd.DataFrame(rows)

    def _screening_as_many(self, screened: float, is_open: Any) -> float:
        ladder = self.demand.of_port(is_open)
        return ladder.threshold(ladder.fitting(screened * (1 + 1e-9)))

    def _notes(self, cells: pd.DataFrame, given: Floats | None, scheduled: float) -> list[str]:
        demand, notes = self.demand, []
        total, table = demand.arrivals.total.sum(), demand.timetable
        if (missed := total - scheduled) > 0.5:
            notes.append(
                f"{missed:,.0f} passengers ({missed / total:.2%}) came on flights that the "
                "schedule lacks in that month. They are in no hour's load, nor in the capture."
            )
        if count := table.rows_without_weekday:
            notes.append(
                f"{count:,} rows of the schedule have no weekday, and are taken as daily. A flight "
                "that is not daily will bring more than is planned on its days."
            )
        shut = cells[(cells["capacity"] == 0) & (cells["passengers"] > 0)]
        if len(shut) and self.settings.lane_hours is None:
            notes.append(
                f"{shut['passengers'].sum() / 7:,.1f} passengers a day land in {len(shut)} closed "
                f"hours, such as {hour_name(*divmod(int(shut['passengers'].idxmax()), HOURS))}."
                + " Their flights are screened on no day."
                * self.settings.per_flight
            )
            if given is not None and np.isnan(given[:, -1]).all() and (shut["hour"] == 24).any():
                notes.append("Arrivals from 23:30 are in hour 24, which the roster does not list.")
        return notes


def curve_of(placed: Placed, ports: list[Planner]) -> pd.DataFrame:
    expected = sum(port.demand.expected for port in ports)
    return pd.DataFrame(
        {
            "lane_hours": placed.budgets,
            "expected_capture": placed.caught / expected,
            "finds_per_year": placed.caught,
        }
    )


def _when(cells: Any) -> dict[str, Any]:
    return {"weekday": np.array(WEEKDAYS)[cells // HOURS], "hour": cells % HOURS}
