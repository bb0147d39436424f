"""Gather a folder's results, and write them as one page."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rprof.command import Job
from rprof.commands.cutoff.load import plan_load
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.commands.report import port_of, ports_in
from rprof.commands.report.decisions import in_brief, next_thing
from rprof.commands.report.draft import draft_section
from rprof.commands.report.failures import shareable
from rprof.commands.report.findings import Findings
from rprof.commands.report.lookup import rules_data
from rprof.commands.report.national import gather_ports
from rprof.commands.report.page import render
from rprof.commands.report.results import add_results
from rprof.commands.report.slider import slider_rates
from rprof.commands.report.trail import approval_sections, making_sections
from rprof.errors import InputError, RprofError
from rprof.io.arrivals import load_countries, load_schedule
from rprof.io.volumes import MonthlyArrivals
from rprof.months import month_runs
from rprof.pathway import pathway
from rprof.profiling.outlook import outlook_on
from rprof.profiling.season import season_of
from rprof.project import files
from rprof.project.passengers import latest_passengers
from rprof.project.project import Project
from rprof.project.staging import Staging
from rprof.registry import job_for
from rprof.sections import AUDITOR, PORT_MANAGER
from rprof.settings.generate import Settings

FEW = re.compile(r"^[1-4] (\w+) \(.*?\)")  # such as "3 passengers (0.01%)"


def report(folder: str | os.PathLike[str] = ".", **settings: Any) -> Path:
    """`rprof report`. Returns the path of report.html."""
    job_for("report", folder, settings).execute()
    return Path(folder) / files.REPORT


def compute(job: Job) -> Findings:
    job.progress("Checking which results are current")
    findings = _heading(job.project)
    findings.failed = list(job.options.get("failed", ()))
    findings.ports = gather_ports(job, ports_in(job))
    findings.simulated |= any(port.brief.get("simulated") for port in findings.ports)
    if job.has_profile:
        findings.profile, findings.adoption = job.profile, job.adoption
        findings.port = job.profile.port or findings.port
        if months := job.profile.months:
            findings.periods["Trained on"] = month_runs(months.months)
    add_results(findings, job)
    if findings.profile:
        job.progress("Working out the rules and the load")
        _add_profile(findings, job)
    elif not (findings.sections or findings.ports):
        raise InputError(
            f"There is nothing to report in {job.folder.resolve()}. Run rprof run first."
        )
    findings.next_step = next_thing(findings, job.project)
    findings.sections += [(AUDITOR, section) for section in making_sections(findings, job)]
    return findings


def write(findings: Findings, out: Staging) -> None:
    out.path(files.REPORT).write_text(render(findings), encoding="utf-8")
    out.remarks["brief"] = in_brief(findings)


def tell(job: Job, findings: Findings) -> Iterator[str]:
    yield f"Open {findings.path} in a browser."


def brief(findings: Findings) -> str:
    return str(findings.path)


def _heading(project: Project) -> Findings:
    folder, source = project.folder, prepared[0] if (prepared := project.preparation) else project
    truths = folder / files.TRUTH, source.folder / files.RAW / files.TRUTH.name
    findings = Findings(folder / files.REPORT, folder.resolve().name, any(map(Path.exists, truths)))
    if periods := project.periods:
        windows = {"Trained on": periods.train, "Tested on": periods.test}
        findings.port = periods.port
        findings.periods = {name: month_runs(x.months) for name, x in windows.items() if x}
    return findings


def _add_profile(findings: Findings, job: Job) -> None:
    """Officers need the rules even when the data for the load cannot be read."""
    profile, arrivals = job.profile, None
    settings = replace(job.settings(Settings), port=port_of(job))
    if (lacking := job.lacking([files.VOLUMES, files.SCHEDULE])) and pathway().has_flights:
        findings.absent["The load by hour"] = f"I{lacking[1:]}."
    try:
        arrivals = latest_passengers(job.project, settings, profile)
        if not lacking and isinstance(arrivals, MonthlyArrivals):
            arrivals = _add_load(findings, job, arrivals)
    except RprofError as error:
        findings.absent["The load by hour"] = why = shareable(str(error))
        findings.problems.append(f"The load could not be worked out. {why}")
    if arrivals and not findings.outlook:
        findings.outlook = outlook_on(profile, arrivals)
    if isinstance(arrivals, MonthlyArrivals):
        findings.periods["Load from"] = month_runs(arrivals.months)
    try:
        findings.rules = rules_data(profile, arrivals)
    except RprofError as error:
        findings.absent["The rules"] = str(error)
    if findings.adoption:
        findings.sections.insert(0, (PORT_MANAGER, draft_section(findings, job, arrivals)))
    findings.sections[:0] = [(AUDITOR, x) for x in approval_sections(findings, job, arrivals)]


def _add_load(findings: Findings, job: Job, arrivals: MonthlyArrivals) -> MonthlyArrivals:
    """Returns the arrivals with any new flights estimated, so that the page has one load."""
    flights = load_schedule(job.path(files.SCHEDULE), arrivals.port)
    countries = load_countries(job.optional(files.AIRPORTS))
    season = season_of(arrivals, flights, None, countries, estimate=None)
    arrivals = replace(season.arrivals, schedule=flights)
    findings.outlook = outlook_on(job.profile, arrivals)
    rates = CutoffSettings(screen_rate=slider_rates(findings.outlook.share))
    findings.load = plan_load(job.profile, arrivals, flights, rates, countries, skip_unfit=True)
    notes = *findings.load.notes[1:], *season.notes
    findings.problems += [FEW.sub(r"Fewer than 5 \1", note) for note in notes]
    return arrivals
