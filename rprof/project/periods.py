"""periods.json: what `prepare` decided, which later commands must agree with."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rprof.errors import InputError, SettingsError
from rprof.months import Window
from rprof.project import files
from rprof.project.records import UNREADABLE, Record, absolute, record_path
from rprof.settings.generate import Settings


class Periods(NamedTuple):
    path: Path
    port: str
    years: float
    train: Window
    test: Window | None
    other_channel: str | None
    ages: tuple[int, int] | None
    pathway: Any

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "years": self.years,
            "port": self.port,
            "other_channel": self.other_channel,
            "pathway": self.pathway,
        }

    def require_agreement(self, settings: Settings) -> None:
        if not math.isclose(settings.years or 0, self.years, abs_tol=0.005):
            raise SettingsError(
                f"years is {settings.years:g}, but {self.path} says that the training data covers "
                f"{self.years:.4g}. Leave out --years."
            )
        if (settings.port or "").upper() != self.port:
            raise SettingsError(f"port is {settings.port}, but {self.path} says {self.port}.")
        if self.other_channel not in (None, settings.other_channel):
            raise SettingsError(
                f"other_channel is {settings.other_channel}, but {self.path} says that the finds "
                f"and surveys were counted under {self.other_channel}. Run rprof prepare "
                f"--other-channel {settings.other_channel} first."
            )


def read_periods(folder: Path) -> Periods | None:
    if not (path := folder / files.PERIODS).exists():
        return None
    try:
        saved = json.loads(path.read_text(encoding="utf-8-sig"))
        if "ages" not in saved:
            saved = _from_the_record(folder) | saved
        ages = saved.get("ages")
        return Periods(
            path,
            str(saved["port"]),
            float(saved["train"]["years"]),
            _window(saved["train"]),
            _window(saved["test"]) if saved["test"] else None,
            saved.get("other_channel"),
            (int(ages[0]), int(ages[1])) if ages else None,
            saved.get("pathway"),
        )
    except (*UNREADABLE, IndexError, SettingsError) as error:
        raise InputError(
            f"{path} is damaged ({error!r}). Delete it and run rprof prepare."
        ) from None


def _window(saved: Mapping[str, Any]) -> Window:
    return Window.parse("a window", f"{saved['first']}:{saved['last']}")


def _from_the_record(folder: Path) -> dict[str, Any]:
    """Release 0.2 kept the channels and ages only in prepare's record."""
    port = absolute(folder)
    for home, place in ((port, files.PERIODS), (port.parent, port.name / files.PERIODS)):
        record = Record.read(home / record_path("prepare"), home)
        if record and place.as_posix() in record.outputs:
            used = record.recipe.settings
            return {"other_channel": used["other_channel"], "ages": used["ages"].split(":")}
    return {}
