"""Reading rprof.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from rprof.errors import SettingsError
from rprof.settings.checked import Checked, refuse_unknown
from rprof.settings.generate import Settings

FORMAT_VERSION = 1
TOP = ""
Sections = dict[str, dict[str, Any]]


def read_settings_file(path: Path, known: Mapping[str, Sequence[str]]) -> Sections:
    """The settings in each section, if there is such a file. `known` has the names allowed."""
    if not path.exists():
        return {}
    try:
        top = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if (version := top.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise SettingsError(f"format_version {version!r} needs a later release of rprof.")
        tables = [x for x in top if isinstance(top[x], dict) and x not in known[TOP]]
        refuse_unknown(tables, [name for name in known if name], "section")
        sections = {name: top.pop(name) for name in tables} | {TOP: top}
        for section, names in sections.items():
            _require_known(section, list(names), known)
        Settings.take(dict(top))
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError, SettingsError) as error:
        raise SettingsError(f"{path}: {error}") from None
    return sections


def settings_for(kind: type[Checked], section: str | None, sections: Sections) -> dict[str, Any]:
    """What a file says of one group of settings: its section, over what it shares with the top."""
    if section is None:
        return {}
    own = {x: value for x, value in sections.get(section, {}).items() if x in kind.names()}
    shared = set(kind.SHARED) - set(kind.EITHER if own.keys() & kind.EITHER else ())
    return {x: value for x, value in sections.get(TOP, {}).items() if x in shared} | own


def _require_known(section: str, names: Sequence[str], known: Mapping[str, Sequence[str]]) -> None:
    for name in (name for name in names if name not in known[section]):
        homes = [other for other in known if name in known[other]]
        if homes and not get_close_matches(name, known[section], cutoff=0.9):
            where = f"under [{homes[0]}]" if homes[0] else "at the top, above every section"
            raise SettingsError(f"Unknown setting {name!r} here. It belongs {where}.")
    refuse_unknown(names, known[section])
