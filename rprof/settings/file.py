"""Reading rprof.toml."""

import tomllib
from pathlib import Path
from typing import Any

from rprof.errors import SettingsError
from rprof.settings.checked import Checked, refuse_unknown
from rprof.settings.evaluation import CompareSettings, StudySettings
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy
from rprof.settings.prepare import PrepareSettings

FORMAT_VERSION = 1
SECTION_OF: dict[type[Checked], str] = {
    PrepareSettings: "prepare",
    CutoffSettings: "cutoff",
    Policy: "score",
    CompareSettings: "compare",
    StudySettings: "study",
}
SECTIONS = ("prepare", "cutoff", "score", "compare", "study", "alerts", "infestation")


def read_settings_file(
    path: Path, kind: type[Checked] = Settings, section: str | None = None
) -> dict[str, Any]:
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
            name: values.pop(name) for name in SECTIONS if isinstance(values.get(name), dict)
        }
        Settings.of(values)
        own = sections.get(section or "", {})
        refuse_unknown(own, kind.names())
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError, SettingsError) as error:
        raise SettingsError(f"{path}: {error}") from None
    shared = set(kind.names()) - set(kind.EITHER if own.keys() & kind.EITHER else ())
    return {name: value for name, value in values.items() if name in shared} | dict(own)
