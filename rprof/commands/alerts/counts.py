"""The surveys as one table of series by month."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rprof.arrays import Floats, Ints, Mask
from rprof.commands.alerts.surveys import Survey
from rprof.errors import InputError
from rprof.months import Window, month_name, month_runs
from rprof.pathway import pathway

PORT = -1  # the last series
MAX_MONTHS = 360
MAX_SERIES_MONTHS = 2_000_000


@dataclass(frozen=True)
class Counts:
    """Each watched characteristic's levels, in order of name, and last the whole port."""

    characteristic: NDArray[Any]
    level: NDArray[Any]
    months: Ints  # every month from the first to the last, surveyed or not
    train: slice
    test: slice
    surveys: Floats  # series × month × channel
    finds: Floats

    @property
    def characteristics(self) -> list[str]:
        return list(dict.fromkeys(self.characteristic[:PORT]))

    @property
    def calendar(self) -> Ints:
        return self.months % 12

    @property
    def watched(self) -> list[int]:
        """The test months that have surveys."""
        return list(map(int, self.months[self.test][self.surveys[PORT, self.test].any(axis=1)]))

    def without(self, cells: Mask) -> "Counts":
        """As if there were no surveys in those series × months."""
        kept = ~cells[..., np.newaxis]
        return replace(self, surveys=self.surveys * kept, finds=self.finds * kept)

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


def tabulate(tables: Sequence[Survey], trained: Window) -> Counts:
    """Months before `trained` are left out. If none follows it, there is one empty test month."""
    sources = " and ".join(survey.source for survey in tables)
    for pair in combinations(tables, 2):
        _require_separate(*pair)
    months = np.unique(np.concatenate([survey.month for survey in tables]))
    if not len(training := months[trained.holds(months)]):
        raise InputError(
            f"The profile was trained on {trained}, but the surveys in {sources} are for "
            f"{month_runs(months)}. Run rprof prepare with the extracts of those months too."
        )
    tested = months[months > trained.last].tolist() or [trained.last + 1]
    tables = [x.since(trained.first) for x in tables if x.month.max() >= trained.first]
    first, span = int(training[0]), tested[-1] - int(training[0]) + 1
    levels = {
        name: pd.Index(sorted({level for x in tables for level in x.codes[name].categories}))
        for name in tables[0].codes
    }
    sizes = [len(names) for names in levels.values()]
    _require_within_limits(sources, sum(sizes), Window(first, tested[-1]))

    channels = min(survey.surveys.shape[1] for survey in tables)
    surveys, finds = np.zeros((2, sum(sizes) + 1, span, channels))
    for survey in tables:
        for offset, (name, names) in zip(np.cumsum([0, *sizes[:-1]]), levels.items(), strict=True):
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
        characteristic=np.repeat(np.array([*levels, "port"], object), [*sizes, 1]),
        level=np.array([*chain(*levels.values()), tables[-1].port or "all"], object),
        months=np.arange(first, first + span),
        train=slice(0, int(training[-1]) - first + 1),
        test=slice(tested[0] - first, span),
        surveys=surveys,
        finds=finds,
    )


def require_in_order(train: Survey, test: Survey) -> None:
    _require_separate(train, test)
    if (starts := int(test.month.min())) < (ends := int(train.month.max())):
        raise InputError(
            f"{test.source} starts in {month_name(starts)}, before {train.source} ends "
            f"in {month_name(ends)}. The test months must follow the training months."
        )


def _require_separate(one: Survey, other: Survey) -> None:
    if one.port and other.port and one.port != other.port:
        raise InputError(f"{one.source} is for {one.port}, but {other.source} for {other.port}.")
    if len(both := np.intersect1d(one.month, other.month)):
        raise InputError(
            f"{one.source} and {other.source} both have surveys for {month_runs(both)}. "
            "A month cannot be tested against itself: keep each month in one of them."
        )


def _require_within_limits(sources: str, series: int, span: Window) -> None:
    if len(span.months) > MAX_MONTHS:
        raise InputError(
            f"The surveys in {sources} run from {month_runs(span.months)}, past the limit of "
            f"{MAX_MONTHS // 12} years. Look for a mistyped year."
        )
    if series * len(span.months) > MAX_SERIES_MONTHS:
        raise InputError(
            f"The surveys in {sources} have {series:,} {pathway().all_watched} from "
            f"{month_runs(span.months)}, past the limit of {MAX_SERIES_MONTHS:,} series × months."
        )
