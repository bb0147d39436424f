"""models/history/: each adopted profile, frozen, and the log of which was in force when."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from rprof.errors import InputError, SettingsError, listed
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.lock import locked, settled
from rprof.project.logs import damaged, read_log, write_log
from rprof.project.records import Record, record_path, sha256
from rprof.project.saved_model import read_profile
from rprof.project.staging import Staging

COLUMNS = ("id", "from", "by", "adopted_at", "note", "sha256", "check")


@dataclass(frozen=True)
class Adoption:
    id: str
    start: date
    by: str
    adopted_at: str
    note: str
    sha256: str = ""  # of the version's file
    check: str = ""  # of this row and the one before, so that an edit to the log shows

    def __str__(self) -> str:
        return f"from {self.start}, adopted by {self.by}"

    def cells(self) -> dict[str, str]:
        return dict(zip(COLUMNS, map(str, vars(self).values()), strict=True))

    def following(self, earlier: "Adoption | None") -> "Adoption":
        text = json.dumps([earlier.check if earlier else "", replace(self, check="").cells()])
        return replace(self, check=f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}")


class History:
    def __init__(self, folder: Path) -> None:
        self.folder, self._log = folder, folder / files.HISTORY_LOG
        settled(folder)
        rows = read_log(self._log, COLUMNS)
        if not rows and (self._frozen() or self._was_listed()):
            with locked(folder):  # the log is missing for an instant as an adoption is swapped in
                if not (rows := read_log(self._log, COLUMNS)):
                    raise InputError(
                        f"{self._log} is lost, so the profile in force is not known. "
                        f"Restore it from a backup. To start a new history, move {files.HISTORY} "
                        f"and {record_path('rules')} elsewhere."
                    )
        self.adoptions = [self._adoption(row) for row in rows]

    def _frozen(self) -> list[str]:
        return sorted(x.parent.name for x in (self.folder / files.HISTORY).glob("*/profile.json"))

    def _was_listed(self) -> bool:
        """Whether the live list is an adopted profile's, which a draft must not replace."""
        record = Record.read(self.folder / record_path("rules"), self.folder)
        if record is None or "profile" in (record.options or {}):
            return False
        return record.recipe.settings.get("draft") is False

    def _adoption(self, row: dict[str, str]) -> Adoption:
        try:
            start = date.fromisoformat(row["from"])
        except ValueError:
            raise damaged(self._log, f"{row['from']!r} is not a date such as 2019-07-01") from None
        if not re.fullmatch(r"[A-Z0-9]+-[0-9a-f]+", row["id"]):
            raise damaged(self._log, f"{row['id']!r} is not an id")
        return Adoption(row["id"], start, *(row[name] for name in COLUMNS[2:]))

    def in_force(self, day: date | None = None) -> Adoption | None:
        """The latest decision stands, so an adoption cancels any that was still to start."""
        day = day or date.today()
        return next((x for x in reversed(self.adoptions) if x.start <= day), None)

    def waiting(self) -> list[Adoption]:
        """Those that are still to start and have not been cancelled, the soonest first."""
        return [x for x in self.adoptions if x.start > date.today() and self.in_force(x.start) is x]

    def find(self, given: str) -> Adoption:
        """The latest adoption of a version. The start of its id, or of its hash, is enough."""
        latest = {adoption.id: adoption for adoption in self.adoptions}
        text = str(given).strip().upper()
        found = [x for x in latest if text and f"-{text}" in f"-{x.upper()}"]
        if len(found) != 1:
            known = f"The history has {listed(latest)}." if latest else "None has been adopted."
            raise SettingsError(f"{given!r} names {len(found) or 'no'} versions. {known}")
        return latest[found[0]]

    def version(self, adoption: Adoption) -> Profile:
        if fault := self.fault_in(adoption.id):
            raise InputError(
                f"Profile {adoption.id} cannot be used: {fault}. Restore it from a backup, or "
                "adopt another. rprof history --verify checks them all."
            )
        return read_profile(self._file(adoption.id))

    def _file(self, id: str) -> Path:
        return self.folder / files.HISTORY / id / files.PROFILE.name

    def fault_in(self, id: str) -> str | None:
        if not (path := self._file(id)).is_file():
            return f"{path} is lost"
        if sha256(path) != self.find(id).sha256 or read_profile(path).id != id:
            return f"{path} was altered"
        return None

    def faults(self) -> Iterator[str]:
        ids = dict.fromkeys(adoption.id for adoption in self.adoptions)
        yield from filter(None, map(self.fault_in, ids))
        yield from (
            f"{x} was adopted, but is gone from the log" for x in self._frozen() if x not in ids
        )
        yield from self._altered_rows(0)

    def _altered_rows(self, first: int) -> Iterator[str]:
        for number, this in enumerate(self.adoptions[first:], first):
            if this.following(self.adoptions[number - 1] if number else None) != this:
                yield f"{self._log} was altered, at row {number + 2} or just above it"

    def require_sound(self, adoption: Adoption | None) -> None:
        """Its own row and those below it are what put an adoption in force."""
        for fault in self._altered_rows(self.adoptions.index(adoption) if adoption else 0):
            raise InputError(
                f"{fault}, so the profile in force is not known. Restore it from a backup, or "
                "adopt a profile again."
            )

    def add(self, profile: Profile, adoption: Adoption, out: Staging) -> None:
        """A version that is already here, and sound, is left as it is."""
        path = self._file(profile.id)
        if all(x.id != profile.id for x in self.adoptions) or self.fault_in(profile.id):
            out.write_json(place := path.relative_to(self.folder), profile.to_document())
            path = out.path(place)
        earlier = self.adoptions[-1] if self.adoptions else None
        adoptions = [*self.adoptions, replace(adoption, sha256=sha256(path)).following(earlier)]
        write_log(out, files.HISTORY_LOG, [each.cells() for each in adoptions])
