"""The training and test data that a comparison, a study or an audit reads."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from rprof.commands.compare.candidates import Port
from rprof.commands.compare.clustering import Clustering, measure_clustering
from rprof.commands.compare.overlap import require_separate_counts, require_separate_months
from rprof.errors import InputError
from rprof.io.reading import Source
from rprof.io.training import load_channel_volumes, load_period
from rprof.pathway import Characteristic
from rprof.settings.generate import Settings

FLIGHT = Characteristic("flt", "random")


class Split(NamedTuple):
    port: Port
    test: pd.DataFrame
    test_source: str
    clustering: dict[str, Clustering]  # by proxy
    test_months: Sequence[int] = ()


def load_split(
    train_data: Source,
    channel_volumes: Source,
    test_data: Source,
    settings: Settings,
    scores: Sequence[str] = (),
) -> Split:
    """Refuses data that can be told to overlap. `scores` are further columns of the test data."""
    known = settings.characteristics
    names = [c.name for c in known]
    train = load_period(train_data, known, "train_data")
    volumes = load_channel_volumes(channel_volumes, settings)
    extra = [Characteristic(name, "numeric") for name in scores if name not in names]
    test = load_period(test_data, [*known, *extra], "test_data")
    sources = train.source, test.source
    require_separate_months(train.months, test.months, sources)
    require_separate_counts(train.cohorts, test.cohorts, names, sources)
    periods, keys = [train.cohorts, test.cohorts], [*known, *extra]
    if "flt" not in names:
        # Finds cluster by flight whether or not a model knows it. The data may have no flights.
        with suppress(InputError):
            periods = [
                load_period(source, [*columns, FLIGHT], "").cohorts
                for source, columns in ((train_data, known), (test_data, keys))
            ]
    clustering = measure_clustering(periods[0], periods[1], known, [c.name for c in extra])
    return Split(Port(train.cohorts, volumes), test.cohorts, test.source, clustering, test.months)


def load_other_port(
    train_data: Source, channel_volumes: Source, settings: Settings, split: Split
) -> Port:
    other = load_period(train_data, settings.characteristics, "another port's train_data")
    names = [c.name for c in settings.characteristics]
    for cohorts, source in ((split.test, split.test_source), (split.port.cohorts, "this port's")):
        require_separate_counts(other.cohorts, cohorts, names, (other.source, source))
    return Port(other.cohorts, load_channel_volumes(channel_volumes, settings))
