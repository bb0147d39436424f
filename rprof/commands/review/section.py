"""The review, in the report."""

from pathlib import Path

import pandas as pd

from rprof.commands.review import QUESTION, summary
from rprof.project import files
from rprof.sections import Decision, Section, Shown


def section(result: Shown) -> Section:
    def optional(place: Path) -> pd.DataFrame | None:
        return result.table(place) if place.as_posix() in result.record.outputs else None

    table, remarks = result.table(files.REVIEW), result.record.remarks
    parts = map(optional, (files.REVIEW_MONTHS, files.REVIEW_PORTS, files.CHANNEL_EFFECTIVENESS))
    answer, detail, tone = summary.leakage(table)
    return Section(
        "Did it work?",
        files.REVIEW.name,
        [remarks["basis"], f"{answer}. {detail}"],
        [*remarks["findings"], *result.record.notes],
        tables=summary.tables(table, *parts),
        decision=Decision(QUESTION, answer, detail, tone),
    )
