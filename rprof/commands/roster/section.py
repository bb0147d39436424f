"""The roster's plan, in the report."""

from rprof.commands.roster import summary
from rprof.commands.roster.job import GAIN, PORTS
from rprof.project import files
from rprof.project.history import History
from rprof.sections import PORT_MANAGER, Section, Shown

READER = PORT_MANAGER


def section(result: Shown) -> Section:
    if PORTS.as_posix() in result.record.outputs:
        ports = result.table(PORTS)
        tables = {summary.SHARED: summary.by_port(ports)}
        return Section("Where should the lanes go?", PORTS.name, tables=tables)
    cells, gain = map(result.table, (files.ROSTER_PLAN, GAIN))
    planned, current = gain["profile"][0], History(result.folder).in_force()
    is_draft = result.record.recipe.settings.get("draft")
    if current and current.id == planned:
        standing = (
            "This plan is in force, so its load and capture are those at the top of the page."
        )
    elif is_draft and not current:
        standing = "This plan is part of the draft, whose figures are at the top of the page."
    else:
        which = f"part of the draft, {planned}" if is_draft else "a trial"
        standing = (
            f"This plan is {which}. It is not in force, so its figures differ from the top's."
        )
    tables = summary.tables(cells, gain)
    first = {x: table for x, table in tables.items() if x.startswith("Where one more")}
    return Section(
        "Where would more lanes do most?",
        files.ROSTER_PLAN.name,
        [summary.headline(cells, gain), standing],
        result.record.notes,
        tables=first,
        details={x: table for x, table in tables.items() if x not in first},
        terms={
            "Place": "Room to screen one passenger in that hour, every week.",
            "Finds a year": summary.CAVEAT,
        },
        # A trial's lanes are not the port's.
        lanes=cells[["weekday", "hour", "capacity"]]
        if is_draft or (current and current.id == planned)
        else None,
    )
