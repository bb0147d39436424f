"""The alerts, in the report."""

import pandas as pd

from rprof.commands.alerts.summary import changed, series_name
from rprof.errors import listed
from rprof.names import label
from rprof.pathway import pathway, plural
from rprof.project import files
from rprof.sections import ROWS_SHOWN, Decision, Section, Shown

NAMED = 3
RETRAINING = {
    "retrain": ("Yes", "alarm"),
    "watch": ("Not yet", "caution"),
    "stable": ("No", "calm"),
    "insufficient data": ("Too few surveys to tell", "caution"),
}


def section(result: Shown) -> Section:
    alerts = result.table(files.ALERTS)
    counts = alerts["verdict"].value_counts(sort=False)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    moved = alerts[alerts["verdict"].isin(["retrain", "watch"])].head(ROWS_SHOWN)
    points = [f"{str(row.verdict).capitalize()}: {changed(row)}" for row in moved.itertuples()]
    for title, rows in (
        ("New to the survey", alerts["verdict"] == "new"),
        ("Stopped", alerts["stopped"] == 1),
    ):
        # One rare citizenship can be one person, so only flights are named.
        flights = alerts[rows & (alerts["characteristic"] == "flt")]
        parts = [listed(map(series_name, flights.itertuples()))] * (len(flights) > 0)
        others = alerts.loc[rows, "characteristic"].value_counts().drop("flt", errors="ignore")
        parts += [
            f"{n} {plural(label(str(x))) if n > 1 else label(str(x))}" for x, n in others.items()
        ]
        points += [f"{title}: {', and '.join(parts)}."] * bool(parts)
    text = (
        f"The survey rate of each {pathway().any_watched} is tested against the same months of the "
        f"training years. The verdicts: {tally}."
    )
    return Section(
        "Has the risk changed?",
        "alerts.csv",
        [text],
        points,
        decision=_decision(alerts),
        problems=result.record.notes,
    )


def _decision(alerts: pd.DataFrame) -> Decision:
    verdict = next((x for x in RETRAINING if x in set(alerts["verdict"])), "insufficient data")
    rows = list(alerts[alerts["verdict"] == verdict].itertuples())
    others = f" Also: {listed(map(series_name, rows[1:]), NAMED)}." if len(rows) > 1 else ""
    if verdict in ("retrain", "watch"):
        detail = changed(rows[0]) + others
    else:
        detail = f"No {pathway().any_watched} is shown to have changed since the training months."
    answer, tone = RETRAINING[verdict]
    return Decision("Retrain?", answer, detail, tone)
