"""Reading rprof.toml."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.infestation.settings import InfestationSettings
from rprof.commands.prepare.settings import PrepareSettings
from rprof.errors import SettingsError
from rprof.settings.checked import Checked, refuse_unknown
from rprof.settings.evaluation import CompareSettings, StudySettings
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy

FORMAT_VERSION = 1
SECTION_OF: dict[type[Checked], str] = {
    PrepareSettings: "prepare",
    CutoffSettings: "cutoff",
    Policy: "score",
    CompareSettings: "compare",
    StudySettings: "study",
    AlertSettings: "alerts",
    InfestationSettings: "infestation",
}
KINDS: dict[str, type[Checked]] = {"": Settings} | {x: kind for kind, x in SECTION_OF.items()}


def read_settings_file(path: Path, kind: type[Checked] = Settings) -> dict[str, Any]:
    """One command's settings from an rprof.toml, if there is one.

    The top level holds `generate`'s, and other commands take from it those that they share.
    Each of them also has a section of its own.
    """
    if not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if (version := values.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise SettingsError(f"format_version {version!r} needs a later release of rprof.")
        sections = {
            name: values.pop(name) for name in list(values) if isinstance(values[name], dict)
        }
        refuse_unknown(sections, list(SECTION_OF.values()), "section")
        for section, layer in {"": values, **sections}.items():
            _require_known(section, layer)
        Settings.of(values)
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError, SettingsError) as error:
        raise SettingsError(f"{path}: {error}") from None
    own = sections.get(SECTION_OF.get(kind, ""), {})
    shared = set(kind.names()) - set(kind.EITHER if own.keys() & kind.EITHER else ())
    return {name: value for name, value in values.items() if name in shared} | dict(own)


def _require_known(section: str, layer: dict[str, Any]) -> None:
    for name in layer.keys() - KINDS[section].names():
        homes = [other for other, kind in KINDS.items() if name in kind.names()]
        if homes and not get_close_matches(name, KINDS[section].names(), cutoff=0.9):
            where = f"under [{homes[0]}]" if homes[0] else "at the top, above every section"
            raise SettingsError(f"Unknown setting {name!r} here. It belongs {where}.")
    refuse_unknown(layer, KINDS[section].names())
