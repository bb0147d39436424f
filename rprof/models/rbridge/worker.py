"""The process that holds R: the only importer of rpy2. It answers pickled calls on a pipe."""

import os
import pickle
import sys
import tempfile
import threading
import time
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from rprof.models.rbridge.environment import windows_path
from rprof.models.rbridge.values import Call, Factor, Name, Reply


class EmbeddedR:
    def __init__(self) -> None:
        if sys.platform == "win32":
            from rpy2.situation import get_r_home

            if not (home := get_r_home()):
                raise ValueError("r_home is None")  # as rpy2 says elsewhere
            os.environ |= {"R_HOME": home, "PATH": windows_path(home)}
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded

        embedded.set_initoptions(("rprof", "--vanilla", "--no-echo"))
        # On Windows R ignores those options, and would restore a .RData in the folder.
        with chdir(tempfile.gettempdir()):
            # Without callbacks R prints straight to the log. On Windows rpy2 would leave them null.
            rinterface.initr(interactive=False, _want_setcallbacks=sys.platform == "win32")
        # Only now: NumPy would load the system's C++ library, and R may need its own newer one.
        self.r, self.numpy = rinterface, import_module("numpy")
        self.functions = rinterface.baseenv["new.env"](parent=rinterface.globalenv)
        for path in sorted(Path(__file__).parent.glob("*.R")):
            rinterface.baseenv["sys.source"](str(path), self.functions)

    def call(self, function: str, arguments: dict[str, Any]) -> Reply:
        started = time.perf_counter()
        outcome = self.from_r(self.functions["guarded"](function, self.to_r(arguments)))
        error = " ".join(outcome["error"])
        return Reply(outcome["value"], outcome["warnings"], error, time.perf_counter() - started)

    def to_r(self, value: Any) -> Any:
        np = self.numpy
        if isinstance(value, Factor):
            factor = self.to_r(np.add(value.codes, 1, dtype=np.intc))
            factor.do_slot_assign("levels", self.to_r(value.levels))
            factor.rclass = self.to_r(["factor"])
            return factor
        if isinstance(value, Name):
            return self.r.SexpSymbol(value.text)
        if isinstance(value, Call):
            parts = [Name(value.function), *value.unnamed, *value.named.values()]
            listed = self.r.ListSexpVector([self.to_r(part) for part in parts])
            listed.names = self.to_r([""] * (1 + len(value.unnamed)) + list(value.named))
            return self.r.baseenv["as.call"](listed)
        if isinstance(value, dict):
            named = self.r.ListSexpVector([self.to_r(item) for item in value.values()])
            named.names = self.to_r(list(value))
            return named
        if isinstance(value, np.ndarray):
            if value.dtype.kind == "f":
                return self.r.FloatSexpVector.from_memoryview(np.ascontiguousarray(value).data)
            return self.r.IntSexpVector.from_memoryview(np.ascontiguousarray(value, np.intc).data)
        if isinstance(value, bytes):
            return self.r.ByteSexpVector.from_memoryview(memoryview(value))
        if isinstance(value, list):
            return self.r.StrSexpVector(value)
        return self.r.NULL if value is None else value

    def from_r(self, value: Any) -> Any:
        if isinstance(value, self.r.ListSexpVector):
            names = value.names if len(value) else []
            return {name: self.from_r(item) for name, item in zip(names, value, strict=True)}
        if isinstance(value, self.r.ByteSexpVector):
            return self.numpy.asarray(value).tobytes()
        if isinstance(value, self.r.FloatSexpVector):
            return self.numpy.array(value.memoryview() if len(value) else []).ravel()
        return None if value is self.r.NULL or value == self.r.NULL else list(value)


def receive(pipe: BinaryIO, requests: SimpleQueue[tuple[str, dict[str, Any]]]) -> None:
    """Queue the calls. When the pipe closes the caller is gone, so stop even in mid-fit."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the calls and the replies off the standard streams."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, loading a DLL hangs while a thread waits on standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever R prints must stay out of the replies
    return pipes


def serve() -> None:
    calls, replies = take_pipes()
    requests: SimpleQueue[tuple[str, dict[str, Any]]] = SimpleQueue()
    r = EmbeddedR()
    threading.Thread(target=receive, args=[calls, requests], daemon=True).start()
    while True:
        pickle.dump(r.call(*requests.get()), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()


if __name__ == "__main__":
    try:
        serve()
    except Exception as error:  # the end of the log becomes the user's message
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(1)
