"""`rprof score`: add the scores to a table of passengers, leaving the rest of it as it was."""

from pathlib import Path

import pandas as pd

from rprof.io.reading import read_table
from rprof.io.writing import write_csv
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import passenger_layout, score_table, threshold_log_odds, with_scores
from rprof.project.staging import replacing
from rprof.settings.planning import Policy


def score_file(profile: Profile, source: Path, output: Path, policy: Policy) -> pd.DataFrame:
    threshold_log_odds(profile)  # without one, stop before reading
    table = read_table(source, passenger_layout(profile, others=True))
    scored = with_scores(table.verbatim(), score_table(profile, table, policy), profile)
    with replacing(output) as new:
        write_csv(scored, new)
    return scored
