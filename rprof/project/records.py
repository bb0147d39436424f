"""What each command's outputs were made from, so that stale ones can be told from current ones."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rprof import __version__
from rprof.profiling.profile import Profile
from rprof.project import files

# A larger output is known by its size alone: hashing it would slow the command that writes it.
LARGEST_HASHED = 64 << 20
UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)


def digest(path: Path) -> str:
    status = path.stat()
    return _digest(path.resolve(), status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(64)
def _digest(path: Path, *_: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def signature(output: Path) -> str:
    size = output.stat().st_size
    return digest(output) if size <= LARGEST_HASHED else f"{size} bytes"


def identity(profile: Profile) -> str:
    return f"{profile.to_document()['id']}, above {profile.threshold!r}"


@dataclass(frozen=True)
class Recipe:
    """A command, with the files and settings that decide its outputs."""

    command: str
    inputs: dict[str, str]  # each file's SHA-256, by its path from the folder
    settings: dict[str, Any]

    @classmethod
    def of(cls, command: str, folder: Path, paths: Iterable[Path], *settings: Any) -> "Recipe":
        """A file that is absent is left for the command to complain of, if it needs it."""
        inputs = {}
        for path in paths:
            place = path.relative_to(folder) if path.is_relative_to(folder) else path.resolve()
            with suppress(OSError):
                inputs[place.as_posix()] = digest(path)
        merged = {name: value for each in settings for name, value in asdict(each).items()}
        return cls(command, inputs, json.loads(json.dumps(merged, default=str)))

    def applying(self, profile: Profile) -> "Recipe":
        """For a command that applies a profile, wherever that came from."""
        return replace(self, settings=self.settings | {"profile": identity(profile)})

    def document(self, outputs: Mapping[Path, Path]) -> dict[str, Any]:
        """`outputs` gives, for each output, where its contents are now."""
        signatures = {name.as_posix(): signature(path) for name, path in outputs.items()}
        heading = {"format": "rprof record", "format_version": 1, "rprof_version": __version__}
        return heading | asdict(self) | {"outputs": signatures}

    def was_followed(self, folder: Path) -> bool:
        """Whether the command last ran here with these very inputs and settings."""
        record = read_record(folder, self.command) or {}
        made = asdict(self) | {"rprof_version": __version__}
        return all(record.get(part) == made[part] for part in made)


def record_path(command: str) -> Path:
    return files.RECORDS / f"{command.replace(' ', '-')}.json"


def read_record(folder: Path, command: str) -> dict[str, Any] | None:
    """A record that cannot be read only means that its command runs again."""
    with suppress(*UNREADABLE):
        record = dict(json.loads((folder / record_path(command)).read_text(encoding="utf-8")))
        parts = {part: dict(record[part]) for part in ("inputs", "settings", "outputs")}
        return record | parts | {"notes": list(record.get("notes", []))}
    return None


def is_current(folder: Path, record: Mapping[str, Any]) -> bool:
    """Whether the outputs are as recorded, and so is every input that is still there."""
    with suppress(*UNREADABLE):
        inputs = {folder / name: then for name, then in record["inputs"].items()}
        unchanged = all(digest(path) == then for path, then in inputs.items() if path.is_file())
        return unchanged and not disturbed(folder, record)
    return False


def disturbed(folder: Path, record: Mapping[str, Any]) -> list[Path]:
    """The outputs that have been changed or removed since they were recorded."""
    outputs = {folder / name: then for name, then in record["outputs"].items()}
    return [path for path, then in outputs.items() if not path.is_file() or signature(path) != then]


def edited_inputs(folder: Path) -> list[Path]:
    """The files that `prepare` wrote here and that somebody has since changed."""
    changed = disturbed(folder, read_record(folder, "prepare") or {"outputs": {}})
    return [path for path in changed if path.exists() and path.parent.name == "input_data"]
