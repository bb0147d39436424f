"""What `rprof alerts` says on the console: the answer first, then what to do."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.alerts.counts import PORT, Counts
from rprof.commands.alerts.standing import FADED, Dismissal
from rprof.commands.alerts.windows import Baseline
from rprof.errors import listed
from rprof.months import Window, month_name, month_runs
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
STANDS = " This stands until a newer profile is adopted, or each alarm is dismissed with a reason."


def summarise(
    table: pd.DataFrame,
    counts: Counts,
    notes: Sequence[str],
    dismissals: Sequence[Dismissal],
    rate: float,
    *,
    stand: bool,
) -> str:
    if not counts.watched:
        waiting = (
            f"No month to watch yet: the surveys end with the profile's training months. Run this "
            f"again with the survey for {month_name(counts.months[-1])}."
        )
        return "\n\n".join([wrapped(waiting), *bullets("Notes:", notes)])
    groups = {str(verdict): rows for verdict, rows in table.groupby("verdict", sort=False)}
    advice = next(text for verdict, text in ADVICE.items() if verdict in groups)
    blocks = [wrapped(advice + STANDS * (stand and "retrain" in groups))]
    for verdict, title in (("retrain", "Changed:"), ("watch", "To watch:")):
        rows = table[table["verdict"] == verdict]
        lines = [
            changed(row) + f" Raised in {row.raised!s}." * (stand and verdict == "retrain")
            for row in rows.head(SHOWN).itertuples()
        ]
        more = [f"{len(rows) - SHOWN} more are in alerts.csv."] * (len(rows) > SHOWN)
        blocks += bullets(title, lines + more)
    blocks += bullets(
        "Dismissed, and watched on later months only:",
        (
            f"{series_name(x)}, through {month_name(x.through)}, by {x.by}: {x.reason}"
            for x in dismissals
        ),
    )
    new = [
        f"{series_name(row)} ({row.test_surveys:,} surveyed"
        + (")" if pd.isna(row.test_finds) else f", {row.test_finds!s} found)")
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
    promise = (
        "The test is set so that a stable port gets a false retrain in at most "
        f"{100 * rate:g}% of years."
    )
    if stand and (years := math.ceil((counts.test.stop - counts.test.start) / 12)) > 1:
        chance = 100 * min(years * rate, 1)
        promise += f" Alarms stand, so the chance of one in {years} years is at most {chance:g}%."
    blocks.append(wrapped(f"Tested {' against '.join(periods)}: {tally}. {promise}"))
    return "\n\n".join([*blocks, *bullets("Notes:", notes)])


def series_name(row: Any) -> str:
    port = row.characteristic == "port"
    return "the whole port" if port else f"{label(row.characteristic)} {row.level}"


def changed(row: Any) -> str:
    size = "from no finds"
    if not np.isnan(row.ratio):
        interval = f"95%: {row.ratio_lower:.2f} to {row.ratio_upper:.2f}"
        size = f"at {row.ratio:.2f} times its rate ({interval})"
    name = series_name(row)
    doubt: bool = row.verdict == "watch" or row.reason == FADED
    finds = "" if pd.isna(row.finds) else f": {row.finds:,.0f} found, {row.expected:,.1f} expected"
    return (
        f"{name[0].upper()}{name[1:]} is {row.direction}, {size}, since about {row.since}{finds}."
        + f" {row.reason.capitalize()}." * doubt
    )


def untrained(counts: Counts, trained: Window) -> list[str]:
    """Training months before the first survey. Later gaps are noted with any others."""
    missing = month_runs(range(trained.first, counts.months[0]))
    return [f"The profile was trained on {missing} too, which the surveys lack."] * bool(missing)


def unused_dismissals(given: Sequence[Dismissal], used: Sequence[Dismissal]) -> Iterator[str]:
    for x in given:
        if x not in used:
            yield (
                f"The dismissal by {x.by} does nothing: {series_name(x)} had no alarm standing in "
                f"{month_name(x.through)}."
            )


def notes_on(counts: Counts, baseline: Baseline) -> Iterator[str]:
    """Whatever in the data weakens the verdicts."""
    if not counts.watched:
        return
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
