"""train_survey.csv and test_survey.csv: the endpoint survey by month, flight and citizenship."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Floats, SmallInts
from rprof.commands.alerts.settings import AlertSettings
from rprof.errors import InputError
from rprof.io.channels import rows_of_port
from rprof.io.checks import CODE, COUNT, Checker
from rprof.io.cohorts import cohort_numbers, layout_with
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.raw import words_in
from rprof.io.reading import Source, load
from rprof.names import SUMS
from rprof.pathway import Characteristic, pathway

BY_CHANNEL = (*SUMS["svy"], *SUMS["svylkg"])
OPTIONAL = DATE_COLUMNS | dict.fromkeys([*SUMS, *BY_CHANNEL], COUNT) | {"port": CODE}


@dataclass(frozen=True)
class Survey:
    """A row for each month, flight and citizenship that was surveyed."""

    source: str
    port: str | None
    month: SmallInts
    codes: dict[str, pd.Categorical]
    # A column for screening and one for the exit, or just one where the channel is not known.
    surveys: Floats
    finds: Floats

    def since(self, month: int) -> "Survey":
        rows = self.month >= month
        codes = {x: column[rows].remove_unused_categories() for x, column in self.codes.items()}
        counts = self.surveys[rows], self.finds[rows]
        return Survey(self.source, self.port, self.month[rows], codes, *counts)


def load_survey(source: Source, name: str, settings: AlertSettings) -> Survey:
    watched = [Characteristic(x, "random") for x in pathway().watched]
    table = load(source, layout_with(watched, {}, OPTIONAL), name)
    checker = Checker(table)
    month = read_dates(checker).month
    codes = {name: checker.read(name) for name in pathway().watched}
    counts, columns = _read_counts(checker)
    rows, port = rows_of_port(checker, settings.port)

    # As in train_data.csv, finds may be on one row and their surveys on another.
    chosen = np.zeros(len(table), dtype=bool)
    chosen[rows] = True
    group, examples = cohort_numbers({"month": month + 1, **codes}, len(table))
    sums = {x: np.bincount(group, counts[x] * chosen) for pair in columns for x in pair}
    for among, found in columns:
        impossible = (sums[found] > sums[among])[group] & (counts[found] > counts[among])
        checker.flag(impossible & chosen, "there are more finds than surveys", found, among)
    checker.raise_problems()

    surveys, finds = (np.column_stack([sums[pair[i]] for pair in columns]) for i in (0, 1))
    if not (kept := surveys.any(axis=1)).any():
        raise InputError(f"{table.source}: there are no surveys: the count is 0 in every row.")
    examples = examples[kept]
    codes = {x: column[examples].remove_unused_categories() for x, column in codes.items()}
    return Survey(table.source, port, month[examples], codes, surveys[kept], finds[kept])


def _read_counts(checker: Checker) -> tuple[dict[str, Floats], list[tuple[str, str]]]:
    """The counts, and the names of each channel's surveys and finds."""
    cells = checker.table.cells
    # A column with nothing in it says that those counts are not known.
    known = [
        name
        for name in (*SUMS, *BY_CHANNEL)
        if name in cells and not (len(checker.table) and _is_empty(cells[name].values))
    ]
    counts = {name: checker.read(name) for name in known}
    for total, (screened, exited) in SUMS.items():
        if {total, screened, exited} <= counts.keys():
            gap = np.abs(counts[total] - counts[screened] - counts[exited])
            checker.flag(gap > 0, f"{total} is not {screened} + {exited}", total, screened, exited)
    if set(BY_CHANNEL) <= counts.keys():
        return counts, list(zip(SUMS["svy"], SUMS["svylkg"], strict=True))
    if missing := [name for name in SUMS if name not in counts]:
        raise InputError(
            f"{checker.table.source}: {' and '.join(missing)} must be given, as a column of "
            f"counts, unless all of {', '.join(BY_CHANNEL)} are."
        )
    return counts, [("svy", "svylkg")]


def _is_empty(values: pd.Series) -> bool:
    return bool(words_in(values).isin(["", "NA"]).all())
