"""Flight schedules (the report's Table 3.3), read and written."""

from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import SmallInts
from rprof.io.checks import CODE, CODE_OR_BLANK, Checker, choice, number
from rprof.io.cohorts import read_flights
from rprof.io.dates import DATE_COLUMNS, day_of_week, read_dates
from rprof.io.layout import Layout
from rprof.io.times import WEEKDAYS, read_times, weekday_bits
from rprof.months import month_name, month_number, year_and_month
from rprof.names import ALIASES


def _day(text: str) -> int | None:
    """In a column headed Day, a number is a day of the month. Named weekdays count in 32s."""
    if text[:1].isdigit() and not text[-1].isalpha():
        return int(text) if text.isdecimal() and 1 <= int(text[:9]) <= 31 else None
    return (bits := weekday_bits(text)) and 32 * bits


# The schedule's Citizenship column holds the origin airport.
PLACES = {"airport": "Citizenship", "via": "Via", "destination": "Dest", "route": "Rte"}
SCHEDULE_LAYOUT = Layout(
    {"flt": read_flights, "ETA": read_times},
    {
        "port": CODE,
        **DATE_COLUMNS,
        "Weekday": choice(weekday_bits, "is not days of the week, such as Mon-Fri or 1.3.5.."),
        "Day": choice(_day, "is not a day of the month, or the name of a weekday"),
        "Seatsin": number(0, 10_000, blank_ok=True),
        **dict.fromkeys(["carrier", *PLACES.values()], CODE_OR_BLANK),
    },
    ALIASES
    | {
        "Citizenship": ("Origin", "Origin airport"),
        "Seatsin": ("Seats",),
        "Rte": ("Route",),
        "Weekday": ("Days", "Days of operation", "Day of week", "DOW"),
    },
)
CARRIER_AND_NUMBER = r"^([A-Z]{2,3}|[A-Z][1-9]|[1-9][A-Z])([1-9]\d*[A-Z]?(?: \(.*\))?)$"


def read_schedule(checker: Checker) -> dict[str, Any]:
    """`weekdays` has a bit for each day, Monday lowest. It and `day` are 0 where not given."""
    cells, rows = checker.table.cells, len(checker.table)
    month, day = checker.read("date") if "date" in cells else read_dates(checker)
    weekdays = checker.read("Weekday") if "Weekday" in cells else np.zeros(rows, np.int16)
    if "Day" in cells:
        named, numbered = np.divmod(np.maximum(checker.read("Day"), 0), 32)
        day, weekdays = np.where(day > 0, day, numbered), np.where(weekdays, weekdays, named)
    _flag_contradictions(checker, month, day, weekdays)
    columns = {
        "month": month,
        "day": day,
        "flt": checker.read("flt"),
        "minutes": checker.read("ETA"),
        "weekdays": weekdays * (day == 0),
        "seats": checker.read("Seatsin") if "Seatsin" in cells else np.full(rows, np.nan),
    }
    nowhere = pd.Categorical.from_codes(np.full(rows, -1), pd.Index([], dtype="str"))
    return columns | {x: checker.read(c) if c in cells else nowhere for x, c in PLACES.items()}


def _flag_contradictions(
    checker: Checker, month: SmallInts, day: SmallInts, weekdays: SmallInts
) -> None:
    shown = [name for name in ("date", "month", "Day", "Weekday") if name in checker.table.cells]
    months = (month.astype(int) - month_number(1970, 1)).astype("datetime64[M]")
    dates, dated = months.astype("datetime64[D]") + (day - 1), (day > 0) & (month >= 0)
    checker.flag(dated & (dates.astype(months.dtype) != months), "there is no such day", *shown)
    own = 1 << day_of_week(month, day)
    # Excel keeps Feb-18 as 1 February, so dates that are all the 1st may stand for months.
    firsts = bool((day[dated] == 1).all())
    differs = weekdays != own if firsts else weekdays & own == 0
    cause = "the date and the days of the week disagree. For a whole month, give Yr and Mth"
    checker.flag(dated & (weekdays > 0) & differs, cause, *shown, ambiguous=firsts)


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
