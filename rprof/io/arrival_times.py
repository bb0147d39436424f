"""When each passenger on a list arrives, as far as the list says."""

from typing import Any

import numpy as np

from rprof.arrays import SmallInts
from rprof.io.checks import Checker, choice
from rprof.io.dates import day_of_week, read_date_column, times_within
from rprof.io.layout import ColumnType
from rprof.io.times import clock_minutes, nearest_hour, read_times, weekday_number
from rprof.months import year_and_month

WHEN_COLUMNS: dict[str, ColumnType] = {
    "date": read_date_column,
    "weekday": choice(weekday_number, "is not one day of the week"),
    "time": read_times,
    "hour": lambda checker, name: checker.integers(name, 0, 24),
}
WHEN_ALIASES = {
    "date": ("Arrival date", "Date of arrival", "Flight date", "Date time"),
    "weekday": ("Day of week", "DOW"),
    "time": ("ETA", "STA", "Scheduled time", "Arrival time"),
}


def read_when(checker: Checker) -> tuple[SmallInts, SmallInts, SmallInts]:
    """The weekday, the hour and the month of the year. Each counts from 0, and is -1 if unknown."""
    # A characteristic may have one of these names, and is then not a time.
    table = checker.table
    cells = {x: column for x, column in table.cells.items() if x not in table.layout.required}
    weekday = hour = month = np.full(len(table), -1, np.int16)

    def over(usual: SmallInts, better: Any) -> SmallInts:
        return np.where(better < 0, usual, better).astype(np.int16)

    if "weekday" in cells:
        weekday = over(weekday, checker.read("weekday"))
    if "date" in cells:
        number, day = checker.read("date")
        weekday = over(weekday, np.where(day > 0, day_of_week(number, day), -1))
        month = over(month, np.where(number < 0, -1, year_and_month(number)[1] - 1))
        minutes = [clock_minutes(text) for text in times_within(checker, "date")]
        # A column of plain dates may be written with a time of midnight.
        if any(minutes):
            hours = np.array([-1 if x is None else nearest_hour(x) for x in minutes])
            hour = over(hour, hours[cells["date"].codes])
    if "hour" in cells:
        hour = over(hour, checker.read("hour"))
    if "time" in cells:
        clock = checker.read("time")
        hour = over(hour, np.where(clock < 0, -1, nearest_hour(clock)))
    return weekday, hour, month
