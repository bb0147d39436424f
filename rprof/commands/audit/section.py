"""The audit, in the report."""

from rprof.commands.audit import summary
from rprof.project import files
from rprof.sections import Section, Shown


def section(result: Shown) -> Section:
    groups, characteristics = map(result.table, (files.AUDIT_GROUPS, files.AUDIT_CHARACTERISTICS))
    tables = {
        summary.targeted_caption(groups): summary.targeted(groups),
        summary.LOSSES: summary.losses(characteristics),
    }
    tables = {caption: table for caption, table in tables.items() if len(table)}
    text = summary.headline(groups)
    return Section("Does the evidence support it?", "audit_groups.csv", [text], tables=tables)
