"""Turning raw cells into codes and numbers, and gathering every problem on the way."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, Mask, SmallInts
from rprof.errors import InputError
from rprof.io import limits
from rprof.io.codes import CLOSED, canonical
from rprof.io.layout import ColumnType
from rprof.io.numbers import parse_numbers
from rprof.io.raw import RawTable, as_text, matching, words_in
from rprof.names import header_key

ROWS_SHOWN = 3
MALFORMED = "the fields do not match the header"
TOTALS = r"(?i)^(grand |sub-? ?)?totals?:?$"
EXCEL_ERROR = r"^#(?:REF!|N/A|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#+)$"
# Two words may be a person's name, and a letter or two before many digits their passport.
PERSONAL = re.compile(r"[^\W\d]{2}[ ,]+[^\W\d]|[^\W\d]\d{6}")


@dataclass(frozen=True)
class Problem:
    cause: str
    columns: Sequence[str]
    rows: Ints
    # A doubt about how to read the file, which setting its rows aside would not settle.
    ambiguous: bool = False


class Checker:
    """Reads a table's columns. A bad cell becomes a missing value and a recorded problem."""

    def __init__(self, table: RawTable, *, totals: bool = True) -> None:
        self.table = table
        self.problems: list[Problem] = []
        self._totals: list[int] = []
        layout = table.layout
        for name, cells in table.cells.items() if totals else ():
            if (marked := matching(words_in(cells.values), TOTALS)).any():
                rows, cause = marked[cells.codes], "marks a totals row. Delete that row"
                if layout.others and name not in layout.required:  # it may be only a remark
                    blanks = [(table.cells[x].texts() == "").to_numpy() for x in layout.required]
                    rows &= np.any(blanks, axis=0)
                self.flag(rows, f"{table.headers[name]} {cause}".lstrip(), name, ambiguous=True)
        self._totals = [row for problem in self.problems for row in problem.rows]

    def read(self, name: str) -> Any:
        """A column, as the type that the layout declares for it."""
        return self.table.layout.types[name](self, name)

    def flag(self, rows: Mask, cause: str, *columns: str, ambiguous: bool = False) -> None:
        if len(flagged := np.setdiff1d(np.flatnonzero(rows), self._totals, assume_unique=True)):
            self.problems.append(Problem(cause, columns, flagged, ambiguous))

    def flag_values(self, name: str, bad: Mask, cause: str, *, ambiguous: bool = False) -> None:
        """Flag the rows that hold any of a column's bad distinct values."""
        if bad.any():
            rows, header = bad[self.table.cells[name].codes], self.table.headers[name]
            self.flag(rows, f"{header} {cause}".lstrip(), name, ambiguous=ambiguous)

    def codes(self, name: str, *, blank_ok: bool = False) -> pd.Categorical:
        """Canonical codes, with sorted levels. Text such as NA and NAN is a code like any other."""
        index, values = self.table.cells[name]
        if len(values) > 10 * limits.MAX_LEVELS:
            raise self._too_many_levels(name)
        codes = pd.Series([canonical(name, text) for text in as_text(values)], dtype="str")
        absent, blank = values.isna().to_numpy(), (codes == "").to_numpy()
        unusable = {
            f"is longer than {limits.MAX_CODE_LENGTH} characters": (
                codes.str.len() > limits.MAX_CODE_LENGTH
            ).to_numpy(),
            "holds a control character": matching(codes, r"[\x00-\x1f\x7f]"),
            "is a spreadsheet's error": matching(codes, EXCEL_ERROR),
        }
        if name in CLOSED:
            known = codes.isin(CLOSED[name]).to_numpy()
            unusable = {f"is not one of {', '.join(CLOSED[name])}": ~known & ~blank}
        if not blank_ok:
            unusable["is blank"] = blank & ~absent
            unusable["is missing. If NA is a code, read the file with keep_default_na=False"] = (
                absent
            )
        for cause, bad in unusable.items():
            self.flag_values(name, bad, cause)
        distinct = pd.Categorical(codes.mask(np.any([blank, *unusable.values()], axis=0)))
        if len(distinct.categories) > limits.MAX_LEVELS:
            raise self._too_many_levels(name)
        return pd.Categorical.from_codes(
            distinct.codes[index], dtype=distinct.dtype, validate=False
        )

    def parsed(self, name: str, parse: Callable[[str], int | None], cause: str) -> SmallInts:
        """Each cell's text as a number from 0 up, or -1 where `parse` gives None."""
        index, values = self.table.cells[name]
        if len(values) > 10 * limits.MAX_LEVELS:
            raise self._too_many_levels(name)
        results = [parse(text) for text in as_text(values)]
        numbers = np.array([-1 if result is None else result for result in results], np.int16)
        self.flag_values(name, numbers < 0, cause)
        return np.asarray(numbers[index])

    def numbers(
        self, name: str, low: float = -np.inf, high: float = np.inf, *, blank_ok: bool = False
    ) -> Floats:
        numbers = self._distinct_numbers(name, low, high, whole=False, blank_ok=blank_ok)
        return numbers.take(self.table.cells[name].codes)

    def counts(self, name: str) -> Floats:
        numbers = self._distinct_numbers(name, 0, limits.MAX_COUNT, whole=True)
        return numbers.take(self.table.cells[name].codes)

    def integers(self, name: str, low: int = 0, high: int = limits.MAX_COUNT) -> SmallInts:
        """Whole numbers in little memory, with -1 for a bad cell."""
        numbers = np.nan_to_num(self._distinct_numbers(name, low, high, whole=True), nan=-1)
        small = numbers.astype(np.int16 if high < 2**15 else np.int32)
        return np.asarray(small[self.table.cells[name].codes])

    def _distinct_numbers(
        self, name: str, low: float, high: float, *, whole: bool, blank_ok: bool = False
    ) -> Floats:
        cells, point = self.table.cells[name], self.table.decimal_point
        values = cells.values
        numbers, suspect, unsettled = parse_numbers(cells, whole=whole, decimal_point=point)
        doubt = "has a mark that could be a decimal or thousands. Give --decimal point or comma"
        self.flag_values(name, suspect, doubt, ambiguous=unsettled)
        unread = ~np.isfinite(numbers)
        blank = np.zeros_like(unread)
        if unread.any():
            blank[unread] = as_text(values[unread]).isin(["", "NA"] if blank_ok else [""])
        numbers = np.where(unread, np.nan, numbers)
        unusable = {
            "is blank": blank & (not blank_ok),
            "is not a number": unread & ~blank & ~suspect & (not unsettled),
            "is negative" if low == 0 else f"is below {low:g}": numbers < low,
            f"is above {high:.0f}": numbers > high,
            "is not a whole number": whole & (numbers % 1 > 0),
        }
        for cause, bad in unusable.items():
            self.flag_values(name, bad, cause)
        numbers[np.any(list(unusable.values()), axis=0)] = np.nan
        return numbers

    def raise_ambiguities(self) -> None:
        """Stop for the problems that concern the whole file, and leave the rest to the caller."""
        self._raise([problem for problem in self.problems if problem.ambiguous], ())

    def raise_malformed(self) -> None:
        self._raise([], self.table.malformed)

    def raise_problems(self) -> None:
        """Report everything that is wrong together, with the first few rows of each problem."""
        self._raise(self.problems, self.table.malformed)
        if not len(self.table):
            raise InputError(f"{self.table.source}: there are no rows below the header.")

    def _raise(self, problems: list[Problem], malformed: Sequence[tuple[int, str]]) -> None:
        paragraphs = []
        if malformed:
            examples = [f"row {row}: {detail}" for row, detail in malformed[:ROWS_SHOWN]]
            paragraphs.append(paragraph(MALFORMED, len(malformed), examples))
        for problem in problems:
            examples = [
                f"row {self.table.row_labels[row]}: {self.cells_shown(problem.columns, row)}"
                for row in problem.rows[:ROWS_SHOWN]
            ]
            paragraphs.append(paragraph(problem.cause, len(problem.rows), examples))
        if paragraphs:
            count = f"{len(paragraphs)} problems" if len(paragraphs) > 1 else "a problem"
            raise InputError("\n".join([f"{self.table.source} has {count}:", *paragraphs]))

    def cells_shown(self, columns: Sequence[str], row: int) -> str:
        """These cells of a row, except any that could identify a person."""
        shown = []
        for name in columns:
            header, value = self.table.headers[name], str(self.table.cells[name].shown(row))
            private = name in CLOSED or PERSONAL.search(normalize("NFC", value)) or len(value) > 40
            shown.append(f"{header} (not shown)" if private else f"{header} = {value!r}")
        return ", ".join(shown)

    def _too_many_levels(self, name: str) -> InputError:
        return InputError(
            f"{self.table.source}: column {self.table.headers[name]} is past the limit of "
            f"{limits.MAX_LEVELS:,} different codes."
        )


def number(low: float = -np.inf, high: float = np.inf, *, blank_ok: bool = False) -> ColumnType:
    return partial(Checker.numbers, low=low, high=high, blank_ok=blank_ok)


def choice(parse: Callable[[str], int | None], cause: str) -> ColumnType:
    return partial(Checker.parsed, parse=parse, cause=cause)


def one_of(meanings: Mapping[str, int], expected: str) -> ColumnType:
    """What each cell means, whatever its case and punctuation."""
    return choice(lambda text: meanings.get(header_key(text)), f"is not {expected}")


CODE: ColumnType = Checker.codes
CODE_OR_BLANK: ColumnType = partial(Checker.codes, blank_ok=True)
COUNT: ColumnType = Checker.counts


def paragraph(cause: str, rows: int, examples: list[str]) -> str:
    count = f"{rows:,} rows" if rows > 1 else "1 row"
    return "\n".join([f"  {cause} ({count}):", *(f"    {example}" for example in examples)])
