"""The estimates, in the report."""

from rprof.commands.infestation.result import explanation, highest
from rprof.project import files
from rprof.sections import INSPECTOR, INTERVAL, Section, Shown

READER = INSPECTOR
TERMS = {
    "Failed": "The consignments in which something was found, of those inspected.",
    "Own mean": "The mean share infested, from the pathway's own records alone.",
    "Sigma": "How much that share varies from one consignment to the next, on the log-odds.",
    "Pooled": "All the infested units, as a share of all the units inspected.",
    "Pass/fail": "The rate that passes and failures alone imply, if every consignment were alike.",
}


def section(result: Shown) -> Section:
    pathways = result.table(files.INFESTATION)
    shown = highest(pathways)
    caption = f"The {len(shown)} most infested of {len(pathways):,} pathways"
    text = explanation(pathways)
    terms = {x: meaning for x, meaning in TERMS.items() if x.lower() in shown} | INTERVAL
    title = "Which pathways are most infested?"
    return Section(title, "infestation.csv", [text], tables={caption: shown}, terms=terms)
