"""Doing one step of `rprof run`, or saying why not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rprof.errors import RprofError
from rprof.profiling.algorithm import Progress
from rprof.project.records import Recipe, disturbed, read_record

DONE, CURRENT, LEFT_OUT, FAILED = "done", "up to date", "left out", "failed"


class Outcome(NamedTuple):
    port: str  # its folder, from the one that was run
    step: str
    status: str
    detail: str = ""


@dataclass(frozen=True)
class Step:
    name: str
    recipe: Callable[[], Recipe]
    do: Callable[[Progress], str]  # returns a few words on the result
    obstacle: str | None = None  # why it is left out

    def attempt(self, folder: Path, port: str, progress: Progress, *, force: bool) -> Outcome:
        outcome, heading = partial(Outcome, port, self.name), f"{port} {self.name}".strip()
        if self.obstacle:
            return outcome(LEFT_OUT, self.obstacle)
        try:
            current = not force and self.recipe().was_followed(folder)
            if current and not disturbed(folder, read_record(folder, self.name) or {}):
                return outcome(CURRENT)
            return outcome(DONE, self.do(lambda stage: progress(f"{heading}: {stage}")))
        except RprofError as error:
            return outcome(FAILED, str(error))
