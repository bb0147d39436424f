"""The alerts, in the report."""

import pandas as pd

from rprof.commands.alerts.summary import changed, series_name
from rprof.errors import listed
from rprof.names import label
from rprof.pathway import pathway, plural
from rprof.project import files
from rprof.sections import INTERVAL, PORT_MANAGER, ROWS_SHOWN, Decision, Section, Shown

READER = PORT_MANAGER
NAMED = 2
RETRAINING = {
    "retrain": ("Yes", "alarm"),
    "watch": ("Not yet: keep watch", "caution"),
    "stable": ("No sign of a need", "calm"),
    "insufficient data": ("Too few surveys to tell", "caution"),
}
TERMS = {
    "Retrain": "A change too large and too lasting to be chance. The profile no longer fits.",
    "Watch": "A change that could still be chance. Look again next month.",
    "Stable": "No change is shown, which is not proof that there is none.",
    "Insufficient data": "Too few were surveyed to show even a large change.",
}


def section(result: Shown) -> Section:
    alerts = result.table(files.ALERTS)
    counts = alerts["verdict"].value_counts(sort=False)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    moved = alerts[alerts["verdict"].isin(["retrain", "watch"])].head(ROWS_SHOWN)
    points = [f"{str(row.verdict).capitalize()}: {changed(row)}" for row in moved.itertuples()]
    if more := alerts["verdict"].isin(["retrain", "watch"]).sum() - len(moved):
        points.append(f"{more:,} more are in alerts.csv.")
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
    decision = retraining(alerts)
    text = (
        f"The survey rate of each {pathway().any_watched} is tested against the same months of the "
        f"training years. The verdicts: {tally}."
    )
    return Section(
        "Has the risk changed?",
        "alerts.csv",
        [decision.detail, text],
        points,
        decision=decision,
        terms={x: meaning for x, meaning in TERMS.items() if x.lower() in counts}
        | (INTERVAL if len(moved) else {}),
        problems=result.record.notes,
    )


def retraining(alerts: pd.DataFrame) -> Decision:
    verdict = next((x for x in RETRAINING if x in set(alerts["verdict"])), "insufficient data")
    rows = list(alerts[alerts["verdict"] == verdict].itertuples())
    if verdict in ("retrain", "watch"):
        moves = (f"{row.direction} for {series_name(row)} since about {row.since}" for row in rows)
        doubt = " That could still be chance." * (verdict == "watch")
        detail = f"The surveyed rate is {listed(moves, NAMED)}.{doubt}"
    elif verdict == "insufficient data":
        detail = "The surveys since the training months could not show even a large change."
    else:
        detail = f"No {pathway().any_watched} is shown to have changed since the training months."
    answer, tone = RETRAINING[verdict]
    return Decision("Retrain?", answer, detail, tone)
