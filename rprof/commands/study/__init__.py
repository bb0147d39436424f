from pathlib import Path
from typing import Any

import click

from rprof.command import EVIDENCE, Command, Job, Options
from rprof.commands.study.settings import EXPERIMENTS, StudySettings
from rprof.options import Spelled
from rprof.project import files
from rprof.project.project import Project
from rprof.settings.generate import NO_CAPACITY, Settings
from rprof.settings.reading import ReadingSettings

NEEDS = {
    "survey-size": (*files.TRAINING, files.TEST_DATA),
    "ageing": (files.MONTHLY_DATA, files.MONTHLY_CHANNELS),
    "uncertainty": files.TRAINING,
}


class Study(Command):
    """Try a smaller survey, an older profile, or the uncertainty of each risk.

    \b
      rprof study survey-size
      rprof study ageing --first-window 2015-07:2016-06
      rprof study uncertainty --screen-rate 0.1
    """

    name = "study"
    heading = EVIDENCE
    settings = (StudySettings, Settings, ReadingSettings)
    section = "study"
    no_effect = ("cores", "experiments")
    extras = (click.Argument(["experiment"], type=Spelled(EXPERIMENTS)),)
    may_read = (*NEEDS["survey-size"], *NEEDS["ageing"])
    draws = is_step = True
    python = ("study",)
    saves = "Study"
    in_report = "The study"

    def label(self, job: Job) -> str:
        return f"study {job.options['experiment']}"

    def steps(self, project: Project, options: Options) -> list[Options]:
        (own,) = super().steps(project, options)
        return [{**own, "experiment": name} for name in EXPERIMENTS]

    def options_behind(self, result: Any) -> Options:
        return {"experiment": result.experiment}

    def inputs(self, job: Job) -> list[Path]:
        return [job.path(usual) for usual in NEEDS[job.options["experiment"]]]

    def obstacle(self, job: Job) -> str | None:
        if (experiment := job.options["experiment"]) not in job.settings(StudySettings).experiments:
            return "it is not among the experiments in rprof.toml"
        if experiment == "uncertainty" and not job.settings(Settings).has_capacity:
            return NO_CAPACITY
        return job.lacking(NEEDS[experiment])


COMMANDS = [Study()]
