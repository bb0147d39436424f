"""Compare the control charts with what update_alerts.R made of the same surveys."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.monitoring.assessment import load_counts
from rprof.monitoring.charts import CONSTANTS, chart_table, control_charts
from rprof.settings.alerts import AlertSettings
from rprof.tables.checks import Checker
from rprof.tables.layout import Layout
from rprof.tables.raw import RawTable
from rprof.tables.reading import Source
from rprof.text import table_lines

TOLERANCE = 1e-10
CODES = ("chart", "characteristic", "level")
KEYS = [*CODES, "year", "month"]
QUANTITIES = ("svy", "svylkg", "rate", "centre", "lower", "upper", "cusum_high", "cusum_low", "red")
CHART_LAYOUT = Layout([*KEYS, *QUANTITIES], CONSTANTS)


@dataclass(frozen=True)
class ChartParity:
    steps: pd.DataFrame  # quantity, difference, within

    @property
    def passed(self) -> bool:
        return bool(self.steps["within"].all())

    def summary(self) -> str:
        differing = self.steps.loc[~self.steps["within"], "quantity"]
        shown = self.steps[["quantity"]].assign(
            difference=[f"{gap:.1e}" for gap in self.steps["difference"]],
            result=np.where(self.steps["within"], "ok", "DIFFERS"),
        )
        title = f"The control charts. Largest differences from R (tolerance {TOLERANCE:g}):"
        outcome = (
            "PASS: rprof matches update_alerts.R."
            if self.passed
            else f"FAIL: control_charts.csv first diverges in {differing.iloc[0]}."
        )
        return "\n".join([title, *table_lines(shown), "", outcome])


def compare_charts(train_survey: Source, test_survey: Source, table: RawTable) -> ChartParity:
    """rprof takes the constants that R recorded."""
    checker = Checker(table, totals=False)
    theirs = pd.DataFrame(
        {
            name: checker.codes(name) if name in CODES else checker.numbers(name, blank_ok=True)
            for name in table.cells
        }
    )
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
    return ChartParity(steps.assign(within=steps["difference"] <= TOLERANCE))
