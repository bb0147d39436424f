"""A comparison in words: what each model catches, and which differences are real."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rprof.commands.compare.bootstrap import UNCLEAR
from rprof.names import label
from rprof.pathway import pathway
from rprof.settings.evaluation import BASELINE, HEADLINE_RATE
from rprof.text import GLUE, bullets, titled_table

FEW_FINDS = 30
CAVEATS = {
    "interceptions": "This flatters whatever profile was in force.",
    "survey": "This is the fairer test, but it is small.",
}


def summarise(table: pd.DataFrame, candidates: pd.DataFrame, on_the_data: Sequence[str]) -> str:
    blocks = [
        titled_table(*proxy_table(str(proxy), rows))
        for proxy, rows in table.groupby("proxy", sort=False)
    ]
    title = (
        f"Is the difference from Algorithm 1 ({BASELINE}) real, at {HEADLINE_RATE:.0%} screened?"
    )
    blocks += bullets(title, (f"{name}: {text}" for name, text in findings(table).items()))
    refused = candidates[candidates["status"] == "refused"]
    blocks += bullets("Refused", refused["model"] + ": " + refused["notes"])
    notes = list(on_the_data)
    if table["finds"].min() < FEW_FINDS:
        notes.append(f"With fewer than {FEW_FINDS} finds, a proxy's intervals are rough.")
    notes.append(
        "The intervals allow for chance in the test data, with finds that cluster by family and "
        f"by {label(pathway().watched[0])}, but not for chance in the training data."
    )
    if count := int(((candidates["status"] == "compared") & (candidates["notes"] != "")).sum()):
        notes.append(f"{count} of the models met thin data. model_candidates.csv says where.")
    return "\n\n".join(blocks + bullets("Notes", notes))


def findings(table: pd.DataFrame) -> dict[str, str]:
    """For each rival of the baseline, a sentence or two on its capture at the headline rate."""
    rows = table[(table["screen_rate"] == HEADLINE_RATE) & (table["model"] != BASELINE)]
    return {str(name): _finding(own) for name, own in rows.groupby("model", sort=False)}


def change(row: Any) -> str:
    """A difference in capture with its interval, in percentage points."""
    low, high = (f"{100 * x:+z.1f}" for x in (row.difference_lower, row.difference_upper))
    return GLUE.join([f"{100 * row.difference:+z.1f}", f"({low}", "to", f"{high})"])


def proxy_table(proxy: str, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """One proxy's captures as text, with their caption."""
    shown = rows.pivot(index="model", columns="screen_rate", values="captured").map("{:.1%}".format)
    shown.columns = pd.Index([f"{rate:.0%}" for rate in shown.columns])
    headline = rows[rows["screen_rate"] == HEADLINE_RATE].set_index("model")
    shown = shown.reindex(headline.index).assign(area=headline["auc"].map("{:.3f}".format))
    changes = [change(row) for row in headline.itertuples()]
    shown[f"points at {HEADLINE_RATE:.0%} (95% interval)"] = ["", *changes[1:]]
    title = f"Capture by {proxy}, of {rows['finds'].iloc[0]:,} finds. {CAVEATS[proxy]}"
    return title, shown.reset_index()


def _finding(rows: pd.DataFrame) -> str:
    verdicts = dict(zip(rows["proxy"], rows["verdict"], strict=True))
    directions = {x: verdict.split()[-1] for x, verdict in verdicts.items() if verdict != UNCLEAR}
    detail = ", and ".join(f"{verdict} by {proxy}" for proxy, verdict in verdicts.items())
    if not directions:
        return "No. Chance could explain the difference on either proxy."
    if len(set(directions.values())) > 1:
        return f"The proxies disagree: {detail}. Trust the survey."
    if "survey" not in directions:
        return f"Not shown by the fairer test: {detail}."
    sure = verdicts["survey"] == directions["survey"]
    return f"{'Yes' if sure else 'Probably'}: {detail}."
