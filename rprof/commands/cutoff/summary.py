"""The screening load, a batch of scores and a change of rules, in words."""

from typing import TYPE_CHECKING

import pandas as pd

from rprof.commands.rules.static_list import RuleChanges
from rprof.text import GLUE, bullets, table_lines, wrapped

if TYPE_CHECKING:
    from rprof.commands.cutoff.load import ScreeningLoad

ROWS_SHOWN = 8
GOALS = {
    "capacity_per_hour": (
        "The highest rate whose busiest hour fits is {rate:.2%}. "
        "A single day can be busier than the average such hour."
    ),
    "capture": "A rate of {rate:.2%} is expected to capture {capture:.1%}.",
}


def when(weekday: pd.Series, hour: pd.Series) -> pd.Series:
    return weekday.str.replace(r"^\d-", "", regex=True) + hour.map(" {:02}:00".format)


def origin_of(flights: pd.DataFrame) -> pd.Series:
    return flights["origin_country"].where(
        flights["origin_country"] != "", flights["origin_airport"]
    )


def summarise_load(load: "ScreeningLoad") -> str:
    cutoffs = load.cutoffs
    rates = pd.DataFrame(
        {
            "rate": cutoffs["screen_rate"].map("{:.1%}".format),
            "risk above": cutoffs["threshold"].map("{:.3%}".format),
            "a day": cutoffs["screened_per_day"].map("{:,.1f}".format),
            "busiest hour": when(cutoffs["busiest_weekday"], cutoffs["busiest_hour"]),
            "in that hour": cutoffs["busiest_screened"].map("{:,.1f}".format),
            "capture": cutoffs["expected_capture"].map("{:.1%}".format),
        }
    )
    caveat = "Capture is a model estimate: the share of non-compliance that is sent to screening."
    blocks = ["\n".join(["Passengers screened", *table_lines(rates), wrapped(caveat, "  ")])]

    lowest = cutoffs["screen_rate"].iloc[0]
    top = (
        load.flight_load[load.flight_load["screen_rate"] == lowest]
        .drop_duplicates("flt")
        .head(ROWS_SHOWN)
    )
    flights = pd.DataFrame(
        {
            "flight": top["flt"],
            "from": origin_of(top),
            "heaviest at": when(top["weekday"], top["hour"]),
            "screened": top["screened"].map("{:,.1f}".format),
            "of": top["passengers"].map("{:,.1f}".format),
        }
    )
    blocks.append("\n".join([f"The heaviest flights at {lowest:.1%}", *table_lines(flights)]))
    blocks += bullets("Notes", load.notes)
    for row in cutoffs[cutoffs["chosen_by"] != "screen_rate"].itertuples():
        answer = GOALS[str(row.chosen_by)].format(
            rate=row.screen_rate, capture=row.expected_capture
        )
        setting = f"rprof generate --screen-rate {row.generate_screen_rate}".replace(" ", GLUE)
        blocks.append(wrapped(f"{answer} For that threshold on the training data, run: {setting}"))
    return "\n\n".join(blocks)


def summarise_scores(scored: pd.DataFrame) -> str:
    lines = [f"Scored {len(scored):,} rows: {int(scored['screen'].sum()):,} to screen."]
    flagged = scored["unseen"].value_counts().drop("", errors="ignore")
    if flagged.any():
        lines.append(f"{flagged.sum():,} rows are flagged in the unseen column:")
        lines += [f"  {count:,}: {reason}" for reason, count in flagged.head(ROWS_SHOWN).items()]
    return "\n".join(lines)


def summarise_changes(result: RuleChanges) -> str:
    changes, difference = result.changes, result.new_per_day - result.old_per_day
    lines = [
        f"The daily load goes from {result.old_per_day:,.1f} to {result.new_per_day:,.1f} "
        f"passengers ({difference:+,.1f})."
    ]
    for change, verb in (("enters", "enter"), ("leaves", "leave")):
        rows = changes[changes["change"] == change]
        load = rows["passengers_per_day"].sum()
        lines.append(
            f"  {len(rows):,} age ranges {verb} the list, with {load:,.1f} passengers a day."
        )
    if len(changes):
        lines += ["The largest changes", *table_lines(changes.head(ROWS_SHOWN))]
    return "\n".join(lines)
