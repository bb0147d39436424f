"""Timing a whole command, with the memory of every process that it starts."""

import os
import platform
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SEED = 2027  # not one that the code was tuned on
R_SCRIPTS = Path(__file__).resolve().parent.parent / "r_scripts"
HERE = Path(__file__).resolve().parent


class Measurement(NamedTuple):
    seconds: float
    gigabytes: float
    output: str


def measure(command: Sequence[object], folder: Path, repeats: int = 1) -> Measurement:
    """The median time and the largest memory, over `repeats` runs."""
    runs = [_run([str(word) for word in command], folder) for _ in range(repeats)]
    seconds = statistics.median(run.seconds for run in runs)
    return Measurement(seconds, max(run.gigabytes for run in runs), runs[-1].output)


def _run(command: list[str], folder: Path) -> Measurement:
    os.sync()  # so that no run pays for the last one's writes
    with tempfile.TemporaryFile("w+") as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        family, polls = [process], 0
        while process.poll() is None:
            with suppress(psutil.Error):
                if polls % 25 == 0:  # listing processes is the costly part
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            polls += 1
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{output}")
    return Measurement(seconds, peak / 1e9, output)


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB"


def show(label: str, run: Measurement, in_r: Measurement | None = None) -> None:
    ratio = f"{in_r.seconds / run.seconds:6.1f}x the R script" if in_r else ""
    print(f"  {label:<34}{run.seconds:8.2f} s {run.gigabytes:6.2f} GB {ratio}", flush=True)


def verdict(name: str, value: float, target: str, met: bool) -> bool:
    print(f"{'met   ' if met else 'MISSED'} {name}: {value:.2f} (target: {target})", flush=True)
    return met
