"""The small CSV files that only grow: who adopted or dismissed what, and when."""

import csv
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from rprof.errors import InputError, SettingsError
from rprof.io.codes import FORMULA, unguarded
from rprof.project.staging import Staging

LONGEST_TEXT = 1000


def read_log(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = filter(None, csv.reader(file))
        if header != list(columns):
            raise ValueError(f"its columns are not {', '.join(columns)}")
        return [dict(zip(columns, map(unguarded, row), strict=True)) for row in rows]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, csv.Error) as error:
        raise damaged(path, str(error)) from None


def write_log(out: Staging, place: Path, rows: Sequence[Mapping[str, str]]) -> None:
    lines = [list(rows[0]), *([_guarded(cell) for cell in row.values()] for row in rows)]
    plain = all(cell.isascii() for line in lines for cell in line)  # else Excel needs the mark
    with out.path(place).open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)


def damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is damaged ({cause}). Restore it from a backup. "
        "Excel changes such a file if you save it."
    )


def one_line(name: str, text: object, *, needed: bool = False) -> str:
    line = " ".join(str(text or "").split())
    if needed and not line:
        raise SettingsError(f"Give --{name}: the history must say it.")
    if len(line) > LONGEST_TEXT:
        raise SettingsError(f"--{name} is past the limit of {LONGEST_TEXT:,} characters.")
    return line


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _guarded(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text
