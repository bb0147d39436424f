"""The month of each row, from a year and a month or from a date."""

import calendar
import re
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats, SmallInts
from rprof.errors import InputError
from rprof.io.checks import Checker, choice
from rprof.io.conventions import Verdict, settle
from rprof.io.layout import ColumnType
from rprof.io.raw import as_text
from rprof.months import FIRST_YEAR, LAST_YEAR, month_number
from rprof.settings.reading import reading_settings

MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], str(number), f"{number:02}", f"{number}.0", f"{number},0")
} | {"sept": 9}
TIME_OF_DAY = r",?[ t][0-9]{1,2}:[0-9]{2}.*"
ORNAMENT = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(st|nd|rd|th)\b")
EXCEL_EPOCH = date(1899, 12, 30)


class Dates(NamedTuple):
    month: SmallInts  # -1 for a bad cell
    day: SmallInts  # 0 where only the month is known


def day_of_week(month: SmallInts, day: SmallInts) -> SmallInts:
    """From 0 for Monday."""
    firsts = (month.astype(int) - month_number(1970, 1)).astype("datetime64[M]")
    return np.asarray((firsts.astype("datetime64[D]").astype(int) + day + 2) % 7)  # from a Thursday


def read_dates(checker: Checker) -> Dates:
    cells = checker.table.cells
    if "year" in cells and "month" in cells:
        years = DATE_COLUMNS["year"](checker, "year")
        months = DATE_COLUMNS["month"](checker, "month")
        numbers = month_number(years, months)
        numbers[(years < 0) | (months < 0)] = -1
        return Dates(numbers, np.zeros(len(numbers), np.int8))
    if name := next((name for name in ("date", "month") if name in cells), None):
        return read_date_column(checker, name)
    raise InputError(f"{checker.table.source}: needs Year and Month columns, or a Date column.")


def read_date_column(checker: Checker, name: str, *, blank_ok: bool = False) -> Dates:
    cells, order = checker.table.cells[name], reading_settings().date_order
    local = _in_local_time(checker, name).str.lower().str.replace(TIME_OF_DAY, "", regex=True)
    index, texts = pd.factorize(local)
    day_first, month_first = (
        np.array([_parse(text, way) for text in texts], float)[index] for way in ("dmy", "mdy")
    )
    unread = np.isnan(day_first) & np.isnan(month_first)
    if order:
        verdict = Verdict(month_first if order == "mdy" else day_first, np.zeros_like(unread))
        unread = np.isnan(verdict.values)
    else:
        verdict = settle(day_first, month_first, cells.rows())
    doubt = "leaves open whether dates are day first or month first. Give --date-order dmy or mdy"
    checker.flag_values(name, verdict.suspect, doubt, ambiguous=verdict.unsettled)
    checker.flag_values(name, unread & ~(blank_ok & (local == "").to_numpy()), "is not a date")
    _flag_swapped(checker, name, day_first, month_first)
    month, day = np.divmod(np.nan_to_num(verdict.values, nan=-32), 32)
    return Dates(month.astype(np.int16)[cells.codes], day.astype(np.int16)[cells.codes])


def times_within(checker: Checker, name: str) -> pd.Series:
    """The time of day that each distinct date has after it, or ""."""
    clock = r"[ t]([0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[ap]m)?)"
    local = _in_local_time(Checker(checker.table, totals=False), name).str.lower()
    return local.str.extract(clock, expand=False).fillna("")


def _in_local_time(checker: Checker, name: str) -> pd.Series:
    """Each distinct value as text. A time in UTC may belong to the next day, and so month."""
    text, zone = as_text(checker.table.cells[name].values), reading_settings().time_zone
    if not zone:
        utc = text.str.contains(r":[0-9.]+ ?(?:Z|UTC|GMT|\+00:?(?:00)?)$")
        timed = (utc & ~text.str.contains("[ T]00:00:00")).to_numpy()  # midnight is a plain date
        cause = "is in UTC. Give the port's zone, such as --time-zone Australia/Sydney"
        checker.flag_values(name, timed, cause, ambiguous=True)
        return text
    zoned = text.str.contains(r":[0-9.]+ ?(?:Z|UTC|GMT|[-+][0-9]{2}:?(?:[0-9]{2})?)$")
    iso = text[zoned].str.replace(" ?(UTC|GMT)$", "Z", regex=True)
    times = pd.to_datetime(iso, utc=True, format="ISO8601", errors="coerce")
    return text.mask(zoned, as_text(times.dt.tz_convert(zone).dt.tz_localize(None)))


def _flag_swapped(checker: Checker, name: str, day_first: Floats, month_first: Floats) -> None:
    """Excel, set to the other order, makes swapped dates of days 1 to 12 and text of the rest."""
    values = checker.table.cells[name].values
    if values.dtype == object:
        typed = values.map(lambda value: isinstance(value, date)).to_numpy(bool)
        left_as_text = np.isnan(day_first) != np.isnan(month_first)
        if left_as_text.any() and not (day_first[typed] % 32 > 12).any():
            cause = (
                "is a date cell up to the 12th and text after it, so Excel has swapped days and "
                "months. Use the file that this workbook was made from"
            )
            checker.flag_values(name, typed, cause, ambiguous=True)


def _parse(text: str, order: str) -> int | None:
    """32 × the month's number + the day: 2016-07-31, 31/7/16, 31 Jul 2016, 20160731, Jul-16."""
    if serial := re.fullmatch(r"(\d{5})([.,]\d+)?", text):  # as Excel counts days
        text = str(EXCEL_EPOCH + timedelta(int(serial[1])))
    compact = re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text)
    words = re.findall(r"[a-z]+|\d+|[^-/., ]", ORNAMENT.sub("", text))
    parts = list(filter(None, compact.groups())) if compact else words
    if len(parts) not in (2, 3):
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        year, month, *day = parts
    else:
        *rest, year = parts
        month_leads = rest[0].isalpha() or (order == "mdy" and rest[-1].isdigit())
        month, *day = rest if month_leads else rest[::-1]
    if month not in MONTHS or not "".join([year, *day]).isdecimal() or len(year) not in (2, 4):
        return None
    if not day and len(year) == 2 and month.isdigit():  # 05/02 may be a day with no year
        return None
    first = date(int(year) + 2000 * (len(year) == 2) or 1, MONTHS[month], 1)
    days = calendar.monthrange(first.year, first.month)[1]
    if not FIRST_YEAR <= first.year <= LAST_YEAR or (day and not 1 <= int(day[0][:9]) <= days):
        return None
    return int(32 * month_number(first.year, first.month) + (int(day[0]) if day else 0))


DATE_COLUMNS: dict[str, ColumnType] = {
    "year": partial(Checker.integers, low=FIRST_YEAR, high=LAST_YEAR),
    "month": choice(lambda text: MONTHS.get(text.lower().rstrip(".")), "is not a month"),
    "date": read_date_column,
}
