"""Hold a profile against its finds and surveys."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.audit.groups import Audit, audit_sources
from rprof.commands.audit.summary import outcome
from rprof.figures.artist import draw
from rprof.profiling.profile import as_profile
from rprof.profiling.result import Generation
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.generate import Settings
from rprof.settings.planning import Policy
from rprof.settings.reading import takes_reading_settings


@takes_reading_settings
def audit(
    profile: Any,
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    test_data: pd.DataFrame | None = None,
    **settings: Any,
) -> Audit:
    """Hold a profile against the finds and surveys, group by group."""
    used = asdict(profile.settings) if isinstance(profile, Generation) else {}
    policy, rest = Policy.take(settings, rest=Settings), Settings.of(used, settings)
    return audit_sources(as_profile(profile), train_data, channel_volumes, test_data, rest, policy)


def compute(job: Job) -> Audit:
    train, channels = map(job.path, files.TRAINING)
    settings = Settings.of(job.project.last_fit.get("settings", {}))
    how = settings, job.settings(Policy), job.progress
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
