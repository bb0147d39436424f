"""periods.json: the port and windows that `prepare` cut, which later commands must agree with."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rprof.errors import InputError, SettingsError
from rprof.settings.file import read_settings_file
from rprof.settings.generate import Settings
from rprof.workflows import folder as files


class Periods(NamedTuple):
    port: str
    years: float
    has_test: bool


def read_periods(folder: Path) -> Periods | None:
    if not (path := folder / files.PERIODS).exists():
        return None
    try:
        saved = json.loads(path.read_text(encoding="utf-8-sig"))
        return Periods(str(saved["port"]), float(saved["train"]["years"]), bool(saved["test"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged ({error!r}). Delete it and run rprof prepare."
        ) from None


def folder_settings(folder: Path, options: Mapping[str, Any], *, prepared: bool = True) -> Settings:
    """The options over rprof.toml. With `prepared`, periods.json gives the years and the port."""
    layers = read_settings_file(folder / files.SETTINGS), options
    if not prepared or (periods := read_periods(folder)) is None:
        return Settings.of(*layers)
    settings = Settings.of({"years": periods.years, "port": periods.port}, *layers)
    source = folder / files.PERIODS
    if not math.isclose(settings.years or 0, periods.years, abs_tol=0.005):
        raise SettingsError(
            f"years is {settings.years:g}, but {source} says that the training data covers "
            f"{periods.years:.4g}. Leave out --years."
        )
    if (settings.port or "").upper() != periods.port:
        raise SettingsError(f"port is {settings.port}, but {source} says {periods.port}.")
    return settings
