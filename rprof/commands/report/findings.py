"""What a report is made from."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.profiling.outlook import Outlook
from rprof.profiling.profile import Profile


@dataclass
class Findings:
    """Any part may be missing. `tables` and `records` hold only results that are current."""

    port: str
    simulated: bool = False
    periods: dict[str, str] = field(default_factory=dict)
    profile: Profile | None = None
    outlook: Outlook | None = None
    load: ScreeningLoad | None = None  # at every stop of the slider, and at the profile's own rate
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by the stem of the file's name
    records: dict[str, dict[str, Any]] = field(default_factory=dict)  # by command
    versions: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    absent: dict[str, str] = field(default_factory=dict)  # each part that is left out, and why
