"""The screening load in words."""

from collections.abc import Sequence

import pandas as pd

from rprof.text import GLUE, bullets, table_lines, wrapped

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


def summarise_list(totals: pd.DataFrame) -> str:
    row, busiest = totals.iloc[0], when(totals["busiest_weekday"], totals["busiest_hour"]).iloc[0]
    return wrapped(
        f"The list as it stands screens {row['screened_per_day']:,.1f} passengers a day, or "
        f"{row['screened_share']:.1%}, and is expected to capture {row['expected_capture']:.1%}. "
        f"Its busiest hour is {busiest}, with {row['busiest_screened']:,.1f}."
    )


def summarise_load(
    totals: pd.DataFrame | None,
    cutoffs: pd.DataFrame,
    flight_load: pd.DataFrame,
    notes: Sequence[str],
) -> str:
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
    title = "Passengers screened, if a new threshold were set for each rate"
    blocks = [] if totals is None else [summarise_list(totals)]
    blocks.append("\n".join([title, *table_lines(rates), wrapped(caveat, "  ")]))

    lowest = cutoffs["screen_rate"].iloc[0]
    top = flight_load[flight_load["screen_rate"] == lowest].drop_duplicates("flt").head(ROWS_SHOWN)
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
    blocks += bullets("Notes", notes)
    for row in cutoffs[cutoffs["chosen_by"] != "screen_rate"].itertuples():
        answer = GOALS[str(row.chosen_by)].format(
            rate=row.screen_rate, capture=row.expected_capture
        )
        setting = f"rprof generate --screen-rate {row.generate_screen_rate}".replace(" ", GLUE)
        blocks.append(wrapped(f"{answer} For that threshold on the training data, run: {setting}"))
    return "\n\n".join(blocks)
