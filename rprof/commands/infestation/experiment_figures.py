"""Figures 1, 3 and B1 of Trouvé and Robinson."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from rprof.commands.infestation.axes import (
    Table,
    against_itself,
    decades,
    head,
    logged,
    mark_percentages,
    panels,
)
from rprof.figures.style import FAINT, HIGHER, INK, LOWER, MUTED, as_pdf, house_style


def draw_experiment(pathways: Table, jensen: Table, correction: Table) -> dict[str, bytes]:
    """The three PDFs, by file name."""
    with house_style():
        return {
            "infestation_simulation.pdf": _simulation(pathways),
            "infestation_jensen.pdf": _jensen(jensen),
            "infestation_correction.pdf": _correction(correction),
        }


def _simulation(table: Table) -> bytes:
    caption = (
        "Simulated. Dots: the mean estimate. Bars: the middle 95% of replicates, "
        "dotted if open above. Grey: no bias.\n"
        "Hollow dots leave out replicates in which every consignment failed. "
        "Triangles: most did, which gives only this lower bound.\n"
        "Figure 1 of Trouvé and Robinson. The numbers are in infestation_simulation.csv."
    )
    sigmas = np.unique(table["sigma"])
    title = "Pass/fail estimates fall short when consignments differ"
    figure, made = panels(len(sigmas), title, caption, (2.5, 2.5), gap=0.45)
    span = decades(table["p_true"], table["p_censored"], table["all_failed_bound"])
    x, y, bound = (logged(table[name]) for name in ("p_true", "p_censored", "all_failed_bound"))
    # A bar whose top is a replicate without an estimate runs off the panel.
    low, high = (
        logged(table["p_censored_lower"]),
        np.nan_to_num(logged(table["p_censored_upper"]), nan=1),
    )
    for position, (axes, sigma) in enumerate(zip(made, sigmas, strict=True)):
        first, here = position % 4 == 0, table["sigma"] == sigma
        against_itself(axes, span, first=first)
        known, partly = here & np.isfinite(y), table["all_failed"] > 0
        closed = known & (high < 1)
        axes.vlines(x[closed], low[closed], high[closed], LOWER, linewidth=1)
        axes.vlines(x[known & ~closed], low[known & ~closed], 1, LOWER, ":", linewidth=0.8)
        for face, dots in ((LOWER, known & ~partly), ("white", known & partly)):
            axes.plot(x[dots], y[dots], "o", color=LOWER, markerfacecolor=face, markersize=4.5)
        axes.plot(x[here & ~known], bound[here & ~known], "^", color=HIGHER, markersize=5)
        head(
            axes,
            f"\N{GREEK SMALL LETTER SIGMA} = {sigma:g}",
            "True mean rate",
            "Pass/fail estimate" * first,
        )
    return as_pdf(figure)


def _jensen(table: Table) -> bytes:
    caption = (
        "Two consignments fail, on average, as often as one with a much lower rate than their "
        "mean, because the curve bends.\n"
        "Figure 3 of Trouvé and Robinson. The numbers are in infestation_jensen.csv."
    )
    figure, (axes,) = panels(1, "Why the pass/fail estimate is too low", caption, (5.6, 3.6))
    rates, shares, curve = table["rate"], table["sensitivity"], table["point"] == "curve"
    axes.plot(rates[curve], shares[curve], color=INK, linewidth=1.3)
    axes.plot(rates[:2], shares[:2], color=FAINT, linewidth=0.8, linestyle="--")
    marks = {
        "First": MUTED,
        "Second": MUTED,
        "Their true mean": LOWER,
        "Pass/fail\nestimate": HIGHER,
    }
    for (name, colour), x, y in zip(marks.items(), rates, shares, strict=False):
        axes.plot([0, x, x], [y, y, 0], color=colour, linewidth=0.8)
        axes.plot(x, y, "o", color=colour, markersize=5)
        axes.annotate(
            f"{name}\n{100 * x:.2g}%",
            (x, 0.03),
            (4, 0),
            textcoords="offset points",
            color=colour,
            size=8,
        )
    axes.set(xlim=(0, rates.max()), ylim=(0, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    head(axes, "", "Infestation rate", f"Chance of failing a sample of {table['sampled'][0]:,}")
    return as_pdf(figure)


def _correction(table: Table) -> bytes:
    caption = (
        "Solid: the correction term of Equation B1, where it is positive. "
        "Dashed: the exact gap, by quadrature.\n"
        "Figure B1 of Trouvé and Robinson. The numbers are in infestation_correction.csv."
    )
    figure, (axes,) = panels(1, "How far the mean lies above the median", caption, (4.9, 4.0))
    span = decades(table["correction_b1"], table["correction_exact"])
    for position, alpha in enumerate(np.unique(table["alpha"])):
        rows, colour = table["alpha"] == alpha, (LOWER, HIGHER)[position % 2]
        sigma = table["sigma"][rows]
        taylor, exact = (
            logged(np.where(table[name][rows] > 0, table[name][rows], np.nan))
            for name in ("correction_b1", "correction_exact")
        )
        axes.plot(sigma, taylor, color=colour, linewidth=1.2)
        axes.plot(sigma, exact, color=colour, linewidth=0.7, linestyle="--")
        if taylor[-1] > span[0]:
            label = f"\N{GREEK SMALL LETTER ALPHA} = {alpha:g}".replace("-", "−")
            axes.text(sigma[-1] + 0.05, taylor[-1], label, color=colour, size=8, va="center")
    mark_percentages(axes.yaxis, span, 8)
    axes.set(xlim=(0, table["sigma"].max()), ylim=span)
    head(axes, "", "Overdispersion, \N{GREEK SMALL LETTER SIGMA}", "Mean rate less median rate")
    return as_pdf(figure)
