"""Figures 7.2 and 7.3: sheets of control charts, each with its actuals beneath.

Axes for 200 panels would take many seconds. Here a page is a dozen artists, laid out in inches.
"""

import math
from collections import defaultdict
from io import BytesIO
from typing import Any, Literal

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from rprof.arrays import Floats
from rprof.figures.labels import Labels
from rprof.figures.style import A4, FAINT, INK, LOWER, MUTED, RULE, house_style, titled_figure
from rprof.months import month_name
from rprof.names import label
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP

Sheet = dict[str, Any]
HEIGHT, WIDTH = A4
ACROSS, DOWN = 5, 2
CELL_WIDTH, CELL_HEIGHT, PANEL_WIDTH = 2.22, 3.5, 1.72
RED = "#d7191c"
LONGEST_NAME = 20
# In the order of drawing.
STROKES: dict[str, dict[str, Any]] = {
    "band": {"facecolor": RULE, "linewidth": 0},
    "axis": {"fill": False, "edgecolor": FAINT, "linewidth": 0.5},
    "centre": {"fill": False, "edgecolor": MUTED, "linewidth": 0.5, "linestyle": (0, (5, 4))},
    "divider": {"fill": False, "edgecolor": LOWER, "linewidth": 0.9},
    "trace": {"fill": False, "edgecolor": INK, "linewidth": 0.5, "joinstyle": "round"},
}
TITLES = {"cusum": "CUSUM control charts", "p": "p control charts"}
CAPTIONS = {
    "cusum": "Above: the high and low cumulative sums (k = {cusum_k:g} sd), with limits of "
    "±{cusum_limit:g} sd shaded, for up to {top} of the most surveyed.",
    "p": "Above: the monthly rate, with limits of {p_sigma:g} sigma shaded, for those with more "
    "than {min_np:g} finds a month in training.",
}
FOOT = (
    " Beneath: the monthly survey rate, with its training mean dashed.\n"
    "Training ends at the blue line. Red points are outside the limits. They are common on stable "
    "data, so act on the verdict.\n"
    f"A month with under {SMALLEST_GROUP} surveys is left out, as is any that would give its finds "
    "away. The numbers are in the drawn_ columns of control_charts.csv."
)
ALL_LEFT_OUT = f"No {{series}} has {SMALLEST_GROUP} surveys in any month."
ONE_MONTH = "One training month gives no limits."
NONE_ELIGIBLE = (
    "No {series} has enough data for a p chart. It needs n × p above {min_np:g}: "
    "more than {min_np:g} finds in the average training month.\n"
    "The verdicts in alerts.csv do not depend on this sheet."
)


def draw_sheets(sheets: dict[str, Sheet], settings: dict[str, Any]) -> dict[str, bytes]:
    with house_style():
        return {name: _draw_sheet(name, sheet, settings) for name, sheet in sheets.items()}


def _draw_sheet(name: str, sheet: Sheet, settings: dict[str, Any]) -> bytes:
    caption, file = CAPTIONS[name].format(**settings) + FOOT, BytesIO()
    with PdfPages(file, metadata={"CreationDate": None}) as pdf:
        drawn = np.flatnonzero(~np.isnan(sheet["rate"]).all(axis=1))
        if not len(drawn):
            figure = titled_figure(WIDTH, HEIGHT, TITLES[name], "")
            why = ALL_LEFT_OUT if sheet["series"] else NONE_ELIGIBLE
            why = why.format(series=pathway().any_watched, **settings)
            figure.text(0.03, 0.85, why, size=11, linespacing=1.6)
            pdf.savefig(figure)
        for kind in dict.fromkeys(sheet["series"][row][0] for row in drawn):
            rows = [int(row) for row in drawn if sheet["series"][row][0] == kind]
            for first in range(0, len(rows), ACROSS * DOWN):
                page, some = Page(), rows[first : first + ACROSS * DOWN]
                for place, row in enumerate(some):
                    _draw_series(page, place, sheet, row, sums=name == "cusum")
                title = f"{TITLES[name]} by {label(kind)}: {first + 1} to {first + len(some)}"
                figure = titled_figure(WIDTH, HEIGHT, f"{title} of {len(rows)}", caption)
                pdf.savefig(page.onto(figure))
    return file.getvalue()


