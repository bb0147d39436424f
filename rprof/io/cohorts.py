"""train_data.csv: its checks, and step 1, which sums the counts by cohort."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.errors import InputError, listed
from rprof.io.checks import CODE, CODE_OR_BLANK, COUNT, Checker, number
from rprof.io.codes import with_carrier
from rprof.io.grouping import combinations
from rprof.io.layout import ColumnType, Layout
from rprof.io.raw import RawTable
from rprof.names import ALIASES, COUNTS, SUMS, header_key
from rprof.pathway import Characteristic, pathway

OLDEST = 120
# Finds, and what they were found among.
FOUND_AMONG = (("szrscrn", "total"), ("lkgscrn", "svyscrn"), ("lkgexit", "svyexit"))


@dataclass(frozen=True)
class CohortTable:
    """One row for each cohort, sorted by the characteristics."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()


def characteristic_type(characteristic: Characteristic) -> ColumnType:
    if characteristic.kind == "numeric":
        return number(0, OLDEST) if characteristic.name == "age" else number(-1e12, 1e12)
    return read_flights if characteristic.name == "flt" else CODE


def layout_with(
    characteristics: Sequence[Characteristic],
    required: Mapping[str, ColumnType],
    optional: Mapping[str, ColumnType],
    **details: Any,
) -> Layout:
    """A table of these characteristics and other columns. A flight's carrier may stand apart."""
    types = {c.name: characteristic_type(c) for c in characteristics}
    carrier = {"carrier": CODE_OR_BLANK} if "flt" in types and "carrier" not in types else {}
    return Layout({**types, **required}, {**optional, **carrier}, ALIASES, **details)


def cohort_layout(characteristics: Sequence[Characteristic]) -> Layout:
    return layout_with(characteristics, dict.fromkeys(COUNTS, COUNT), dict.fromkeys(SUMS, COUNT))


@dataclass(frozen=True)
class CohortRows:
    """A table's checked rows, and the cohort that each belongs to."""

    keys: dict[str, Any]  # one for each cohort
    cohort: Ints
    counts: dict[str, Floats]

    @classmethod
    def read(cls, checker: Checker, characteristics: Sequence[Characteristic]) -> "CohortRows":
        table = checker.table
        keys = read_characteristics(checker, characteristics)
        counts = {name: checker.read(name) for name in (*COUNTS, *SUMS) if name in table.cells}
        for name, (first, second) in SUMS.items():
            if name in counts:
                wrong = np.abs(counts[name] - counts[first] - counts[second]) > 0
                checker.flag(wrong, f"{name} is not {first} + {second}", name, first, second)

        cohort, examples = cohort_numbers(keys, len(table))
        # A cohort may be split over rows, with its finds on one and its passengers on another.
        for finds, among in FOUND_AMONG:
            if (excess := counts[finds] > counts[among]).any():
                impossible = np.bincount(cohort, counts[finds] - counts[among]) > 0
                noun = pathway().units if among == "total" else "surveys"
                cause = f"there are more finds than {noun}"
                checker.flag(impossible[cohort] & excess, cause, finds, among)
        checker.raise_problems()
        if not counts["total"].any():
            raise InputError(
                f"{table.source}: there are no {pathway().units}: total is 0 in every row."
            )
        keys = {name: _whole_if_possible(key[examples]) for name, key in keys.items()}
        return cls(keys, cohort, {name: counts[name] for name in COUNTS})

    def summed(self, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        """Step 1, on some of the rows or all."""
        cohort, size = self.cohort[rows], len(next(iter(self.keys.values())))
        sums = {
            x: np.bincount(cohort, n[rows], size).astype(np.int64) for x, n in self.counts.items()
        }
        return pd.DataFrame(self.keys | with_sums(sums), copy=False)


def check_cohorts(table: RawTable, characteristics: Sequence[Characteristic]) -> CohortTable:
    unused = f"Not used as characteristics, so summed over: {listed(table.unused)}."
    cohorts = CohortRows.read(Checker(table), characteristics).summed()
    return CohortTable(cohorts, (unused,) if table.unused else ())


def with_sums(counts: dict[str, Any]) -> dict[str, Any]:
    return counts | {name: counts[first] + counts[second] for name, (first, second) in SUMS.items()}


def columns_of(cohorts: pd.DataFrame, names: Iterable[str]) -> dict[str, Any]:
    """Checked characteristics, each as a Categorical or as floats."""
    columns = {name: cohorts[name] for name in names}
    return {x: c.array if c.dtype == "category" else c.to_numpy(float) for x, c in columns.items()}


def summed_by(rows: pd.DataFrame, characteristics: Sequence[Characteristic]) -> pd.DataFrame:
    """Step 1 again, on checked rows: one row for each combination of these characteristics."""
    names = [c.name for c in characteristics]
    numbers, examples = cohort_numbers(columns_of(rows, names), len(rows))
    keys = {name: rows[name].array[examples] for name in names}
    return CohortRows(keys, numbers, {name: rows[name].to_numpy() for name in COUNTS}).summed()


def read_characteristics(
    checker: Checker, characteristics: Sequence[Characteristic]
) -> dict[str, Any]:
    """Each characteristic as a Categorical or as floats."""
    return {c.name: characteristic_type(c)(checker, c.name) for c in characteristics}


def read_flights(checker: Checker, name: str = "flt") -> pd.Categorical:
    """Flight codes, joined to the carrier where that has a column of its own."""
    numbers = checker.codes(name)
    # The carrier may also be a characteristic, under any of its names.
    names = set(map(header_key, ("carrier", *ALIASES["carrier"])))
    column = next((x for x in checker.table.cells if header_key(x) in names), None)
    if column is None:
        return numbers
    carriers = checker.codes(column, blank_ok=True)
    pairs, examples = cohort_numbers({"carrier": carriers, "flt": numbers}, len(numbers))
    flights = pd.Categorical(
        [
            None if pd.isna(flight) else with_carrier("" if pd.isna(carrier) else carrier, flight)
            for carrier, flight in zip(carriers[examples], numbers[examples], strict=True)
        ]
    )
    return pd.Categorical.from_codes(flights.codes[pairs], dtype=flights.dtype)


def cohort_numbers(keys: dict[str, Any], rows: int) -> tuple[Ints, Ints]:
    """Each row's cohort, and a row of each cohort. Missing values form a level of their own."""
    columns = (
        key.codes + np.intp(1) if isinstance(key, pd.Categorical) else np.nan_to_num(key, nan=-1e99)
        for key in keys.values()
    )
    return combinations(columns, rows)


def _whole_if_possible(values: Floats | pd.Categorical) -> Any:
    if isinstance(values, pd.Categorical):
        return values
    whole = values.astype(np.int64)
    return whole if (whole == values).all() else values
