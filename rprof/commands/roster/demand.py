"""Who lands in each hour of the week, in the order in which they would be screened."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rprof.arrays import Floats, Ints, Mask
from rprof.io.grouping import combinations
from rprof.io.volumes import MonthlyArrivals
from rprof.profiling.plan import HOURS
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import log_odds_of, score_columns
from rprof.profiling.season import require_scheduled
from rprof.profiling.threshold import TIE
from rprof.profiling.timetable import Timetable

CELLS = 7 * HOURS
YEAR = 365.25


@dataclass(frozen=True)
class Ladder:
    """Cohorts from the highest risk down. Step k screens the first k groups of equal risk.

    Step 0 holds those who are always screened.
    """

    log_odds: Floats  # of each group
    load: Floats  # by step, and by each case in which it must fit
    caught: Floats  # by step: expected non-compliance a year
    floor: float

    @classmethod
    def of(cls, log_odds: Floats, load: Floats, caught: Floats, floor: float) -> "Ladder":
        """From cohorts in any order. A log-odds of infinity marks the always screened."""
        kept = np.flatnonzero((log_odds > log_odds_of(floor)) & load.any(axis=1))
        order = kept[np.argsort(-log_odds[kept], kind="stable")]
        ranked = np.r_[np.inf, log_odds[order], -np.inf]
        ends = np.flatnonzero(ranked[:-1] > ranked[1:] + TIE)
        loads = np.vstack([np.zeros(load.shape[1]), load[order].cumsum(axis=0)])
        return cls(ranked[ends[1:]], loads[ends], np.r_[0, caught[order].cumsum()][ends], floor)

    @cached_property
    def needed(self) -> Floats:
        """The room that each step takes."""
        return np.asarray(self.load.max(axis=1))

    def fitting(self, room: Any) -> Any:
        """The last step within the room, or step 0."""
        return np.maximum(np.searchsorted(self.needed, room * (1 + 1e-12), side="right") - 1, 0)

    def reach(self, room: Any) -> Any:
        """What the room would catch if a group could be split."""
        return np.interp(room, self.needed, self.caught)

    def threshold(self, step: int, *, closed: bool = False) -> float:
        """Half-way between the last group in and the first one out."""
        if step == len(self.log_odds) and not closed:
            return self.floor
        if step == 0:
            return 1.0
        return float(1 / (1 + np.exp(-self.log_odds[step - 1 : step + 1].mean())))


class Demand:
    """A landing is a flight in one cell, and a cell is one hour of one weekday.

    One plan serves under each policy that is to come, so each is a case in which it must fit.
    `monthly` makes each month a case too, in place of their average.
    """

    def __init__(
        self, profile: Profile, arrivals: MonthlyArrivals, *, monthly: bool, floor: float
    ) -> None:
        assert arrivals.schedule is not None
        self.arrivals, self.monthly, self.floor = arrivals, monthly, floor
        self.timetable = table = Timetable(arrivals, arrivals.schedule)
        require_scheduled(table, arrivals)
        flights, months = arrivals.columns["flt"], len(arrivals.months)

        # Cohorts, flight by flight, with their passengers in each month.
        keys = [getattr(x, "codes", x) for x in (flights, *arrivals.columns.values())]
        cohort, examples = combinations(keys, len(arrivals.total))
        places = cohort * months + table.service_of_row % months
        self.passengers = np.bincount(places, arrivals.total, len(examples) * months).reshape(
            -1, months
        )
        columns = {name: column[examples] for name, column in arrivals.columns.items()}
        self._starts = np.searchsorted(
            flights.codes[examples], np.arange(len(flights.categories) + 1)
        )
        days = profile.policy.turning_days(profile.day)
        scores = [score_columns(replace(profile, as_of=x), columns, len(examples)) for x in days]
        self.scores, self.risk = scores[0], scores[0].risk
        self._overrides = np.column_stack([x.override for x in scores])
        self.expected = float(self.risk @ self.passengers.sum(axis=1) * YEAR / arrivals.days)

        flight, month = np.divmod(table.slot_service, months)
        cell = (table.slots["weekday"] * HOURS + table.slots["hour"]).to_numpy(np.intp)
        flown = table.by_service(arrivals.total)[table.slot_service] > 0
        landings, landing = np.unique((flight * CELLS + cell)[flown], return_inverse=True)
        self.flight, self.cell = np.divmod(landings, CELLS)
        # The share of its flight's passengers that each landing has, in each month.
        self.share = np.zeros((len(landings), months))
        np.add.at(self.share, (landing, month[flown]), table.slot_share[flown])
        self.days = np.repeat(table.occurrences.T, HOURS, axis=0)  # by cell and month

    @property
    def flights(self) -> Any:
        return self.arrivals.columns["flt"].categories[self.flight]

    def _cohorts(self, landing: int) -> slice:
        return slice(*self._starts[self.flight[landing] :][:2])

    def _load(self, landing: int) -> Floats:
        """For each of the flight's cohorts: on one such day, on average or in each month."""
        passengers, days = self.passengers[self._cohorts(landing)], self.days[self.cell[landing]]
        if self.monthly:
            return np.asarray(passengers * (self.share[landing] / days))
        return np.asarray(passengers @ (self.share[landing] / days.sum()))[:, np.newaxis]

    def _ladder(self, cohorts: Ints, load: Floats, yearly: Floats) -> Ladder:
        """`load` has its cases within each policy's. Those whom a policy decides take no step."""
        overrides, log_odds = self._overrides[cohorts], self.scores.log_odds[cohorts]
        caught = yearly * self.risk[cohorts]

        def under(chosen: Any) -> Floats:
            return np.hstack([load * column[:, np.newaxis] for column in chosen.T])

        always, free = overrides > 0, overrides == 0
        return Ladder.of(
            np.r_[np.inf, log_odds],
            np.vstack([(always.T @ load).ravel(), under(free)]),
            np.r_[caught @ always[:, 0], caught * free[:, 0]],
            self.floor,
        )

    def _yearly(self, landing: int) -> Floats:
        passengers = self.passengers[self._cohorts(landing)]
        return np.asarray(passengers @ (self.share[landing] * YEAR / self.arrivals.days))

    def of_cell(self, cell: int) -> Ladder:
        if not (landings := np.flatnonzero(self.cell == cell).tolist()):
            return Ladder(np.zeros(0), np.zeros((1, 1)), np.zeros(1), self.floor)
        cohorts = np.r_[tuple(map(self._cohorts, landings))]
        load, yearly = (np.concatenate(list(map(x, landings))) for x in (self._load, self._yearly))
        return self._ladder(cohorts, load, yearly)

    def of_flight(self, flight: int) -> tuple[Ladder, Ints]:
        """Also a number for each of the ladder's cases. Its remainder by CELLS is the cell."""
        landings = np.flatnonzero(self.flight == flight).tolist()
        load = np.hstack(list(map(self._load, landings)))
        yearly = np.array(list(map(self._yearly, landings))).sum(axis=0)
        ladder = self._ladder(np.r_[self._cohorts(landings[0])], load, yearly)
        shape = self._overrides.shape[1], len(landings), load.shape[1] // len(landings)
        policy, landing, month = np.indices(shape).reshape(3, -1)
        return ladder, (policy * shape[2] + month) * CELLS + self.cell[landings][landing]

    def of_port(self, chosen: Mask) -> Ladder:
        """Today's passengers in all, of the chosen landings, after all who are always screened."""
        shares = np.zeros((2, len(self._starts) - 1, self.share.shape[1]))
        np.add.at(shares, (chosen.astype(int), self.flight), self.share)
        flight = np.repeat(np.arange(shares.shape[1]), np.diff(self._starts))
        others, own = (np.einsum("cm,cm->c", self.passengers, x[flight]) for x in shares)
        override = self._overrides[:, 0]
        load = np.select([override > 0, override == 0], [own + others, own])
        log_odds = np.where(override > 0, np.inf, self.scores.log_odds)
        return Ladder.of(log_odds, load[:, np.newaxis], load * self.risk, self.floor)

    def outcome(self, thresholds: Floats) -> tuple[Floats, Floats, Floats]:
        """For each landing today: its passengers and screened by month, and its catch a year."""
        everyone, screened = np.zeros_like(self.share), np.zeros_like(self.share)
        caught, override = np.zeros(len(thresholds)), self._overrides[:, 0]
        for landing, bar in enumerate(log_odds_of(thresholds)):
            own = self._cohorts(landing)
            screen = np.where(override[own], override[own] > 0, self.scores.log_odds[own] > bar)
            weights = np.array([np.ones(len(screen)), screen, screen * self.risk[own]])
            sums = weights @ self.passengers[own] * self.share[landing]
            everyone[landing], screened[landing], caught[landing] = sums[0], sums[1], sums[2].sum()
        return everyone, screened, caught * YEAR / self.arrivals.days

    def by_cell(self, values: Floats) -> Floats:
        sums = np.zeros((CELLS, *values.shape[1:]))
        np.add.at(sums, self.cell, values)
        return sums
