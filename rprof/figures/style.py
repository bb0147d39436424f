"""The look that rprof's figures share, whatever the user's matplotlibrc says."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rprof.figures.artist import STAMP, Table

INK = "#1f2933"
MUTED = "#616e7c"
FAINT = "#9aa5b1"
RULE = "#e4e7eb"
HIGHER = "#b3401d"
LOWER = "#1f6092"
A4 = (8.27, 11.69)
LONGEST_LABEL = 22

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # a code such as $x$ is text
    "text.hinting": "none",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "pdf.fonttype": 3,
}


@contextmanager
def house_style() -> Iterator[None]:
    defaults: dict[Any, Any] = {
        k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"
    }
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        # A script that the font lacks shows as boxes. The CSV beside the figure has the text.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def titled_figure(width: float, height: float, title: str, caption: str) -> Figure:
    """A page of that many inches, with a title at the top left and a caption at the foot."""
    figure = Figure(figsize=(width, height))
    figure.text(0.35 / width, 1 - 0.42 / height, title, size=13, weight="bold")
    figure.text(1 - 0.35 / width, 1 - 0.2 / height, STAMP.get(), size=7, color=MUTED, ha="right")
    figure.text(0.35 / width, 0.2 / height, caption, size=7.5, color=MUTED, linespacing=1.4)
    return figure


def rows_of(table: Table, rows: Any) -> Table:
    return {name: column[rows] for name, column in table.items()}


def percent_axes(axes: Axes, heading: str = "") -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    axes.grid(color=RULE, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["right", "top"]].set_visible(False)
    axes.set_title(heading, loc="left", size=10, y=1)


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"


def as_pdf(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()
