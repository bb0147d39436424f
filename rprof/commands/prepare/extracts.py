"""Finding a folder's raw extracts."""

from collections.abc import Mapping
from glob import glob
from pathlib import Path
from typing import Any

from rprof.commands.prepare.settings import EXTRACTS
from rprof.errors import InputError
from rprof.project import files
from rprof.settings.checked import several

FORMS = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".parquet")


def find_extracts(folder: Path, saved: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The files that rprof.toml names, or else those in raw_data whose names start with theirs."""
    raw = sorted(path for path in (folder / files.RAW).glob("*") if path.suffix.lower() in FORMS)
    sources = {}
    for name in EXTRACTS:
        patterns = map(str, several(saved.get(name, ())))
        named = [path for pattern in patterns for path in _matching(folder, pattern)]
        sources[name] = named or [path for path in raw if path.name.lower().startswith(name)]
    return sources


def _matching(folder: Path, pattern: str) -> list[Path]:
    if (folder / pattern).exists():
        return [folder / pattern]
    if not (matches := sorted(glob(pattern, root_dir=folder))):  # noqa: PTH207 (it may be absolute)
        raise InputError(f"{folder / files.SETTINGS} names {pattern}, and there is no such file.")
    return [folder / match for match in matches]
