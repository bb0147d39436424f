"""Drawing a figure: here, or for the command line in a second process.

matplotlib takes about as long to load as a small command takes to do everything else, so a user
notices when the two do not overlap. This module imports nothing heavy, so that it can go first.
"""

import gc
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


class _Helper:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as artist; artist._serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **APART,
        )
        self.queue = ThreadPoolExecutor(1)

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()
            self.queue.shutdown(cancel_futures=True)


_may_start_helper = False
_helper: _Helper | None = None


@contextmanager
def in_another_process() -> Iterator[None]:
    """The process starts when a command that draws gets ready."""
    global _may_start_helper, _helper
    _may_start_helper = True
    try:
        yield
    finally:
        if _helper:
            _helper.stop()
        _may_start_helper, _helper = False, None


def get_ready(module: str) -> None:
    """Have the process import a command's figures. If that fails, drawing them says why."""
    global _helper
    if _may_start_helper:
        _helper = _helper or _Helper()
        _helper.queue.submit(_exchange, _helper.process, pickle.dumps(module))


def draw(function: str, *arguments: Any) -> Future[Any]:
    """Call a function under rprof.commands, such as "cutoff.figures.draw_load"."""
    request = function, arguments, STAMP.get(), pathway()
    if _helper:
        return _helper.queue.submit(_exchange, _helper.process, pickle.dumps(request))
    drawn: Future[Any] = Future()
    drawn.set_result(_call(*request))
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
    gc.set_threshold(500_000)  # as in cli.py
    for module in ("rprof.figures.style", "matplotlib.backends.backend_pdf"):
        import_module(module)
    while True:
        request = pickle.load(sys.stdin.buffer)
        try:
            reply = bool(import_module(request)) if isinstance(request, str) else _call(*request)
        except Exception as error:
            reply = OutputError(repr(error))
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.flush()
