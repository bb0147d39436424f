"""run.json: what an auditor needs to repeat a run."""

import platform
import time
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from rprof import __version__
from rprof.profiling.result import Generation

FORMAT_VERSION = 1


class Stopwatch:
    """Times the stages of a run as it announces them."""

    def __init__(self, progress: Callable[[str], None] = lambda _: None) -> None:
        self._progress = progress
        self._marks: list[tuple[str, float]] = []

    def __call__(self, stage: str) -> None:
        self._marks.append((stage, time.perf_counter()))
        self._progress(stage)

    def seconds(self) -> dict[str, float]:
        ends = [*(mark for _, mark in self._marks[1:]), time.perf_counter()]
        return {stage: end - start for (stage, start), end in zip(self._marks, ends, strict=False)}


def run_document(result: Generation, output_bytes: dict[str, int]) -> dict[str, Any]:
    libraries = {"rpy2": version("rpy2-rinterface")}  # the only part of it that rprof uses
    libraries |= {name: version(name) for name in ("numpy", "scipy", "pandas")}
    r_versions = {name: value for name, value in result.r_versions.items() if name != "home"}
    return {
        "format": "rprof run",
        "format_version": FORMAT_VERSION,
        "command": "generate",
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "mode": result.settings.mode,
        "settings": asdict(result.settings),
        "inputs": result.inputs,
        "output_bytes": output_bytes,
        "versions": {"rprof": __version__, "python": platform.python_version()}
        | r_versions
        | libraries,
        "result": {
            "cohorts": len(result.cohorts),
            "threshold": result.threshold,
            "capacity": result.cutoff.capacity,
            "screened_passengers": result.cutoff.passengers,
            "screened_share": result.screened_share,
            "screened_per_day": result.screened_per_day,
            "expected_capture": result.expected_capture,
        },
        "models": {
            name: asdict(model.record) | {"standard_deviations": model.standard_deviations}
            for name, model in result.models.items()
        },
        "warnings": result.notes,
        "timings": result.timings,
    }
