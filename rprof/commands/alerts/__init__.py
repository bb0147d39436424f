from pathlib import Path

import click

from rprof.command import STEP_BY_STEP, Command, Job
from rprof.commands.alerts.settings import AlertSettings
from rprof.project import files
from rprof.settings.reading import ReadingSettings

RETRAIN_EXIT = 3  # 1 and 2 are errors
# A cohort table that has months can stand in for a survey file.
STAND_INS = {files.TRAIN_SURVEY: files.TRAIN_DATA, files.TEST_SURVEY: files.TEST_DATA}


class Alerts(Command):
    """Say whether to retrain, and draw the control charts. Replaces update_alerts.R.

    \b
      rprof alerts
      rprof alerts -C SYD --exit-code --quiet
    """

    name = "alerts"
    heading = STEP_BY_STEP
    settings = (AlertSettings, ReadingSettings)
    section = "alerts"
    extras = (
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

    def inputs(self, job: Job) -> list[Path]:
        return [job.optional(survey) or job.path(other) for survey, other in STAND_INS.items()]

    def obstacle(self, job: Job) -> str | None:
        lacking = super().obstacle(job)
        return lacking if lacking and not self.work.has_months(job) else None


COMMANDS = [Alerts()]
