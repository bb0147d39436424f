"""The sample sizes of a plan, and leakage against budget."""

import numpy as np
from matplotlib.axes import Axes

from rprof.commands.infestation.axes import Table, head, panels
from rprof.commands.infestation.figures import MOST_SHOWN
from rprof.figures.style import FAINT, HIGHER, INK, LOWER, RULE, as_pdf, house_style, shortened


def draw_allocation(plan: Table, frontier: Table, marks: Table) -> dict[str, bytes]:
    with house_style():
        return {
            "infestation_allocation.pdf": _sizes(plan),
            "infestation_frontier.pdf": _frontier(frontier, marks, (plan["weight"] != 1).any()),
        }


def _sizes(plan: Table) -> bytes:
    names, pathway = np.unique(plan["pathway"], return_inverse=True)
    arriving = np.bincount(pathway, plan["consignments"])
    sample, equal = (
        np.bincount(pathway, plan["consignments"] * plan[name]) / arriving
        for name in ("sample_size", "sample_if_uniform")
    )
    leaked, if_equal = (np.bincount(pathway, plan[x]) for x in ("leaked", "leaked_if_uniform"))
    shown = np.argsort(-sample, kind="stable")[:MOST_SHOWN]
    caption = (
        "Samples grow with a pathway's rate, its weight and the size of its consignments. "
        + "Each is a mean over those sizes." * ("units_from" in plan)
        + f"\nThe largest {len(shown)} of {len(names):,} are shown." * (len(shown) < len(names))
        + "\nThe numbers are in infestation_allocation.csv."
    )
    size = (2.9, 0.135 * len(shown) + 0.3)
    figure, made = panels(2, "Where the inspections go", caption, size, left=1.9)
    rows = np.arange(len(shown))
    for axes, planned, other, label in (
        (made[0], sample, equal, "Units sampled from each consignment"),
        (made[1], leaked, if_equal, "Infested units expected to leak"),
    ):
        axes.barh(rows, planned[shown], 0.7, color=LOWER, alpha=0.55, label="This plan")
        axes.plot(other[shown], rows, "|", color=HIGHER, markersize=7, label="Equal samples")
        axes.set_yticks(rows, [shortened(x) * (axes is made[0]) for x in names[shown]], size=7)
        axes.set(xlim=(0, None), ylim=(len(shown) - 0.2, -0.8))
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=4)
        _rule(axes, "x")
        head(axes, "", label)
    made[0].legend(loc="lower left", bbox_to_anchor=(-0.02, 1), ncols=2, frameon=False, fontsize=8)
    return as_pdf(figure)


def _frontier(frontier: Table, marks: Table, weighted: bool) -> bytes:
    caption = (
        "The lines run from every sample at its floor to every sample at its ceiling.\nThey are "
        "what the model expects, which --backtest checks.\nThe numbers are in "
        "infestation_frontier.csv and infestation_plans.csv."
    )
    figure, (axes,) = panels(1, "What each budget lets through", caption, (5.8, 3.8), left=1.15)
    for name, label, colour in (
        ("leaked_if_uniform", "Equal samples", HIGHER),
        ("leaked_if_volumes", "From volumes alone", FAINT),
        ("leaked", "Planned", LOWER),
    ):
        axes.plot(frontier["mean_sample"], frontier[name], color=colour, label=label)
    for i, marker in enumerate("osx"):
        place = marks["mean_sample"][i], marks["leaked"][i]
        axes.plot(*place, marker, color=INK, clip_on=False, label=marks["plan"][i].capitalize())
    axes.set(xlim=(0, None), ylim=(0, None))
    _rule(axes, "x")
    _rule(axes, "y")
    axes.legend(loc="upper right", frameon=False)
    leak = "Infested units expected to leak" + ", weighted" * bool(weighted)
    head(axes, leak, "Mean units sampled from a consignment")
    return as_pdf(figure)


def _rule(axes: Axes, name: str) -> None:
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_major_formatter("{x:,.10g}")
    axis.grid(color=RULE, linewidth=0.6)
    axes.set_axisbelow(True)
