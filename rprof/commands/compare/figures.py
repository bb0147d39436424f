"""Gain curves: Figures 4.3, 6.1 and 7.1, and the intervals along a profile's ranking."""

from io import BytesIO
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rprof.figures.style import (
    FAINT,
    HIGHER,
    INK,
    LOWER,
    as_pdf,
    house_style,
    percent_axes,
    shortened,
    titled_figure,
)
from rprof.pathway import pathway

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1, 1, 1)), (0, (8, 3)))
PROXY_TITLES = {"interceptions": "By interceptions", "survey": "By the endpoint survey"}
PROXY_NOTE = "Interceptions flatter whatever profile was in force. The survey is fairer, but small."
ZOOM = 0.25


def draw_comparison(curves: pd.DataFrame, refused: list[str]) -> dict[str, bytes]:
    source = "gain_curves.csv"
    if refused:
        source += f". Refused, as model_candidates.csv explains: {', '.join(refused)}"
    with house_style():
        figure = _curves(curves, "model", "Model effectiveness on the test data", source)
        figure.savefig(file := BytesIO(), format="jpg", dpi=150, pil_kwargs={"quality": 92})
    return {"model_effectiveness.jpg": file.getvalue()}


def draw_study(experiment: str, curves: pd.DataFrame) -> dict[str, bytes]:
    stem = f"study_{experiment.replace('-', '_')}"
    draw = {"survey-size": _survey_size, "ageing": _ageing, "uncertainty": _uncertainty}[experiment]
    with house_style():
        return {f"{stem}.pdf": as_pdf(draw(curves, f"{stem}_curves.csv"))}


def _ageing(curves: pd.DataFrame, source: str) -> Figure:
    return _curves(curves, "tested", "One profile, tested on each later year", source)


def _curves(curves: pd.DataFrame, series: str, title: str, source: str) -> Figure:
    """Both proxies in full, and beneath them the rates that a port can screen at."""
    figure = titled_figure(10.4, 8.2, title, f"{PROXY_NOTE}\nThe numbers are in {source}.")
    grid = figure.subplots(
        2,
        2,
        gridspec_kw={
            "left": 0.08,
            "right": 0.8,
            "bottom": 0.13,
            "top": 0.89,
            "hspace": 0.3,
            "wspace": 0.25,
        },
    )
    names, lines = list(curves[series].unique()), {}
    for column, (proxy, heading) in enumerate(PROXY_TITLES.items()):
        own = curves[curves["proxy"] == proxy]
        near = own.loc[own["screen_rate"] <= ZOOM, "captured"]
        limits = (1.0, 1.0), (ZOOM, min(1.0, 1.05 * near.max()) if near.any() else 1.0)
        for axes, (right, top) in zip(grid[:, column], limits, strict=True):
            for name, curve in own.groupby(series, sort=False):
                turn, colour = divmod(names.index(name) - 1, len(COLOURS))
                look: dict[str, Any] = {
                    "color": COLOURS[colour],
                    "linestyle": DASHES[turn % len(DASHES)],
                }
                look = look if name != names[0] else {"color": INK, "zorder": 3}
                (lines[name],) = axes.plot(
                    curve["screen_rate"], curve["captured"], linewidth=1.3, **look
                )
            chance = _gain_axes(
                axes, heading if right == 1 else f"The first {ZOOM:.0%}", right, top
            )
            if own.empty:
                axes.text(0.5, 0.7, "Too little test data", ha="center", transform=axes.transAxes)
    labels = [*(shortened(str(name)) for name in lines), "at random"]
    figure.legend(
        [*lines.values(), chance],
        labels,
        loc="upper left",
        bbox_to_anchor=(0.81, 0.9),
        frameon=False,
    )
    return figure


def _survey_size(curves: pd.DataFrame, source: str) -> Figure:
    shares, proxies = list(curves["survey_share"].unique()), list(curves["proxy"].unique())
    width, height = max(7.0, 3.2 * len(shares) + 0.6), 3.1 * len(proxies) + 1.5
    caption = (
        "Lines are means, and bands hold 95% of the replicates that could be fitted.\n"
        f"The numbers are in {source}, and the failed fits in study_survey_size.csv."
    )
    figure = titled_figure(width, height, "Capture with a smaller endpoint survey", caption)
    margins = {"left": 0.8 / width, "right": 1 - 0.3 / width, "bottom": 1.1 / height}
    margins |= {"top": 1 - 0.9 / height, "hspace": 0.38, "wspace": 0.3}
    grid = figure.subplots(len(proxies), len(shares), squeeze=False, gridspec_kw=margins)
    for row, proxy in enumerate(proxies):
        for axes, share in zip(grid[row], shares, strict=True):
            curve = curves[(curves["proxy"] == proxy) & (curves["survey_share"] == share)]
            _band(axes, curve, "captured")
            _gain_axes(axes, f"{100 * share:g}% of the survey, by {proxy}", 1, 1)
            if curve["captured"].isna().all():
                axes.text(0.5, 0.8, "Every fit failed", ha="center")
    return figure


def _uncertainty(curves: pd.DataFrame, source: str) -> Figure:
    caption = (
        f"Each point is the mean over half a percent of {pathway().units}. The red line is the "
        "cutoff.\n"
        f"The numbers are in {source}, and each cohort's in study_uncertainty.csv."
    )
    figure = titled_figure(7.2, 7.0, "How sure the profile is", caption)
    margins = {"left": 0.12, "right": 0.96, "bottom": 0.16, "top": 0.88, "hspace": 0.4}
    risk, frequency = figure.subplots(2, gridspec_kw=margins)
    _band(risk, curves, "risk")
    frequency.plot(curves["screen_rate"], curves["screen_frequency"], color=LOWER)
    for axes, heading in (
        (risk, "Risk, with its 95% interval"),
        (frequency, "Screened in this share of replicates"),
    ):
        axes.axvline(curves["screen"].mean(), color=HIGHER, linewidth=0.8)
        axes.set(
            xlim=(0, 1),
            ylim=(0, None),
            xlabel=f"{pathway().units.capitalize()}, from the highest risk down",
        )
        percent_axes(axes, heading)
    return figure


def _band(axes: Axes, curve: pd.DataFrame, name: str) -> None:
    edges = curve[f"{name}_lower"], curve[f"{name}_upper"]
    axes.fill_between(curve["screen_rate"], *edges, color=LOWER, alpha=0.2, linewidth=0)
    axes.plot(curve["screen_rate"], curve[name], color=LOWER, linewidth=1.3)


def _gain_axes(axes: Axes, heading: str, right: float, top: float) -> Line2D:
    (chance,) = axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.8, linestyle="--")
    axes.set(
        xlim=(0, right),
        ylim=(0, top),
        xlabel=f"{pathway().units.capitalize()} screened",
        ylabel="Non-compliance captured",
    )
    percent_axes(axes, heading)
    return chance
