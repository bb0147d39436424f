"""What became of every row of an extract."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Mask, SmallInts
from rprof.commands.prepare.month_flags import MONTH_NUMBERS
from rprof.io.checks import MALFORMED, ROWS_SHOWN, Checker, paragraph

BLOCK = 1 << 16
RECORD_ID = "the record's id"  # not a header, so that only the names given for it match


class Fate(NamedTuple):
    status: str  # used, outside or rejected
    reason: str
    fault: bool = False  # a fault in the data, as against a row that a setting leaves out


# Rows outside the windows that still reach an output.
LOAD_ONLY = Fate("outside", "outside the windows, but in vol_data.csv")
WATCH_ONLY = Fate("outside", "outside the windows, but in monthly_survey.csv")


@dataclass
class Extract:
    """One extract's harmonised rows, from all of its files. A row's first fate is its last."""

    name: str
    frame: pd.DataFrame
    checkers: Sequence[Checker]

    def __post_init__(self) -> None:
        self.files = [checker.table.source for checker in self.checkers]
        self.starts = np.cumsum([0, *(len(checker.table) for checker in self.checkers)])
        self._fates = [Fate("used", "")]
        self._fate_of = np.zeros(len(self.frame), dtype=np.uint16)

    def __getitem__(self, column: str) -> Any:
        values = self.frame[column]
        return values.array if values.dtype == "category" else values.to_numpy()

    @property
    def undecided(self) -> Mask:
        return np.asarray(self._fate_of == 0)

    def file_of(self, rows: Any) -> Any:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        file = self.file_of(row)
        labels = self.checkers[file].table.row_labels
        return f"{self.files[file]}, row {labels[row - self.starts[file]]}"

    def id_column(self, row: int) -> str:
        return str(self.checkers[self.file_of(row)].table.headers[RECORD_ID])

    def clash(self, one: int, other: int) -> str:
        rows = f"{self.place(one)} and {self.place(other)}"
        return f"{rows} have the same {self.id_column(one)}, but differ."

    def by_month(self, rows: Mask | SmallInts | slice) -> Floats:
        """The passengers of the given rows, for every month number."""
        months, counts = self["month"][rows], self["passengers"][rows]
        sums = np.zeros(MONTH_NUMBERS)
        for start in range(0, len(months), BLOCK):
            block = slice(start, start + BLOCK)
            sums += np.bincount(months[block] + 1, np.maximum(counts[block], 0), MONTH_NUMBERS)
        return np.append(sums[1:], 0)  # without the rows of month -1

    def settle(self, rows: Mask | SmallInts, fate: Fate) -> None:
        if rows.dtype == bool:
            rows = rows & self.undecided
            settled = bool(rows.any())
        else:
            rows = rows[self._fate_of[rows] == 0]
            settled = len(rows) > 0
        if settled:
            if fate not in self._fates:
                self._fates.append(fate)
            self._fate_of[rows] = self._fates.index(fate)

    def reject_bad_cells(self) -> None:
        for start, checker in zip(self.starts, self.checkers, strict=False):
            for problem in checker.problems:
                self.settle(start + problem.rows, Fate("rejected", problem.cause, fault=True))

    def reconciliation(self) -> pd.DataFrame:
        """Rows and passengers by fate, under a total that is counted from the files themselves."""
        counts = self["passengers"]
        sums, passengers = np.zeros((2, len(self._fates)), dtype=np.int64), 0
        for start in range(0, len(self.frame), BLOCK):  # bincount widens its input eightfold
            fates = self._fate_of[start : start + BLOCK].astype(np.intp)
            people = np.maximum(counts[start : start + BLOCK], 0)  # an unreadable count adds none
            sums[0] += np.bincount(fates, minlength=len(self._fates))
            sums[1] += np.bincount(fates, people, len(self._fates)).astype(np.int64)
            passengers += int(people.sum(dtype=np.int64))
        lines = [(*fate, *sums[:, i]) for i, fate in enumerate(self._fates)]
        if malformed := sum(len(checker.table.malformed) for checker in self.checkers):
            lines.append(("rejected", MALFORMED, True, malformed, 0))
        lines.sort(key=lambda line: (["used", "outside", "rejected"].index(line[0]), line[1]))
        read = ("read", "", False, self.starts[-1] + malformed, passengers)
        table = pd.DataFrame([read, *lines], columns=[*Fate._fields, "rows", "passengers"])
        return table.assign(extract=self.name)[["extract", *table.columns]]

    def faults_by_port(self) -> dict[str, int]:
        """Those whose port cannot be read are no port's."""
        faulty = np.array([fate.fault for fate in self._fates])[self._fate_of]
        counts = pd.Series(self["port"][faulty]).value_counts()
        return {str(port): count for port, count in counts.items()}

    def rejects(self) -> pd.DataFrame:
        """Where each rejected row is, and why. Never its cells, which may be personal."""
        rejected = [i for i, fate in enumerate(self._fates) if fate.status == "rejected"]
        reasons, faults = (np.array([fate[i] for fate in self._fates]) for i in (1, 2))
        parts = []
        for start, checker in zip(self.starts, self.checkers, strict=False):
            table = checker.table
            fates = self._fate_of[start : start + len(table)]
            rows = np.flatnonzero(np.isin(fates, rejected, kind="sort"))
            bad_cells = {
                "line": table.row_labels[rows],
                "reason": pd.Series(reasons, dtype="str").array.take(fates[rows]),
                "fault": faults[fates[rows]],
            }
            uneven = [(line, MALFORMED, True) for line, _ in table.malformed]
            parts += [
                part.assign(extract=self.name, file=table.source)
                for part in (pd.DataFrame(bad_cells), pd.DataFrame(uneven, columns=list(bad_cells)))
                if len(part)
            ]
        columns = ["extract", "file", "line", "reason", "fault"]
        return pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)


def in_scope(reconciliation: pd.DataFrame) -> pd.DataFrame:
    """The lines for rows that were checked, of which the faults are a share."""
    beyond = reconciliation["reason"].isin([LOAD_ONLY.reason, WATCH_ONLY.reason])
    return reconciliation[reconciliation["status"].isin(["used", "rejected"]) | beyond]


def excess_of_faults(
    reconciliation: pd.DataFrame, rejects: pd.DataFrame, limit: float
) -> list[str]:
    """A message for each extract whose faulty share, of rows or of passengers, is past `limit`."""
    messages = []
    for name, counted in in_scope(reconciliation).groupby("extract", sort=False):
        faulty = counted[counted["fault"]]
        sizes = ["rows", "passengers"]
        shares = faulty[sizes].sum() / counted[sizes].sum().clip(lower=1)
        if shares.max() <= limit:
            continue
        messages.append(f"{name}: {shares.max():.1%} of its {shares.idxmax()} are rejected.")
        for reason, rows in faulty.nlargest(6, "rows")[["reason", "rows"]].to_numpy():
            shown = rejects[(rejects["extract"] == name) & (rejects["reason"] == reason)]
            examples = shown[["file", "line"]].head(ROWS_SHOWN).to_numpy()
            lines = [f"{file}, row {line}" for file, line in examples]
            messages.append(paragraph(reason, rows, lines))
    return messages
