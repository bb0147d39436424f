"""The top of the report: the one thing to do next, and each answer in a few words."""

from collections.abc import Iterator
from typing import Any

from rprof.commands.cutoff.summary import when
from rprof.commands.report.failures import shareable
from rprof.commands.report.findings import DRAFT, INPUTS, STALE, Findings
from rprof.pathway import pathway
from rprof.project.advice import next_step
from rprof.project.project import Project
from rprof.sections import Decision
from rprof.text import daily

LOAD, CAPTURE = "Sent to screening", "Expected capture"


def next_thing(findings: Findings, project: Project) -> str:
    """Advice that rests on an old verdict would be as stale as the verdict."""
    above = (prepared := project.preparation) and prepared[0] is not project
    run = f"{', in the folder above' if above else ''}: rprof run"
    if findings.failed:
        return f"The last run failed. Mend what it names, and run it again{run}"
    verdicts = (decision.answer for decision in findings.decisions.values())
    if findings.stale.keys() & {INPUTS, DRAFT} or STALE in verdicts:
        return f"The results are behind their inputs. Bring them up to date{run}"
    return next_step(project, name_folders=False) if findings.profile else ""


def decisions(findings: Findings) -> list[Decision]:
    return [*_screening(findings), *findings.decisions.values()]


def _screening(findings: Findings) -> Iterator[Decision]:
    outlook, units = findings.outlook, pathway().units
    if findings.profile is None:
        return
    if outlook is None:
        why = "The load and the capture need vol_data.csv or train_data.csv, in good order."
        yield Decision(LOAD, "Not known", why)
        return
    mark, tone = (f"{STALE}. ", "caution") if findings.load_is_stale else ("", "")
    share = f"{outlook.share:.1%} of {units}"
    if outlook.per_day is None:
        why = "The number a day needs vol_data.csv, or --years for generate."
        yield Decision(LOAD, share, mark + why, tone)
    else:
        detail = f"{mark}That is {share}, on average.{_busiest(findings)}"
        yield Decision(LOAD, f"{daily(outlook.per_day)} a day", detail, tone)
    detail = (
        f"{mark}The share of all non-compliant {units} that the model expects this list to send "
        f"to screening. Choosing at random would give {outlook.share:.1%}."
    )
    yield Decision(CAPTURE, f"{outlook.expected_capture:.1%}", detail, tone)


def _busiest(findings: Findings) -> str:
    if not (findings.load and findings.load.listed):
        return ""
    own = findings.load.listed.totals
    hour = when(own["busiest_weekday"], own["busiest_hour"]).iloc[0]
    return f" The busiest hour is {hour}, with {daily(own['busiest_screened'].iloc[0])}."


def standing(findings: Findings) -> str:
    profile, adoption = findings.profile, findings.adoption
    if profile is None:
        return "" if findings.ports else "There is no screening profile here"
    if adoption and profile.standing.startswith("in force"):
        return f"In force since {adoption.start}, approved by {adoption.by}"
    said = profile.standing[0].upper() + profile.standing[1:]
    return said if adoption else f"{said}. It is not in force"


def in_brief(findings: Findings) -> dict[str, Any]:
    """What the national page shows of a port, which is kept in the record of the port's page."""
    return {
        "port": findings.port,
        "profile": findings.profile and findings.profile.id,
        "standing": standing(findings),
        "periods": findings.periods,
        "simulated": findings.simulated,
        "next": findings.next_step,
        "decisions": [[x.question, x.answer, x.tone] for x in decisions(findings)],
        "estimates": {x.question: x.estimate for x in decisions(findings) if x.estimate},
        "problems": len(findings.problems),
        "stale": list(findings.stale),
        "failed": list(map(shareable, findings.failed)),
    }
