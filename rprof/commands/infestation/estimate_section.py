"""The estimates, in the report."""

from rprof.commands.infestation.result import explanation, highest
from rprof.project import files
from rprof.sections import Section, Shown


def section(result: Shown) -> Section:
    pathways = result.table(files.INFESTATION)
    shown = highest(pathways)
    caption = f"The {len(shown)} most infested of {len(pathways):,} pathways"
    text = explanation(pathways)
    return Section("Import pathways", "infestation.csv", [text], tables={caption: shown})
