"""The period under review: its counts, and its channel volumes, by month where they have months."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.errors import InputError
from rprof.io.channels import CHANNEL_LAYOUT, EXIT, read_channel_rows, sum_channels
from rprof.io.checks import Checker
from rprof.io.cohorts import CohortRows, characteristic_type, cohort_layout
from rprof.io.dates import read_dates
from rprof.io.monthly import dated
from rprof.io.reading import Source, load
from rprof.months import month_runs
from rprof.pathway import Characteristic, pathway
from rprof.settings.generate import Settings

UNDATED = 0  # the one month of a table that has none
SIDES = ("scrn", "exit")  # the order of every pair


@dataclass(frozen=True)
class Period:
    source: str
    rows: CohortRows
    month: Ints  # each row's
    groups: Sequence[str]  # the characteristics with many levels, flight first

    @cached_property
    def months(self) -> Ints:
        return np.flatnonzero(np.bincount(self.month))

    @cached_property
    def place(self) -> Ints:
        """Of each row's month, among `months`."""
        return np.asarray(np.cumsum(np.bincount(self.month) > 0) - 1).take(self.month)

    @property
    def is_dated(self) -> bool:
        return bool(self.months[0] != UNDATED)

    @property
    def total(self) -> Floats:
        return self.rows.counts["total"]

    def column(self, name: str) -> Any:
        """A characteristic, for each row."""
        return self.rows.keys[name].take(self.rows.cohort)

    def by_month(self, values: Floats) -> Floats:
        return np.bincount(self.place, values, len(self.months)).astype(float)

    def within(self, months: Collection[int]) -> "Period":
        if set(months) >= set(self.months):
            return self
        kept = np.flatnonzero(np.isin(self.month, list(months)))
        counts = {name: values[kept] for name, values in self.rows.counts.items()}
        if not counts["total"].any():
            raise InputError(f"{self.source} has no {pathway().units} in {month_runs(months)}.")
        rows = CohortRows(self.rows.keys, self.rows.cohort[kept], counts)
        return replace(self, rows=rows, month=self.month[kept])


@dataclass(frozen=True)
class Volumes:
    """The channels' passengers, scaled to the period's own total as in step 2."""

    whole: Floats  # screened, and exited
    by_month: Floats  # the same pair for each month
    screening: Floats  # each screening channel's
    notes: tuple[str, ...]


def months_in(checker: Checker) -> Ints:
    if not checker.table.cells.keys() & {"date", "month"}:
        return np.full(len(checker.table), UNDATED, np.intp)
    return read_dates(checker).month.astype(np.intp)


def load_period(
    source: Source, needed: Sequence[Characteristic], name: str = "test_data"
) -> Period:
    """Finds cluster by flight and citizenship, so those are read even if no profile uses them."""
    usual = [Characteristic(name, "random") for name in pathway().watched]
    layout = dated(cohort_layout(needed))
    layout = layout.adding(optional={c.name: characteristic_type(c) for c in usual})
    checker = Checker(table := load(source, layout, name))
    month, usual = months_in(checker), [c for c in usual if c.name in table.cells]
    rows = CohortRows.read(checker, list({c.name: c for c in (*usual, *needed)}.values()))
    groups = dict.fromkeys(c.name for c in (*usual, *needed) if c.kind == "random")
    categories = [name for name in groups if isinstance(rows.keys[name], pd.Categorical)]
    return Period(table.source, rows, month, categories)


def load_volumes(
    source: Source, period: Period, settings: Settings, months: Collection[int] = ()
) -> Volumes:
    """`months` are those that undated counts are known to cover."""
    layout = dated(CHANNEL_LAYOUT)
    checker = Checker(load(source, layout, "channel_volumes"))
    month, name = months_in(checker), checker.table.source
    channel, volume, kept = read_channel_rows(checker, settings)
    month, has_months = month[kept], bool(month.any())
    if has_months and (wanted := period.months.tolist() if period.is_dated else list(months)):
        missing = set(wanted) - set(month[volume > 0].tolist())
        # An undated window may have months that were set aside for this very lack.
        if missing and (period.is_dated or missing == set(wanted)):
            raise InputError(
                f"{name} has no volumes for {month_runs(missing)}, which {period.source} covers. "
                "Give that period's, with --channel-volumes."
            )
        volume = volume * np.isin(month, wanted)
    whole = sum_channels(channel, volume, settings, name)
    shares, notes = np.full(len(period.months), whole.screened_share), []
    if has_months and period.is_dated:
        for place, number in enumerate(period.months):
            own = volume * (month == number), settings, f"{name}, {month_runs([number])}"
            shares[place] = sum_channels(channel, *own).screened_share
    elif period.is_dated:
        notes.append("The channel volumes have no months, so each month takes the period's shares.")
    passengers, counted = period.total.sum(), whole.screened + whole.exited
    if not 2 / 3 < counted / passengers < 3 / 2:
        notes.append(
            f"The channels count {counted:,.0f} {pathway().units}, and the cohorts "
            f"{passengers:,.0f}. Check that both cover the same port and period."
        )
    return Volumes(
        passengers * np.array([whole.screened_share, 1 - whole.screened_share]),
        period.by_month(period.total)[:, np.newaxis] * np.column_stack([shares, 1 - shares]),
        np.bincount(channel, volume, EXIT)[:EXIT] * passengers / counted,
        tuple(notes),
    )
