"""The ports side by side. Each figure is the one on that port's own page."""

from collections.abc import Sequence

import pandas as pd

from rprof.command import Job
from rprof.commands.report.failures import mark_as_behind, shareable
from rprof.commands.report.findings import Port
from rprof.errors import RprofError
from rprof.pathway import pathway
from rprof.project.project import Project
from rprof.sections import Intervals


def gather_ports(job: Job, homes: Sequence[Project]) -> list[Port]:
    return [_port(Job(job.command, home, {}, job.progress)) for home in homes]


def _port(job: Job) -> Port:
    """Its page is written again unless it is current, and is of what the port has in force."""
    project, name = job.project, job.folder.name
    try:
        record = project.record(job.name)
        chosen = record and (record.options or {}).keys() - {"failed"}
        if not record or chosen or project.why_stale(record):
            job.execute()
            record = project.record(job.name)
    except RprofError as error:
        mark_as_behind(job.folder, [str(error)])
        return Port(name, {}, shareable(str(error)))
    return Port(name, record.remarks.get("brief", {}) if record else {})


def side_by_side(ports: Sequence[Port]) -> list[Intervals]:
    """As rates, since one port can be a hundred times the size of another."""
    rows = [
        (question, port.brief["port"], *estimate)
        for port in ports
        for question, estimate in port.brief.get("estimates", {}).items()
    ]
    table = pd.DataFrame(
        rows, columns=["question", "label", "expected", "observed", "lower", "upper"]
    )
    headings = "port", "promised", "delivered"
    return [
        Intervals(f"{question} As a share of all {pathway().units}", headings, own, ".2%")
        for question, own in table.groupby("question", sort=False)
    ]
