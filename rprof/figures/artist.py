"""Drawing a figure: here, or for the command line in a second process.

matplotlib takes about as long to load as a small command takes to do everything else, so a user
notices when the two do not overlap. This module imports nothing heavy, so that it can go first.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rprof.errors import OutputError
from rprof.pathway import Pathway, following, pathway
from rprof.processes import APART

if TYPE_CHECKING:
    import pandas as pd

Table = dict[str, Any]  # a column of NumPy's for each name
STAMP: ContextVar[str] = ContextVar("stamp", default="")  # in the corner of every page
_helper: "tuple[subprocess.Popen[bytes], ThreadPoolExecutor] | None" = None


def draw(function: str, *arguments: Any) -> Future[Any]:
    """Call a function under rprof.commands, such as "cutoff.figures.draw_load"."""
    if _helper:
        process, queue = _helper
        return queue.submit(
            _exchange, process, pickle.dumps((function, arguments, STAMP.get(), pathway()))
        )
    drawn: Future[Any] = Future()
    drawn.set_result(_call(function, arguments, STAMP.get(), pathway()))
    return drawn


@contextmanager
def stamped(text: str) -> Iterator[None]:
    token = STAMP.set(text)
    try:
        yield
    finally:
        STAMP.reset(token)


def arrays_of(table: "pd.DataFrame") -> Table:
    """Plain arrays, which the second process can take without the cost of loading pandas."""
    return {
        str(name): values.to_numpy(dtype=float) if values.dtype == "Int64" else values.to_numpy()
        for name, values in table.items()
    }


@contextmanager
def in_another_process() -> Iterator[None]:
    global _helper
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as artist; artist._serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        **APART,
    )
    _helper = process, (queue := ThreadPoolExecutor(1))
    try:
        yield
    finally:
        _helper = None
        with suppress(OSError), process:
            process.kill()
            queue.shutdown(cancel_futures=True)


def _call(function: str, arguments: tuple[Any, ...], stamp: str, words: Pathway) -> Any:
    module, _, name = function.rpartition(".")
    with stamped(stamp), following(words):
        return getattr(import_module(f"rprof.commands.{module}"), name)(*arguments)


def _exchange(process: "subprocess.Popen[bytes]", request: bytes) -> Any:
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(request)
        process.stdin.flush()
        reply = pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        reply = OutputError("the process that draws them stopped")
    if isinstance(reply, OutputError):
        raise OutputError(f"The figures could not be drawn ({reply}). Nothing was written.")
    return reply


def _serve() -> None:
    for module in ("rprof.command", "rprof.figures.style", "matplotlib.backends.backend_pdf"):
        import_module(module)
    while True:
        request = pickle.load(sys.stdin.buffer)
        try:
            reply = _call(*request)
        except Exception as error:
            reply = OutputError(repr(error))
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.flush()
