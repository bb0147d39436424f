"""What the infestation figures share. Tables arrive as arrays, so that pandas need not load."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from rprof.figures.style import FAINT, titled_figure

Table = Mapping[str, NDArray[Any]]
GAP = 0.3  # inches between panels, and to the edge


def panels(
    count: int,
    title: str,
    caption: str,
    size: tuple[float, float] = (2.9, 2.9),
    left: float = 1.05,
    gap: float = GAP,
) -> tuple[Figure, list[Axes]]:
    """A page of panels of `size` inches, at most four to a row."""
    across, down = min(count, 4), math.ceil(count / 4)
    width = max(left + across * (size[0] + gap) - gap + GAP, 7.0)
    height = down * (size[1] + 0.9) + 0.55 + 0.15 * caption.count("\n") + 0.35
    figure = titled_figure(width, height, title, caption)
    made = []
    for position in range(count):
        row, place = divmod(position, across)
        x, y = left + place * (size[0] + gap), height - (row + 1) * (size[1] + 0.9)
        made.append(figure.add_axes((x / width, y / height, size[0] / width, size[1] / height)))
        made[-1].spines[["right", "top"]].set_visible(False)
    return figure, made


def head(axes: Axes, title: str, x_label: str, y_label: str = "") -> None:
    """Fixed places, since finding room for them takes as long as the rest of the drawing."""
    height = axes.bbox.height / axes.figure.dpi
    axes.set_title(title, loc="left", size=10, y=1)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_label_coords(0.5, -0.3 / height)
    axes.yaxis.set_label_coords(-0.7 * axes.figure.dpi / axes.bbox.width, 0.5)


def decades(*rates: ArrayLike) -> tuple[int, int]:
    """The powers of ten that enclose these rates, going no lower than 1e-12."""
    values = np.concatenate([np.ravel(part) for part in rates])
    powers = np.log10(np.clip(values[values > 0], 1e-12, 1))
    if not len(powers):
        return -4, 0
    return min(math.floor(powers.min()), math.ceil(powers.max()) - 1), math.ceil(powers.max())


def logged(rates: ArrayLike) -> NDArray[np.float64]:
    """Figures plot logs on plain axes, which draw in a fraction of a log axis's time."""
    return np.asarray(np.log10(np.maximum(rates, 1e-30)))


def mark_percentages(axis: Axis, span: tuple[int, int], most: int = 5) -> None:
    ticks = range(span[1], span[0] - 1, -math.ceil((span[1] - span[0] + 1) / most))
    axis.set_ticks(ticks, [f"{10.0 ** (tick + 2):g}%".replace("e-0", "e-") for tick in ticks])


def against_itself(axes: Axes, span: tuple[int, int], *, first: bool) -> None:
    """Two rate axes, and the line where they are equal. Only a row's first has a scale at left."""
    axes.plot(span, span, color=FAINT, linewidth=0.8)
    mark_percentages(axes.xaxis, span, 4)
    if first:
        mark_percentages(axes.yaxis, span, 8)
    else:
        axes.set_yticks([])
    axes.set(xlim=(span[0] - 0.15, span[1] + 0.15), ylim=(span[0] - 0.15, span[1] + 0.15))
