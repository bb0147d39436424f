"""The settings of `rprof prepare`."""

import re
from functools import cached_property
from typing import Annotated, Any

from annotated_types import Interval
from pydantic.dataclasses import dataclass

from rprof.commands.prepare.decisions import Parts, Reissue
from rprof.errors import SettingsError
from rprof.months import Window
from rprof.settings.checked import Checked, setting
from rprof.settings.generate import other_channel_setting
from rprof.settings.pathways import PathwaySetting, pathway_setting
from rprof.settings.values import Columns, Paths, Switch, Text, Texts, must_be

EXTRACTS = ("volumes", "channels", "interceptions", "survey", "schedules")
NEEDED = EXTRACTS[:-1]


def _files(name: str, text: str) -> Any:
    """In rprof.toml these are from the folder, and may have wildcards."""
    return setting((), text, example=[f"raw_data/{name}*.csv"], metavar="FILE")


def _window(name: str, text: str) -> Window | int:
    if rolling := re.fullmatch(r"\s*([1-9]\d{0,2})\s*months?\s*", text.lower()):
        return int(rolling[1])
    try:
        return Window.parse(name, text)
    except SettingsError as error:
        raise SettingsError(f'{error} A window that rolls is written "36 months".') from None


@dataclass(frozen=True)
class PrepareSettings(Checked):
    """How to turn the extracts into inputs. docs/extracts.md gives the rules."""

    train: Text | None = setting(
        None,
        'The training months: 2015-07:2018-06, or "36 months" to roll.',
        example="2015-07:2018-06",
        metavar="FIRST:LAST",
    )
    test: Text | None = setting(
        None,
        'The test months, if any: 2018-07:2019-06, or "12 months" to roll.',
        example="2018-07:2019-06",
        metavar="FIRST:LAST",
    )
    port: Texts = setting((), "The port.", example="SYD")
    all_ports: Switch = setting(False, "Every port, each in its own folder.", flags=["--all-ports"])
    pathway: PathwaySetting = pathway_setting()
    ages: Text = setting("1:100", "The ages to keep.", metavar="MIN:MAX")
    finds: Text = setting(
        "high_risk",
        "high-risk keeps only high-risk finds that were undeclared or prompted.",
        choices=("high_risk", "all"),
    )
    old_routes: Text = setting(
        "separate",
        "What becomes of a flight's history when its route changes.",
        choices=("separate", "keep"),
    )
    other_channel: Text = other_channel_setting()
    carry: Columns = setting(
        (), "An extra characteristic to copy from the extracts.", example=["visa"], metavar="COLUMN"
    )
    port_names: Texts = setting(
        (), "Another name that a port goes by.", example=["SYD T1=SYD"], metavar="NAME=PORT"
    )
    other_ports: Texts = setting(
        (), "A port whose rows are to be set aside.", example=["Avalon"], metavar="NAME"
    )
    reissued: Texts = setting(
        (),
        "Which of two files wins, where both have a port and month.",
        example=["volumes_v2.csv replaces volumes.csv in 2017-03"],
        metavar='"NEW replaces OLD"',
    )
    parts: Texts = setting(
        (),
        "Files that share ports and months, and are to be added together.",
        example=["volumes_T1*.csv + volumes_T2*.csv"],
        metavar='"ONE + OTHER"',
    )
    record_id: Columns = setting(
        (),
        "The column that identifies a survey or an inspection, or none.",
        example=["SurveyID"],
        metavar="COLUMN",
        shown_default="SurveyID and the like",
    )
    complete: Texts = setting(
        (),
        "Months that are whole, though they have few rows.",
        example=["2020-04:2020-06"],
        metavar="FIRST:LAST",
    )
    max_rejected: Annotated[float, Interval(ge=0, le=1), must_be("a fraction")] = setting(
        0.05, "The share of faults to stop at."
    )
    volumes: Paths = _files("volumes", "Passengers by month and cohort (Table 3.2).")
    channels: Paths = _files("channels", "Passengers by month and channel (Table 3.4).")
    interceptions: Paths = _files("interceptions", "One row for each find (Table 3.6).")
    survey: Paths = _files("survey", "One row for each endpoint survey (Table 3.9).")
    schedules: Paths = _files("schedules", "Optional: the flight schedules (Table 3.3).")

    SECTION = "prepare"
    SHARED = ("port", "other_channel", "pathway")
    LOCAL = ("port", "all_ports", *EXTRACTS)
    EITHER = ("port", "all_ports")
    CUMULATIVE = ("port_names", "other_ports", "reissued", "parts", "complete")

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.port) == self.all_ports:
            raise SettingsError("Choose the ports, with --port SYD or with --all-ports.")
        if self.train is None:
            raise SettingsError("Give the training window, such as --train 2015-07:2018-06.")
        train, test = self.windows["train"], self.windows.get("test")
        if (
            isinstance(train, Window)
            and isinstance(test, Window)
            and {*train.months} & {*test.months}
        ):
            raise SettingsError(f"The windows overlap: training is {train} and test is {test}.")
        _ = self.spellings, self.reissues, self.wholes, self.vouched_for  # refuse a bad one now
        self._set("ages", "{}:{}".format(*self.age_range))

    @cached_property
    def windows(self) -> dict[str, Window | int]:
        """Each is fixed, or is a number of months that rolls."""
        texts = {"train": self.train, "test": self.test}
        return {name: _window(name, text) for name, text in texts.items() if text is not None}

    @property
    def carried(self) -> list[str]:
        return [name for name in self.carry if name not in ("auto", "none")]

    @cached_property
    def spellings(self) -> list[tuple[str, str]]:
        """Each other name, with its port."""
        pairs = [text.rpartition("=")[::2] for text in self.port_names]
        if not all(name.strip() and port.strip() for name, port in pairs):
            raise SettingsError(f"port_names must read like 'SYD T1=SYD', not {self.port_names}.")
        return [(name, port) for name, port in pairs]

    @cached_property
    def reissues(self) -> list[Reissue]:
        return [Reissue.parse(text) for text in self.reissued]

    @cached_property
    def wholes(self) -> list[Parts]:
        return [Parts.parse(text) for text in self.parts]

    @cached_property
    def vouched_for(self) -> list[Window]:
        return [Window.parse("complete", text) for text in self.complete]

    @property
    def age_range(self) -> tuple[int, int]:
        ends = re.fullmatch(r"(\d{1,3})[-:](\d{1,3})", str(self.ages))
        if not ends or not int(ends[1]) <= int(ends[2]) <= 120:
            raise SettingsError(f"ages must be a range within 0:120, not {self.ages!r}.")
        return int(ends[1]), int(ends[2])
