"""One writer at a time in a folder. The system lets go of the lock however a command ends."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import portalocker

from rprof.errors import OutputError
from rprof.project import swap

LOCK = ".rprof-lock"
_held: set[tuple[int, Path]] = set()


@contextmanager
def locked(folder: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the folder, and settle what a killed command left in it.

    `waiting` is called once if another command has the folder. A thread may lock it again.
    """
    if (key := (threading.get_ident(), folder.resolve())) in _held:
        yield
        return
    with ExitStack() as stack:
        try:
            for parent in reversed([folder, *folder.parents]):
                if not parent.exists():
                    parent.mkdir(exist_ok=True)
                    stack.callback(_remove_if_possible, parent.rmdir)
            stack.enter_context(holding(folder / LOCK, waiting))
            swap.settle(folder)
        except OSError as error:
            raise cannot_write(folder, error) from None
        _held.add(key)
        stack.callback(_held.remove, key)
        yield


@contextmanager
def holding(lock_file: Path, waiting: Callable[[], None] | None = None) -> Iterator[None]:
    file = _acquire(lock_file, waiting)
    try:
        yield
    finally:
        _release(file, lock_file)


def settled(folder: Path) -> None:
    """For a command that only reads: wait for a swap that is under way, or finish it."""
    if (folder / swap.COMPLETE).exists():
        with locked(folder):
            pass


def cannot_write(folder: Path, error: OSError) -> OutputError:
    # Of the two names in a rename, one is hidden and the other is the user's.
    names = [str(name) for name in (error.filename, error.filename2) if name]
    names.sort(key=lambda name: Path(name).name.startswith("."))
    where = f" ({names[0]})" if names else ""
    return OutputError(
        f"Cannot write the outputs in {folder.resolve()}: {error.strerror or error}{where}. "
        "Check the free space, and close any that are open. The previous ones are unchanged."
    )


def _acquire(path: Path, waiting: Callable[[], None] | None) -> BinaryIO:
    while True:
        with ExitStack() as closing:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = closing.enter_context(path.open("ab"))
            with suppress(portalocker.AlreadyLocked, FileNotFoundError):
                _lock(file)
                # The last holder removes the file, and may have done so since it was opened.
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                    closing.pop_all()
                    return file
        if waiting:
            waiting()
        waiting = None
        time.sleep(0.05)


def _lock(file: BinaryIO) -> None:
    try:
        portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
    except portalocker.AlreadyLocked:
        raise
    except portalocker.LockException:  # some network drives have no locks, and must still work
        return


def _release(file: BinaryIO, path: Path) -> None:
    # Elsewhere the file must go while it is locked. Windows removes it only once nobody has it.
    steps = (file.close, path.unlink) if os.name == "nt" else (path.unlink, file.close)
    for step in steps:
        _remove_if_possible(step)


def _remove_if_possible(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()
