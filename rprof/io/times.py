"""Times of day and days of the week, as timetables write them."""

import re
from typing import Any

import numpy as np

from rprof.arrays import SmallInts
from rprof.io.checks import Checker
from rprof.io.codes import ungrouped
from rprof.io.conventions import settle
from rprof.io.raw import as_text

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAYS = tuple(f"{number}-{name[:3].title()}" for number, name in enumerate(DAY_NAMES, 1))
CLOCK = re.compile(
    r"(?:(\d\d?)[:.h]?(?=\d\d))?(\d\d?)(?:(?<=:\d\d):[0-5]\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)?"
)


def read_times(checker: Checker, name: str) -> SmallInts:
    """Minutes after midnight, or -1. Excel exports 06:00 as 0.25, which could also be 00:25."""
    cells = checker.table.cells[name]
    texts = as_text(cells.values).str.lower()
    clock = np.array([clock_minutes(text) for text in texts], float)
    fraction = np.array([_fraction_minutes(text) for text in texts], float)
    # Only a time with a point in it, such as 6.05, says anything about the others that have one.
    pointed = texts.str.fullmatch(r"[0-9]{1,2}[.,][0-9]{2}").to_numpy()
    either = np.where(pointed | ~np.isnan(fraction), fraction, clock)
    minutes, suspect, unsettled = settle(clock, either, cells.rows())
    doubt = "could be hours and minutes, or a fraction of a day. Write every time like 06:05"
    checker.flag_values(name, suspect, doubt, ambiguous=unsettled)
    unread = np.isnan(clock) & np.isnan(fraction)
    checker.flag_values(name, unread, "is not a time such as 605 or 06:05")
    return np.asarray(np.nan_to_num(minutes, nan=-1).astype(np.int16)[cells.codes])


def clock_minutes(text: str) -> int | None:
    """From 605, 0605, 6:05, 6.05, 06:05:00 or 6:05 pm."""
    if not (time := CLOCK.fullmatch(ungrouped(text))):
        return None
    hours, minutes = int(time[1] or 0), int(time[2])
    if time[3]:
        hours, minutes = (hours, minutes) if time[1] else (minutes, 0)
        if hours > 12:
            return None
        hours = hours % 12 + 12 * (time[3] == "p")
    return 60 * hours + minutes if minutes < 60 and 60 * hours + minutes <= 1440 else None


def nearest_hour(minutes: Any) -> Any:
    """Half up, so 23:30 onward is hour 24 of the same day."""
    return (minutes + 30) // 60


def hour_name(weekday: int, hour: int) -> str:
    return f"{DAY_NAMES[weekday][:3].title()} {hour:02}:00"


def _fraction_minutes(text: str) -> int | None:
    fraction = re.fullmatch(r"0(?:[.,]\d+)?", text)
    return round(1440 * float(text.replace(",", "."))) if fraction else None


def weekday_bits(text: str) -> int | None:
    """A bit for each day, with Monday lowest, or 0 for a blank.

    From Mon, Monday, 1-Mon, 1, "Mon Wed", Mon-Fri, 1-5,7, 135, 1.3.5.., 1010100 or Daily.
    """
    text = re.sub(r"[1-7]-(?=[a-z])|(?<=\d)[.,]0$", "", text.lower())
    if text in ("", "na"):
        return 0
    if text == "daily":
        return 0b1111111
    if re.fullmatch("[01]{7}", text):
        return int(text[::-1], 2) or None
    # Each day in its own place. A spreadsheet drops the leading zeros of 0030500.
    places = text.zfill(7) if text.isdigit() and "0" in text else text
    fillers = {mark for day, mark in enumerate(places, 1) if mark != str(day)}
    if len(places) <= 7 and (fillers == {"0"} or (fillers == {"-"} and len(places) > 3)):
        return sum(1 << day for day, mark in enumerate(places) if mark not in fillers) or None
    days: list[int] = []
    for run in re.findall(r"[^ ,;/&._]+", re.sub(r"\.? ?[-–] ?| to ", "-", text)):
        ends = [_day_number(word) for word in (run if run.isdigit() else run.split("-"))]
        if min(ends) < 0 or (len(ends) > 2 and not run.isdigit()):
            return None
        span = range(ends[0], ends[0] + (ends[-1] - ends[0]) % 7 + 1)
        days += ends if run.isdigit() else [day % 7 for day in span]
    # A repeat is no list of days: 11 is what a spreadsheet leaves of 0000011.
    return sum(1 << day for day in days) if days and len(set(days)) == len(days) else None


def weekday_number(text: str) -> int | None:
    """From 0 for Monday, for a text that names one day."""
    bits = weekday_bits(text) or 0
    return bits.bit_length() - 1 if bits.bit_count() == 1 else None


def _day_number(word: str) -> int:
    days = [i for i, day in enumerate(DAY_NAMES) if word == str(i + 1) or day.startswith(word)]
    return days[0] if len(days) == 1 else -1