class Page:
    """Gathers lines, dots and words by style, to draw each style once."""

    def __init__(self) -> None:
        self.lines: dict[str, list[Floats]] = defaultdict(list)
        self.dots: dict[str, list[Floats]] = defaultdict(list)
        self.words: dict[tuple[Any, ...], list[tuple[str, float, float]]] = defaultdict(list)

    def line(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        self.lines[style].append(np.column_stack([x, y]))

    def write(
        self,
        text: str,
        x: float,
        y: float,
        size: float = 6.5,
        align: Literal["center", "right"] = "center",
        colour: str = MUTED,
    ) -> None:
        self.words[size, align, colour].append((text, x, y))

    def onto(self, figure: Figure) -> Figure:
        inches = figure.dpi_scale_trans
        for style, look in STROKES.items():
            if lines := self.lines[style]:
                codes = np.full(sum(map(len, lines)), Path.LINETO)
                codes[np.cumsum([0, *map(len, lines[:-1])])] = Path.MOVETO
                path = Path(np.concatenate(lines), codes)
                path.should_simplify = False
                figure.add_artist(PathPatch(path, transform=inches, **look))
        for colour, size in ((INK, 1.9), (RED, 2.9)):
            x, y = np.concatenate(self.dots[colour]).T
            dots = Line2D(x, y, ls="", color=colour, marker="o", markersize=size, markeredgewidth=0)
            dots.set_transform(inches)
            figure.add_artist(dots)
        for font, words in self.words.items():
            texts, places = [word[0] for word in words], np.array([word[1:] for word in words])
            figure.add_artist(Labels(texts, places, inches, *font))
        return figure


class Panel:
    """One plot's axes: months along, and percentages up, wide enough for `values`."""

    def __init__(
        self, page: Page, sheet: Sheet, left: float, bottom: float, height: float, values: Floats
    ) -> None:
        self.page, self.ends = page, [left, left + PANEL_WIDTH]
        low, high = float(np.nanmin(values, initial=0)), float(np.nanmax(values, initial=0))
        high = high if high > low else 0.01
        self.scale = 0.9 * height / (high - low)
        self.zero = bottom + 0.05 * height - low * self.scale
        step = PANEL_WIDTH / len(sheet["months"])
        self.x = left + step * (np.arange(len(sheet["months"])) + 0.5)
        page.line("axis", [left, *self.ends], [bottom + height, bottom, bottom])
        page.line("divider", [left + step * sheet["trained"]] * 2, [bottom, bottom + height])
        for tick in _ticks(low, high):
            page.line("axis", [left - 0.03, left], [self.y(tick)] * 2)
            page.write(f"{100 * tick:g}%", left - 0.05, self.y(tick), align="right")

    def y(self, values: Any) -> Any:
        return self.zero + self.scale * values

    def points(self, values: Floats, red: np.ndarray, shown: np.ndarray) -> None:
        places = np.column_stack([self.x, self.y(values)])
        self.page.dots[INK].append(places[shown & ~red])
        self.page.dots[RED].append(places[shown & red])


def _draw_series(page: Page, place: int, sheet: Sheet, row: int, *, sums: bool) -> None:
    rate, high, low, red = (sheet[name][row] for name in ("rate", "high", "low", "red"))
    centre, lower, upper = (sheet[name][row, 0] for name in ("centre", "lower", "upper"))
    _, level, verdict = sheet["series"][row]
    left, top = 0.75 + place % ACROSS * CELL_WIDTH, HEIGHT - 0.8 - place // ACROSS * CELL_HEIGHT
    middle, surveyed = left + PANEL_WIDTH / 2, ~np.isnan(rate)
    name = level if len(level) <= LONGEST_NAME else f"{level[: LONGEST_NAME - 1]}…"
    page.write(name, middle, top, 9, colour=INK)
    subtitle = f"{verdict}; {sheet['surveys'][row]:,.0f} training surveys"
    page.write(subtitle, middle, top - 0.16, colour=RED if verdict == "retrain" else MUTED)

    if np.isnan(upper):
        lack = "Too few surveys in any training month." if np.isnan(centre) else ONE_MONTH
        page.write(lack, middle, top - 1)
    else:
        chart = Panel(page, sheet, left, top - 1.85, 1.45, np.hstack([high, low, lower, upper]))
        edges = chart.y(np.array([lower, lower, upper, upper]))
        page.line("band", [*chart.ends, *chart.ends[::-1]], edges)
        page.line("centre", chart.ends, [chart.y(0 if sums else centre)] * 2)
        traces = [(high, high > upper), (low, low < lower)] if sums else [(rate, red)]
        for values, beyond in traces:
            known = ~np.isnan(values)
            page.line("trace", chart.x[known], chart.y(values[known]))
            chart.points(values, red & beyond, surveyed)
        if upper == lower:
            page.write("No variation in training: limits of 0", middle, top - 0.3)

    actuals = Panel(page, sheet, left, top - 2.95, 0.98, rate)
    if not np.isnan(centre):
        page.line("centre", actuals.ends, [actuals.y(centre)] * 2)
    actuals.points(rate, red, surveyed)
    months = sheet["months"]
    every = next(
        gap for gap in (1, 2, 3, 6, 12, 24, 60, 120) if len(months) <= gap * (3 + gap // 12)
    )
    for x, month in zip(actuals.x[months % every == 0], months[months % every == 0], strict=True):
        page.line("axis", [x, x], [top - 2.95, top - 2.99])
        page.write(str(month // 12) if every >= 12 else month_name(month), x, top - 3.07)


def _ticks(low: float, high: float) -> list[float]:
    """Two to four round numbers."""
    unit = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 4 >= high - low)
    return [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
