from dataclasses import asdict
from pathlib import Path

from rprof.command import STEP_BY_STEP, Command, Job, Options
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.project import files
from rprof.project.project import Project
from rprof.settings.reading import ReadingSettings


class Cutoff(Command):
    """Show the screening load by weekday and hour. Replaces determine_cutoff.R.

    \b
      rprof cutoff --screen-rate 0.1 --screen-rate 0.25
      rprof cutoff --capacity-per-hour 300
    """

    name = "cutoff"
    heading = STEP_BY_STEP
    settings = (CutoffSettings, ReadingSettings)
    section = "cutoff"
    needs = (files.VOLUMES, files.SCHEDULE)
    may_read = (files.AIRPORTS, files.TRAIN_DATA)
    no_option = ("train_data",)
    applies_profile = draws = is_step = True
    python = ("cutoff",)
    saves = "ScreeningLoad"

    def obstacle(self, job: Job) -> str | None:
        return super().obstacle(job) if job.pathway.has_flights else "there is no timetable"

    def inputs(self, job: Job) -> list[Path]:
        """Another season's schedule is compared with the usual one."""
        return [*super().inputs(job), job.project.find(files.SCHEDULE)]

    def steps(self, project: Project, options: Options) -> list[Options]:
        """A rate that is given to `run` joins the others."""
        (own,) = super().steps(project, options)
        if rate := own.get("screen_rate"):
            usual = asdict(Job(self, project).settings(CutoffSettings))
            wanted = {name: usual[name] for name in CutoffSettings.EITHER}
            own = {**own, **wanted, "screen_rate": (*usual["screen_rate"], rate)}
        return [own]


COMMANDS = [Cutoff()]
