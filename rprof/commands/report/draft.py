"""What the draft would change, as `rprof adopt` shows it."""

import pandas as pd

from rprof.command import Job
from rprof.commands.adopt.changes import MEASURES, NAMED, Changes, changes_between
from rprof.commands.report.failures import shareable
from rprof.commands.report.findings import DRAFT, Findings
from rprof.errors import RprofError, listed
from rprof.io.volumes import Arrivals
from rprof.names import label
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP
from rprof.project.passengers import latest_passengers
from rprof.project.request import Request
from rprof.sections import Section
from rprof.settings.generate import Settings
from rprof.text import daily

TITLE = "What would the draft change?"
SIDES = {"old": "in force", "new": "the draft"}


def draft_section(findings: Findings, job: Job, arrivals: Arrivals | None) -> Section:
    if why := findings.stale.get(DRAFT):
        return Section(TITLE, "", ["rprof run makes a new draft."], stale=why)
    try:
        old, new = job.profile, Request(job.project, {"draft": True}, section="score").profile
        if new.id == old.id:
            return Section(TITLE, "", ["Nothing. The draft is this very profile."])
        if arrivals and (new.characteristics != old.characteristics or (new.plan and not old.plan)):
            arrivals = latest_passengers(job.project, job.settings(Settings), old, new)
    except RprofError as error:
        return Section(TITLE, "", [f"There is no draft to compare. {shareable(str(error))}"])
    changes = changes_between(old, new, arrivals, None)
    tables = {"Load and capture": _measures(changes), "What differs": changes.settings}
    return Section(
        TITLE,
        "",
        [f"The draft is {new.id}. It changes nothing at the border until it is adopted."],
        [_moving(changes.moves, change) for change in ("enters", "leaves") if arrivals],
        tables={name: x.rename(columns=SIDES) for name, x in tables.items() if len(x)},
        terms={
            "Capture, as each expects it": "Each model's own estimate, so the two are not a fair "
            "race. rprof adopt --dry-run also tries both on the test data."
        },
    )


def _measures(changes: Changes) -> pd.DataFrame:
    return pd.DataFrame(
        {"measure": MEASURES[row["measure"]][0]}
        | {
            side: daily(row[side])
            if row["measure"] == "screened_per_day"
            else format(row[side], MEASURES[row["measure"]][1])
            for side in SIDES
        }
        for _, row in changes.measures.iterrows()
    )


def _moving(moves: pd.DataFrame, change: str) -> str:
    units, rows = pathway().units, moves[moves["change"] == change]
    if rows.empty:
        return f"No {units} would {change[:-1]} the list."
    if (rows := rows[rows["passengers"] >= SMALLEST_GROUP]).empty:
        return f"Fewer than {SMALLEST_GROUP} {units} would {change[:-1]} the list."
    everyone, per_day = rows.iloc[0], rows["passengers_per_day"].iloc[0]
    count = f"{everyone['passengers']:,.0f}" if pd.isna(per_day) else f"{per_day:,.2f}"
    most = "; ".join(
        f"{label(str(name))} {listed(levels.nlargest(NAMED, 'passengers')['level'])}"
        for name, levels in rows[1:].groupby("characteristic", sort=False)
    )
    text = f"{count} {units}{' a day' * pd.notna(per_day)} would {change[:-1]} the list."
    return f"{text} The most are of {most}." if most else text
