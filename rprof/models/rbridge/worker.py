"""The process that holds R: the only importer of rpy2. It answers pickled calls on a pipe."""

import os
import pickle
import sys
import threading
import time
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from rprof.models.rbridge.values import Call, Factor, Name, Reply


class EmbeddedR:
    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded

        embedded.set_initoptions(("rprof", "--vanilla", "--no-echo"))
        # Without callbacks R never calls back into Python, and prints to the log.
        rinterface.initr(interactive=False, _want_setcallbacks=False)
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
            factor = self.to_r(np.add(value.codes, 1, dtype=np.int32))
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
            return self.r.IntSexpVector.from_memoryview(np.ascontiguousarray(value, np.int32).data)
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


def receive(requests: SimpleQueue[tuple[str, dict[str, Any]]]) -> None:
    """Queue the calls. When the pipe closes the caller is gone, so stop even in mid-fit."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever R prints must stay out of the replies
    requests: SimpleQueue[tuple[str, dict[str, Any]]] = SimpleQueue()
    r = EmbeddedR()
    threading.Thread(target=receive, args=[requests], daemon=True).start()
    while True:
        pickle.dump(r.call(*requests.get()), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()


if __name__ == "__main__":
    try:
        serve()
    except Exception as error:  # the end of the log becomes the user's message
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(1)
