"""Promised against delivered, month by month or port by port."""

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from rprof.figures.artist import Table
from rprof.figures.style import (
    HIGHER,
    LOWER,
    RULE,
    as_pdf,
    house_style,
    rows_of,
    shortened,
    titled_figure,
)

HEADINGS = {
    "screened": "Screened",
    "finds": "Finds",
    "leakage": "Leakage: the non-compliance that got through",
    "approach_rate": "Approach rate",
}
MOST_LABELS = 12


def draw_review(table: Table, along: str, source: str) -> dict[str, bytes]:
    """`along` is the column that names each point."""
    caption = (
        "Bars are 95% intervals from the survey. A hollow point rests on too few survey finds to "
        f"say much.\nThe numbers, and each point's profile, are in {source}."
    )
    with house_style():
        figure = titled_figure(10.4, 7.4, "Promised against delivered", caption)
        margins = {"left": 0.08, "right": 0.97, "bottom": 0.16, "top": 0.85, "hspace": 0.5}
        grid = figure.subplots(2, 2, gridspec_kw=margins)
        for axes, (quantity, heading) in zip(grid.flat, HEADINGS.items(), strict=True):
            rows = rows_of(table, table["quantity"] == quantity)
            at, thin = np.arange(len(rows[along])), rows["note"] != ""
            axes.plot(at, rows["promised"], "_", color=HIGHER, ms=14, mew=1.8, label="promised")
            axes.vlines(at, rows["lower"], rows["upper"], color=LOWER, linewidth=1)
            axes.plot(at, rows["delivered"], "o", color=LOWER, ms=4.5, label="delivered")
            axes.plot(at[thin], rows["delivered"][thin], "o", color=LOWER, ms=4.5, mfc="white")
            step = -(-len(at) // MOST_LABELS)
            labels = [shortened(str(x)) for x in rows[along][::step]]
            axes.set_xticks(at[::step], labels, rotation=45, ha="right", rotation_mode="anchor")
            axes.set(xlim=(-0.6, len(at) - 0.4), ylim=(0, 1.05 * axes.get_ylim()[1]))
            is_rate = quantity == "approach_rate"
            axes.yaxis.set_major_formatter(
                PercentFormatter(1) if is_rate else StrMethodFormatter("{x:,.10g}")
            )
            axes.grid(axis="y", color=RULE, linewidth=0.6)
            axes.set_axisbelow(True)
            axes.spines[["right", "top"]].set_visible(False)
            axes.set_title(heading, loc="left", size=10, y=1)
        place: dict[str, Any] = {"loc": "upper right", "bbox_to_anchor": (0.97, 0.95)}
        figure.legend(*axes.get_legend_handles_labels(), ncols=2, frameon=False, **place)
        return {"review.pdf": as_pdf(figure)}
