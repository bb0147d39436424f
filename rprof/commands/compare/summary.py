"""A comparison in words: what each model catches, and which differences are real."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rprof.commands.compare.bootstrap import UNCLEAR
from rprof.commands.compare.profiles import DRAFT
from rprof.commands.compare.settings import BASELINE, HEADLINE_RATE
from rprof.names import label
from rprof.pathway import pathway
from rprof.text import GLUE, bullets, titled_table, wrapped

FEW_FINDS = 30
CAVEATS = {
    "interceptions": "This flatters whatever profile was in force.",
    "survey": "This is the fairer test, but it is small.",
}


def summarise(
    table: pd.DataFrame,
    candidates: pd.DataFrame,
    on_the_data: Sequence[str],
    profiles: pd.DataFrame | None,
    recommendation: str,
) -> str:
    blocks = [
        titled_table(*proxy_table(str(proxy), rows))
        for proxy, rows in table.groupby("proxy", sort=False)
    ]
    title = f"Against Algorithm 1 ({BASELINE}), at {HEADLINE_RATE:.0%} screened"
    blocks += bullets(title, (f"{name}: {text}" for name, text in findings(table).items()))
    blocks += bullets("Refused", refusals(candidates))
    if profiles is not None:
        blocks += [titled_table(*x) for x in profile_tables(profiles).items()]
        blocks.append(wrapped(draft_finding(profiles)))
    notes = list(on_the_data)
    if table["finds"].min() < FEW_FINDS:
        notes.append(f"With fewer than {FEW_FINDS} finds, a proxy's intervals are rough.")
    notes.append(
        "The intervals allow for chance in the test data, with finds that cluster by family and "
        f"by {label(pathway().watched[0])}, but not for chance in the training data."
    )
    if count := int(((candidates["status"] == "compared") & (candidates["notes"] != "")).sum()):
        notes.append(f"{count} of the models met thin data. model_candidates.csv says where.")
    blocks += bullets("Notes", notes)
    return "\n\n".join([*blocks, wrapped(recommendation, "Recommendation: ")])


def refusals(candidates: pd.DataFrame) -> list[str]:
    refused = candidates[candidates["status"] == "refused"]
    return [f"{row.model}: {row.notes}" for row in refused.itertuples()]


def profile_tables(profiles: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By caption."""
    return {
        f"The draft against the profile in force, by {proxy}": proxy_table(str(proxy), rows)[1]
        for proxy, rows in profiles.groupby("proxy", sort=False)
    }


def draft_finding(profiles: pd.DataFrame) -> str:
    in_force, draft = profiles["profile"].unique()
    return f"The draft, {draft}, against {in_force}, which is in force. {findings(profiles)[DRAFT]}"


def findings(table: pd.DataFrame) -> dict[str, str]:
    """For each rival of the baseline, a sentence or two on its capture at the headline rate."""
    rows = table[(table["screen_rate"] == HEADLINE_RATE) & (table["verdict"] != "baseline")]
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
        return "No clear difference. Chance could explain it on either proxy."
    if len(set(directions.values())) > 1:
        return f"The proxies disagree: {detail}. Trust the survey."
    if "survey" not in directions:
        return f"Not shown by the fairer test: {detail}."
    return f"{detail.capitalize()}."
