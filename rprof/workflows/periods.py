"""periods.json: the port and windows that `prepare` cut, which later commands must agree with."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rprof.errors import InputError, SettingsError
from rprof.months import Window
from rprof.settings.checked import Checked
from rprof.settings.file import SECTION_OF, read_settings_file
from rprof.settings.generate import Settings
from rprof.workflows import folder as files
from rprof.workflows.records import read_record

Kind = TypeVar("Kind", bound=Checked)


class Periods(NamedTuple):
    port: str
    years: float
    train: Window
    test: Window | None


def read_periods(folder: Path) -> Periods | None:
    if not (path := folder / files.PERIODS).exists():
        return None
    try:
        saved = json.loads(path.read_text(encoding="utf-8-sig"))
        train, test = _window(saved["train"]), saved["test"] and _window(saved["test"])
        return Periods(str(saved["port"]), float(saved["train"]["years"]), train, test or None)
    except (OSError, ValueError, KeyError, TypeError, SettingsError) as error:
        raise InputError(
            f"{path} is damaged ({error!r}). Delete it and run rprof prepare."
        ) from None


def _window(saved: Mapping[str, Any]) -> Window:
    return Window.parse("a window", f"{saved['first']}:{saved['last']}")


def section_settings(folder: Path, kind: type[Kind], options: dict[str, Any]) -> Kind:
    """The options over a command's section of rprof.toml. Takes its own out of `options`."""
    own = {name: options.pop(name) for name in kind.names() if name in options}
    return kind.of(read_settings_file(folder / files.SETTINGS, kind, SECTION_OF[kind]), own)


def folder_settings(
    folder: Path, options: Mapping[str, Any], *, prepared: bool = True, as_last_run: bool = False
) -> Settings:
    """The options over rprof.toml. With `prepared`, periods.json gives the years and the port.

    With `as_last_run`, a setting that neither gives is the one that `generate` last used here.
    """
    layers = [read_settings_file(folder / files.SETTINGS), options]
    if as_last_run and (record := read_record(folder, "generate")):
        from_periods = ("years", "port") if (folder / files.PERIODS).exists() else ()
        layers.insert(
            0, {x: used for x, used in record["settings"].items() if x not in from_periods}
        )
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
