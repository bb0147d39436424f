from pathlib import Path
from typing import Any

from rprof.command import WHOLE_JOB, Command, Job, commands_of
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS
from rprof.project import files
from rprof.project.advice import next_step
from rprof.project.project import Project
from rprof.project.records import Record, record_path
from rprof.settings.reading import ReadingSettings

LOAD_INPUTS = (files.VOLUMES, files.SCHEDULE, files.AIRPORTS, files.TRAIN_DATA)


class Report(Command):
    """Write report.html: the decisions, then the evidence, on one page.

    It shows the results that are in the folder and are current. It works offline, and holds no
    passenger's record.

    \b
      rprof report -C SYD
    """

    name = "report"
    heading = WHOLE_JOB
    settings = (ReadingSettings,)
    section = "cutoff"
    extras = CAPACITY_OPTIONS
    epilog = CAPACITY_NOTE
    applies_profile = is_step = True
    python = ("report",)

    def inputs(self, job: Job) -> list[Path]:
        return [job.path(usual) for usual in LOAD_INPUTS]

    def obstacle(self, job: Job) -> str | None:
        shown = any(command.in_report for command, _, _ in results_of(job.project))
        return None if job.has_profile or shown else "there is nothing to show"

    def deciding(self, job: Job) -> dict[str, Any]:
        """A result that is made again, or that goes out of date, changes the page too."""
        results = {
            record.name: home.why_stale(record)
            or home.digest(home.folder / record_path(record.name))
            for _, home, record in results_of(job.project)
        }
        profile = self.profile_of(job)
        step = profile and next_step(job.project, name_folders=False)
        standing = {"standing": profile.standing, "next": step} if profile else {}
        return super().deciding(job) | {"port": port_of(job), "results": results} | standing


def port_of(job: Job) -> str | None:
    return job.of("cutoff").settings(CutoffSettings).port


def results_of(project: Project) -> list[tuple[Command, Project, Record]]:
    """Each result that the page draws on, in the order of the registry."""
    records = [(project, record) for record in project.records()]
    if (prepared := project.preparation) and prepared[0] is not project:
        records.append(prepared)
    return [
        (command, home, record)
        for command in commands_of(project)
        if command.in_report or command.name in ("prepare", "generate")
        for home, record in records
        if command.made(record)
    ]


COMMANDS = [Report()]
