"""Gather a folder's current results, and write them as one page."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rprof.command import Command, Job, commands_of
from rprof.commands.cutoff.load import plan_load
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.commands.report import port_of, results_of
from rprof.commands.report.findings import Findings
from rprof.commands.report.page import render
from rprof.commands.report.slider import slider_rates
from rprof.errors import InputError
from rprof.io.arrivals import load_countries, load_schedule
from rprof.io.volumes import MonthlyArrivals
from rprof.months import month_runs
from rprof.pathway import pathway
from rprof.profiling.outlook import outlook_on
from rprof.profiling.policy_effects import policy_effects
from rprof.profiling.profile import Profile
from rprof.profiling.season import season_of
from rprof.project import files
from rprof.project.advice import next_step
from rprof.project.passengers import latest_passengers
from rprof.project.project import Project
from rprof.project.records import Record
from rprof.project.staging import Staging
from rprof.registry import job_for
from rprof.sections import Decision, Shown
from rprof.settings.generate import Settings


def report(folder: str | os.PathLike[str] = ".", **settings: Any) -> Path:
    """`rprof report`. Returns the path of report.html."""
    job_for("report", folder, settings).execute()
    return Path(folder) / files.REPORT


def compute(job: Job) -> Findings:
    job.progress("Checking which results are current")
    findings = _heading(job.project)
    if prepared := job.project.preparation:
        _add_preparation(findings, *prepared)
    if job.has_profile:
        findings.profile = job.profile
        findings.next_step = next_step(job.project, name_folders=False)
        findings.port = job.profile.port or findings.port
        if months := job.profile.months:
            findings.periods["Trained on"] = month_runs(months.months)
        if not job.adoption:
            _add_draft(findings, job.project, job.profile)
        job.progress("Working out the load at each rate")
        _add_load(findings, job)
    else:
        findings.absent["The profile"] = "There is none yet. Run rprof generate."
    results = results_of(job.project)
    for command in (command for command in commands_of(job.project) if command.in_report):
        _add_sections(findings, job, command, [r for maker, _, r in results if maker is command])
    if not (findings.profile or findings.sections):
        raise InputError(
            f"There is nothing to report in {job.folder.resolve()}. Run rprof run first."
        )
    return findings


def write(findings: Findings, out: Staging) -> None:
    out.path(files.REPORT).write_text(render(findings), encoding="utf-8")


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


def _add_preparation(findings: Findings, home: Project, record: Record) -> None:
    findings.records["prepare"] = record
    findings.problems += record.notes
    if not home.is_archived(record) and (why := home.why_stale(record)):
        findings.problems.append(f"The inputs are not as rprof prepare would make them: {why}.")


def _add_draft(findings: Findings, project: Project, profile: Profile) -> None:
    record = project.record("generate")
    why = record and project.why_stale(record)
    # A new policy gives the draft a new id, though its record is here.
    if not record or (
        record.remarks.get("made") != profile.unplanned.id and not project.why_behind(record)
    ):
        findings.problems.append(
            "This folder has no record of the data that the profile was made from. "
            "rprof generate leaves one."
        )
        return
    findings.records["generate"] = record
    if why:
        findings.problems.append(f"The profile is out of date: {why}. Run rprof run.")
    if count := len(record.notes):
        findings.problems.append(f"The fit left {count} note{'s' * (count > 1)}, under Provenance.")
    versions = project.last_fit.get("versions", {})
    findings.versions = {x: str(versions[x]) for x in ("rprof", "R", "lme4") if x in versions}


def _add_load(findings: Findings, job: Job) -> None:
    profile, settings = job.profile, job.settings(Settings)
    if (lacking := job.lacking([files.VOLUMES, files.SCHEDULE])) and pathway().has_flights:
        findings.absent["The load by hour"] = f"I{lacking[1:]}."
    arrivals = latest_passengers(job.project, replace(settings, port=port_of(job)), profile)
    if arrivals is None:
        return
    findings.outlook = outlook = outlook_on(profile, arrivals)
    findings.policy = policy_effects(profile, arrivals)
    if not lacking and isinstance(arrivals, MonthlyArrivals):
        rates = CutoffSettings(screen_rate=slider_rates(outlook.share))
        flights = load_schedule(job.path(files.SCHEDULE), arrivals.port)
        countries = load_countries(job.optional(files.AIRPORTS))
        season = season_of(arrivals, flights, None, countries, estimate=None)
        load = plan_load(profile, season.arrivals, flights, rates, countries, skip_unfit=True)
        findings.load = load
        findings.problems += [*load.notes[1:], *season.notes]


def _add_sections(findings: Findings, job: Job, command: Command, records: list[Record]) -> None:
    part, absent = str(command.in_report), f"rprof {command.name} has not been run here."
    if command.expected_in_report and not records:
        findings.absent[part] = absent
    for record in records:
        why = job.project.why_stale(record)
        applied = record.recipe.settings.get("profile")
        if not why and applied and applied != (findings.profile and findings.profile.id):
            why = "it is for another profile"
        if why:
            absent = f"What is here is out of date: {why}. Run rprof {record.name} again."
            which = record.name.removeprefix(command.name).replace(" ", " of ")
            findings.absent[part + which] = absent
            findings.problems.append(
                f"Left out as out of date: the results of rprof {record.name}."
            )
            continue
        section = command.module("section").section(Shown(job.folder, record))
        findings.records[record.name] = record
        findings.sections.append(section)
        findings.problems += section.problems
        if section.decision:
            findings.decisions[section.decision.question] = section.decision
    if command.decides:
        unchecked = Decision(command.decides, "Not checked", absent, "caution")
        findings.decisions.setdefault(command.decides, unchecked)
