"""Finding a folder's raw extracts."""

from collections.abc import Mapping
from glob import glob
from itertools import product
from pathlib import Path
from typing import Any

from rprof.commands.prepare.settings import EXTRACTS
from rprof.errors import InputError
from rprof.project import files
from rprof.settings.checked import several

FORMS = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".parquet")
NOT_TABLES = (".pdf", ".doc", ".docx", ".md", ".bak", ".tmp")


def find_extracts(folder: Path, saved: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The files that rprof.toml names, or else those in raw_data whose names start with theirs."""
    raw = sorted(filter(_may_be_a_table, (folder / files.RAW).glob("*")))
    sources, by_name = {}, []
    for name in EXTRACTS:
        patterns = map(str, several(saved.get(name, ())))
        named = [path for pattern in patterns for path in _matching(folder, pattern)]
        usual = [x for x in raw if x.name.lower().startswith(name) and x.suffix.lower() in FORMS]
        sources[name] = named or usual
        by_name += [] if named else [name]
    taken = {path for paths in sources.values() for path in paths}
    for path, name in product(raw, by_name):
        if path not in taken and name in path.name.lower():
            raise InputError(
                f"{path} looks like an extract, but would not be read. Save it as .csv, .xlsx or "
                f".parquet under a name that starts with {name}, or move it out of {files.RAW}."
            )
    return sources


def _may_be_a_table(path: Path) -> bool:
    """Excel keeps a ~$ file beside each workbook that is open."""
    return not path.name.startswith(("~$", ".")) and path.suffix.lower() not in NOT_TABLES


def _matching(folder: Path, pattern: str) -> list[Path]:
    if (folder / pattern).exists():
        return [folder / pattern]
    if not (matches := sorted(glob(pattern, root_dir=folder))):  # noqa: PTH207 (it may be absolute)
        raise InputError(f"{folder / files.SETTINGS} names {pattern}, and there is no such file.")
    return [folder / match for match in matches if not Path(match).name.startswith("~$")]
