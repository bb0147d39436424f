"""An audit in words, with any group that is over-screened first."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rprof.commands.audit.evidence import OVER, SUPPORTED, UNPROVEN
from rprof.names import label
from rprof.text import bullets, titled_table, wrapped

GROUPS_SHOWN = 10
LOSSES = "Points of capture lost without each characteristic"
FEWEST_SHOWN = 30  # passengers: a smaller group could point to one person
BASES = {"model": "model estimate", "interceptions": "by interceptions", "survey": "by survey"}


def summarise(
    groups: pd.DataFrame,
    calibration: pd.DataFrame,
    characteristics: pd.DataFrame,
    bar: float,
    notes: Sequence[str],
) -> str:
    blocks = [wrapped(headline(groups))]
    over = groups[groups["mark"] == OVER].nlargest(GROUPS_SHOWN, "passengers")
    blocks += bullets(
        f"Over-screened. The threshold stands for a rate on arrival of {bar:.1%}.",
        (_over_screened(row) for _, row in over.iterrows()),
    )
    tables = {
        targeted_caption(groups): targeted(groups),
        "Predicted against surveyed rates, after taking off what screening found": _bands(
            calibration
        ),
        LOSSES: losses(characteristics),
    }
    blocks += [titled_table(title, table) for title, table in tables.items() if len(table)]
    return "\n\n".join(blocks + bullets("Notes", notes))


def _over_screened(row: Any) -> str:
    # Where a group's screened passengers are nearly all of it, only the group's own rate is shown.
    alone = pd.notna(row["screened_arrival_rate"])
    whose, rate = ("their", "screened_arrival_rate") if alone else ("the group's", "arrival_rate")
    return (
        f"{label(row['characteristic'])} {row['level']}: {row['screened_share']:.0%} are "
        f"screened, and {whose} rate is {_rate(row, rate)}."
    )


def outcome(groups: pd.DataFrame) -> str:
    over = int((groups["mark"] == OVER).sum())
    return f"{over or 'no'} group{'s are' if over > 1 else ' is'} shown to be over-screened"


def headline(groups: pd.DataFrame) -> str:
    over, unproven, supported = (
        int((groups["mark"] == x).sum()) for x in (OVER, UNPROVEN, SUPPORTED)
    )
    first = (
        f"{over} of {len(groups) - 1} groups {'is' if over == 1 else 'are'} screened more than the "
        "evidence supports."
        if over
        else "No group is shown to be screened more than its evidence supports."
    )
    return (
        f"{first} Of the others that are screened more than average, the evidence shows a higher "
        f"rate for {supported}, and is too thin to show one for {unproven}."
    )


def targeted_caption(groups: pd.DataFrame) -> str:
    port = groups.iloc[0]
    return (
        f"The largest groups that are screened more than the port's {port['screened_share']:.1%}. "
        "The rate on arrival adds what screening found to what the survey found. The port's is "
        f"{port['arrival_rate']:.1%}."
    )


def targeted(groups: pd.DataFrame) -> pd.DataFrame:
    """Any that are over-screened come first."""
    rows = groups.iloc[1:]
    rows = rows[
        rows["mark"].isin([OVER, UNPROVEN, SUPPORTED]) & (rows["passengers"] >= FEWEST_SHOWN)
    ]
    rows = rows.assign(over=rows["mark"] == OVER, sent=rows["passengers"] * rows["screened_share"])
    order = rows.sort_values(["over", "sent"], ascending=False).index[:GROUPS_SHOWN]
    return pd.DataFrame(
        {
            "group": f"{label(row['characteristic'])} {row['level']}",
            "screened": f"{row['screened_share']:.0%}",
            "survey rate": _rate(row, "survey_rate"),
            "on arrival": _rate(row, "arrival_rate"),
            "mark": row["mark"],
        }
        for _, row in rows.loc[order].iterrows()
    )


def losses(table: pd.DataFrame) -> pd.DataFrame:
    cells = [
        f"{100 * x:z.1f}" + ("" if pd.isna(low) else f" ({100 * low:z.1f} to {100 * high:z.1f})")
        for x, low, high in table[["lost", "lost_lower", "lost_upper"]].to_numpy()
    ]
    wide = table.assign(cell=cells).pivot(index="characteristic", columns="basis", values="cell")
    wide = wide.loc[list(table["characteristic"].unique()), [x for x in BASES if x in wide]]
    return wide.rename(index=label, columns=BASES).reset_index()


def _bands(calibration: pd.DataFrame) -> pd.DataFrame:
    table = calibration.dropna(subset="predicted_survey_rate")
    return pd.DataFrame(
        {
            "data": row["period"],
            "ranked": f"{row['rank_from']:.0%} to {row['rank_to']:.0%}",
            "surveys": row["surveys"],
            "predicted": f"{row['predicted_survey_rate']:.1%}",
            "surveyed": _rate(row, "survey_rate"),
        }
        for _, row in table[table["period"] == calibration["period"].iloc[-1]].iterrows()
    )


def _rate(row: Any, name: str) -> str:
    if pd.isna(row[name]):
        return "-"
    return f"{row[name]:.1%} ({100 * row[f'{name}_lower']:.1f} to {100 * row[f'{name}_upper']:.1f})"
