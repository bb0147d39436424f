"""monthly_data.csv and monthly_channels.csv, from which a study cuts its own windows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Floats, SmallInts
from rprof.errors import InputError
from rprof.io.channels import CHANNEL_LAYOUT, ChannelVolumes, read_channel_rows, sum_channels
from rprof.io.checks import Checker
from rprof.io.cohorts import CohortRows, cohort_layout
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.layout import Layout
from rprof.io.reading import Source, load
from rprof.months import Window
from rprof.settings.generate import Settings


@dataclass(frozen=True)
class MonthlyData:
    source: str
    months: list[int]
    _rows: CohortRows
    _month: SmallInts
    _channels: tuple[SmallInts, Floats, SmallInts]  # each row's channel, volume and month
    _channel_source: str
    _settings: Settings

    def cohorts(self, window: Window) -> pd.DataFrame:
        """A find may be dated outside its passenger's month. It then counts as a passenger."""
        cohorts = self._rows.summed(np.flatnonzero(window.holds(self._month)))
        cohorts["total"] = np.maximum(cohorts["total"], cohorts["szrscrn"])
        for side in ("scrn", "exit"):
            if (cohorts[f"lkg{side}"] > cohorts[f"svy{side}"]).any():
                raise InputError(f"{self.source}: in {window}, lkg{side} is above svy{side}.")
        return cohorts[cohorts["total"] + cohorts["svy"] > 0].reset_index(drop=True)

    def volumes(self, window: Window) -> ChannelVolumes:
        channel, volume, month = self._channels
        rows, source = window.holds(month), f"{self._channel_source}, {window}"
        return sum_channels(channel[rows], volume[rows], self._settings, source)


def load_monthly(data: Source, channels: Source, settings: Settings) -> MonthlyData:
    checker = Checker(load(data, dated(cohort_layout(settings.characteristics)), "monthly_data"))
    month = read_dates(checker).month
    rows = CohortRows.read(checker, settings.characteristics)
    by_channel = Checker(load(channels, dated(CHANNEL_LAYOUT), "monthly_channels"))
    channel_month = read_dates(by_channel).month
    channel, volume, kept = read_channel_rows(by_channel, settings)
    months = np.flatnonzero(np.bincount(month)).tolist()
    volumes = channel, volume, channel_month[kept]
    return MonthlyData(
        checker.table.source, months, rows, month, volumes, by_channel.table.source, settings
    )


def dated(layout: Layout) -> Layout:
    return layout.adding(optional=DATE_COLUMNS)
