"""The settings of `rprof prepare`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rprof.errors import SettingsError
from rprof.months import Window
from rprof.settings.checked import Checked, column_names

EXTRACTS = ("volumes", "channels", "interceptions", "survey", "schedules")


@dataclass(frozen=True)
class PrepareSettings(Checked):
    """docs/prepare.md describes each field."""

    train: str | None = None
    test: str | None = None
    port: Sequence[str] = ()
    all_ports: bool = False
    ages: str = "1:100"
    finds: str = "high_risk"
    old_routes: str = "separate"
    other_channel: str = "ignore"
    date_order: str | None = None
    carry: Sequence[str] = ("auto",)
    max_rejected: float = 0.05
    # Files, from the folder. These are for rprof.toml.
    volumes: Sequence[str] = ()
    channels: Sequence[str] = ()
    interceptions: Sequence[str] = ()
    survey: Sequence[str] = ()
    schedules: Sequence[str] = ()

    EITHER = ("port", "all_ports")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("port", "carry"):
            self._set(name, column_names(name, getattr(self, name)))
        if bool(self.port) == self.all_ports:
            raise SettingsError("Choose the ports, with --port SYD or with --all-ports.")
        if not isinstance(self.max_rejected, int | float) or not 0 <= self.max_rejected <= 1:
            raise SettingsError(f"max_rejected is a fraction, not {self.max_rejected!r}.")
        if self.train is None:
            raise SettingsError("Give the training window, such as --train 2015-07:2018-06.")
        train, *test = self.windows.values()
        if test and test[0].first <= train.last and train.first <= test[0].last:
            raise SettingsError(f"The windows overlap: training is {train} and test is {test[0]}.")
        self._set("ages", "{}:{}".format(*self.age_range))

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
