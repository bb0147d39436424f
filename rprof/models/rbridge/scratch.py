"""R's temporary folder. Its owner holds a lock in it, so a killed command's can be told apart."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import portalocker

PREFIX, LOCK = "rprof-r-", "in-use"


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        self._lock = (self.path / LOCK).open("wb", buffering=0)
        with suppress(portalocker.LockException):  # some drives have no locks
            portalocker.lock(self._lock, portalocker.LOCK_EX)
            self._lock.write(b"locked")  # until now, the folder only looked abandoned

    def remove(self) -> None:
        self._lock.close()
        shutil.rmtree(self.path, ignore_errors=True)


def remove_abandoned() -> None:
    for lock in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError, portalocker.LockException):
            if lock.stat().st_size:
                with lock.open("r+b") as file:
                    portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
                shutil.rmtree(lock.parent)
