"""The folder as a whole. No command has its own idea of its settings, or of what is current."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from rprof import __version__
from rprof.errors import RprofError, listed
from rprof.project import files
from rprof.project.periods import Periods, read_periods
from rprof.project.records import (
    UNREADABLE,
    Recipe,
    Record,
    absolute,
    place_of,
    record_path,
    sha256,
)
from rprof.project.resolver import Layer, resolve, still_standing
from rprof.project.settings_file import Sections, read_settings_file, settings_for
from rprof.settings.checked import Checked, as_stored, given_in
from rprof.settings.generate import Settings


class Registry(Protocol):
    """What a project needs to know of the commands."""

    def __iter__(self) -> Iterator[Any]: ...

    @property
    def known_settings(self) -> Mapping[str, Sequence[str]]:
        """The names allowed in each section of rprof.toml."""

    def recipe_now(self, project: "Project", record: Record) -> Recipe:
        """What the record's command would be made from today, given the same options."""


class Project:
    """One serves for one command, and remembers the settings files and hashes for that long."""

    def __init__(self, folder: Path, commands: Registry) -> None:
        self.folder, self.commands = folder, commands
        self._digests: dict[tuple[Any, ...], str] = {}

    def at(self, folder: Path) -> "Project":
        other = Project(folder, self.commands)
        other._digests = self._digests
        return other

    @cached_property
    def parent(self) -> "Project":
        """The folder above, whose settings and policy hold for every port within it."""
        return self.at(absolute(self.folder).parent)

    def find(self, usual: Path) -> Path:
        return files.find_input(self.folder / usual)

    def owns(self, path: Path) -> bool:
        """Whether rprof reads or writes this file, for this port or for the one that holds it."""
        path = path.resolve()
        for home in (self.folder.resolve(), *path.parents[:2]):
            places = [x for r in self.at(home).records() for x in (*r.recipe.inputs, *r.outputs)]
            if path in ((home / place).resolve() for place in places):
                return True
            is_port = (home / files.TRAIN_DATA).parent.exists() or (home / files.RAW).exists()
            if is_port and path.is_relative_to(home) and files.is_usual(path.relative_to(home)):
                return True
        return False

    # Settings

    @cached_property
    def _sections(self) -> Sections:
        return read_settings_file(self.folder / files.SETTINGS, self.commands.known_settings)

    def saved(self, kind: type[Checked], section: str | None = None) -> list[Layer]:
        """What the parent's rprof.toml says, and then this folder's."""
        section = section if kind.SECTION is None else kind.SECTION
        above = settings_for(kind, section, self.parent._sections)
        return [
            Layer(f"../{files.SETTINGS}", {x: v for x, v in above.items() if x not in kind.LOCAL}),
            Layer(str(files.SETTINGS), settings_for(kind, section, self._sections)),
        ]

    def forbidden(self, names: Iterable[str]) -> list[str]:
        return resolve(Settings, self.saved(Settings)).settings.forbidden(names)

    @property
    def driven_by_options(self) -> bool:
        """No file sets a capacity, so the options that built the draft are all there is."""
        return not any(layer.values.keys() & Settings.EITHER for layer in self.saved(Settings))

    def said(self, kinds: Sequence[type[Checked]], section: str | None = None) -> dict[str, Any]:
        """All that the files say of these settings, as a record stores it."""
        layers = (layer for kind in kinds for layer in self.saved(kind, section))
        return as_stored({name: value for _, values in layers for name, value in values.items()})

    def draft_options(self) -> dict[str, Any]:
        """The options that built the draft, for a folder that is driven by them."""
        if not self.driven_by_options:
            return {}
        record, stored = self.record("generate"), self._stored_draft()
        if (
            record
            and record.options is not None
            and record.remarks.get("made") == stored.get("id", record.remarks.get("made"))
        ):
            options, said = record.options, record.saved
        else:  # the record is gone, or an earlier profile.json has been put back
            used = stored.get("settings") or self.last_fit.get("settings", {})
            options, said = Settings.take(dict(used)).changed(), {}
        prepared = given_in(periods.settings if (periods := self.periods) else {})
        kept = still_standing(options, said, self.said([Settings]), [Settings])
        return {x: v for x, v in kept.items() if x not in (*prepared, *files.OPTION_FOR.values())}

    def _stored_draft(self) -> dict[str, Any]:
        with suppress(*UNREADABLE):
            return dict(json.loads((self.folder / files.PROFILE).read_text(encoding="utf-8-sig")))
        return {}

    @property
    def periods(self) -> Periods | None:
        return read_periods(self.folder)

    @property
    def last_fit(self) -> dict[str, Any]:
        """run.json, or nothing if that cannot be read."""
        with suppress(*UNREADABLE):
            run = json.loads((self.folder / files.RUN_RECORD).read_text(encoding="utf-8"))
            parts = {x: dict(run[x]) for x in ("settings", "versions", "result", "output_bytes")}
            return dict(run) | parts | {"settings": given_in(parts["settings"])}
        return {}

    # What is current

    def record(self, name: str) -> Record | None:
        return Record.read(self.folder / record_path(name), self.folder)

    def records(self) -> list[Record]:
        paths = sorted((self.folder / files.RECORDS).glob("[!.]*.json"))
        return [record for path in paths if (record := Record.read(path, self.folder))]

    @property
    def preparation(self) -> "tuple[Project, Record] | None":
        """Where `prepare` made the inputs: here, or for several ports in the folder above."""
        for home in (self, self.parent):
            periods = place_of(self.folder / files.PERIODS, home.folder)
            if (record := home.record("prepare")) and periods in record.outputs:
                return home, record
        return None

    def digests(self, paths: Sequence[Path]) -> dict[str, str]:
        """By place. A file that is absent is left for the command to complain of."""
        with ThreadPoolExecutor() as pool:
            found = zip(paths, pool.map(self.digest, paths), strict=True)
            return {place_of(path, self.folder): digest for path, digest in found if digest}

    def digest(self, path: Path) -> str | None:
        with suppress(OSError):
            status = path.stat()
            key = absolute(path), status.st_ino, status.st_size, status.st_mtime_ns
            if key not in self._digests:
                self._digests[key] = sha256(path)
            return self._digests[key]
        return None

    def altered(self, record: Record) -> list[Path]:
        """Its outputs that have since been changed or removed."""

        def is_intact(path: Path, then: str) -> bool:
            # Release 0.2 knew a large file by its size alone.
            by_size = path.is_file() and then == f"{path.stat().st_size} bytes"
            return by_size or self.digest(path) == then

        outputs = {self.folder / place: then for place, then in record.outputs.items()}
        self.digests(list(outputs))  # side by side
        return [path for path, then in outputs.items() if not is_intact(path, then)]

    def edited_inputs(self) -> list[Path]:
        """The files that `prepare` wrote from here and that somebody has since changed."""
        changed = self.altered(record) if (record := self.record("prepare")) else []
        return [x for x in changed if x.exists() and x.parent.name == files.PERIODS.parent.name]

    def why_stale(self, record: Record) -> str | None:
        """Why a result is out of date, however far back along the chain the cause lies."""
        if record.version != __version__:
            return f"rprof {record.version} made it"
        if altered := self.altered(record):
            return f"{_names(altered)} was changed or removed"
        return self.why_behind(record)

    def why_behind(self, record: Record) -> str | None:
        """The same, for what it was made from. Its own outputs may have been edited since."""
        if cause := self._change_since(record):
            return cause
        for project, earlier in self.makers_of(record):
            if cause := project.why_behind(earlier):
                return f"rprof {earlier.name} is out of date, as {cause}"
        return None

    def makers_of(self, record: Record) -> Iterator[tuple["Project", Record]]:
        """The commands that made its inputs, or the draft that it applied."""
        inputs = {absolute(self.folder / place) for place in record.recipe.inputs}
        applied = record.recipe.settings.get("draft")
        for project in (self, self.parent):
            for other in project.records():
                if project is self and other.name == record.name:
                    continue
                made = {absolute(project.folder / place) for place in other.outputs}
                drafted = project is self and applied and other.remarks.get("made")
                if drafted or (inputs & made and not project.is_archived(other)):
                    yield project, other

    def is_archived(self, record: Record) -> bool:
        """Raw extracts may be put away once they are prepared."""
        return not any((self.folder / place).exists() for place in record.recipe.inputs)

    def _change_since(self, record: Record) -> str | None:
        then = record.recipe
        try:
            if record.options is None:
                now = then._replace(inputs=self.digests([self.folder / x for x in then.inputs]))
            else:
                now = self.commands.recipe_now(self, record)
        except RprofError as error:
            return f"it cannot be run as things stand ({str(error).splitlines()[0].rstrip('.')})"
        if changed := _differing(then.inputs, now.inputs):
            return f"{_names([Path(place) for place in changed])} changed"
        if changed := _differing(then.settings, now.settings):
            return "the profile changed" if "profile" in changed else f"{listed(changed)} changed"
        return None


def _differing(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [name for name in {**then, **now} if then.get(name) != now.get(name)]


def _names(paths: Sequence[Path]) -> str:
    return listed((path.name for path in paths), 3)
