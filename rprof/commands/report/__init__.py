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

READ = (files.VOLUMES, files.SCHEDULE, files.AIRPORTS, files.TRAIN_DATA)
LOGS = (files.HISTORY_LOG, files.DISMISSALS)


class Report(Command):
    """Write report.html: one page for shift managers, port managers, directors and auditors.

    A result that is behind its inputs is marked as out of date. In a folder of ports, it writes
    each port's page and a national one. A page works offline, and holds no passenger's record.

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
        return [job.path(usual) for usual in (*READ, *LOGS)]

    def obstacle(self, job: Job) -> str | None:
        shown = any(command.in_report for command, _, _ in results_of(job.project))
        return None if job.has_profile or shown or ports_in(job) else "there is nothing to show"

    def deciding(self, job: Job) -> dict[str, Any]:
        """A result that is made again or goes out of date changes the page. The day does not."""
        results = {record.name: _state(home, record) for _, home, record in results_of(job.project)}
        pages = {x.folder.name: _state(x, x.record(self.name)) for x in ports_in(job)}
        shown = {"results": results, "pages": pages, "failed": job.options.get("failed")}
        if profile := self.profile_of(job):
            shown["standing"] = [profile.standing, *job.history.faults()]
            shown["next"] = next_step(job.project, name_folders=False)
        return super().deciding(job) | {"port": port_of(job)} | shown


def _state(home: Project, record: Record | None) -> str | None:
    if record is None:
        return None
    return home.why_stale(record) or home.digest(home.folder / record_path(record.name))


def port_of(job: Job) -> str | None:
    return job.of("cutoff").settings(CutoffSettings).port


def ports_in(job: Job) -> list[Project]:
    """The ports within a folder that is not one itself, so that its page is the national one."""
    if job.has_profile or job.project.find(files.TRAIN_DATA).exists():
        return []
    marks = (files.TRAIN_DATA.parent, files.PROFILE)
    homes = (x for x in sorted(job.folder.glob("*/")) if any((x / y).exists() for y in marks))
    return [job.project.at(home) for home in homes]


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
