"""Turning raw cells into codes and numbers, and gathering every problem on the way."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, Mask
from rprof.errors import InputError
from rprof.tables import limits
from rprof.tables.codes import canonical
from rprof.tables.numbers import parse_numbers
from rprof.tables.raw import RawTable, as_text

ROWS_SHOWN = 3
TOTALS = re.compile(r"(GRAND |SUB-? ?)?TOTALS?:?")


@dataclass(frozen=True)
class Problem:
    cause: str
    columns: Sequence[str]
    rows: Ints


class Checker:
    """Reads a table's columns. A bad cell becomes a missing value and a recorded problem."""

    def __init__(self, table: RawTable) -> None:
        self.table = table
        self.problems: list[Problem] = []
        self._totals = np.zeros(len(table), dtype=bool)

    def flag(self, rows: Mask, cause: str, *columns: str) -> None:
        if rows.any():
            self.problems.append(Problem(cause, columns, np.flatnonzero(rows & ~self._totals)))

    def flag_values(self, name: str, bad: Mask, cause: str) -> None:
        """Flag the rows that hold any of a column's bad distinct values."""
        if bad.any():
            self.flag(
                bad[self.table.cells[name].codes], f"{self.table.headers[name]} {cause}", name
            )

    def codes(self, name: str, spell: Callable[[str, str], str] = canonical) -> pd.Categorical:
        """Canonical codes, with sorted levels. Text such as NA and NAN is a code like any other."""
        index, values = self.table.cells[name]
        if len(values) > 10 * limits.MAX_LEVELS:
            raise self._too_many_levels(name)
        codes = pd.Series([spell(name, text) for text in as_text(values)], dtype="str")
        totals = np.array([bool(TOTALS.fullmatch(code)) for code in codes], dtype=bool)
        self.flag_values(name, totals, "marks a totals row. Delete that row")
        if totals.any():
            self._totals |= totals[index]
        absent = values.isna().to_numpy()
        unusable = {
            "is blank": (codes == "").to_numpy() & ~absent,
            "is missing. If NA is a code, read the file with keep_default_na=False": absent,
            f"is longer than {limits.MAX_CODE_LENGTH} characters": (
                codes.str.len() > limits.MAX_CODE_LENGTH
            ).to_numpy(),
            "holds a control character": codes.str.contains(r"[\x00-\x1f\x7f]").to_numpy(),
        }
        for cause, bad in unusable.items():
            self.flag_values(name, bad, cause)
        used = np.bincount(index, minlength=len(codes)) > 0
        distinct = pd.Categorical(codes.where(used & ~np.any([totals, *unusable.values()], 0)))
        if len(distinct.categories) > limits.MAX_LEVELS:
            raise self._too_many_levels(name)
        return pd.Categorical.from_codes(distinct.codes[index], dtype=distinct.dtype)

    def numbers(
        self, name: str, low: float = -np.inf, high: float = np.inf, *, whole: bool = False
    ) -> Floats:
        index, values = self.table.cells[name]
        numbers, ambiguous = parse_numbers(
            values, whole=whole, decimal_point=self.table.decimal_point
        )
        unread = ~np.isfinite(numbers)
        blank = np.zeros_like(unread)
        blank[unread] = as_text(values[unread]) == ""
        numbers = np.where(unread, np.nan, numbers)
        unusable = {
            "is blank": blank,
            "could be a decimal or thousands. Save it without thousands separators": ambiguous,
            "is not a number": unread & ~blank & ~ambiguous,
            "is negative" if low == 0 else f"is below {low:g}": numbers < low,
            f"is above {high:,.0f}": numbers > high,
            "is not a whole number": whole & (numbers % 1 > 0),
        }
        for cause, bad in unusable.items():
            self.flag_values(name, bad, cause)
        numbers[np.any(list(unusable.values()), axis=0)] = np.nan
        return numbers.take(index)

    def counts(self, name: str) -> Floats:
        return self.numbers(name, 0, limits.MAX_COUNT, whole=True)

    def raise_problems(self) -> None:
        """Report everything that is wrong together, with the first few rows of each problem."""
        table, paragraphs = self.table, []
        if table.malformed:
            examples = [f"row {row}: {detail}" for row, detail in table.malformed[:ROWS_SHOWN]]
            cause = "the fields do not match the header"
            paragraphs.append(_paragraph(cause, len(table.malformed), examples))
        for problem in self.problems:
            if len(problem.rows):
                examples = [
                    f"row {table.row_labels[row]}: {self.cells_shown(problem.columns, row)}"
                    for row in problem.rows[:ROWS_SHOWN]
                ]
                paragraphs.append(_paragraph(problem.cause, len(problem.rows), examples))
        if paragraphs:
            count = f"{len(paragraphs)} problems" if len(paragraphs) > 1 else "a problem"
            raise InputError("\n".join([f"{table.source} has {count}:", *paragraphs]))
        if not len(table):
            raise InputError(f"{table.source}: there are no rows below the header.")

    def cells_shown(self, columns: Sequence[str], row: int) -> str:
        values = (str(self.table.cells[name].shown(row))[:40] for name in columns)
        return ", ".join(
            f"{self.table.headers[name]} = {value!r}"
            for name, value in zip(columns, values, strict=True)
        )

    def _too_many_levels(self, name: str) -> InputError:
        return InputError(
            f"{self.table.source}: column {self.table.headers[name]} is past the limit of "
            f"{limits.MAX_LEVELS:,} different codes."
        )


def _paragraph(cause: str, rows: int, examples: list[str]) -> str:
    count = f"{rows:,} rows" if rows > 1 else "1 row"
    return "\n".join([f"  {cause} ({count}):", *(f"    {example}" for example in examples)])
