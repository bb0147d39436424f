"""What a command brings to the report.

Its `section.py` has `section(shown)`, and a `READER` that says in which part of the page it stands.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rprof.io.codes import unguarded
from rprof.project.records import Record

ROWS_SHOWN = 10
CODES = ("level", "model", "pathway", "characteristic", "group")
SHIFT_MANAGER, PORT_MANAGER, DIRECTOR = "shift", "port", "director"
AUDITOR, INSPECTOR = "auditor", "imports"
INTERVAL = {"95% interval": "The range in which the true figure very probably lies."}
POINTS = {"Points": "The gap between two percentages: 27% is 2 points more than 25%."}


class Shown(NamedTuple):
    """A result that is current, so its files are just as rprof wrote them."""

    folder: Path
    record: Record

    def table(self, place: Path) -> pd.DataFrame:
        converters = dict.fromkeys(CODES, unguarded)
        return pd.read_csv(
            self.folder / place, keep_default_na=False, na_values=[""], converters=converters
        )


class Decision(NamedTuple):
    """A card at the top of the page."""

    question: str
    answer: str
    detail: str
    tone: str = ""  # calm, caution or alarm
    estimate: tuple[float, ...] = ()  # a rate as promised, as delivered, and its interval


class Chart(NamedTuple):
    title: str
    lines: dict[str, str]  # each curve as an SVG polyline, in percent


class Intervals(NamedTuple):
    """What was expected against what was observed, as a table with a bar for each interval."""

    title: str
    headings: tuple[str, str, str]  # of the label, the expected and the observed
    rows: pd.DataFrame  # label, expected, observed, lower, upper
    form: str  # of each number


@dataclass
class Section:
    title: str
    source: str  # the file in output_data that has it in full, if one does
    paragraphs: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by caption
    decision: Decision | None = None  # a section with one comes before the others
    problems: list[str] = field(default_factory=list)  # with the data
    intervals: list[Intervals] = field(default_factory=list)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)  # tables that start folded
    terms: dict[str, str] = field(default_factory=dict)  # each explained, under the section
    lanes: pd.DataFrame | None = None  # weekday, hour, capacity: for the load by hour
    stale: str = ""  # why it is out of date


def polyline(x: pd.Series, y: pd.Series) -> str:
    return " ".join(f"{100 * a:.1f},{100 - 100 * b:.1f}" for a, b in zip(x, y, strict=True))
