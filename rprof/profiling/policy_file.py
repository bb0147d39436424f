"""Reading policy.csv."""

import calendar
import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from rprof.errors import InputError, listed
from rprof.io.checks import Checker, choice
from rprof.io.dates import read_date_column
from rprof.io.layout import ColumnType, Layout, text
from rprof.io.raw import RawTable
from rprof.io.reading import Source, load
from rprof.months import year_and_month
from rprof.names import ALIASES, header_key
from rprof.pathway import Characteristic
from rprof.profiling.policy import ALWAYS, NEVER, PolicyRow

MOST_ROWS = 200
ACTIONS = (ALWAYS, NEVER)
ACTION = choice(lambda x: {ALWAYS: 0, NEVER: 1}.get(header_key(x)), "is not always or never")
NUMBER = partial(Checker.numbers, blank_ok=True)
CODE = partial(Checker.codes, blank_ok=True)
# Rows may be pasted from screening_rules.csv, which has this column too.
IGNORED = ("profile",)
# Taken as codes, these would match nobody.
NO_CODES = {
    ("*", "ANY", "ALL"): "is not a code. For any, leave the cell blank",
    ("(UNSEEN)",): "is not a code. The setting unseen decides for those",
}


def read_policy(
    source: Source, characteristics: Sequence[Characteristic], name: str = "policy"
) -> tuple[PolicyRow, ...]:
    """`name` is what each row's source calls the file."""
    numbers = [c.name for c in characteristics if c.kind == "numeric"]
    codes = [c.name for c in characteristics if c.kind != "numeric"]
    columns: dict[str, ColumnType] = {
        **dict.fromkeys(codes, CODE),
        **{f"{x}{end}": NUMBER for x in numbers for end in ("", "_from", "_to")},
        **dict.fromkeys(("from", "until"), _days),
        **dict.fromkeys(("reason", *IGNORED), text),
    }
    table = load(source, Layout({"action": ACTION}, columns, ALIASES, others=True), name)
    if len(table) > MOST_ROWS:
        raise InputError(f"{table.source}: past the limit of {MOST_ROWS} rows.")
    checker = Checker(table, totals=False)
    # To pass over a column would widen its rows to everyone.
    for other in table.cells.keys() - table.layout.types.keys():
        if header_key(table.headers[other]) not in ("", "x", "unnamed0"):
            cause = (
                f"{table.headers[other]} is not among this profile's characteristics "
                f"({listed([*codes, *numbers])}). Remarks go under reason"
            )
            checker.flag(text(checker, other) != "", cause, "action")
    cells = {x: checker.read(x) for x in table.layout.types if x in table.cells}
    for x, (words, cause) in product((x for x in codes if x in cells), NO_CODES.items()):
        checker.flag(np.asarray(cells[x].isin(words)), f"{x} {cause}", x)
    spans = {x: _ends(cells, x, len(table)) for x in numbers}
    for x, (low, high) in spans.items():
        checker.flag(low > high, f"{x}_from is above {x}_to", "action")
    starts = [span and span[0] for span in cells.get("from", [None] * len(table))]
    ends = [span and span[1] for span in cells.get("until", [None] * len(table))]
    backwards = [bool(a and b and a > b) for a, b in zip(starts, ends, strict=True)]
    checker.flag(np.array(backwards, dtype=bool), "from is after until", "from", "until")
    if len(table) or table.malformed:
        checker.raise_problems()
    reasons = _reasons(table)
    return tuple(
        PolicyRow(
            ACTIONS[cells["action"][row]],
            {x: cells[x][row] for x in codes if x in cells and pd.notna(cells[x][row])},
            {
                x: (_or_none(a[row]), _or_none(b[row]))
                for x, (a, b) in spans.items()
                if not np.isnan([a[row], b[row]]).all()
            },
            starts[row],
            ends[row],
            reasons[row],
            f"{name}, row {table.row_labels[row]}",
        )
        for row in range(len(table))
    )


def _reasons(table: RawTable) -> list[str]:
    """As they were written, but each on one line."""
    if "reason" not in table.cells:
        return [""] * len(table)
    written = replace(table, cells={"reason": table.cells["reason"]}).verbatim().iloc[:, 0]
    return ["" if pd.isna(x) else " ".join(str(x).split()) for x in written]


def _ends(cells: dict[str, Any], name: str, rows: int) -> tuple[Any, Any]:
    """A column of the plain name gives both ends."""
    exact, low, high = (cells.get(name + x, np.full(rows, np.nan)) for x in ("", "_from", "_to"))
    return np.fmax(exact, low), np.fmin(exact, high)


def _or_none(number: float) -> float | None:
    return None if math.isnan(number) else float(number)


def _days(checker: Checker, name: str) -> list[tuple[date, date] | None]:
    """The first and last day of each date or month, or None for a blank."""
    spans: list[tuple[date, date] | None] = []
    for number, day in zip(*read_date_column(checker, name, blank_ok=True), strict=True):
        if number < 0:
            spans.append(None)
            continue
        year, month = year_and_month(int(number))
        last = calendar.monthrange(year, month)[1]
        spans.append((date(year, month, day or 1), date(year, month, day or last)))
    return spans
