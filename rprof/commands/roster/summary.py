"""A plan in words, for the console and the report."""

from collections.abc import Sequence

import pandas as pd

from rprof.commands.cutoff.summary import when
from rprof.commands.roster.settings import RosterSettings
from rprof.text import bullets, titled_table, wrapped

ROWS_SHOWN = 5
SHARED = "The budget, shared to catch most"
CAVEAT = (
    "Capture and finds are model estimates of the non-compliance that is sent to screening, "
    "which will not find all of it."
)


def brief(gain: pd.DataFrame) -> str:
    plan, fitting = gain["expected_capture"][:2]
    return f"captures {plan:.1%}, against {fitting:.1%} for one threshold"


def headline(cells: pd.DataFrame, gain: pd.DataFrame) -> str:
    plan, fitting, equal = (gain.iloc[row] for row in range(3))
    used = cells["screened"].sum() / (cells["capacity"].sum() or float("inf"))
    text = (
        f"The plan screens {plan['screened_per_day']:,.1f} passengers a day, in {used:.0%} of the "
        f"places, and is expected to capture {plan['expected_capture']:.1%}. The best single "
        f"threshold that fits the same lanes captures {fitting['expected_capture']:.1%}."
    )
    if plan["expected_capture"] > fitting["expected_capture"] and equal["hours_overfilled"]:
        text += (
            " The gain comes from using idle lanes, not from choosing better: one threshold that "
            f"screened as many would capture {equal['expected_capture']:.1%}, but overfill "
            f"{equal['hours_overfilled']} hours of the week."
        )
    if (bound := plan["capture_bound"]) > 0:
        gap = max(1 - plan["expected_capture"] / bound, 0)
        text += f" No plan by flight could capture over {bound:.1%}: this is {gap:.2%} short."
    return text


def tables(cells: pd.DataFrame, gain: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By caption."""
    choices = pd.DataFrame(
        {
            "": gain["choice"],
            "a day": gain["screened_per_day"].map("{:,.1f}".format),
            "capture": gain["expected_capture"].map("{:.1%}".format),
            "finds a year": gain["finds_per_year"].map("{:,.0f}".format),
            "hours overfilled": gain["hours_overfilled"].map(str),
        }
    )
    by_lane = "value_of_lane" in cells
    more, less = (
        ("value_of_lane", "cost_of_lane") if by_lane else ("value_of_more", "finds_per_year")
    )
    best = cells[cells[more] > 0].nlargest(ROWS_SHOWN, more)
    spare = cells[cells["capacity"] > 0].sort_values([less, "capacity"], ascending=[True, False])
    spare = spare.head(ROWS_SHOWN)
    busy = cells[cells["overflow_chance"] >= 0.005].nlargest(ROWS_SHOWN, "overflow_chance")
    found = {
        "The plan, beside single thresholds in the hours that are open": choices,
        f"Where one more {'lane-hour' if by_lane else 'place'} would do most": _hours(best).assign(
            finds_a_year=best[more].map("{:+,.1f}".format)
        ),
        f"The {'lane-hours' if by_lane else 'hours'} that cost least to give up": _hours(
            spare
        ).assign(finds_a_year=(0 - spare[less]).map("{:,.1f}".format)),
        "The hours most likely to overflow, in their busiest month": _hours(busy).assign(
            month=busy["busiest_month"],
            screened_then=busy["busiest_screened"].map("{:,.1f}".format),
            chance=busy["overflow_chance"].map("{:.0%}".format),
        ),
    }
    return {
        caption: table.rename(columns=lambda name: name.replace("_", " "))
        for caption, table in found.items()
        if len(table)
    }


def _hours(cells: pd.DataFrame) -> pd.DataFrame:
    if cells.empty:
        return pd.DataFrame()
    numbers = {x: cells[x].map("{:,.1f}".format) for x in ("passengers", "screened")}
    places = cells["capacity"].map("{:,g}".format)
    return pd.DataFrame(
        {"hour": when(cells["weekday"], cells["hour"]), "places": places, **numbers}
    )


def summarise(
    cells: pd.DataFrame, gain: pd.DataFrame, settings: RosterSettings, notes: Sequence[str]
) -> str:
    notes = list(notes)
    if settings.lane_hours and settings.per_lane:
        unused = settings.lane_hours - round(cells["capacity"].sum() / settings.per_lane)
        notes += [f"{unused:,} of the lane-hours would catch nothing more."] * (unused > 0)
    if settings.overflow is None and cells["overflow_chance"].max() > 0.25:
        notes.append(
            "An hour that is full on average overflows on about half of its days, and more in a "
            "busy month. --overflow 0.1 holds that chance to 10%."
        )
    blocks = [titled_table(caption, table) for caption, table in tables(cells, gain).items()]
    return "\n\n".join(
        [wrapped(headline(cells, gain)), *blocks, *bullets("Notes", [*notes, CAVEAT])]
    )


def by_port(ports: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "port": ports["port"],
            "lane-hours": ports["lane_hours"],
            "screened a day": ports["screened_per_day"].map("{:,.1f}".format),
            "capture": ports["expected_capture"].map("{:.1%}".format),
            "finds a year": ports["finds_per_year"].map("{:,.0f}".format),
        }
    )
