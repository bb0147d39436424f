"""Compare the screening load with what determine_cutoff.R made of the same model."""

import pandas as pd

from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.parity.agreement import Agreement
from rprof.io.checks import CODE, Checker, number
from rprof.io.layout import Layout
from rprof.io.raw import RawTable

TOLERANCE = 1e-6  # both sides apply one model, so only arithmetic can differ
# For each of R's files, in the order of the steps: its keys, and the quantities to compare.
COMPARED = {
    "cutoffs": (["screen_rate"], ["threshold", "screened_share", "unscheduled_passengers"]),
    "flight_load": (["screen_rate", "weekday", "hour", "flt"], ["passengers", "screened"]),
    "screening_load": (["screen_rate", "weekday", "hour"], ["passengers", "screened"]),
}
CODES = ("weekday", "flt")


def layout_of(name: str) -> Layout:
    return Layout({x: CODE if x in CODES else number() for part in COMPARED[name] for x in part})


def check_r_table(table: RawTable) -> pd.DataFrame:
    checker = Checker(table)
    columns = {x: checker.read(x) for x in table.cells}
    checker.raise_problems()
    return pd.DataFrame(columns)


def compare_load(ours: ScreeningLoad, theirs: dict[str, pd.DataFrame]) -> Agreement:
    rows = []
    for name, (keys, quantities) in COMPARED.items():
        a, b = (_summed(table, keys, quantities) for table in (getattr(ours, name), theirs[name]))
        a, b = a.align(b, fill_value=0)  # a row that one side lacks is a difference
        largest = ((a - b).abs() / b.abs().clip(lower=1e-6)).max()
        rows += [(name, quantity, largest[quantity]) for quantity in quantities]
    steps = pd.DataFrame(rows, columns=["table", "quantity", "difference"])
    title = "The screening load. Largest relative differences from R:"
    return Agreement.of("determine_cutoff.R", "load", title, steps.assign(tolerance=TOLERANCE))


def _summed(table: pd.DataFrame, keys: list[str], quantities: list[str]) -> pd.DataFrame:
    plain = {
        x: table[x].astype(str).str.upper() if x in CODES else table[x].astype(float) for x in keys
    }
    return table.assign(**plain).groupby(keys)[quantities].sum()
