"""The audit: each group's share screened beside its evidence, and predicted against surveyed."""

from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from rprof.figures.labels import Labels
from rprof.figures.style import (
    A4,
    FAINT,
    HIGHER,
    INK,
    LOWER,
    MUTED,
    house_style,
    percent_axes,
    shortened,
    titled_figure,
)
from rprof.names import label
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP

LEVELS_SHOWN, ROWS_A_PAGE = 20, 60
MARKS = {"over-screened": HIGHER, "unproven": "#b77900", "supported": LOWER, "not targeted": MUTED}


def draw_audit(groups: pd.DataFrame, calibration: pd.DataFrame) -> dict[str, bytes]:
    rows = groups.iloc[1:]
    # The groups that send most people to screening, and any that is over-screened.
    sent = (rows["passengers"] * rows["screened_share"]).groupby(rows["characteristic"])
    rows = rows[
        (sent.rank(method="first", ascending=False) <= LEVELS_SHOWN)
        | (rows["mark"] == "over-screened")
    ]
    file = BytesIO()
    with house_style(), PdfPages(file, metadata={"Title": "Audit", "CreationDate": None}) as pdf:
        for first in range(0, len(rows), ROWS_A_PAGE):
            pdf.savefig(_groups_page(rows.iloc[first : first + ROWS_A_PAGE], groups.iloc[0]))
        if calibration["predicted_survey_rate"].notna().any():
            pdf.savefig(_calibration_page(calibration))
    return {"audit.pdf": file.getvalue()}


def _groups_page(rows: pd.DataFrame, port: pd.Series) -> Figure:
    caption = (
        "Bars are 95% intervals, and the black lines are the whole port. The rate on arrival adds "
        "what screening found to the survey's rate.\n"
        f"Up to {LEVELS_SHOWN} of each kind are shown: those that send most people to screening. "
        f"Every group is in audit_groups.csv.\n"
        f"No rate is shown for under {SMALLEST_GROUP} {pathway().units} or surveys."
    )
    height = min(A4[1], 2.2 + 0.17 * len(rows))
    figure = titled_figure(A4[0], height, "Who is screened, and the evidence for it", caption)
    margins = {"left": 0.21, "right": 0.87, "bottom": 0.9 / height, "top": 1 - 1 / height}
    panels = figure.subplots(1, 3, gridspec_kw=margins | {"wspace": 0.3})
    y, colours = np.arange(len(rows)), rows["mark"].map(MARKS).tolist()
    panels[0].barh(y, rows["screened_share"], 0.6, color=colours)
    # Groups with a handful of surveys would flatten the rest, so they may run off the scale.
    sound = rows.loc[rows["surveys"] >= 30, "arrival_rate_upper"]
    right = min(1.0, 1.1 * max([*sound, 3 * port["arrival_rate_upper"]]))
    titles = {"screened_share": "Share screened", "survey_rate": "Rate in the survey"}
    for axes, (name, title) in zip(
        panels, (titles | {"arrival_rate": "Rate on arrival"}).items(), strict=True
    ):
        if name != "screened_share":
            axes.hlines(y, rows[f"{name}_lower"], rows[f"{name}_upper"], colours, linewidth=1)
            axes.scatter(rows[name], y, 10, colours, zorder=3)
        axes.axvline(port[name], color=INK, linewidth=0.7)
        axes.set(xlim=(0, 1 if name == "screened_share" else right), ylim=(len(y) - 0.4, -0.6))
        percent_axes(axes, title)
        axes.locator_params(axis="x", nbins=3)
        axes.set_yticks([])
    names = [
        shortened(f"{label(x)} {level}")
        for x, level in rows[["characteristic", "level"]].to_numpy()
    ]
    places = np.column_stack([np.full(len(y), -0.04), y])
    panels[0].add_artist(Labels(names, places, panels[0].get_yaxis_transform(), 7.5, "right"))
    for mark, colour in list(MARKS.items())[:-1]:
        places = np.column_stack([np.full(len(y), 1.28), y])[rows["mark"] == mark]
        texts = [mark] * len(places)
        panels[2].add_artist(
            Labels(texts, places, panels[2].get_yaxis_transform(), 7.5, colour=colour)
        )
    return figure


def _calibration_page(table: pd.DataFrame) -> Figure:
    caption = (
        "Each point is a band of the ranking, with its 95% interval. The prediction is the risk "
        "less what screening found.\nThe numbers are in audit_calibration.csv."
    )
    figure = titled_figure(A4[0], 5.2, "Predicted against surveyed rates", caption)
    periods = table.groupby("period", sort=False)
    margins = {"left": 0.1, "right": 0.96, "bottom": 0.21, "top": 0.83, "wspace": 0.25}
    top = 1.1 * table[["predicted_survey_rate", "survey_rate"]].max().max() or 1.0
    panels = figure.subplots(1, 2, gridspec_kw=margins)
    for axes, (period, rows) in zip(panels, periods, strict=False):
        predicted = rows["predicted_survey_rate"]
        axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.8, linestyle="--")
        axes.vlines(predicted, rows["survey_rate_lower"], rows["survey_rate_upper"], LOWER)
        axes.plot(predicted, rows["survey_rate"], "o", color=LOWER, markersize=4)
        axes.set(xlim=(0, top), ylim=(0, 1.3 * top), xlabel="Predicted", ylabel="Surveyed")
        percent_axes(axes, "Test data" if period == "test" else "Training data")
    panels[1].set_visible(periods.ngroups > 1)
    return figure
