"""The review, in the report."""

from pathlib import Path

import pandas as pd

from rprof.commands.review import QUESTION, summary
from rprof.pathway import pathway
from rprof.project import files
from rprof.sections import DIRECTOR, INTERVAL, Decision, Intervals, Section, Shown

READER = DIRECTOR


def section(result: Shown) -> Section:
    def optional(place: Path) -> pd.DataFrame | None:
        return result.table(place) if place.as_posix() in result.record.outputs else None

    table, remarks, units = result.table(files.REVIEW), result.record.remarks, pathway().units
    months, ports, channels = map(
        optional, (files.REVIEW_MONTHS, files.REVIEW_PORTS, files.CHANNEL_EFFECTIVENESS)
    )
    answer, detail, tone = summary.leakage(table)
    (caption, totals), *others = summary.tables(table, months, ports, channels).items()
    bars = [
        Intervals(f"Leakage by {x}", (x, "promised", "delivered"), _leakage(parts, x), ",.0f")
        for x, parts in (("month", months), ("port", ports))
        if parts is not None
    ]
    rate = _leakage(table, "quantity").iloc[0, 1:] / max(table["passengers"].iloc[0], 1)
    estimate = () if rate.isna().any() else tuple(rate)
    # The card leaves the survey's power to the section.
    period = "" if months is None else "In {} to {}. ".format(*months["month"].to_numpy()[[0, -1]])
    card = Decision(
        QUESTION, answer, period + detail.partition(" From one such")[0], tone, estimate
    )
    return Section(
        "Did it work?",
        files.REVIEW.name,
        [f"{answer}. {detail}", remarks["basis"]],
        [*remarks["findings"], *result.record.notes],
        tables={caption: totals},
        intervals=bars,
        details=dict(others),
        decision=card,
        terms={
            "Promised": f"What the profile expected for the {units} that really came in those "
            "months, had it been followed. These are totals for the period, not the daily load.",
            "Leakage": f"Non-compliant {units} that got through, estimated from the exit survey.",
            "Approach rate": f"The share of arriving {units} that are non-compliant: finds and "
            "leakage together.",
        }
        | INTERVAL,
    )


def _leakage(parts: pd.DataFrame, name: str) -> pd.DataFrame:
    names = {name: "label", "promised": "expected", "delivered": "observed"}
    rows = parts[parts["quantity"] == "leakage"]
    return rows[[*names, "lower", "upper"]].rename(columns=names)
