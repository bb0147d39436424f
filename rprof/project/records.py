"""What each command's outputs were made from, so that stale ones can be told from current ones."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rprof import __version__
from rprof.project import files

UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)


class Recipe(NamedTuple):
    """All that decides a command's outputs."""

    inputs: dict[str, str]  # each file's SHA-256, by its place
    settings: dict[str, Any]


@dataclass(frozen=True)
class Record:
    name: str
    recipe: Recipe
    # The options that it was given, and what rprof.toml said. Release 0.2 recorded neither.
    options: dict[str, Any] | None
    saved: dict[str, Any]
    outputs: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, Any] = field(default_factory=dict)
    version: str = __version__

    @property
    def notes(self) -> list[str]:
        return list(self.remarks.get("notes", []))

    @property
    def from_python(self) -> bool:
        """`rprof.save` wrote it, from tables that may not be the folder's."""
        return bool(self.remarks.get("from_python"))

    def followed(self, recipe: Recipe) -> bool:
        """Whether this release made it from the folder, with these very inputs and settings."""
        return not self.from_python and (self.recipe, self.version) == (recipe, __version__)

    def to_document(self, folder: Path) -> dict[str, Any]:
        options = json.dumps(self.options, default=lambda path: {"path": place_of(path, folder)})
        return {
            "format": "rprof record",
            "format_version": 1,
            "rprof_version": self.version,
            "command": self.name,
            **self.recipe._asdict(),
            "options": json.loads(options),
            "saved": self.saved,
            "outputs": self.outputs,
            **self.remarks,
        }

    @classmethod
    def read(cls, path: Path, folder: Path) -> "Record | None":
        """A record that cannot be read only means that its command runs again."""
        with suppress(*UNREADABLE):
            parts = json.loads(
                path.read_text(encoding="utf-8"),
                object_hook=lambda x: folder / x["path"] if x.keys() == {"path"} else x,
            )
            del parts["format"], parts["format_version"]
            return cls(
                name=parts.pop("command"),
                recipe=Recipe(dict(parts.pop("inputs")), dict(parts.pop("settings"))),
                options=dict(parts.pop("options")) if "options" in parts else None,
                saved=dict(parts.pop("saved", {})),
                outputs=dict(parts.pop("outputs")),
                version=parts.pop("rprof_version"),
                remarks=parts,
            )
        return None


def record_path(name: str) -> Path:
    return files.RECORDS / f"{name.replace(' ', '-')}.json"


def place_of(path: Path, folder: Path) -> str:
    """A path from the folder, so that the folder can move, or else from the root."""
    path, folder = absolute(path), absolute(folder)
    if path.is_relative_to(folder.parent):
        return Path(os.path.relpath(path, folder)).as_posix()
    return path.as_posix()


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (resolve would follow links)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
