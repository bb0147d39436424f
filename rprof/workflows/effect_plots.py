"""The two random-effects plots, drawn in the background while R fits the later models."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from rprof.models.fitted import FittedModel
from rprof.profiling.result import Generation
from rprof.settings.generate import Settings
from rprof.workflows import folder as files

PLOTS = {
    "p_screen": (files.SCREENING_PLOT, "Further right means more often screened in the past."),
    "risk": (
        files.FINAL_PLOT,
        "Further right means riskier. This model is fitted to estimates, "
        "so the bars understate the uncertainty.",
    ),
}


class EffectPlots:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._artist = ThreadPoolExecutor(1)
        self._drawings: dict[str, Future[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._artist.shutdown(cancel_futures=True)

    def start(self, name: str, model: FittedModel) -> None:
        if name in PLOTS and name not in self._drawings:
            self._drawings[name] = self._artist.submit(self._draw, model, PLOTS[name][1])

    def finish(self, result: Generation) -> dict[Path, bytes]:
        for name, model in result.models.items():
            self.start(name, model)
        return {PLOTS[name][0]: drawing.result() for name, drawing in self._drawings.items()}

    def _draw(self, model: FittedModel, reading: str) -> bytes:
        from rprof.figures.random_effects import draw_random_effects

        zero = "the average" if self._settings.mixed else "the first level by name"
        caption = (
            f"Dots are estimates and bars are 95% intervals; 0 is {zero}. "
            f"Red is clearly above it, and blue clearly below.\n{reading}\n"
            f"The numbers are in {files.RANDOM_EFFECTS.as_posix()}."
        )
        return draw_random_effects(model.level_table(self._settings.random), model.title, caption)
