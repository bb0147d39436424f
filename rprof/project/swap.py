"""Swapping a set of staged files in for the old ones, by a journal that lists them.

If a command is killed half-way, the journal lets the next one finish the job.
"""

import json
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path

# The journal has the first name while files are written, and the second once all are complete.
WRITING, COMPLETE = ".rprof-writing", ".rprof-complete"
WRITE, REMOVE, MAKE_FOLDER = "write", "remove", "make folder"


def hidden(target: Path, state: str) -> Path:
    return target.with_name(f".{state}-{target.name}")


def flush(path: Path) -> None:
    """Wait until the file is on the disk, so that a power cut cannot leave a name with no data."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def rename(source: Path, target: Path) -> Path:
    """Windows refuses while a file is open, as it is for a moment in a virus scanner."""
    for pause in (0.05, 0.1, 0.2, 0.4, 0.8, 1.5) if os.name == "nt" else ():
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(pause)
    return source.replace(target)


def commit(folder: Path) -> None:
    """All the files change, or on an error none do."""
    flush(folder / WRITING)
    rename(folder / WRITING, folder / COMPLETE)
    _flush_folders(folder)
    with ExitStack() as undo:
        undo.callback(rename, folder / COMPLETE, folder / WRITING)
        _swap(folder, undo)
        undo.pop_all()
    _flush_folders(folder)
    _tidy(folder, COMPLETE)


def settle(folder: Path) -> None:
    """Finish a complete set, or throw away an unfinished one."""
    if (folder / COMPLETE).exists():
        _swap(folder, ExitStack())
        _tidy(folder, COMPLETE)
    if (folder / WRITING).exists():
        _tidy(folder, WRITING)


def _flush_folders(folder: Path) -> None:
    """The renames must reach the disk in order too."""
    for parent in {folder, *(path.parent for _, path in _entries(folder, COMPLETE))}:
        with suppress(OSError), ExitStack() as stack:  # Windows cannot open a folder
            stack.callback(os.close, descriptor := os.open(parent, os.O_RDONLY))
            os.fsync(descriptor)


def _swap(folder: Path, undo: ExitStack) -> None:
    # The old set goes out before the new comes in, so even half-way no two sets are mixed.
    entries = _entries(folder, COMPLETE)
    written = [path for action, path in entries if action == WRITE and hidden(path, "new").exists()]
    for target in (*written, *(path for action, path in entries if action == REMOVE)):
        if target.exists():  # on Windows this fails for a file that is open in Excel
            undo.callback(rename, rename(target, hidden(target, "old")), target)
    for target in written:
        undo.callback(rename, rename(hidden(target, "new"), target), hidden(target, "new"))


def _tidy(folder: Path, journal: str) -> None:
    for action, path in reversed(_entries(folder, journal)):
        for leftover in (hidden(path, "new"), hidden(path, "old")):
            with suppress(OSError):
                leftover.unlink()
        if action == MAKE_FOLDER and journal == WRITING:
            with suppress(OSError):
                path.rmdir()
    (folder / journal).unlink()


def _entries(folder: Path, journal: str) -> list[tuple[str, Path]]:
    entries = []
    for line in (folder / journal).read_bytes().splitlines():
        with suppress(ValueError):  # a full disk can cut the last line short
            action, name = json.loads(line)
            if not Path(name).anchor and ".." not in Path(name).parts:
                entries.append((action, folder / name))
    return entries
