"""Drawing in a second process, which loads matplotlib while the command does its sums.

This module imports nothing heavy, so that the process can be started first.
"""

import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from rprof.errors import OutputError

if TYPE_CHECKING:
    import pandas as pd

Table = dict[str, Any]  # a column of NumPy's for each name

# For each command, the module of this package and the function that draw its figures.
DRAWINGS = {
    "prepare": ("prepare.figures", "draw_survey_bias"),
    "generate": ("generate.figures", "draw_random_effects"),
    "cutoff": ("cutoff.figures", "draw_load"),
    "compare": ("compare.figures", "draw_comparison"),
    "study": ("compare.figures", "draw_study"),
    "audit": ("audit.figures", "draw_audit"),
    "alerts": ("alerts.figures", "draw_sheets"),
    "infestation estimate": ("infestation.figures", "draw_estimates"),
    "infestation simulate": ("infestation.experiment_figures", "draw_experiment"),
    "infestation sample-size": ("infestation.figures", "draw_leakage"),
}


class Artist:
    """Draws one command's figures. Calls run one at a time, in the order in which they came."""

    def __init__(self, command: str, *, low_priority: bool = False) -> None:
        """One that is `low_priority` takes only the time that the command leaves idle."""
        module, function = DRAWINGS[command]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, f"rprof.commands.{module}", function],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the caller to handle
        )
        if low_priority and hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, 10)
        self._waiter = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
            self._waiter.shutdown(cancel_futures=True)

    def draw(self, *arguments: Any) -> Future[Any]:
        return self._waiter.submit(self._exchange, pickle.dumps(arguments))

    def _exchange(self, request: bytes) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            reply = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = OutputError("the process that draws them stopped")
        if isinstance(reply, OutputError):
            raise OutputError(f"The figures could not be drawn ({reply}). Nothing was written.")
        return reply


def arrays_of(table: "pd.DataFrame") -> Table:
    """Plain arrays, which an artist can take without the cost of loading pandas."""
    return {
        str(name): values.to_numpy(dtype=float) if values.dtype == "Int64" else values.to_numpy()
        for name, values in table.items()
    }


def _serve(module: str, function: str) -> None:
    gc.disable()
    try:
        draw = getattr(import_module(module), function)
        while True:
            pickle.dump(draw(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
    except Exception as error:
        pickle.dump(OutputError(repr(error)), sys.stdout.buffer)
        sys.stdout.flush()
    finally:
        os._exit(0)  # unloading matplotlib takes longer than drawing


if __name__ == "__main__":
    _serve(*sys.argv[1:])
