"""The folder's results: each command's section, or else why it is out of date."""

from pathlib import Path

from rprof.command import Command, Job, commands_of
from rprof.commands.report import results_of
from rprof.commands.report.findings import DRAFT, INPUTS, STALE, Findings
from rprof.project.project import Project
from rprof.project.records import Record
from rprof.sections import PORT_MANAGER, Decision, Section, Shown


def add_results(findings: Findings, job: Job) -> None:
    results = results_of(job.project)
    for command, home, record in results:
        if command.name == "prepare":
            _add_preparation(findings, home, record, job.folder)
    if findings.profile:
        _add_draft(findings, job.project)
    for command in (command for command in commands_of(job.project) if command.in_report):
        records = [record for maker, _, record in results if maker is command]
        for record in records:
            _add_section(findings, job, command, record)
        if not (records or findings.ports):
            absent = f"rprof {command.name} has not been run here."
            if command.expected_in_report:
                findings.absent[str(command.in_report)] = absent
            if command.decides and findings.profile:
                findings.decisions[command.decides] = Decision(
                    command.decides, "Not checked", absent
                )


def _first_cause(why: str) -> str:
    """A reader needs what changed, and not the chain of commands that passed it on."""
    return why.rpartition(" is out of date, as ")[2]


def _add_preparation(findings: Findings, home: Project, record: Record, folder: Path) -> None:
    findings.records["prepare"] = record
    by_port = record.remarks.get("port_notes", {})
    findings.problems += record.notes if home.folder == folder else by_port.get(findings.port, [])
    if home.is_archived(record):
        return
    if why := home.why_behind(record):
        findings.stale[INPUTS] = why
    elif why := home.why_stale(record):
        findings.problems.append(f"The inputs are not as rprof prepare would make them: {why}.")


def _add_draft(findings: Findings, project: Project) -> None:
    assert findings.profile
    record = project.record("generate")
    # A new policy gives the draft a new id, though its record is here.
    is_its_own = record and record.remarks.get("made") == findings.profile.unplanned.id
    if record and (why := project.why_stale(record) if is_its_own else project.why_behind(record)):
        findings.stale[DRAFT] = _first_cause(why)
    if record and is_its_own:
        findings.records["generate"] = record
    elif not (findings.adoption or DRAFT in findings.stale):
        findings.problems.append(
            "This folder has no record of the data that the profile was made from. "
            "rprof generate leaves one."
        )


def _add_section(findings: Findings, job: Job, command: Command, record: Record) -> None:
    module = command.module("section")
    reader, why = getattr(module, "READER", PORT_MANAGER), job.project.why_stale(record)
    applied = record.recipe.settings.get("profile")
    if applied and applied != (findings.profile and findings.profile.id):
        why = why or "it is for another profile"
    on_the_draft = record.recipe.settings.get("draft") and "draft" not in (record.options or {})
    if why and on_the_draft and findings.adoption:
        why = "a profile has since been adopted"
    if why := why and _first_cause(why):
        part = f"{command.in_report}{record.name.removeprefix(command.name).replace(' ', ' of ')}"
        findings.stale[part] = why
        advice = f"It is left out, so that nobody acts on it. Run rprof {record.name} again."
        findings.sections.append((reader, Section(part, "", [advice], stale=why)))
        if command.decides:
            detail = f"The last answer no longer holds: {why}."
            findings.decisions[command.decides] = Decision(
                command.decides, STALE, detail, "caution"
            )
        return
    section = module.section(Shown(job.folder, record))
    findings.records[record.name] = record
    findings.sections.append((reader, section))
    findings.problems += section.problems
    if section.lanes is not None:
        findings.lanes = section.lanes
    if section.decision:
        findings.decisions[section.decision.question] = section.decision
