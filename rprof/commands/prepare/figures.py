"""Figure 3.2: does the survey meet each citizenship as often as the airport does?"""

import math

import numpy as np
from matplotlib.axes import Axes
from scipy.special import bdtr, bdtrc

from rprof.figures.artist import Table
from rprof.figures.style import FAINT, HIGHER, LOWER, as_pdf, house_style, rows_of, titled_figure
from rprof.names import label
from rprof.pathway import pathway


def draw_survey_bias(bias: Table) -> bytes:
    ports, by = np.unique(bias["port"]), list(bias)[1]
    columns = min(len(ports), 3)
    rows, side = math.ceil(len(ports) / columns), 5.5 if columns == 1 else 3.4
    width, height = side * columns + 0.6, side * rows + 1.3
    caption = (
        f"Each dot is one {label(by)}. On the line, it is surveyed in proportion to "
        f"its {pathway().units}.\n"
        "Red: further off than chance explains. Never surveyed: not shown. See survey_bias.csv."
    )
    with house_style():
        figure = titled_figure(width, height, "Is the survey representative?", caption)
        grid = figure.add_gridspec(
            rows,
            columns,
            left=0.9 / width,
            right=1 - 0.2 / width,
            top=1 - 0.8 / height,
            bottom=1.1 / height,
            wspace=0.3,
            hspace=0.35,
        )
        for position, port in enumerate(ports):
            table = rows_of(bias, bias["port"] == port)
            _draw_port(figure.add_subplot(grid[position]), str(port), table, by)
        return as_pdf(figure)


def _draw_port(axes: Axes, port: str, table: Table, by: str) -> None:
    surveys = int(table["surveys"].sum())
    shown = rows_of(table, (table["surveys"] > 0) & (table["passengers"] > 0))
    x, y = np.log10([shown["survey_share"], shown["passenger_share"]])
    counts, expected = shown["surveys"], shown["passenger_share"]
    chance = 2 * np.minimum(bdtr(counts, surveys, expected), bdtrc(counts - 1, surveys, expected))
    off = chance < 0.05 / len(table[by])  # allowing for the number of citizenships
    low = math.floor(min(x.min(initial=-1), y.min(initial=-1)))
    axes.plot([low, 0], [low, 0], color=FAINT, linewidth=0.8)
    for colour, dots in ((LOWER, ~off), (HIGHER, off)):
        axes.plot(x[dots], y[dots], "o", color=colour, markersize=3.5, markeredgewidth=0)
    for row in np.flatnonzero(off)[np.argsort(chance[off])][:6]:
        axes.text(x[row] + 0.06, y[row], str(shown[by][row])[:12], size=7, va="center")
    ticks = range(0, low - 1, -1 if low > -5 else -2)
    labels = [f"{10.0 ** (tick + 2):.{max(0, -tick - 2)}f}%" for tick in ticks]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, labels)
    axes.set(
        xlim=(low, 0),
        ylim=(low, 0),
        xlabel="Share of the survey",
        ylabel=f"Share of {pathway().units}",
    )
    axes.set_title(f"{port}, {surveys:,} surveys", loc="left", size=10, y=1)
    axes.spines[["right", "top"]].set_visible(False)
