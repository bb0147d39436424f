"""Hold a profile against its finds and surveys."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.audit.groups import Audit, audit_sources
from rprof.commands.audit.summary import outcome
from rprof.figures.artist import draw
from rprof.profiling.profile import as_profile
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings
from rprof.settings.unseen import take_unseen


@takes_reading_settings
@takes_pathway
def audit(
    profile: Any,
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    test_data: pd.DataFrame | None = None,
    **settings: Any,
) -> Audit:
    """Hold a profile against the finds and surveys, group by group."""
    profile = as_profile(profile, take_unseen(settings))
    built = Settings.of(profile.built_with.changed(), settings)
    return audit_sources(profile, train_data, channel_volumes, test_data, built)


def compute(job: Job) -> Audit:
    train, channels = map(job.path, files.TRAINING)
    # A model made in R does not say how it counted the channels, so the folder must.
    folder = job.settings(Settings)
    usual = (
        {}
        if job.profile.settings
        else {x: getattr(folder, x) for x in ("port", "other_channel", "found")}
    )
    how = Settings.of(usual, job.profile.built_with.changed()), job.progress
    return audit_sources(job.profile, train, channels, job.optional(files.TEST_DATA), *how)


def write(result: Audit, out: Staging) -> None:
    drawing = draw("audit.figures.draw_audit", result.groups, result.calibration)
    out.write_tables(
        {
            files.AUDIT_GROUPS: result.groups,
            files.AUDIT_CALIBRATION: result.calibration,
            files.AUDIT_CHARACTERISTICS: result.characteristics,
        }
    )
    out.write_figures(drawing.result())


def tell(job: Job, result: Audit) -> Iterator[str]:
    yield f"\n{result.summary()}\n\nEvery group is in {job.folder / files.AUDIT_GROUPS}"
    yield f"The figures are in {job.folder / files.PLOTS / 'audit.pdf'}"


def brief(result: Audit) -> str:
    return outcome(result.groups)
