"""What a report is made from."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.profiling.outlook import Outlook
from rprof.profiling.profile import Profile
from rprof.project.records import Record
from rprof.sections import Decision, Section


@dataclass
class Findings:
    """Any part may be missing. `sections` hold only results that are current."""

    path: Path
    port: str
    simulated: bool = False
    periods: dict[str, str] = field(default_factory=dict)
    profile: Profile | None = None
    next_step: str = ""
    policy: pd.DataFrame = field(default_factory=pd.DataFrame)
    outlook: Outlook | None = None
    load: ScreeningLoad | None = None  # at every stop of the slider
    sections: list[Section] = field(default_factory=list)
    decisions: dict[str, Decision] = field(default_factory=dict)  # the sections', by question
    records: dict[str, Record] = field(default_factory=dict)  # by name
    versions: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    absent: dict[str, str] = field(default_factory=dict)  # each part that is left out, and why
