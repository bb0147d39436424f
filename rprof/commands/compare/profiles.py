"""The draft against the profile in force, as they stand, on the test data."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.commands.compare.bootstrap import gain_table
from rprof.commands.compare.clustering import measure_clustering
from rprof.commands.compare.gain import Gain, Ranks
from rprof.commands.compare.overlap import require_separate_months
from rprof.commands.compare.settings import CAPTURE_RATES, CompareSettings
from rprof.commands.compare.split import Split
from rprof.io.cohorts import columns_of
from rprof.io.reading import Source
from rprof.io.training import load_period
from rprof.profiling.profile import Profile, characteristics_of
from rprof.profiling.scoring import score_columns

IN_FORCE, DRAFT = "in force", "draft"
BEYOND_ANY_RISK = 1e4  # on the log-odds


class Rivals(NamedTuple):
    in_force: Profile
    draft: Profile
    test_months: Collection[int] = ()  # where `prepare` said


def compare_profiles(
    rivals: Rivals, split: Split, sources: tuple[Source, Source], chosen: CompareSettings
) -> pd.DataFrame:
    """Like model_comparison.csv, with the profile in force as the baseline.

    `sources` are the training and test data, for a profile that uses a column that `split` lacks.
    """
    profiles = {IN_FORCE: rivals.in_force, DRAFT: rivals.draft}
    for profile in profiles.values():
        if profile.months:
            names = f"The training data of {profile.id}", split.test_source
            months = {*rivals.test_months, *split.test_months}
            require_separate_months(profile.months.months, months, names)
    test, clustering, needed = split.test, split.clustering, characteristics_of(*profiles.values())
    if any(c.name not in test for c in needed):
        earlier, test = (load_period(source, needed, "").cohorts for source in sources)
        clustering = measure_clustering(earlier, test, needed)
    gains = {name: Gain.by_proxy(_ranks(x, test), test) for name, x in profiles.items()}
    table = gain_table(gains, clustering, CAPTURE_RATES, chosen.resamples, chosen.seed)
    return table.assign(profile=table["model"].map(lambda name: profiles[name].id))


def _ranks(profile: Profile, test: pd.DataFrame) -> Ranks:
    """Those whom the policy always screens come first, and those it never does come last."""
    scores = score_columns(profile, columns_of(test, (t.name for t in profile.terms)), len(test))
    return Ranks(scores.log_odds + BEYOND_ANY_RISK * scores.override.astype(np.float64))
