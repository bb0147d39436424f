"""Keeping the finds of a few surveyed passengers out of the alerts' tables and charts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Mask
from rprof.commands.alerts.charts import Chart, chart_table, control_charts
from rprof.commands.alerts.counts import Counts
from rprof.commands.alerts.settings import AlertSettings
from rprof.privacy import too_small, withheld

LIMITS, SUMS = ["centre", "lower", "upper"], ["cusum_high", "cusum_low"]


class Withholding:
    """Which months' finds the charts leave out, and what follows from that."""

    def __init__(self, counts: Counts, settings: AlertSettings) -> None:
        self.counts, self.settings = counts, settings
        self.surveys = counts.surveys.sum(axis=2)
        self.exact = control_charts(counts, settings)
        charted = np.zeros((len(self.surveys), 1), dtype=bool)
        for chart in self.exact.values():
            charted[chart.shown] = True
        self.hidden = self._hidden_months(~charted & (self.surveys > 0))
        self.open_counts = counts.without(self.hidden & charted)
        drawn = control_charts(self.open_counts, settings)
        # A p chart is itself a sign of finds, so the open months alone must earn it.
        shown = {name: chart.shown for name, chart in self.exact.items()}
        shown["p"] = shown["p"][np.isin(shown["p"], drawn["p"].shown)]
        self.charts: dict[str, Chart] = {x: replace(drawn[x], shown=shown[x]) for x in drawn}

    def _hidden_months(self, hidden: Mask) -> Mask:
        """Months add up to a series' period, and series to the port's month."""
        while True:
            before = hidden.sum()
            for period in (self.counts.train, self.counts.test):
                hidden[:, period] = withheld(self.surveys[:, period], hidden[:, period])
            hidden = self._among_series(self.surveys.T, hidden.T).T
            if hidden.sum() == before:
                return hidden

    def _among_series(self, sizes: Floats, hidden: Mask) -> Mask:
        hidden = hidden | too_small(sizes)
        for name in self.counts.characteristics:
            rows = self.counts.characteristic == name
            hidden[..., rows] = withheld(sizes[..., rows], hidden[..., rows])
        return hidden

    def chart_table(self) -> pd.DataFrame:
        """The report's numbers, blank wherever a hidden month went into them; then those drawn."""
        exact = {x: replace(self.exact[x], shown=chart.shown) for x, chart in self.charts.items()}
        table = chart_table(self.counts, exact, self.settings)
        table = table.astype({"svylkg": "Int64", "red": "Int64"})
        hidden = np.concatenate([self.hidden[chart.shown] for chart in exact.values()])
        in_limits = hidden[:, self.counts.train].any(axis=1, keepdims=True) | np.zeros_like(hidden)
        in_sums = (in_limits | np.logical_or.accumulate(hidden, axis=1)).ravel()
        in_red = np.where(table["chart"] == "cusum", in_sums, (in_limits | hidden).ravel())
        table.loc[hidden.ravel(), ["svylkg", "rate"]] = np.nan
        table.loc[in_limits.ravel(), LIMITS] = np.nan
        table.loc[in_sums, SUMS] = np.nan
        table.loc[in_red, "red"] = np.nan
        drawn = chart_table(self.open_counts, self.charts, self.settings)
        return table.join(drawn[[*LIMITS, *SUMS, "red"]].add_prefix("drawn_"))

    def verdict_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` has a row for each series, in order."""
        table, counts = table.astype({"train_finds": "Int64", "test_finds": "Int64"}), self.counts
        for name, period in (("train", counts.train), ("test", counts.test)):
            sizes = self.surveys[:, period].sum(axis=1)
            rows = self._among_series(sizes, np.zeros(len(sizes), dtype=bool))
            table.loc[rows, [f"{name}_finds", f"{name}_rate", "finds", "expected"]] = np.nan
        # The finds since a change, less the open months, would leave those of the hidden ones.
        first, last = (table.pop(x).to_numpy()[:, np.newaxis] for x in ("first", "last"))
        months, unseen = counts.months[counts.test], (self.surveys * self.hidden)[:, counts.test]
        within = (unseen * ((months >= first) & (months <= last))).sum(axis=1)
        rows = too_small(within) | too_small(unseen.sum(axis=1) - within)
        table.loc[rows, ["finds", "expected"]] = np.nan
        return table
