"""Extracts sent again: the same port and month in two files."""

from itertools import combinations

import numpy as np

from rprof.arrays import Ints
from rprof.commands.prepare.decisions import is_named, short_name
from rprof.commands.prepare.ledger import Extract, Fate
from rprof.commands.prepare.month_flags import MONTH_NUMBERS
from rprof.commands.prepare.records import Records
from rprof.commands.prepare.settings import PrepareSettings
from rprof.errors import InputError, listed
from rprof.months import Window, month_runs


def settle_overlaps(extract: Extract, records: Records, settings: PrepareSettings) -> list[str]:
    """Set aside what was sent again, and say so. Stop at an overlap that nothing settles."""
    if len(extract.files) == 1:
        return []
    files = Files(extract, records)
    notes = files.replace(settings)
    for first, second in combinations(range(len(extract.files)), 2):
        if shared := files.holds[first] & files.holds[second]:
            parts = any(
                x.join(extract.files[first], extract.files[second]) for x in settings.wholes
            )
            notes += files.combine(first, second, shared, parts=parts)
    return notes


class Files:
    """An extract's files, and the port-months that each holds for the chosen ports."""

    def __init__(self, extract: Extract, records: Records) -> None:
        self.extract, self.records = extract, records
        self.names = [short_name(file, extract.files) for file in extract.files]
        ports, months = extract["port"].codes, extract["month"]
        self.port_month = ports.astype(np.int32) * MONTH_NUMBERS + months
        self.port_month[~extract.undecided | (ports < 0) | (months < 0)] = -1
        self.holds = [
            set(np.unique(part).tolist()) - {-1}
            for part in np.split(self.port_month, extract.starts[1:-1])
        ]

    def replace(self, settings: PrepareSettings) -> list[str]:
        """A file that is itself replaced still replaces an older one, so that versions chain."""
        sent, notes = [set(held) for held in self.holds], []
        for reissue in settings.reissues:
            new, old = self._named(reissue.new), self._named(reissue.old)
            if new is None or old is None:
                continue
            months = reissue.months or Window(0, MONTH_NUMBERS)
            if not (lost := {x for x in sent[new] & self.holds[old] if months.holds(_month(x))}):
                continue
            rows, winners = self._rows(old, lost), self._rows(new, lost)
            if (match := self.records.match(old, new)).one_numbering:
                # The correction may be to a record's month.
                rows = np.union1d(rows, match.first[match.alike & np.isin(match.second, winners)])
            self._supersede(rows, old, new)
            self.holds[old] -= lost
            notes.append(
                f"{self._described(lost)}: {len(winners):,} rows of {self.names[new]} replace "
                f"{len(rows):,} of {self.names[old]}."
            )
        if gone := set().union(*sent) - set().union(*self.holds):
            raise InputError(
                f"Every {self.extract.name} file is replaced by another for "
                f"{self._described(gone)}. Remove a line from reissued."
            )
        return notes

    def combine(self, first: int, second: int, shared: set[int], *, parts: bool) -> list[str]:
        """Keep both files' rows, and each record once."""
        one, other = self._rows(first, shared), self._rows(second, shared)
        match, standing = self.records.match(first, second), self.extract.undecided
        if parts and not match.one_numbering:
            return []
        both = standing[match.first] & standing[match.second]
        if not parts and not self.records.cover(np.append(one, other)):
            raise self._refusal(first, second, shared)
        # Ids that disagree anywhere, even at another port, may be no more than row numbers.
        if len(differing := np.flatnonzero(~match.agree & (both | (not match.one_numbering)))):
            clash = self.extract.clash(match.first[differing[0]], match.second[differing[0]])
            raise self._refusal(
                first, second, shared, f" {clash}", or_parts=not match.one_numbering
            )
        if not parts and self.records.renumbered(one, other):
            why = " Their ids differ, but their records are much the same."
            raise self._refusal(first, second, shared, why)
        if not len(again := np.unique(match.second[both])):
            return []
        self._supersede(again, second, first)
        return [
            f"{len(again):,} rows of {self.names[second]} are also in {self.names[first]}, by "
            f"their {self.extract.id_column(again[0])}, and count once."
        ]

    def _named(self, name: str) -> int | None:
        """None for a file of another extract, or one that has since been cleared away."""
        found = [i for i, file in enumerate(self.extract.files) if is_named(file, name)]
        if len(found) > 1:
            choices = listed(self.names[i] for i in found)
            raise InputError(f"reissued names {name}, which could be any of {choices}. Say which.")
        return found[0] if found else None

    def _rows(self, file: int, port_months: set[int]) -> Ints:
        start, end = self.extract.starts[file : file + 2]
        rows: Ints = start + np.flatnonzero(np.isin(self.port_month[start:end], list(port_months)))
        return rows

    def _supersede(self, rows: Ints, loser: int, winner: int) -> None:
        reason = f"in {self.names[loser]}, superseded by {self.names[winner]}"
        self.extract.settle(rows, Fate("outside", reason))

    def _described(self, port_months: set[int]) -> str:
        numbers = sorted({x // MONTH_NUMBERS for x in port_months})
        ports = self.extract["port"].categories[numbers]
        return f"{listed(ports)} in {month_runs(map(_month, port_months))}"

    def _refusal(
        self, first: int, second: int, shared: set[int], why: str = "", *, or_parts: bool = True
    ) -> InputError:
        one, other = self.names[first], self.names[second]
        months = Window(min(map(_month, shared)), max(map(_month, shared)))
        lines = [
            f"{one} and {other} both have the {self.extract.name} of {self._described(shared)}, "
            f"which would count twice.{why}",
            "Say which file wins, under [prepare] in rprof.toml or with --reissued:",
            f'  reissued = ["{other} replaces {one} in {months}"]',
            "Or say that they are parts of one whole, to be added together:",
            f'  parts = ["{one} + {other}"]',
        ]
        return InputError("\n".join(lines if or_parts else lines[:3]))


def _month(port_month: int) -> int:
    return port_month % MONTH_NUMBERS
