"""The four criteria of §8.4. The report leaves them to the eye; the numbers here are ours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rprof.arrays import quotient
from rprof.commands.alerts.charts import Chart
from rprof.commands.alerts.counts import Counts

CRITERIA = ("on_both_sheets", "several_red_in_test", "fewer_red_in_training", "not_seasonal")


def report_criteria(
    counts: Counts, charts: dict[str, Chart], several: int
) -> dict[str, NDArray[Any]]:
    """Each criterion for each series, and the months that are red on either sheet."""
    surveys, finds = counts.surveys.sum(axis=2), counts.finds.sum(axis=2)
    months = surveys.shape[1]
    sheets, red = np.zeros(len(surveys)), np.zeros(surveys.shape, dtype=bool)
    for chart in charts.values():
        sheets[chart.shown] += 1
        red[chart.shown] |= chart.red[chart.shown, :months]
    train, test = counts.train, counts.test
    reds = [red[:, part].sum(axis=1) for part in (train, test)]
    surveyed = [np.count_nonzero(surveys[:, part], axis=1) for part in (train, test)]

    # Season does not explain the red months if at least half of their departure from the
    # training rate remains against the same calendar months of training.
    alike = (counts.calendar[train, np.newaxis] == counts.calendar[test]).astype(float)
    seasonal = quotient(finds[:, train] @ alike, surveys[:, train] @ alike, np.nan)
    overall = charts["p"].centre
    departure, remaining = (
        np.where(
            red[:, test] & ~np.isnan(seasonal), finds[:, test] - surveys[:, test] * usual, 0
        ).sum(axis=1)
        for usual in (overall, seasonal)
    )
    met = (
        sheets == len(charts),
        reds[1] >= several,
        reds[0] * surveyed[1] < reds[1] * surveyed[0],
        remaining * departure > departure**2 / 2,
    )
    return dict(zip(CRITERIA, met, strict=True)) | {"red_train": reds[0], "red_test": reds[1]}
