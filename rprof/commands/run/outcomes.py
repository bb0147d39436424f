"""Doing one step of `rprof run`, or saying why not."""

from typing import NamedTuple

from rprof.command import Job
from rprof.errors import RprofError

DONE, CURRENT, LEFT_OUT, FAILED = "done", "up to date", "left out", "failed"


class Outcome(NamedTuple):
    status: str
    detail: str = ""


def attempt(job: Job, *, force: bool) -> Outcome:
    project = job.project
    try:
        if obstacle := job.command.obstacle(job):
            return Outcome(LEFT_OUT, obstacle)
        record = project.record(job.name)
        if not force and record and record.followed(job.recipe) and not project.altered(record):
            return Outcome(CURRENT)
        return Outcome(DONE, job.command.work.brief(job.execute()))
    except RprofError as error:
        return Outcome(FAILED, str(error))
