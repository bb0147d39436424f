"""Figures 5.1 to 5.3: the expected capture, and the weekday by hour heat maps."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rprof.arrays import Floats
from rprof.figures.artist import Table
from rprof.figures.labels import Labels
from rprof.figures.style import (
    FAINT,
    HIGHER,
    INK,
    LOWER,
    as_pdf,
    house_style,
    percent_axes,
    rows_of,
    titled_figure,
)

ROW_HEIGHT, PANEL_WIDTH, PANELS_A_ROW = 0.24, 3.5, 3


def draw_load(load: Table, curve: Table, cutoffs: Table) -> dict[str, bytes]:
    """The three PDFs, by file name."""
    return {
        "screening_load.pdf": draw_screening_load(load),
        "all_arrivals.pdf": draw_all_arrivals(load),
        "capture_curve.pdf": draw_capture_curve(curve, cutoffs),
    }


def draw_screening_load(load: Table) -> bytes:
    panels = {
        f"Screening {100 * rate:.4g}%": rows_of(load, load["screen_rate"] == rate)
        for rate in np.unique(load["screen_rate"])
    }
    return _heat_maps("Passengers to screen in each hour", panels, "screened", "OrRd")


def draw_list_load(load: Table) -> bytes:
    title, panel = "Passengers on the list in each hour", f"{load['screen_rate'][0]:.1%} of all"
    return _heat_maps(title, {panel: load}, "screened", "OrRd", "list_screening_load.csv")


def draw_all_arrivals(load: Table) -> bytes:
    once = rows_of(load, load["screen_rate"] == load["screen_rate"][0])
    return _heat_maps("All passengers arriving in each hour", {"": once}, "passengers", "Blues")


def _heat_maps(
    title: str,
    panels: dict[str, Table],
    column: str,
    colours: str,
    source: str = "screening_load.csv",
) -> bytes:
    """Each panel has every hour of its first weekday, then of the next."""
    first = next(iter(panels.values()))
    busy, days = first["hour"][first["passengers"] > 0], list(dict.fromkeys(first["weekday"]))
    hours = range(busy.min(), busy.max() + 1) if len(busy) else range(25)
    grids = {name: table[column].reshape(len(days), -1).T[hours] for name, table in panels.items()}
    highest = max(float(grid.max()) for grid in grids.values()) or 1.0
    across = min(len(grids), PANELS_A_ROW)
    panel_width = PANEL_WIDTH if across > 1 else 5.2
    panel_height = ROW_HEIGHT * len(hours) + 0.75
    width, height = (
        across * (panel_width + 0.6) + 0.4,
        math.ceil(len(grids) / across) * panel_height + 1.15,
    )
    why = "" if len(days) > 1 else " The schedule gives no weekdays."
    scale = " All maps share one colour scale." if len(grids) > 1 else ""
    caption = (
        f"The average for that day and hour, with arrivals at the nearest hour.{why}{scale}\n"
        f"Flights missing from the schedule are left out. The numbers are in {source}."
    )
    with house_style():
        figure = titled_figure(width, height, title, caption)
        for position, (name, grid) in enumerate(grids.items()):
            row, place = divmod(position, across)
            left, bottom = (
                0.75 + place * (panel_width + 0.6),
                height - 0.45 - (row + 1) * panel_height,
            )
            box = (
                left / width,
                bottom / height,
                panel_width / width,
                ROW_HEIGHT * len(hours) / height,
            )
            draw_map(axes := figure.add_axes(box), grid, highest, colours)
            label_map(axes, name, days, hours)
        return as_pdf(figure)


def _write(axes: Axes, texts: list[str], x: ArrayLike, y: ArrayLike, colour: str = INK) -> None:
    places = np.column_stack(np.broadcast_arrays(x, y))
    axes.add_artist(Labels(texts, places, axes.transData, 8, colour=colour))


def draw_map(axes: Axes, values: Floats, highest: float, colours: str) -> None:
    rows, columns = values.shape
    shaded = np.ma.masked_equal(values, 0)
    axes.pcolormesh(shaded, cmap=colours, vmin=0, vmax=highest, edgecolors="white", linewidth=0.5)
    axes.set(xlim=(0, columns), ylim=(rows, 0))
    axes.set_axis_off()

    decimals = 1 if highest < 20 else 0
    for colour, cells in (
        ("white", values > 0.6 * highest),
        (INK, (values > 0) & (values <= 0.6 * highest)),
    ):
        y, x = np.nonzero(cells)
        _write(
            axes, [f"{value:,.{decimals}f}" for value in values[cells]], x + 0.5, y + 0.5, colour
        )


def label_map(axes: Axes, name: str, days: list[str], hours: range) -> None:
    _write(axes, [day.split("-")[-1] for day in days], np.arange(len(days)) + 0.5, -0.5)
    places = np.column_stack([np.full(len(hours), -0.015), np.arange(len(hours)) + 0.5])
    times = [f"{hour:02}:00" for hour in hours]
    axes.add_artist(Labels(times, places, axes.get_yaxis_transform(), 8, align="right"))
    axes.text(0, -1.3, name, size=10, weight="bold")


def draw_capture_curve(curve: Table, cutoffs: Table) -> bytes:
    caption = (
        "A model estimate of the share of non-compliance that is sent to screening.\n"
        "Screening will not find all of it. The numbers are in capture_curve.csv."
    )
    with house_style():
        figure: Figure = titled_figure(6.4, 6.2, "Expected capture at each screening rate", caption)
        axes = figure.add_axes((0.13, 0.18, 0.82, 0.71), xlim=(0, 1), ylim=(0, 1))
        axes.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle="--", label="At random")
        axes.plot(
            curve["screen_rate"], curve["expected_capture"], color=LOWER, label="By the profile"
        )
        for share, capture in zip(
            cutoffs["screened_share"], cutoffs["expected_capture"], strict=True
        ):
            axes.plot(share, capture, "o", color=HIGHER, markersize=5, clip_on=False)
            side = -1 if share > 0.7 else 1
            axes.annotate(
                f"{share:.0%} screened, {capture:.0%} captured",
                (share, capture),
                (8 * side, -9),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                bbox={"facecolor": "white", "linewidth": 0, "pad": 1},
            )
        axes.set(xlabel="Passengers screened", ylabel="Non-compliance captured")
        percent_axes(axes)
        axes.legend(loc="lower right", frameon=False, reverse=True)
        return as_pdf(figure)
