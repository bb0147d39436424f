"""What a command brings to the report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rprof.io.codes import unguarded
from rprof.project.records import Record

ROWS_SHOWN = 10
CODES = ("level", "model", "pathway", "characteristic", "group")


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


class Chart(NamedTuple):
    title: str
    lines: dict[str, str]  # each curve as an SVG polyline, in percent


@dataclass
class Section:
    title: str
    source: str  # the file that has it in full
    paragraphs: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by caption
    decision: Decision | None = None  # a section with one comes before the others
    problems: list[str] = field(default_factory=list)  # with the data


def polyline(x: pd.Series, y: pd.Series) -> str:
    return " ".join(f"{100 * a:.1f},{100 - 100 * b:.1f}" for a, b in zip(x, y, strict=True))
