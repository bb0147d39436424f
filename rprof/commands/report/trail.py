"""The auditor's trail: who approved what, the policy, and all that the page was made from."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.report.failures import shareable
from rprof.commands.report.findings import Findings
from rprof.io.volumes import Arrivals
from rprof.names import label
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP
from rprof.profiling.outlook import Outlook
from rprof.profiling.policy_effects import policy_effects
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.history import History
from rprof.project.records import place_of
from rprof.sections import POINTS, Section
from rprof.text import spelled

LEVELS_SHOWN, FEWEST_SCREENED = 4, 10
PROBLEMS = "What was wrong with the data?"


def approval_sections(findings: Findings, job: Job, arrivals: Arrivals | None) -> Iterator[Section]:
    yield _history(job.history)
    yield _policy(job.profile, arrivals)
    if findings.outlook:
        yield _who_bears_it(findings.outlook, findings.load_is_stale)


def making_sections(findings: Findings, job: Job) -> Iterator[Section]:
    problems = list(map(shareable, findings.problems))
    yield Section(PROBLEMS, "", [] if problems else ["Nothing was found."], problems)
    if findings.profile:
        yield _fallbacks(findings, findings.profile, job)
    yield _inputs(findings, job)


def _history(history: History) -> Section:
    section = Section("Who approved what, and when?", "")
    if not history.adoptions:
        section.paragraphs = ["No profile has been adopted here."]
        return section
    section.points = list(map(shareable, history.faults()))
    section.paragraphs = [
        "The history has been damaged."
        if section.points
        else "Each version, and the log itself, is just as it was written."
    ]
    section.tables["Adoptions, the latest first"] = pd.DataFrame(
        {
            "profile": x.id + " (in force)" * (x == history.in_force()),
            "from": str(x.start),
            "approved by": x.by,
            "recorded on": x.adopted_at[:10],
            "note": x.note,
        }
        for x in reversed(history.adoptions)
    )
    return section


def _policy(profile: Profile, arrivals: Arrivals | None) -> Section:
    section, written = Section("What does policy override?", ""), profile.policy.written
    section.paragraphs = [
        "These rows decide before the risk does, and the first that matches wins."
        if written
        else "There is no policy.csv in this profile."
    ]
    if ages := profile.policy.ages:
        section.paragraphs.append(
            "Nobody outside the ages of {} to {}, which it was built for, is listed.".format(*ages)
        )
    if not written:
        return section
    table = pd.DataFrame(
        {
            "rule": f"{row.action.capitalize()} screen {row.who}",
            "reason": row.reason or "None is given",
            "dates": row.when or "No end",
            "written in": row.source,
        }
        for row in written
    )
    if arrivals:
        effects = policy_effects(profile, arrivals)
        table["today"] = effects["status"]
        table["decides for"] = list(map(_decided_for, effects.itertuples()))
        table["cost"] = (100 * effects["capture_cost"]).map("{:z.2f} points".format)
        section.terms = {
            "Cost": "The capture that the same number screened would gain without the row."
        } | POINTS
    section.tables["The policy"] = table
    return section


def _decided_for(row: Any) -> str:
    if row.passengers < SMALLEST_GROUP:
        return f"<{SMALLEST_GROUP} in all"
    if pd.isna(row.passengers_per_day):
        return f"{row.passengers:,} in all"
    return f"{row.passengers_per_day:,.2f} a day"


def _who_bears_it(outlook: Outlook, stale: str) -> Section:
    units, levels = pathway().units, outlook.levels
    text = f"These shares describe the list. They are not rules for choosing {units}."
    section = Section("Who bears the screening?", "", [text], stale=stale)
    section.paragraphs += [
        f"The mean {label(name)} of those screened is {screened:.3g}, "
        f"against {everyone:.3g} for all."
        for name, (screened, everyone) in outlook.means.items()
        if outlook.screened >= FEWEST_SCREENED
    ]
    levels = levels[levels["screened"] >= max(FEWEST_SCREENED, outlook.screened / 100)]
    rows = [
        {
            "group": f"{label(str(name))} {row['level']}",
            f"of all {units}": f"{row['passengers'] / outlook.passengers:.0%}",
            "of those screened": f"{row['screened'] / outlook.screened:.0%}",
            "are screened": f"{row['screened'] / row['passengers']:.0%}",
        }
        for name, own in levels.groupby("characteristic", sort=False)
        for _, row in own.nlargest(LEVELS_SHOWN, "screened").iterrows()
    ]
    if rows:
        section.tables["The groups that are sent to screening most"] = pd.DataFrame(rows)
    return section


def _fallbacks(findings: Findings, profile: Profile, job: Job) -> Section:
    sds = profile.unseen.added_sds
    unseen = (
        "is always screened"
        if profile.unseen.unseen == "screen"
        else f"is taken as riskier than a typical one, by {sds:g} standard deviations"
        if sds
        else "is taken as typical"
    )
    points = [f"A code that the training data lacked, or a blank, {unseen}."]
    if profile.plan:
        points.append(
            "An arrival that the roster's plan lacks is held to the single threshold, a risk of "
            f"{profile.threshold:.3%}."
        )
    record = job.project.record("generate")
    if record is None:
        points.append("This folder has no record of how the fit went.")
    elif "generate" in findings.records:
        points += [f"In the fit: {x}" for x in record.notes] or ["The fit needed no fallback."]
    else:
        points.append("The folder keeps the notes of its latest fit alone, for another profile.")
        points += [f"In the latest fit: {note}" for note in record.notes]
    return Section("Where did rprof fall back on a default?", "", points=points)


def _inputs(findings: Findings, job: Job) -> Section:
    section, profile = Section("What was it made from?", "records/"), findings.profile
    used: dict[tuple[Path, str], list[str]] = {}
    if profile:
        terms = ", ".join(label(c.name) for c in profile.characteristics)
        mode = f", in {profile.mode} mode" if profile.mode else ""
        section.paragraphs.append(
            f"The profile is a {profile.model} model of {terms}{mode}. The method is that of Page "
            "et al. (2022), Advanced Profiling, CEBRA project 190810."
        )
        for name, digest in profile.inputs.items() if "generate" not in findings.records else ():
            place = job.folder / files.TRAIN_DATA.parent / PurePosixPath(name).name
            used[place, digest] = ["the profile"]
    versions = job.project.last_fit.get("versions", {}) if "generate" in findings.records else {}
    if named := [f"{x} {versions[x]}" for x in ("rprof", "R", "lme4") if x in versions]:
        section.paragraphs.append(f"The fit used {', '.join(named)}.")
    settings, prepared = {}, job.project.preparation
    for name, record in findings.records.items():
        home = prepared[0].folder if prepared and name == "prepare" else job.folder
        for path, digest in record.recipe.inputs.items():
            used.setdefault((job.folder / place_of(home / path, job.folder), digest), []).append(
                name
            )
        settings[name] = "; ".join(
            f"{x} = {spelled(tuple(value) if isinstance(value, list) else value)}"
            for x, value in record.recipe.settings.items()
            if value and x.isidentifier() and x not in ("profile", "draft", "policy")
        )
        if record.from_python:
            section.points.append(
                f"The result of {name} was saved from Python, which may have used other tables "
                "and settings than these."
            )
    if used:
        section.tables["The inputs"] = pd.DataFrame(
            {
                "file": path.name,
                "last saved": _saved_on(path) if job.project.digest(path) == digest else "replaced",
                "fingerprint": digest[:12],
                "read by": ", ".join(readers),
            }
            for (path, digest), readers in used.items()
        )
        section.details["The settings of each command"] = pd.DataFrame(
            [row for row in settings.items() if row[1]], columns=["command", "settings"]
        )
        section.terms["Fingerprint"] = (
            "The start of the file's SHA-256, which any change to the file would alter."
        )
    section.points += [f"Not on this page: {x.lower()}. {y}" for x, y in findings.absent.items()]
    return section


def _saved_on(path: Path) -> str:
    return str(date.fromtimestamp(path.stat().st_mtime))
