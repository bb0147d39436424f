from pathlib import Path

import click

from rprof.command import STEP_BY_STEP, Command, Job
from rprof.commands.alerts.settings import AlertSettings
from rprof.options import VERSION_OPTIONS
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.settings.reading import ReadingSettings

RETRAIN_EXIT = 3  # 1 and 2 are errors
# A cohort table that has months can stand in for a survey file.
STAND_INS = {files.TRAIN_SURVEY: files.TRAIN_DATA, files.TEST_SURVEY: files.TEST_DATA}


class Alerts(Command):
    """Say whether to retrain, and draw the control charts. Replaces update_alerts.R.

    Once a profile is adopted, it watches every month since that profile's training data.

    \b
      rprof alerts
      rprof alerts -C SYD --exit-code --quiet
    """

    name = "alerts"
    heading = STEP_BY_STEP
    settings = (AlertSettings, ReadingSettings)
    section = "alerts"
    extras = (
        *VERSION_OPTIONS,
        click.Option(
            ["--exit-code"],
            is_flag=True,
            default=None,
            help=f"Exit with {RETRAIN_EXIT} on any retrain.",
        ),
    )
    needs = tuple(STAND_INS)
    draws = is_step = expected_in_report = True
    python = ("alerts",)
    saves = "Alerts"
    in_report = "Alerts"
    decides = "Retrain?"

    def profile_of(self, job: Job) -> Profile | None:
        """Until one is adopted or asked for, the test months are set against the training's."""
        return job.profile if job.adoption or "draft" in job.options else None

    def inputs(self, job: Job) -> list[Path]:
        dismissals = [job.folder / files.DISMISSALS] if self.profile_of(job) else []
        return [*surveys_of(job), *dismissals]

    def obstacle(self, job: Job) -> str | None:
        lacking = super().obstacle(job)
        return lacking if lacking and not self.work.has_months(job) else None


def surveys_of(job: Job) -> list[Path]:
    """Windows roll on, so a profile is watched in the file that has every month."""
    profile, named = (
        job.command.profile_of(job),
        job.options.keys() & {"train_survey", "test_survey"},
    )
    if profile and profile.months and not named and job.optional(files.MONTHLY_SURVEY):
        return [job.path(files.MONTHLY_SURVEY)]
    return [job.optional(survey) or job.path(other) for survey, other in STAND_INS.items()]


COMMANDS = [Alerts()]
