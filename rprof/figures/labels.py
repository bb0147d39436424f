"""Many short labels as one artist. A Text for each would take most of a figure's time."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.transforms import Transform

from rprof.arrays import Floats
from rprof.figures.style import INK

ZEROS = str.maketrans("123456789", "0" * 9)  # every digit is as wide as every other
HALF_CAPITAL_HEIGHT = 0.36  # of the font size


class Labels(Artist):
    """One-line labels in one font and colour, each centred vertically on its place."""

    zorder = 4

    def __init__(
        self,
        texts: Sequence[str],
        places: Floats,
        transform: Transform,
        size: float,
        align: Literal["center", "right"] = "center",
        colour: str = INK,
    ) -> None:
        super().__init__()
        self.set_transform(transform)
        self._texts, self._places, self._colour = texts, places, colour
        self._font = FontProperties(fname=findfont(FontProperties()), size=size)
        self._size = size
        self._shift = 1.0 if align == "right" else 0.5

    def draw(self, renderer: RendererBase) -> None:
        context = renderer.new_gc()
        context.set_foreground(self._colour)
        drop = HALF_CAPITAL_HEIGHT * self._size * self.figure.dpi / 72
        height = renderer.get_canvas_width_height()[1]
        places = self.get_transform().transform(self._places)

        @cache
        def width_of(text: str) -> float:
            return renderer.get_text_width_height_descent(text, self._font, False)[0]

        for text, (x, y) in zip(self._texts, places, strict=True):
            width = width_of(text.translate(ZEROS))
            baseline = height - (y - drop) if renderer.flipy() else y - drop
            renderer.draw_text(context, x - self._shift * width, baseline, text, self._font, 0)
        context.restore()
