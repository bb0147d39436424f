"""The log as a table, with how each adoption stands today."""

import os
from collections.abc import Iterator
from datetime import date

import pandas as pd

from rprof.command import Job
from rprof.errors import InputError
from rprof.project.history import COLUMNS, Adoption, History
from rprof.registry import job_for
from rprof.text import table_lines


def history(folder: str | os.PathLike[str] = ".", *, verify: bool = False) -> pd.DataFrame:
    """`rprof history`. With `verify`, anything altered or lost is an InputError."""
    table: pd.DataFrame = job_for("history", folder, {"verify": verify}).execute()
    return table


def compute(job: Job) -> pd.DataFrame:
    log = job.history
    if job.options["verify"] and (faults := list(log.faults())):
        lines = (f"  {fault}" for fault in faults)
        raise InputError("\n".join(["The history is not as rprof wrote it:", *lines]))
    table = pd.DataFrame([x.cells() for x in log.adoptions], columns=list(COLUMNS[:5]))
    return table.assign(status=[status_of(log, adoption) for adoption in log.adoptions])


def status_of(log: History, adoption: Adoption) -> str:
    if adoption is log.in_force():
        return "in force"
    if adoption.start <= date.today():
        return "replaced"
    return "waiting" if adoption in log.waiting() else "cancelled"


def tell(job: Job, table: pd.DataFrame) -> Iterator[str]:
    if table.empty:
        yield "No profile has been adopted here, so the draft serves."
        return
    shown = table.assign(adopted_at=table["adopted_at"].str[:16].str.replace("T", " "))
    yield from table_lines(shown[["id", "from", "status", "by", "adopted_at", "note"]])
    if job.options["verify"]:
        yield "Every version, and the log, is as rprof wrote it."
