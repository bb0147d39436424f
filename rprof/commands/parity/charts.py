"""Compare the control charts with what update_alerts.R made of the same surveys."""

import numpy as np
import pandas as pd

from rprof.commands.alerts.assessment import load_counts
from rprof.commands.alerts.charts import CONSTANTS, chart_table, control_charts
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.parity.agreement import Agreement
from rprof.io.checks import CODE, Checker, number
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.reading import Source

TOLERANCE = 1e-10
CODES = ("chart", "characteristic", "level")
KEYS = [*CODES, "year", "month"]
QUANTITIES = ("svy", "svylkg", "rate", "centre", "lower", "upper", "cusum_high", "cusum_low", "red")
CHART_LAYOUT = Layout(
    {x: CODE if x in CODES else number(blank_ok=True) for x in (*KEYS, *QUANTITIES)},
    dict.fromkeys(CONSTANTS, number(blank_ok=True)),
)


def compare_charts(train_survey: Source, test_survey: Source, table: RawTable) -> Agreement:
    """rprof takes the constants that R recorded."""
    checker = Checker(table, totals=False)
    theirs = pd.DataFrame({name: checker.read(name) for name in table.cells})
    checker.raise_problems()
    settings = AlertSettings.of({x: theirs[x].iloc[0] for x in CONSTANTS if x in theirs})
    counts = load_counts(train_survey, test_survey, settings)
    ours = chart_table(counts, control_charts(counts, settings), settings)
    left, right = (
        side.assign(**{x: side[x].astype(str).str.upper() for x in CODES})
        for side in (ours, theirs)
    )
    both = left.astype({"year": float, "month": float}).merge(right, on=KEYS)
    gaps = {"rows": float(max(len(ours), len(theirs), len(both)) - min(len(ours), len(both)))}
    for name in QUANTITIES:
        a, b = (both[f"{name}_{side}"].to_numpy(float) for side in "xy")
        # A number that only one side has is a difference.
        gap = np.where(np.isnan(a) != np.isnan(b), np.inf, np.abs(a - b))
        gaps[name] = np.nanmax(gap, initial=0)
    steps = pd.DataFrame(gaps.items(), columns=["quantity", "difference"])
    title = "The control charts. Largest differences from R:"
    return Agreement.of("update_alerts.R", "charts", title, steps.assign(tolerance=TOLERANCE))
