"""The month of each row, from a year and a month or from a date."""

import calendar
import re
from datetime import date
from typing import NamedTuple

import numpy as np

from rprof.arrays import SmallInts
from rprof.errors import InputError
from rprof.io.checks import Checker
from rprof.io.raw import as_text
from rprof.months import FIRST_YEAR, LAST_YEAR, month_number

DATE_COLUMNS = ("year", "month", "date")
MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], str(number), f"{number:02}", f"{number}.0", f"{number},0")
} | {"sept": 9}
TIME_OF_DAY = re.compile(r"[ t]\d{1,2}:\d\d.*")


class Dates(NamedTuple):
    month: SmallInts  # -1 for a bad cell
    day: SmallInts  # 0 where only the month is known


def read_dates(checker: Checker, order: str | None) -> Dates:
    """`order` is "dmy" or "mdy", for dates such as 01/02/2016 that nothing else settles."""
    cells = checker.table.cells
    if "year" in cells and "month" in cells:
        years = checker.integers("year", FIRST_YEAR, LAST_YEAR)
        months = checker.parsed(
            "month", lambda x: MONTHS.get(x.lower().rstrip(".")), "is not a month"
        )
        numbers = month_number(years, months)
        numbers[(years < 0) | (months < 0)] = -1
        return Dates(numbers, np.zeros(len(numbers), np.int8))
    if name := next((name for name in ("date", "month") if name in cells), None):
        return read_date_column(checker, name, order)
    raise InputError(f"{checker.table.source}: needs Year and Month columns, or a Date column.")


def read_date_column(checker: Checker, name: str, order: str | None) -> Dates:
    index, values = checker.table.cells[name]
    texts = [TIME_OF_DAY.sub("", text.lower()) for text in as_text(values)]
    day_first, month_first = (
        np.array([_parse(text, way) for text in texts], np.int16).reshape(-1, 2)
        for way in ("dmy", "mdy")
    )
    # A column has one order, and a day above 12 shows which.
    votes = int((day_first[:, 0] >= 0).sum() - (month_first[:, 0] >= 0).sum())
    if order is None and votes == 0:
        cause = "could be day first or month first. Give --date-order dmy or mdy"
        checker.flag_values(name, (day_first != month_first).any(axis=1), cause, ambiguous=True)
    chosen = month_first if order == "mdy" or (order is None and votes < 0) else day_first
    checker.flag_values(name, chosen[:, 0] < 0, "is not a date")
    return Dates(chosen[:, 0][index], chosen[:, 1][index])


def _parse(text: str, order: str) -> tuple[int, int]:
    """The month number and the day: 2016-07-31, 31/7/16, 31 Jul 2016, 20160731, Jul-16."""
    compact = re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text)
    parts = list(filter(None, compact.groups())) if compact else re.findall(r"[a-z]+|\d+", text)
    if len(parts) not in (2, 3):
        return -1, 0
    if len(parts[0]) == 4 and parts[0].isdigit():
        year, month, *day = parts
    else:
        *rest, year = parts
        month_leads = rest[0].isalpha() or (order == "mdy" and rest[-1].isdigit())
        month, *day = rest if month_leads else rest[::-1]
    if month not in MONTHS or not "".join([year, *day]).isdecimal() or len(year) not in (2, 4):
        return -1, 0
    first = date(int(year) + 2000 * (len(year) == 2) or 1, MONTHS[month], 1)
    days = calendar.monthrange(first.year, first.month)[1]
    if not FIRST_YEAR <= first.year <= LAST_YEAR or (day and not 1 <= int(day[0][:9]) <= days):
        return -1, 0
    return month_number(first.year, first.month), int(day[0]) if day else 0
