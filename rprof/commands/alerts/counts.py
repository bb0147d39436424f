"""The two surveys as one table of series by month."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rprof.arrays import Floats, Ints
from rprof.commands.alerts.surveys import Survey
from rprof.errors import InputError
from rprof.months import month_name, month_runs

CHARACTERISTICS = ("flt", "origin")
PORT = -1  # the last series
MAX_MONTHS = 360
MAX_SERIES_MONTHS = 2_000_000


@dataclass(frozen=True)
class Counts:
    """Flights, then citizenships, each in order of name, and last the whole port."""

    characteristic: NDArray[Any]
    level: NDArray[Any]
    months: Ints  # every month from the first to the last, surveyed or not
    train: slice
    test: slice
    surveys: Floats  # series × month × channel
    finds: Floats

    @property
    def calendar(self) -> Ints:
        return self.months % 12

    def through(self, test_months: int) -> "Counts":
        """What a run would have seen after that many test months."""
        end = self.test.start + test_months
        return replace(
            self,
            months=self.months[:end],
            test=slice(self.test.start, end),
            surveys=self.surveys[:, :end],
            finds=self.finds[:, :end],
        )


def tabulate(train: Survey, test: Survey) -> Counts:
    _require_in_order(train, test)
    first, span = int(train.month.min()), int(test.month.max() - train.month.min()) + 1
    levels = {
        name: train.codes[name].categories.union(test.codes[name].categories).sort_values()
        for name in CHARACTERISTICS
    }
    sizes = [len(names) for names in levels.values()]
    _require_within_limits(train, test, sum(sizes), span)

    channels = min(train.surveys.shape[1], test.surveys.shape[1])
    surveys, finds = np.zeros((2, sum(sizes) + 1, span, channels))
    for survey in (train, test):
        for offset, (name, names) in zip((0, sizes[0]), levels.items(), strict=True):
            codes = survey.codes[name]
            series = offset + names.get_indexer(codes.categories)[codes.codes]
            cell = series * span + survey.month - first
            for table, given in ((surveys, survey.surveys), (finds, survey.finds)):
                columns = given.T if channels > 1 else [given.sum(axis=1)]
                for channel, column in enumerate(columns):
                    sums = np.bincount(cell, column, len(table) * span)
                    table[..., channel] += sums.reshape(-1, span)
    for table in (surveys, finds):
        table[PORT] = table[: sizes[0]].sum(axis=0)
    return Counts(
        characteristic=np.repeat(np.array([*CHARACTERISTICS, "port"], object), [*sizes, 1]),
        level=np.array([*levels["flt"], *levels["origin"], test.port or "all"], object),
        months=np.arange(first, first + span),
        train=slice(0, int(train.month.max()) - first + 1),
        test=slice(int(test.month.min()) - first, span),
        surveys=surveys,
        finds=finds,
    )


def _require_in_order(train: Survey, test: Survey) -> None:
    if train.port and test.port and train.port != test.port:
        raise InputError(f"{train.source} is for {train.port}, but {test.source} for {test.port}.")
    if len(both := np.intersect1d(train.month, test.month)):
        raise InputError(
            f"{train.source} and {test.source} both have surveys for {month_runs(both)}. "
            "A month cannot be tested against itself: keep each month in one of them."
        )
    if (starts := int(test.month.min())) < (ends := int(train.month.max())):
        raise InputError(
            f"{test.source} starts in {month_name(starts)}, before {train.source} ends "
            f"in {month_name(ends)}. The test months must follow the training months."
        )


def _require_within_limits(train: Survey, test: Survey, series: int, span: int) -> None:
    period = f"{month_name(int(train.month.min()))} to {month_name(int(test.month.max()))}"
    if span > MAX_MONTHS:
        raise InputError(
            f"{train.source} and {test.source} run from {period}, past the limit of "
            f"{MAX_MONTHS // 12} years. Look for a mistyped year."
        )
    if series * span > MAX_SERIES_MONTHS:
        raise InputError(
            f"{train.source} and {test.source} have {series:,} flights and citizenships from "
            f"{period}, past the limit of {MAX_SERIES_MONTHS:,} series × months."
        )


def quotient(top: Any, bottom: Any, otherwise: float = 0.0) -> Floats:
    """top ÷ bottom, wherever the bottom is above 0."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=result, where=np.greater(bottom, 0))
    return result
