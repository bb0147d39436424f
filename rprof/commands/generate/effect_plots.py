"""The two random-effects plots, drawn in the background while R fits the later models."""

from concurrent.futures import Future
from pathlib import Path
from typing import Self

from rprof.figures.artist import Artist, arrays_of
from rprof.models.fitted import FittedModel
from rprof.profiling.result import Generation
from rprof.project import files
from rprof.settings.generate import Settings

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
        self._artist = Artist("generate", low_priority=True)
        self._drawings: dict[str, Future[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._artist.__exit__()

    def start(self, name: str, model: FittedModel) -> None:
        if name in PLOTS and name not in self._drawings:
            self._drawings[name] = self._draw(model, PLOTS[name][1])

    def finish(self, result: Generation) -> dict[Path, bytes]:
        for name, model in result.models.items():
            self.start(name, model)
        return {PLOTS[name][0]: drawing.result() for name, drawing in self._drawings.items()}

    def _draw(self, model: FittedModel, reading: str) -> Future[bytes]:
        zero = "the average" if model.mixed else "the first level by name"
        caption = (
            f"Dots are estimates and bars are 95% intervals; 0 is {zero}. "
            f"Red is clearly above it, and blue clearly below.\n{reading}\n"
            f"The numbers are in {files.RANDOM_EFFECTS.as_posix()}."
        )
        return self._artist.draw(
            arrays_of(model.level_table(self._settings.random)), model.title, caption
        )
