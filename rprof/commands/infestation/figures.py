"""The user's own pathways: their rates, the paper's Figure 2, and what a sample lets through."""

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
from rprof.figures.style import FAINT, HIGHER, INK, LOWER, RULE, as_pdf, house_style, shortened

MOST_SHOWN = 70
CORRECTIONS = {
    "p_censored": "(a) Pass/fail estimate",
    "p_censored_b1": "(b) Corrected by Equation B1",
    "p_censored_refit": "(c) Refitted with \N{GREEK SMALL LETTER SIGMA} known",
}


def draw_estimates(table: Table) -> dict[str, bytes]:
    """The PDFs, by file name. Figure 2 needs a pathway with counts."""
    with house_style():
        drawn = {"infestation.pdf": _ranking(table)}
        if np.isfinite(table["censored_ratio"]).any():
            drawn["infestation_bias.pdf"] = _bias(table)
        return drawn


def _ranking(every: Table) -> bytes:
    table = {name: values[:MOST_SHOWN] for name, values in every.items()}
    count, total = len(table["pathway"]), len(every["pathway"])
    caption = (
        "Bars are the shrunken rate's 95% interval, in grey where a pathway's records are too few "
        "to stand alone.\nA triangle is a one-sided bound: all failed, or none did.\n"
        + (f"The highest {count} of {total:,} are shown. " if count < total else "")
        + "The numbers are in infestation.csv."
    )
    size = (4.9, 0.135 * count + 0.3)
    figure, (axes,) = panels(1, "Infestation rate of each pathway", caption, size, left=2.3)
    names = ("p_shrunk_lower", "p_shrunk_upper", "p_mean", "p_pooled", "p_censored")
    span = decades(*(table[name] for name in names))
    rows, few = np.arange(count), table["too_few"]
    low, high = (logged(table[name]) for name in names[:2])
    axes.hlines(rows, low, high, [FAINT if thin else LOWER for thin in few])
    for name, label, colour, marker, points in (
        ("p_shrunk", "Shrunken", LOWER, "o", 4),
        ("p_mean", "Own mean", INK, "x", 3.5),
        ("p_pooled", "Pooled count", INK, "|", 7),
        ("p_censored", "Pass/fail: too low", HIGHER, "o", 2.5),
    ):
        if np.isfinite(rates := logged(table[name])).any():
            axes.plot(rates, rows, marker, color=colour, markersize=points, mew=0.7, label=label)
    bound = np.isnan(table["p_censored"])
    for name, marker in (("p_censored_lower", ">"), ("p_censored_upper", "<")):
        axes.plot(logged(table[name][bound]), rows[bound], marker, color=HIGHER, markersize=3.5)
    labels = [
        shortened(name) + " (too few)" * bool(thin)
        for name, thin in zip(table["pathway"], few, strict=True)
    ]
    axes.set_yticks(rows, labels, size=7)
    mark_percentages(axes.xaxis, span, 7)
    axes.set(xlim=(span[0] - 0.1, span[1] + 0.1), ylim=(count - 0.2, -0.8))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=RULE, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(-0.02, 1),
        ncols=4,
        handletextpad=0,
        frameon=False,
        fontsize=8,
    )
    head(axes, "", "Share of units infested")
    return as_pdf(figure)


def _bias(table: Table) -> bytes:
    caption = (
        "Each dot is a pathway. Below the grey line, pass/fail results understate its rate. "
        "Red: overdispersed, by a likelihood-ratio test at 5%.\n"
        "Both corrections use the spread estimated from the counts, so pass/fail records alone "
        "cannot give them.\n"
        "(a) and (b) are Figure 2 of Trouvé and Robinson. The numbers are in infestation.csv."
    )
    figure, made = panels(3, "What pass/fail results would have shown", caption)
    known = np.isfinite(table["censored_ratio"])
    span = decades(*(table[name][known] for name in ("p_pooled", *CORRECTIONS)))
    x, spread = logged(table["p_pooled"]), table["overdispersion_p"] < 0.05
    for axes, (name, title) in zip(made, CORRECTIONS.items(), strict=True):
        against_itself(axes, span, first=axes is made[0])
        for colour, dots in ((HIGHER, spread), (LOWER, ~spread)):
            y = logged(table[name][dots])
            axes.plot(x[dots], y, "o", color=colour, markersize=4, markeredgewidth=0, alpha=0.8)
        head(axes, title, "Pooled rate, from counts", "From pass/fail" * (axes is made[0]))
    return as_pdf(figure)


def draw_leakage(every: Table) -> dict[str, bytes]:
    names = every.get("pathway", np.full(len(every["alpha"]), ""))
    distinct = list(dict.fromkeys(names))
    size = (5.6, 3.6) if len(distinct) == 1 else (3.6, 3.0)
    caption = "The numbers are in infestation_leakage.csv."
    with house_style():
        figure, made = panels(len(distinct), "What each sample size stops", caption, size, gap=0.6)
        for axes, pathway in zip(made, distinct, strict=True):
            table = {name: values[names == pathway] for name, values in every.items()}
            for name, label, colour in (
                ("stopped", "Consignments stopped", LOWER),
                ("share_leaked", "Infested units let through", HIGHER),
            ):
                axes.plot(
                    table["sampled"], table[name], "o-", color=colour, label=label, clip_on=False
                )
            axes.set(xscale="log", ylim=(0, 1))
            ticks = table["sampled"][:: 1 + len(table["sampled"]) // 10]
            axes.set_xticks(ticks, [f"{units:,}" for units in ticks], size=7)
            axes.minorticks_off()
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.grid(color=RULE, linewidth=0.6)
            title = (
                f"{shortened(pathway)}: "
                * bool(pathway)
                + f"\N{GREEK SMALL LETTER ALPHA} = {table['alpha'][0]:.3g}, "
                f"\N{GREEK SMALL LETTER SIGMA} = {table['sigma'][0]:.3g}, "
                f"mean {100 * table['p_mean'][0]:.3g}%"
            )
            head(axes, title, "Units sampled from each consignment")
        figure.legend(*made[0].get_legend_handles_labels(), loc="upper right", frameon=False)
        return {"infestation_leakage.pdf": as_pdf(figure)}
