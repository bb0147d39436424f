"""The two inputs of Algorithm 1, from files or from DataFrames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.io.channels import CHANNEL_LAYOUT, ChannelVolumes, check_channel_volumes
from rprof.io.checks import Checker
from rprof.io.cohorts import CohortTable, check_cohorts, cohort_layout
from rprof.io.dates import read_dates
from rprof.io.monthly import dated
from rprof.io.reading import Source, load, once_a_run
from rprof.pathway import Characteristic
from rprof.settings.generate import Settings


class Period(NamedTuple):
    """Training or test data."""

    cohorts: pd.DataFrame
    notes: tuple[str, ...]
    months: list[int]  # empty where the table does not say
    source: str


def load_period(
    source: Source,
    characteristics: Sequence[Characteristic],
    name: str,
    mapped: Mapping[str, str] | None = None,
) -> Period:
    return _period(source, tuple(characteristics), name, mapped or {})


@once_a_run
def _period(
    source: Source, characteristics: Sequence[Characteristic], name: str, mapped: Mapping[str, str]
) -> Period:
    table = load(source, replace(dated(cohort_layout(characteristics)), mapped=mapped), name)
    cohorts = check_cohorts(table, characteristics)
    months: list[int] = []
    if "date" in table.cells or {"year", "month"} <= table.cells.keys():
        # The dates serve only to spot an overlap, so ones that cannot be read do no harm.
        numbers = read_dates(checker := Checker(table)).month
        doubtful = any(problem.ambiguous for problem in checker.problems)
        months = [] if doubtful else np.unique(numbers[numbers >= 0]).tolist()
    return Period(cohorts.frame, cohorts.notes, months, table.source)


def load_inputs(
    train_data: Source,
    channel_volumes: Source,
    settings: Settings,
    mapped: Mapping[str, str] | None = None,
) -> tuple[CohortTable, ChannelVolumes]:
    train = load_period(train_data, settings.characteristics, "train_data", mapped)
    volumes = load_channel_volumes(channel_volumes, settings, mapped)
    return CohortTable(train.cohorts, train.notes), volumes


def load_channel_volumes(
    source: Source, settings: Settings, mapped: Mapping[str, str] | None = None
) -> ChannelVolumes:
    layout = replace(CHANNEL_LAYOUT, mapped=mapped or {})
    return check_channel_volumes(load(source, layout, "channel_volumes"), settings)
