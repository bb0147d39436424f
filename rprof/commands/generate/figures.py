"""Figure 8.1: each flight's and citizenship's effect with its interval, highest first."""

import math
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rprof.arrays import Floats
from rprof.figures.artist import Table
from rprof.figures.labels import Labels
from rprof.figures.style import (
    A4,
    FAINT,
    HIGHER,
    INK,
    LONGEST_LABEL,
    LOWER,
    MUTED,
    RULE,
    house_style,
    rows_of,
    shortened,
    titled_figure,
)
from rprof.names import label

ROWS_PER_COLUMN = 70


def draw_random_effects(effects: Table, title: str, caption: str) -> bytes:
    """A PDF of each characteristic in turn, over as many pages as keep every label readable."""
    file = BytesIO()
    with house_style(), PdfPages(file, metadata={"Title": title, "CreationDate": None}) as pdf:
        for name in dict.fromkeys(effects["characteristic"]):
            table = rows_of(effects, effects["characteristic"] == name)
            for page in _pages(str(name), table, title, caption):
                pdf.savefig(page)
        if not len(effects["level"]):
            page = Figure(figsize=(A4[0], 2))
            page.text(0.5, 0.5, f"{title}: it has no random effects to show.", ha="center")
            pdf.savefig(page)
    return file.getvalue()


def _pages(name: str, table: Table, title: str, caption: str) -> Iterator[Figure]:
    table = rows_of(table, np.lexsort([table["level"].astype(str), -table["estimate"]]))
    levels = len(table["level"])
    per_page = 1 if levels <= ROWS_PER_COLUMN else 2
    pages = math.ceil(levels / (per_page * ROWS_PER_COLUMN))
    rows = math.ceil(levels / (per_page * pages))
    # One scale for every page. A runaway interval must not flatten the rest.
    low, high = np.clip(
        [np.nanmin(table["lower"]), np.nanmax(table["upper"])], [-8, 0.1], [-0.1, 8]
    )
    limits = (low - 0.03 * (high - low), high + 0.03 * (high - low))
    sd = table["sd"][0]
    spread = "" if math.isnan(sd) else f", standard deviation {sd:.2f}"
    height = min(A4[1], 2.3 + 0.24 * rows)
    margin = (0.3 + 0.075 * min(max(map(len, table["level"])), LONGEST_LABEL)) / A4[0]

    for number in range(pages):
        page = titled_figure(A4[0], height, f"{title}: effect of {label(name)}", caption)
        first = number * per_page * rows
        shown = f"ranks {first + 1}–{min(first + per_page * rows, levels)} of {levels}"
        page.text(0.35 / A4[0], 1 - 0.68 / height, f"Highest first, {shown}{spread}", color=MUTED)
        for column in range(per_page):
            part = rows_of(table, slice(first + column * rows, first + (column + 1) * rows))
            width = 0.92 / per_page
            box = (0.03 + column * width + margin, 1.2 / height, width - margin, 1 - 2.15 / height)
            _draw_column(page.add_axes(box), part, rows, limits)
        yield page


def _draw_column(axes: Axes, part: Table, rows: int, limits: tuple[float, float]) -> None:
    estimate, lower, upper = (part[name] for name in ("estimate", "lower", "upper"))
    y = np.arange(len(estimate))
    axes.set(xlim=limits, ylim=(rows - 0.3, -0.7), yticks=[], xlabel="Change in log-odds")
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.locator_params(axis="x", nbins=6)
    axes.plot(*_bars(y, *limits), color=RULE, linewidth=0.5)
    axes.axvline(0, color=INK, linewidth=0.6)
    unclear = (lower <= 0) & (upper >= 0)
    for colour, shown in ((HIGHER, lower > 0), (LOWER, upper < 0), (FAINT, unclear)):
        axes.plot(*_bars(y[shown], lower[shown], upper[shown]), color=colour, linewidth=1.1)
        axes.plot(estimate[shown], y[shown], "o", color=colour, markersize=3.4, markeredgewidth=0)
    labels = [shortened(level) for level in part["level"]]
    places = np.column_stack([np.full(len(y), -0.015), y])
    axes.add_artist(Labels(labels, places, axes.get_yaxis_transform(), size=7.5, align="right"))


def _bars(y: ArrayLike, start: ArrayLike, end: ArrayLike) -> tuple[Floats, Floats]:
    """Horizontal bars as one broken line, which draws far faster than many."""
    return np.column_stack(np.broadcast_arrays(start, end, np.nan, y)[:3]).ravel(), np.repeat(y, 3)
