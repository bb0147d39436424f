"""Sharing each flight's monthly passengers over its scheduled arrivals."""

import calendar

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.io.dates import day_of_week
from rprof.io.schedules import one_row_per_weekday
from rprof.io.times import WEEKDAYS, nearest_hour
from rprof.io.volumes import MonthlyArrivals
from rprof.months import year_and_month
from rprof.profiling.plan import HOURS

AVERAGE_DAY = "average day"


def weekdays_in(months: Ints) -> Ints:
    """How many Mondays, Tuesdays and so on each month has."""
    ranges = np.array([calendar.monthrange(*year_and_month(m)) for m in months], int).reshape(-1, 2)
    first_weekday, length = ranges[:, :1], ranges[:, 1:]
    return np.asarray((length - (np.arange(7) - first_weekday) % 7 + 6) // 7)


def _by_weekday(schedule: pd.DataFrame) -> pd.DataFrame:
    """A row for each weekday, with its `landings` in the month and their `seats` in all."""
    by_date = 2 ** day_of_week(schedule["month"].to_numpy(), schedule["day"].to_numpy())
    kinds = [schedule["day"] > 0, schedule["weekdays"] == 0]
    weekdays = np.select(kinds, [by_date, 0b1111111], schedule["weekdays"])
    slots = one_row_per_weekday(schedule.assign(weekdays=weekdays)).reset_index(drop=True)
    months, position = np.unique(slots["month"], return_inverse=True)
    count = np.where(slots["day"] > 0, 1, weekdays_in(months)[position, slots["weekday"]])
    seats = slots["seats"].where(slots["seats"] > 0)
    seats = seats.fillna(seats.groupby([slots["flt"], slots["month"]]).transform("mean"))
    return slots.assign(landings=count, seats=count * seats)


def services_in(schedule: pd.DataFrame) -> pd.DataFrame:
    """Each flight in each month: its airport, its landings, and its seats if they are known."""
    slots = _by_weekday(schedule).astype({"flt": "str", "airport": "str", "month": int})
    services = slots.groupby(["flt", "month"])
    sums = services[["landings", "seats"]].sum(min_count=1)
    return sums.assign(airport=services["airport"].last().fillna("")).reset_index()


class Timetable:
    """Spreads any count that is held row by row in `arrivals` over weekdays and hours."""

    def __init__(self, arrivals: MonthlyArrivals, schedule: pd.DataFrame) -> None:
        months, flights = np.array(arrivals.months), arrivals.columns["flt"]
        flight = flights.categories.get_indexer(schedule["flt"].astype("str"))
        slots = schedule.assign(flight=flight)[(flight >= 0) & schedule["month"].isin(months)]
        undated = (slots["day"] == 0) & (slots["weekdays"] == 0)
        self.has_weekdays = not undated.all()
        self.rows_without_weekday = int(undated.sum())
        slots, occurrences = _by_weekday(slots), weekdays_in(months)
        service = slots["flight"] * len(months) + np.searchsorted(months, slots["month"])
        weight = slots["seats"].fillna(slots["landings"])

        self.columns = WEEKDAYS if self.has_weekdays else (AVERAGE_DAY,)
        self.days = (
            occurrences.sum(axis=0) if self.has_weekdays else occurrences.sum(keepdims=True)[0]
        )
        column = slots["weekday"] * self.has_weekdays
        self.slots = slots[["flt", "airport", "weekday"]].assign(
            column=column,
            hour=nearest_hour(slots["minutes"]),
        )
        self.occurrences = occurrences
        self.slot_service = service.to_numpy()
        # Of its service's passengers: in all, and on an average such weekday.
        self.slot_share = (weight / weight.groupby(service).transform("sum")).to_numpy()
        self.daily_share = self.slot_share / self.days[column]
        self._services = len(flights.categories) * len(months)
        position = np.searchsorted(months, np.arange(months[-1] + 1))
        self.service_of_row = flights.codes.astype(np.intp) * len(months) + position[arrivals.month]
        self.scheduled = np.isin(np.arange(self._services), self.slot_service)

    def by_service(self, counts: Floats) -> Floats:
        """A service is one flight in one month."""
        return np.asarray(np.bincount(self.service_of_row, counts, self._services), dtype=float)

    def by_service_up_to(self, counts: Floats, stage: Ints, stages: int) -> Floats:
        """`by_service` for the rows of the first stage, then of the first two, and so on."""
        keys = stage * self._services + self.service_of_row
        sums = np.bincount(keys, counts, (stages + 1) * self._services)
        return np.asarray(sums.reshape(stages + 1, -1)[:-1].cumsum(axis=0), dtype=float)

    def by_slot(self, by_service: Floats) -> Floats:
        """Per average such weekday, for each row of `slots`."""
        return np.asarray(by_service[self.slot_service] * self.daily_share)

    def cells(self, by_slot: Floats) -> Floats:
        """The heat map, with a row for each weekday and a column for each hour."""
        cell = (self.slots["column"] * HOURS + self.slots["hour"]).to_numpy(dtype=np.intp)
        sums = np.bincount(cell, by_slot, len(self.columns) * HOURS)
        return np.asarray(sums, dtype=float).reshape(-1, HOURS)
