"""A command's outputs appear together or not at all."""

import json
import signal
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rprof.project import files, swap
from rprof.project.lock import cannot_write, holding, locked
from rprof.project.records import sha256

if TYPE_CHECKING:
    import pandas as pd


class Staging:
    """Files are written under hidden names beside their targets, then swapped in by renaming."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.locks = ExitStack()
        self.written: dict[Path, Path] = {}
        self.remarks: dict[str, Any] = {}  # for the record
        self.finisher = ThreadPoolExecutor()
        self._digests: dict[Path, Future[str]] = {}

    def hold(self, relative: Path) -> None:
        """Lock a port's folder within this one too, until the swap is done."""
        self.locks.enter_context(locked(self.folder / relative))

    def path(self, relative: Path) -> Path:
        """Where to write the file that will become `relative`."""
        target = self.folder / relative
        if target.is_dir():
            raise IsADirectoryError(0, "a folder has that name", str(target))
        for parent in reversed(relative.parents):
            if not (self.folder / parent).exists():
                self._journal(swap.MAKE_FOLDER, parent)
                (self.folder / parent).mkdir()
        if relative not in self.written:
            self._journal(swap.WRITE, relative)
        self._digests.pop(relative, None)
        return self.written.setdefault(relative, swap.hidden(target, "new"))

    def finish(self, relative: Path) -> None:
        """Start to flush and hash a file that is complete, while the command goes on."""
        if relative not in self._digests:
            self._digests[relative] = self.finisher.submit(_flushed_digest, self.written[relative])

    def remove(self, relative: Path) -> None:
        """Drop a file that the new outputs make stale."""
        if (self.folder / relative).is_file():
            self._journal(swap.REMOVE, relative)

    def write_json(self, relative: Path, document: Any) -> None:
        text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
        self.path(relative).write_text(text + "\n", encoding="utf-8")

    def write_tables(self, tables: Mapping[Path, "pd.DataFrame"]) -> None:
        from rprof.io.writing import write_csv  # loads while any figures are drawn

        for name, table in tables.items():
            write_csv(table, self.path(name))
            self.finish(name)

    def start_table(self, relative: Path, table: "pd.DataFrame", writer: Executor) -> Future[None]:
        """Write a large table on the writer's thread."""
        self.path(relative)  # here, so that only one thread makes folders and keeps the journal
        return writer.submit(self.write_tables, {relative: table})

    def write_figures(self, figures: Mapping[str, bytes]) -> None:
        for name, contents in figures.items():
            self.path(files.PLOTS / name).write_bytes(contents)

    def digests(self) -> dict[str, str]:
        """The SHA-256 of each file written so far, once all are on the disk."""
        for name in self.written:
            self.finish(name)
        return {name.as_posix(): self._digests[name].result() for name in self.written}

    def _journal(self, action: str, relative: Path) -> None:
        with (self.folder / swap.WRITING).open("a", encoding="ascii") as journal:
            journal.write(json.dumps([action, relative.as_posix()]) + "\n")


def _flushed_digest(path: Path) -> str:
    swap.flush(path)
    return sha256(path)


@contextmanager
def staged(folder: Path) -> Iterator[Staging]:
    staging = Staging(folder)
    with locked(folder), staging.locks:
        try:
            with staging.finisher:
                yield staging
                staging.digests()
            if (folder / swap.WRITING).exists():
                with _signals_ignored():
                    swap.commit(folder)
        except OSError as error:
            raise cannot_write(folder, error) from None
        finally:
            with _signals_ignored(), suppress(OSError):
                swap.settle(folder)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Where to write a lone file. One rename swaps it in, so it need not wait for the folder."""
    new = swap.hidden(target, "next")
    try:
        with holding(swap.hidden(target, "lock")):
            try:
                yield new
                swap.flush(new)
                swap.rename(new, target)
            finally:
                new.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(target.parent, error) from None


@contextmanager
def _signals_ignored() -> Iterator[None]:
    """Renaming takes an instant, and must not stop half-way."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
