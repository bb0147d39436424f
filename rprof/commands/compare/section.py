"""The comparison, in the report."""

import pandas as pd

from rprof.commands.compare import summary
from rprof.commands.compare.settings import HEADLINE_RATE
from rprof.project import files
from rprof.sections import INTERVAL, POINTS, PORT_MANAGER, Chart, Section, Shown, polyline

READER = PORT_MANAGER
RIVALS_A_CHART = 5  # more lines than that, with the baseline's, cannot be told apart
TERMS = {
    "By survey": "Counting what the exit survey found. This is the fairer test, but it is small.",
    "By interceptions": "Counting what screening found, which flatters whatever was in force.",
    "Area": "The area under a model's curve. Choosing at random gives 0.5, and more is better.",
}


def section(result: Shown) -> Section:
    table, curves, candidates = map(
        result.table, (files.COMPARISON, files.GAIN_CURVES, files.CANDIDATES)
    )
    text = (
        f"Each model screened {HEADLINE_RATE:.0%} of the test data, and is scored on the real "
        "finds there. So these are not the expected capture at the top of the page."
    )
    advice = result.record.remarks["recommendation"]
    section = Section("Would another model catch more?", "model_comparison.csv", [advice, text])
    described = dict(zip(candidates["model"], candidates["description"], strict=True))
    section.tables["The share of finds that each model reaches"] = _verdicts(table, described)
    section.terms = TERMS | POINTS | INTERVAL
    section.points += [f"Not compared. {refusal}" for refusal in summary.refusals(candidates)]
    section.points += result.record.notes
    baseline, *rivals = curves["model"].unique()
    for proxy, rows in table.groupby("proxy", sort=False):
        caption, section_table = summary.proxy_table(str(proxy), rows)
        section.details[caption] = section_table
        own = curves[curves["proxy"] == proxy].groupby("model", sort=False)
        lines = {str(x): polyline(curve["screen_rate"], curve["captured"]) for x, curve in own}
        for first in range(0, max(len(rivals), 1), RIVALS_A_CHART):
            names = baseline, *rivals[first : first + RIVALS_A_CHART]
            title = f"By {proxy}" + ", continued" * bool(first)
            section.charts.append(Chart(title, {name: lines[name] for name in names}))
    if files.PROFILE_COMPARISON.as_posix() in result.record.outputs:
        profiles = result.table(files.PROFILE_COMPARISON)
        ids = dict(zip(profiles["model"], profiles["profile"], strict=True))
        section.tables["Does the draft reach more than the profile in force?"] = _verdicts(
            profiles, ids
        )
        section.details |= summary.profile_tables(profiles)
    return section


def _verdicts(table: pd.DataFrame, described: dict[str, str]) -> pd.DataFrame:
    rows = table[table["screen_rate"] == HEADLINE_RATE]
    words = rows["verdict"].replace({"baseline": "the one to beat"})
    cells = rows.assign(
        cell=[f"{x} ({y:.1%})" for x, y in zip(words, rows["captured"], strict=True)]
    )
    wide = cells.pivot(index="model", columns="proxy", values="cell").loc[rows["model"].unique()]
    wide = wide[wide.columns[::-1]].add_prefix("by ").fillna("")
    wide.insert(0, "what it is", wide.index.map(described))
    return wide.reset_index()
