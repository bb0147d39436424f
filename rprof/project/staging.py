"""A command's outputs appear together or not at all."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rprof.project import swap
from rprof.project.lock import cannot_write, locked
from rprof.project.records import Recipe, record_path

if TYPE_CHECKING:
    import pandas as pd


class Staging:
    """Files are written under hidden names beside their targets, then swapped in by renaming."""

    def __init__(self, folder: Path, recipe: Recipe | None) -> None:
        self._folder, self.recipe = folder, recipe
        self.written: dict[Path, Path] = {}
        self.remarks: dict[str, Any] = {}  # for the record

    def path(self, relative: Path) -> Path:
        """Where to write the file that will become `relative`."""
        target = self._folder / relative
        if target.is_dir():
            raise IsADirectoryError(0, "a folder has that name", str(target))
        for parent in reversed(relative.parents):
            if not (self._folder / parent).exists():
                self._journal(swap.MAKE_FOLDER, parent)
                (self._folder / parent).mkdir()
        if relative not in self.written:
            self._journal(swap.WRITE, relative)
        return self.written.setdefault(relative, swap.hidden(target, "new"))

    def remove(self, relative: Path) -> None:
        """Drop a file that the new outputs make stale."""
        if (self._folder / relative).is_file():
            self._journal(swap.REMOVE, relative)

    def write_json(self, relative: Path, document: Any) -> None:
        text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
        self.path(relative).write_text(text + "\n", encoding="utf-8")

    def write_tables(self, tables: Mapping[Path, "pd.DataFrame"]) -> None:
        from rprof.io.writing import write_csv  # loads while any figures are drawn

        for name, table in tables.items():
            write_csv(table, self.path(name))

    def write_figures(self, folder: Path, figures: Mapping[str, bytes]) -> None:
        for name, contents in figures.items():
            self.path(folder / name).write_bytes(contents)

    def _journal(self, action: str, relative: Path) -> None:
        with (self._folder / swap.WRITING).open("a", encoding="ascii") as journal:
            journal.write(json.dumps([action, relative.as_posix()]) + "\n")


@contextmanager
def staged(folder: Path, recipe: Recipe | None = None) -> Iterator[Staging]:
    """With a `recipe`, the outputs include the record of what they were made from."""
    with locked(folder) as lock:
        try:
            yield (staging := Staging(folder, recipe))
            if recipe := staging.recipe:
                record = recipe.document(staging.written) | staging.remarks
                staging.write_json(record_path(recipe.command), record)
            with _signals_ignored():
                _commit(folder, lock)
        except OSError as error:
            raise cannot_write(folder, error) from None
        finally:
            with _signals_ignored(), suppress(OSError):
                swap.settle(folder)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Where to write a lone file. One rename swaps it in, so it need not wait for the folder."""
    new = swap.hidden(target, f"new-{os.getpid()}-{threading.get_ident()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield new
        new.replace(target)
    except OSError as error:
        raise cannot_write(target.parent, error) from None
    finally:
        with suppress(OSError):
            new.unlink()


def _commit(folder: Path, lock: int) -> None:
    """The swap shares the lock, so the folder stays held until it is done."""
    done = subprocess.run(
        [sys.executable, "-I", "-S", swap.__file__, folder],
        stderr=subprocess.PIPE,
        start_new_session=True,
        pass_fds=[] if os.name == "nt" else [lock],
    )
    if done.stderr.startswith(b"["):
        raise OSError(*json.loads(done.stderr))
    if (folder / swap.WRITING).exists():  # it was stopped before it began
        swap.commit(folder)


@contextmanager
def _signals_ignored() -> Iterator[None]:
    """Renaming takes an instant, and must not stop half-way."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
