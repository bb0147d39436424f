"""The plan as heat maps, and capture against the budget."""

import numpy as np

from rprof.commands.cutoff.figures import draw_map, label_map
from rprof.figures.artist import Table
from rprof.figures.style import HIGHER, LOWER, RULE, as_pdf, house_style, titled_figure

ROW_HEIGHT, PANEL_WIDTH = 0.24, 3.5


def draw_plan(cells: Table) -> bytes:
    """Each weekday has every hour, in order."""
    days = list(dict.fromkeys(cells["weekday"]))
    busy = cells["hour"][cells["passengers"] > 0]
    hours = range(busy.min(), busy.max() + 1)
    passengers, capacity, screened = (
        cells[name].reshape(len(days), -1).T[hours]
        for name in ("passengers", "capacity", "screened")
    )
    panels = {
        "Passengers screened (%)": (passengers, "OrRd"),
        "Places used (%)": (capacity, "Blues"),
    }
    width, height = 2 * (PANEL_WIDTH + 0.7) + 0.4, ROW_HEIGHT * len(hours) + 1.9
    caption = (
        "The average for that day and hour, with arrivals at the nearest hour. A cross marks an "
        "hour that is closed while passengers land.\nA blank has nobody screened. The numbers are "
        "in roster_plan.csv."
    )
    with house_style():
        figure = titled_figure(width, height, "The roster's plan", caption)
        for place, (name, (whole, colours)) in enumerate(panels.items()):
            left = 0.8 + place * (PANEL_WIDTH + 0.7)
            tall = ROW_HEIGHT * len(hours) / height
            axes = figure.add_axes((left / width, 0.7 / height, PANEL_WIDTH / width, tall))
            draw_map(axes, 100 * screened / np.where(whole > 0, whole, np.inf), 100, colours)
            label_map(axes, name, days, hours)
            y, x = np.nonzero((capacity == 0) & (passengers > 0) & (screened == 0))
            axes.plot(x + 0.5, y + 0.5, "x", color="grey", markersize=3.5, markeredgewidth=0.7)
        return as_pdf(figure)


def draw_budget(curve: Table, lane_hours: int) -> bytes:
    caption = (
        "A model estimate of the share of non-compliance that is sent to screening, with each\n"
        "budget placed where it catches most. The numbers are in roster_budget.csv."
    )
    budgets, capture = curve["lane_hours"], curve["expected_capture"]
    chosen = min(lane_hours, budgets[-1])
    reached = float(np.interp(chosen, budgets, capture))
    with house_style():
        figure = titled_figure(6.4, 5, "Expected capture at each budget", caption)
        axes = figure.add_axes((0.13, 0.21, 0.82, 0.65), ylim=(0, 1))
        axes.plot(budgets, capture, color=LOWER, clip_on=False)
        axes.plot(chosen, reached, "o", color=HIGHER, markersize=5, clip_on=False)
        side = -1 if chosen > 0.7 * budgets[-1] else 1
        axes.annotate(
            f"{chosen:,} lane-hours, {reached:.0%} captured",
            (chosen, reached),
            (8 * side, -14 if reached > 0.1 else 8),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
        )
        axes.set(xlabel="Lane-hours a week", ylabel="Non-compliance captured", xlim=(0, None))
        axes.yaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
        axes.grid(color=RULE, linewidth=0.6)
        axes.spines[["right", "top"]].set_visible(False)
        return as_pdf(figure)
