"""Add the scores to a table of passengers, leaving the rest of it as it was."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import pandas as pd

from rprof.command import Job
from rprof.errors import OutputError
from rprof.io.reading import load
from rprof.io.writing import write_csv
from rprof.profiling.profile import as_profile
from rprof.profiling.scoring import passenger_layout, score_table, threshold_log_odds, with_scores
from rprof.project import files
from rprof.project.staging import replacing
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings

REASONS_SHOWN = 8


@takes_reading_settings
@takes_pathway
def score(profile: Any, passengers: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """A copy of `passengers` with `risk`, `screen`, `unseen`, `profile` and `decided_by` added.

    The settings are `unseen` ("neutral", "averse" or "screen") and `averse_sd`.
    """
    profile = as_profile(profile, settings)
    table = load(passengers, passenger_layout(profile, every_row=True), "passengers")
    return with_scores(passengers, score_table(profile, table))


def _output(job: Job) -> Path:
    output: Path = job.options.get("output", job.folder / files.OUTPUTS / "scores.csv")
    return output


def compute(job: Job) -> pd.DataFrame:
    source, output = job.options["passengers"], _output(job)
    if output.suffix.lower() != ".csv" or output.resolve() == source.resolve():
        raise click.BadParameter(
            "it must be a .csv file, and not the input.", param_hint="--output"
        )
    if job.project.owns(output):
        raise OutputError(f"{output} is one of rprof's own files. Choose another --output.")
    threshold_log_odds(profile := job.profile)  # without one, stop before reading
    job.progress(f"Scoring {source}")
    table = load(source, passenger_layout(profile, others=True), "passengers")
    scored = with_scores(table.verbatim(), score_table(profile, table))
    with replacing(output) as new:
        write_csv(scored, new)
    return scored


def tell(job: Job, scored: pd.DataFrame) -> Iterator[str]:
    yield f"Scored {len(scored):,} rows: {int(scored['screen'].sum()):,} to screen."
    if by_policy := int((scored["decided_by"] == "policy").sum()):
        yield f"The policy decided {by_policy:,} rows."
    if job.profile.plan:
        yield f"The roster's plan decided {(scored['decided_by'] == 'roster').sum():,} rows."
    flagged = scored["unseen"].value_counts().drop("", errors="ignore")
    if flagged.any():
        yield f"{flagged.sum():,} rows are flagged in the unseen column:"
        yield from (f"  {n:,}: {reason}" for reason, n in flagged.head(REASONS_SHOWN).items())
    if any("date unknown" in reason for reason in flagged.index[flagged > 0]):
        yield "A row with no date or weekday gets the single threshold, not the plan's."
    yield f"The scores are in {_output(job)}"
