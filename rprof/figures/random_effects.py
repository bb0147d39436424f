"""Figure 8.1: each flight's and citizenship's effect with its interval, highest first."""

import math
from collections.abc import Iterator
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rprof.arrays import Floats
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
    shortened,
    titled_figure,
)
from rprof.names import label

ROWS_PER_COLUMN = 70


def draw_random_effects(effects: pd.DataFrame, title: str, caption: str) -> bytes:
    """A PDF of each characteristic in turn, over as many pages as keep every label readable."""
    file = BytesIO()
    with house_style(), PdfPages(file, metadata={"Title": title, "CreationDate": None}) as pdf:
        for name, table in effects.groupby("characteristic", sort=False):
            for page in _pages(str(name), table, title, caption):
                pdf.savefig(page)
        if effects.empty:
            page = Figure(figsize=(A4[0], 2))
            page.text(0.5, 0.5, f"{title}: it has no random effects to show.", ha="center")
            pdf.savefig(page)
    return file.getvalue()


def _pages(name: str, table: pd.DataFrame, title: str, caption: str) -> Iterator[Figure]:
    table = table.sort_values(["estimate", "level"], ascending=[False, True])
    per_page = 1 if len(table) <= ROWS_PER_COLUMN else 2
    pages = math.ceil(len(table) / (per_page * ROWS_PER_COLUMN))
    rows = math.ceil(len(table) / (per_page * pages))
    # One scale for every page. A runaway interval must not flatten the rest.
    low, high = np.clip([table["lower"].min(), table["upper"].max()], [-8, 0.1], [-0.1, 8])
    limits = (low - 0.03 * (high - low), high + 0.03 * (high - low))
    sd = table["sd"].iloc[0]
    spread = "" if pd.isna(sd) else f", standard deviation {sd:.2f}"
    height = min(A4[1], 2.3 + 0.24 * rows)
    margin = (0.3 + 0.075 * min(table["level"].str.len().max(), LONGEST_LABEL)) / A4[0]

    for number in range(pages):
        page = titled_figure(A4[0], height, f"{title}: effect of {label(name)}", caption)
        first = number * per_page * rows
        shown = f"ranks {first + 1}–{min(first + per_page * rows, len(table))} of {len(table)}"
        page.text(0.35 / A4[0], 1 - 0.68 / height, f"Highest first, {shown}{spread}", color=MUTED)
        for column in range(per_page):
            part = table.iloc[first + column * rows :][:rows]
            width = 0.92 / per_page
            box = (0.03 + column * width + margin, 1.2 / height, width - margin, 1 - 2.15 / height)
            _draw_column(page.add_axes(box), part, rows, limits)
        yield page


def _draw_column(axes: Axes, part: pd.DataFrame, rows: int, limits: tuple[float, float]) -> None:
    y = np.arange(len(part))
    estimate, lower, upper = part[["estimate", "lower", "upper"]].to_numpy().T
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
