"""Figure 8.1: each flight's and citizenship's effect with its interval, highest first."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from rprof.figures.style import A4, HIGHER, INK, LOWER, MUTED, RULE, house_style
from rprof.names import label

ROWS_PER_COLUMN = 70
LONGEST_LABEL = 22


def draw_random_effects(effects: pd.DataFrame, title: str, caption: str, path: Path) -> None:
    """One characteristic after another, over as many pages as keep every label readable."""
    with house_style(), PdfPages(path, metadata={"Title": title, "CreationDate": None}) as pdf:
        for name, table in effects.groupby("characteristic", sort=False):
            for page in _pages(str(name), table, title, caption):
                pdf.savefig(page)
        if effects.empty:
            page = Figure(figsize=(A4[0], 2))
            page.text(0.5, 0.5, f"{title}: it has no random effects to show.", ha="center")
            pdf.savefig(page)


def _pages(name: str, table: pd.DataFrame, title: str, caption: str) -> Iterator[Figure]:
    table = table.sort_values(["estimate", "level"], ascending=[False, True])
    per_page = 1 if len(table) <= ROWS_PER_COLUMN else 2
    pages = math.ceil(len(table) / (per_page * ROWS_PER_COLUMN))
    rows = math.ceil(len(table) / (per_page * pages))
    # One scale for every page. A runaway interval must not flatten the rest.
    reach = np.clip(table[["lower", "upper"]].abs().max(axis=None), 0.1, 8) * 1.05
    sd = table["sd"].iloc[0]
    spread = "" if pd.isna(sd) else f", standard deviation {sd:.2f}"
    height = min(A4[1], 2.3 + 0.24 * rows)
    margin = (0.3 + 0.075 * min(table["level"].str.len().max(), LONGEST_LABEL)) / A4[0]

    for number in range(pages):
        page = Figure(figsize=(A4[0], height))
        first = number * per_page * rows
        shown = f"ranks {first + 1}–{min(first + per_page * rows, len(table))} of {len(table)}"
        heading = f"{title}: effect of {label(name)}"
        page.text(0.05, 1 - 0.5 / height, heading, size=13, weight="bold")
        page.text(0.05, 1 - 0.75 / height, f"Highest first, {shown}{spread}", color=MUTED)
        page.text(0.05, 0.25 / height, caption, size=7.5, color=MUTED, linespacing=1.4)
        for column in range(per_page):
            part = table.iloc[first + column * rows :][:rows]
            width = 0.92 / per_page
            box = (0.03 + column * width + margin, 1.2 / height, width - margin, 1 - 2.15 / height)
            _draw_column(page.add_axes(box), part, rows, float(reach))
        yield page


def _draw_column(axes: Axes, part: pd.DataFrame, rows: int, reach: float) -> None:
    y = np.arange(len(part))
    colours = np.select([part["lower"] > 0, part["upper"] < 0], [HIGHER, LOWER], MUTED)
    axes.set(xlim=(-reach, reach), ylim=(rows - 0.3, -0.7), yticks=[])
    axes.set_xlabel("Change in log-odds")
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.locator_params(axis="x", nbins=6)
    axes.hlines(y, -reach, reach, color=RULE, linewidth=0.5)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.hlines(y, part["lower"], part["upper"], color=colours, linewidth=1.1)
    axes.scatter(part["estimate"], y, s=11, c=colours, linewidths=0, zorder=3)
    # Plain text is several times quicker to draw than tick labels.
    for position, level in zip(y, part["level"], strict=True):
        text = level if len(level) <= LONGEST_LABEL else f"{level[: LONGEST_LABEL - 1]}…"
        axes.text(-1.02 * reach, position, text, size=7.5, ha="right", va="center")
