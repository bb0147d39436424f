"""The settings of `rprof prepare`."""

import re
from functools import cached_property
from typing import Annotated, Any

from annotated_types import Interval
from pydantic.dataclasses import dataclass

from rprof.errors import SettingsError
from rprof.months import Window
from rprof.settings.checked import Checked, setting
from rprof.settings.generate import other_channel_setting
from rprof.settings.reading import reading_settings
from rprof.settings.values import Columns, Paths, Switch, Text, Texts, must_be

EXTRACTS = ("volumes", "channels", "interceptions", "survey", "schedules")


def _files(name: str, text: str) -> Any:
    """In rprof.toml these are from the folder, and may have wildcards."""
    return setting((), text, example=[f"raw_data/{name}*.csv"], metavar="FILE")


@dataclass(frozen=True)
class PrepareSettings(Checked):
    """docs/prepare.md describes each field."""

    train: Text | None = setting(
        None,
        "The training months: 2015-07:2018-06.",
        example="2015-07:2018-06",
        metavar="FIRST:LAST",
    )
    test: Text | None = setting(
        None, "The test months, if any.", example="2018-07:2019-06", metavar="FIRST:LAST"
    )
    port: Texts = setting((), "The port.", example="SYD")
    all_ports: Switch = setting(False, "Every port, each in its own folder.", flags=["--all-ports"])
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
        ("auto",), "An extra characteristic, or none.", example=["visa"], metavar="COLUMN"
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
    EITHER = ("port", "all_ports")

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.port) == self.all_ports:
            raise SettingsError("Choose the ports, with --port SYD or with --all-ports.")
        if self.train is None:
            raise SettingsError("Give the training window, such as --train 2015-07:2018-06.")
        train, *test = self.windows.values()
        if test and test[0].first <= train.last and train.first <= test[0].last:
            raise SettingsError(f"The windows overlap: training is {train} and test is {test[0]}.")
        self._set("ages", "{}:{}".format(*self.age_range))

    @property
    def date_order(self) -> str | None:
        return reading_settings().date_order

    @cached_property
    def windows(self) -> dict[str, Window]:
        texts: dict[str, Any] = {"train": self.train, "test": self.test}
        return {name: Window.parse(name, text) for name, text in texts.items() if text is not None}

    @property
    def age_range(self) -> tuple[int, int]:
        ends = re.fullmatch(r"(\d{1,3})[-:](\d{1,3})", str(self.ages))
        if not ends or not int(ends[1]) <= int(ends[2]) <= 120:
            raise SettingsError(f"ages must be a range within 0:120, not {self.ages!r}.")
        return int(ends[1]), int(ends[2])
