"""What `rprof alerts` says on the console: the answer first, then what to do."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.alerts.counts import PORT, Counts
from rprof.commands.alerts.windows import Baseline
from rprof.errors import listed
from rprof.months import month_name, month_runs
from rprof.names import label
from rprof.text import bullets, wrapped

SHOWN = 5
ADVICE = {
    "retrain": "RETRAIN. Check that the survey itself has not changed. Then run rprof prepare "
    "with a training window that takes in these months, and rprof generate.",
    "watch": "WATCH. Do not retrain yet. Run this again with next month's survey.",
    "stable": "No sign that the profiles need retraining. Run this again next month.",
    "insufficient data": "Too few surveys to tell whether anything has changed. "
    "Run this again with more months.",
}


def summarise(table: pd.DataFrame, counts: Counts, notes: Sequence[str], rate: float) -> str:
    groups = {str(verdict): rows for verdict, rows in table.groupby("verdict", sort=False)}
    blocks = [wrapped(next(text for verdict, text in ADVICE.items() if verdict in groups))]
    for verdict, title in (("retrain", "Changed:"), ("watch", "To watch:")):
        rows = table[table["verdict"] == verdict]
        lines = [changed(row) for row in rows.head(SHOWN).itertuples()]
        more = [f"{len(rows) - SHOWN} more are in alerts.csv."] * (len(rows) > SHOWN)
        blocks += bullets(title, lines + more)
    new = [
        f"{series_name(row)} ({row.test_surveys:,} surveyed, {row.test_finds:,} found)"
        for row in table[table["verdict"] == "new"].itertuples()
    ]
    stopped = [
        f"{series_name(row)} (last in {row.last_surveyed!s})"
        for row in table[table["stopped"]].sort_values("train_surveys")[::-1].itertuples()
    ]
    for items, title, advice in (
        (new, "New to the survey", "Any that the profile has not seen are scored as unseen."),
        (stopped, "Stopped", "Check for a change of number, or a gap in the survey."),
    ):
        if items:
            blocks.append(wrapped(f"{title}: {listed(items, SHOWN)}. {advice}"))
    periods = (
        f"{month_name(counts.months[part][0])} to {month_name(counts.months[part][-1])}"
        for part in (counts.test, counts.train)
    )
    tally = ", ".join(f"{len(rows):,} {verdict}" for verdict, rows in groups.items())
    blocks.append(
        wrapped(
            f"Tested {' against '.join(periods)}: {tally}. The test is set so that a stable port "
            f"gets a false retrain in at most {100 * rate:g}% of years."
        )
    )
    return "\n\n".join([*blocks, *bullets("Notes:", notes)])


def series_name(row: Any) -> str:
    port = row.characteristic == "port"
    return "the whole port" if port else f"{label(row.characteristic)} {row.level}"


def changed(row: Any) -> str:
    size = (
        f"at {row.ratio:.2f} times its rate (95%: {row.ratio_lower:.2f} to {row.ratio_upper:.2f})"
    )
    name = series_name(row)
    caveat = f" {row.reason.capitalize()}." if row.verdict == "watch" else ""
    return (
        f"{name[0].upper()}{name[1:]} is {row.direction}, "
        f"{'from no finds' if np.isnan(row.ratio) else size}, since about {row.since}: "
        f"{row.finds:,.0f} found, {row.expected:,.1f} expected.{caveat}"
    )


def notes_on(counts: Counts, baseline: Baseline) -> Iterator[str]:
    """Whatever in the data weakens the verdicts."""
    surveyed = counts.surveys[PORT].any(axis=1)
    if not surveyed.all():
        yield f"No surveys in {month_runs(counts.months[~surveyed])}: missing, not zero."
    if baseline.months[PORT] == 1:
        yield "One training month cannot show normal variation, so no verdict can be retrain."
    tested = counts.months[counts.test][surveyed[counts.test]]
    if len(unmatched := tested[baseline.distance[PORT, tested % 12] > 0]):
        yield (
            f"Training lacks the calendar months of {month_runs(unmatched)}. The nearest stand "
            "in, and a change must be larger to count, since it could be seasonal."
        )
    trained = baseline.surveys[PORT, baseline.stand_in[PORT, counts.calendar[counts.test]]]
    if alone := counts.surveys[PORT, counts.test][trained == 0].sum():
        yield (
            f"{alone:,.0f} test surveys are left out of the verdicts: training has none from "
            "their channel in that calendar month."
        )
    if counts.surveys.shape[2] == 1:
        yield (
            "A shift in the survey's mix of channels could not be allowed for, and may look like "
            "a change. Give svyscrn, lkgscrn, svyexit and lkgexit in both tables."
        )
