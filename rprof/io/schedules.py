"""Flight schedules (the report's Table 3.3), read and written."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rprof.io.checks import Checker
from rprof.io.codes import ungrouped
from rprof.io.cohorts import read_flights
from rprof.io.dates import DATE_COLUMNS, read_date_column, read_dates
from rprof.io.layout import Layout
from rprof.months import month_name, year_and_month
from rprof.names import ALIASES

# The schedule's Citizenship column holds the origin airport.
PLACES = {"airport": "Citizenship", "via": "Via", "destination": "Dest", "route": "Rte"}
SCHEDULE_LAYOUT = Layout(
    ["flt", "ETA"],
    ["port", *DATE_COLUMNS, "carrier", "Seatsin", "Weekday", *PLACES.values()],
    ALIASES
    | {
        "Citizenship": ("Origin", "Origin airport"),
        "Seatsin": ("Seats",),
        "Rte": ("Route",),
        "Weekday": ("Days", "Days of operation", "Day of week", "DOW", "Day"),
    },
)
CARRIER_AND_NUMBER = r"^([A-Z]{2,3}|[A-Z][1-9]|[1-9][A-Z])([1-9]\d*[A-Z]?(?: \(.*\))?)$"
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAYS = tuple(f"{number}-{name[:3].title()}" for number, name in enumerate(DAY_NAMES, 1))


def read_schedule(checker: Checker, date_order: str | None) -> dict[str, Any]:
    """`weekdays` has a bit for each day, Monday lowest. It and `day` are 0 where not given."""
    cells, rows = checker.table.cells, len(checker.table)
    dated = "date" in cells
    dates = (
        read_date_column(checker, "date", date_order) if dated else read_dates(checker, date_order)
    )
    columns: dict[str, Any] = {
        "month": dates.month,
        "day": dates.day,
        "flt": read_flights(checker),
        "minutes": checker.parsed("ETA", _minutes, "is not a time such as 605 or 06:05"),
        "weekdays": np.zeros(rows, np.int16),
        "seats": np.full(rows, np.nan),
    }
    if "Weekday" in cells and not dates.day.all():
        columns["weekdays"] = checker.parsed("Weekday", _weekdays, "is not a day of the week")
    if "Seatsin" in cells:
        columns["seats"] = checker.numbers("Seatsin", 0, 10_000, blank_ok=True)
    nowhere = pd.Categorical.from_codes(np.full(rows, -1), pd.Index([], dtype="str"))
    for name, column in PLACES.items():
        columns[name] = checker.codes(column, blank_ok=True) if column in cells else nowhere
    return columns


def one_row_per_weekday(schedule: pd.DataFrame) -> pd.DataFrame:
    """Adds `weekday`, from 0 for Monday, or -1 where the row names none."""
    masks = schedule["weekdays"].to_numpy()[:, np.newaxis]
    rows, columns = np.nonzero(np.hstack([masks == 0, masks >> np.arange(7) & 1]))
    return schedule.take(rows).assign(weekday=columns - 1)


def schedule_table(schedule: pd.DataFrame, port: str) -> pd.DataFrame:
    """sad_all.csv."""
    schedule = one_row_per_weekday(schedule).reset_index(drop=True)
    years, months = year_and_month(schedule["month"])
    flights = schedule["flt"].cat
    parts = flights.categories.str.extract(CARRIER_AND_NUMBER)
    carriers, numbers = parts[0], parts[1].fillna(pd.Series(flights.categories))
    table = pd.DataFrame(
        {
            "Yr": years,
            "Mth": months,
            "Port": port,
            "Carr": pd.Categorical(carriers)[flights.codes.to_numpy()],
            "Flt": pd.Categorical(numbers)[flights.codes.to_numpy()],
            "Citizenship": schedule["airport"],
            "Via": schedule["via"],
            "Dest": schedule["destination"],
            "ETA": schedule["minutes"] // 60 * 100 + schedule["minutes"] % 60,
            "Seatsin": schedule["seats"].round().astype("Int64"),
            "Rte": schedule["route"],
        }
    )
    if schedule["weekdays"].any():
        table["Weekday"] = pd.Categorical.from_codes(schedule["weekday"], pd.Index(WEEKDAYS))
    if schedule["day"].any():
        days = schedule["day"].map(lambda day: f"-{day:02}" if day else "")
        table["Date"] = schedule["month"].map(month_name) + days
    return table


def _minutes(text: str) -> int | None:
    """After midnight, from 605, 0605, 6:05, 06:05:00 or 6:05 pm."""
    pattern = r"(\d{1,2}(?=[:.]?\d\d))?[:.]?(\d{1,2})(?::\d\d)? ?([ap]m)?"
    if not (time := re.fullmatch(pattern, ungrouped(text).lower())):
        return None
    hours, minutes = int(time[1] or 0), int(time[2])
    if time[3]:
        if not time[1] or hours > 12:
            return None
        hours = hours % 12 + 12 * (time[3] == "pm")
    return 60 * hours + minutes if minutes < 60 and 60 * hours + minutes <= 1440 else None


def _weekdays(text: str) -> int | None:
    """From Mon, Monday, 1-Mon, 1, "Mon Wed", Mon-Fri, 135, 1.3.5.. or Daily. A blank gives 0."""
    text = re.sub(r"[1-7]-(?=[a-z])", "", text.lower())
    if text in ("", "na"):
        return 0
    if text == "daily":
        return 0b1111111
    if re.fullmatch(r"[1-7]-[1-7]", text):  # a range, or two days with a gap?
        return None
    if re.fullmatch(r"[-0-7 ._,/]+", text):
        digits = re.findall("[1-7]", text)
        return sum({1 << int(digit) - 1 for digit in digits}) or None
    mask = 0
    for run in re.split(r"[ ,;/]+", re.sub(r" ?- ?| to ", "-", text)):
        ends = [_day_number(word) for word in run.split("-")]
        if len(ends) > 2 or min(ends) < 0:
            return None
        mask |= sum(1 << (ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return mask


def _day_number(word: str) -> int:
    days = [i for i, name in enumerate(DAY_NAMES) if word and name.startswith(word.rstrip("."))]
    return days[0] if len(days) == 1 else -1
