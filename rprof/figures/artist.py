"""Drawing in a second process, which loads matplotlib while the command does its sums.

This module imports nothing heavy, so that the process can be started first.
"""

import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any, Self

from rprof.errors import OutputError

# For each command, the module of this package and the function that draw its figures.
DRAWINGS = {
    "prepare": ("survey_bias", "draw_survey_bias"),
    "cutoff": ("load", "draw_load"),
    "compare": ("gain", "draw_comparison"),
    "study": ("gain", "draw_study"),
    "audit": ("audit", "draw_audit"),
    "alerts": ("control_charts", "draw_sheets"),
    "infestation estimate": ("infestation", "draw_estimates"),
    "infestation simulate": ("infestation_experiment", "draw_experiment"),
    "infestation sample-size": ("infestation", "draw_leakage"),
}


class Artist:
    """Draws one command's figures, once."""

    def __init__(self, command: str) -> None:
        module, function = DRAWINGS[command]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, f"{__package__}.{module}", function],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the caller to handle
        )
        self._waiter = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()
            self._waiter.shutdown()

    def draw(self, *arguments: Any) -> Future[Any]:
        return self._waiter.submit(self._exchange, pickle.dumps(arguments))

    def _exchange(self, request: bytes) -> Any:
        reply, log = self._process.communicate(request)
        if self._process.returncode:
            cause = log.decode(errors="replace").strip().rpartition("\n")[2]
            raise OutputError(f"The figures could not be drawn ({cause}). Nothing was written.")
        return pickle.loads(reply)


if __name__ == "__main__":
    gc.disable()
    draw = getattr(import_module(sys.argv[1]), sys.argv[2])
    pickle.dump(draw(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # unloading matplotlib takes longer than drawing
