"""What a report is made from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.profiling.outlook import Outlook
from rprof.profiling.profile import Profile
from rprof.project.history import Adoption
from rprof.project.records import Record
from rprof.sections import Decision, Section

INPUTS, DRAFT = "The prepared data", "The draft"
STALE = "Out of date"


class Port(NamedTuple):
    """A row of the national page, from the record of the port's own page."""

    folder: str
    brief: dict[str, Any]  # empty where its page could not be written
    trouble: str = ""


@dataclass
class Findings:
    """Any part may be missing."""

    path: Path
    port: str
    simulated: bool = False
    periods: dict[str, str] = field(default_factory=dict)
    profile: Profile | None = None
    adoption: Adoption | None = None
    next_step: str = ""
    outlook: Outlook | None = None
    load: ScreeningLoad | None = None  # at every stop of the slider
    lanes: pd.DataFrame | None = None
    rules: dict[str, Any] | None = None  # for the look-up, the list and the sheets
    sections: list[tuple[str, Section]] = field(default_factory=list)  # each with its reader
    decisions: dict[str, Decision] = field(default_factory=dict)  # the sections', by question
    records: dict[str, Record] = field(default_factory=dict)  # the current ones, by name
    problems: list[str] = field(default_factory=list)
    stale: dict[str, str] = field(default_factory=dict)  # each part that is out of date, and why
    failed: list[str] = field(default_factory=list)  # in the run that wrote the page
    absent: dict[str, str] = field(default_factory=dict)  # each part that is left out, and why
    ports: list[Port] = field(default_factory=list)

    @property
    def list_is_stale(self) -> str:
        """A version in force is what it is. Only a draft can fall behind."""
        return "" if self.adoption else self.stale.get(DRAFT, "")

    @property
    def load_is_stale(self) -> str:
        return self.list_is_stale or self.stale.get(INPUTS, "")
