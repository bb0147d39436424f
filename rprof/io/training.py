"""The two inputs of Algorithm 1, from files or from DataFrames."""

from collections.abc import Mapping
from dataclasses import replace

from rprof.io.channels import CHANNEL_LAYOUT, ChannelVolumes, check_channel_volumes
from rprof.io.cohorts import CohortTable, check_cohorts, cohort_layout
from rprof.io.reading import Source, load
from rprof.settings.generate import Settings


def load_inputs(
    train_data: Source,
    channel_volumes: Source,
    settings: Settings,
    mapped: Mapping[str, str] | None = None,
) -> tuple[CohortTable, ChannelVolumes]:
    layout = replace(cohort_layout(settings.characteristics), mapped=mapped or {})
    cohorts = check_cohorts(load(train_data, layout, "train_data"), settings.characteristics)
    return cohorts, load_channel_volumes(channel_volumes, settings, mapped)


def load_channel_volumes(
    source: Source, settings: Settings, mapped: Mapping[str, str] | None = None
) -> ChannelVolumes:
    layout = replace(CHANNEL_LAYOUT, mapped=mapped or {})
    return check_channel_volumes(load(source, layout, "channel_volumes"), settings)
