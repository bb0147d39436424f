"""Calls into R, which lives in a worker process.

A separate process lets R start and fit while Python works, leaves the caller's own rpy2 session
and signal handlers alone, and can be stopped at once in the middle of compiled code.
This module imports nothing heavy, so that R can be started before pandas is.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from rprof.errors import RError
from rprof.models.rbridge.environment import (
    FOR_AN_OLD_R,
    HOW_TO_GET_R,
    choose_r,
    worker_environment,
)
from rprof.models.rbridge.scratch import Scratch, remove_abandoned
from rprof.models.rbridge.values import Reply
from rprof.processes import APART

LOST = "The R process that held this model has stopped. Fit the model again."


class Session:
    """One R process. Calls run one at a time, in the order in which they were submitted."""

    def __init__(self, folder: Path = Path()) -> None:
        self.choice = choose_r(folder)
        self._owner = os.getpid()
        self._scratch = Scratch()
        self._log = self._scratch.path / "log"
        self._answered = False
        self.released: list[str] = []
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                # -P: a stray .py file in the port's folder must not shadow a library.
                [sys.executable, "-P", "-m", "rprof.models.rbridge.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=worker_environment(self._scratch.path, self.choice),
                **APART,
            )
        self._calls = ThreadPoolExecutor(1, thread_name_prefix="rprof-r")
        self._versions = self.submit("start_up")
        atexit.register(self.stop)
        remove_abandoned()

    @property
    def running(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def versions(self) -> dict[str, str]:
        """The versions of R and its packages, and where R is. Raises if lme4 cannot load."""
        reply = reply_to(self._versions)
        if reply.error:
            raise RError(f"R started, but lme4 did not load: {reply.error}\n{HOW_TO_GET_R}")
        return {name: value[0] for name, value in reply.value.items()}

    def log(self) -> str:
        """All that R and rpy2 have printed."""
        return self._log.read_text("utf-8", errors="replace")

    def submit(self, function: str, **arguments: Any) -> Future[Reply]:
        """Queue a call to one of the functions in this package's .R files."""
        return self._calls.submit(self._exchange, function, arguments)

    def stop(self) -> None:
        if self._owner != os.getpid():
            return
        atexit.unregister(self.stop)
        self._process.kill()
        self._calls.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:  # closes the pipes, and reaps the process
            pass
        self._scratch.remove()

    def _exchange(self, function: str, arguments: dict[str, Any]) -> Reply:
        if function != "start_up":
            self.versions()
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        released = [self.released.pop() for _ in range(len(self.released))]
        request = (function, {**arguments, ".released": released})
        try:
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            reply: Reply = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise RError(self._why_it_stopped()) from None
        self._answered = True
        return reply

    def _why_it_stopped(self) -> str:
        status = self._process.wait()
        log_tail = " ".join(self.log().split()[-40:])
        cause = log_tail or f"exit status {status}"
        if self._answered:
            return f"R stopped unexpectedly ({cause}). It may have run out of memory."
        if "R_getVar" in cause:
            return f"This R is older than 4.5, and needs an older rpy2. {FOR_AN_OLD_R}"
        if "r_home is None" in cause:
            cause = "none was found"
        return f"R could not be started ({cause}).\n{HOW_TO_GET_R}"


class RObject:
    """A model held in R. R lets go of it when Python does, and a pickle carries a copy of it."""

    _numbers = count()

    def __init__(self) -> None:
        self.id = f"model{next(self._numbers)}"
        self._copy: bytes | None = None
        self._session: Session | None = None

    def submit(self, function: str, **arguments: Any) -> Future[Reply]:
        if self._session is None or (self._copy and not self._session.running):
            self._session = current()
            weakref.finalize(self, self._session.released.append, self.id)
            if self._copy:
                self._session.submit("restore_model", id=self.id, copy=self._copy)
        if not self._session.running:
            self._session.versions()  # if R never started, this says why
            raise RError(LOST)
        return self._session.submit(function, id=self.id, **arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self._copy and self._session and self._session.running:
            return _unpickled, (reply_to(self.submit("copy_model")).value,)
        return _unpickled, (self._copy,)


class _Lost(RObject):
    def submit(self, function: str, **arguments: Any) -> Future[Reply]:
        raise RError(LOST)


def _unpickled(copy: bytes | None) -> RObject:
    """R is not started until the model is needed."""
    model = RObject() if copy else _Lost()
    model._copy = copy
    return model


def reply_to(call: Future[Reply], meanwhile: Callable[[], None] = lambda: None) -> Reply:
    # An endless wait does not notice Ctrl-C on Windows.
    while not wait([call], timeout=0.1).done:
        meanwhile()
    return call.result()


_lock = threading.Lock()
_session: Session | None = None


def current(folder: Path = Path()) -> Session:
    """The running session. If there is none, one starts in the background, for `folder`."""
    global _session
    with _lock:
        if _session is None or not _session.running:
            stop()
            _session = Session(folder)
        return _session


def collect() -> None:
    """Have R give back the memory of the models that Python has let go of."""
    reply_to(current().submit("collect"))


def stop() -> None:
    global _session
    if _session is not None:
        _session.stop()
        _session = None


@contextmanager
def interruptible() -> Iterator[None]:
    """Stop R on Ctrl-C, so that it does not go on with a fit that nobody is waiting for."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        stop()
        raise
