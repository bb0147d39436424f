"""periods.json: the port and windows that `prepare` cut, which later commands must agree with."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rprof.errors import InputError, SettingsError
from rprof.months import Window
from rprof.project import files
from rprof.project.records import UNREADABLE
from rprof.settings.checked import Checked
from rprof.settings.file import read_settings_file
from rprof.settings.generate import Settings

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


def section_settings(
    folder: Path, kind: type[Kind], options: dict[str, Any], parent: Path | None = None
) -> Kind:
    """The options over a command's section of rprof.toml. Takes its own out of `options`."""
    own = {name: options.pop(name) for name in kind.names() if name in options}
    return kind.of(*_saved(folder, kind, parent), own)


def _saved(folder: Path, kind: type[Checked], parent: Path | None) -> list[dict[str, Any]]:
    """A folder of several ports passes down all of its settings but the port."""
    above = read_settings_file(parent / files.SETTINGS, kind) if parent else {}
    above.pop("port", None)
    return [above, read_settings_file(folder / files.SETTINGS, kind)]


def last_generated(folder: Path) -> dict[str, Any]:
    """The settings that `generate` last used here."""
    with suppress(*UNREADABLE):
        used = json.loads((folder / files.RUN_RECORD).read_text(encoding="utf-8"))["settings"]
        return {name: used[name] for name in Settings.names() if name in used}
    return {}


def folder_settings(
    folder: Path,
    options: Mapping[str, Any],
    *,
    prepared: bool = True,
    parent: Path | None = None,
    beneath: Mapping[str, Any] | None = None,
) -> Settings:
    """The options over rprof.toml, over `beneath`.

    With `prepared`, periods.json gives the years and the port.
    """
    layers = [*_saved(folder, Settings, parent), options]
    if not prepared or (periods := read_periods(folder)) is None:
        return Settings.of(beneath or {}, *layers)
    settings = Settings.of(beneath or {}, {"years": periods.years, "port": periods.port}, *layers)
    source = folder / files.PERIODS
    if not math.isclose(settings.years or 0, periods.years, abs_tol=0.005):
        raise SettingsError(
            f"years is {settings.years:g}, but {source} says that the training data covers "
            f"{periods.years:.4g}. Leave out --years."
        )
    if (settings.port or "").upper() != periods.port:
        raise SettingsError(f"port is {settings.port}, but {source} says {periods.port}.")
    return settings
