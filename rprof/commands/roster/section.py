"""The roster's plan, in the report."""

from rprof.commands.roster import summary
from rprof.commands.roster.job import GAIN, PORTS
from rprof.project import files
from rprof.project.history import History
from rprof.sections import Section, Shown


def section(result: Shown) -> Section:
    if PORTS.as_posix() in result.record.outputs:
        ports = result.table(PORTS)
        tables = {summary.SHARED: summary.by_port(ports)}
        return Section("Where should the lanes go?", PORTS.name, tables=tables)
    cells, gain = map(result.table, (files.ROSTER_PLAN, GAIN))
    planned, current = gain["profile"][0], History(result.folder).in_force()
    if current and current.id == planned:
        standing = "This plan is in force."
    elif result.record.recipe.settings.get("draft"):
        standing = f"This plan is part of the draft, {planned}, and is not in force."
    else:
        standing = "This plan is a trial. It is neither in force nor part of the draft."
    return Section(
        "How are the lanes best used?",
        files.ROSTER_PLAN.name,
        [f"{standing} {summary.headline(cells, gain)}", summary.CAVEAT],
        result.record.notes,
        tables=summary.tables(cells, gain) | {summary.WEEK: summary.week(cells)},
    )
