"""A command's outputs appear together or not at all."""

import json
import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rprof.errors import OutputError


class Staging:
    """Files are written under hidden names beside their targets, then swapped in by renaming."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._token = secrets.token_hex(4)
        self._targets: list[Path] = []
        self._made: list[Path] = []

    def path(self, relative: Path) -> Path:
        """Where to write the file that will become `relative`."""
        target = self._folder / relative
        if target.is_dir():
            raise IsADirectoryError(0, "a folder has that name", str(target))
        for parent in reversed(target.parents):
            if not parent.exists():
                parent.mkdir()
                self._made.append(parent)
        if target not in self._targets:
            self._targets.append(target)
        return self._hidden(target, "new")

    def remove(self, relative: Path) -> None:
        """Drop a file that the new outputs make stale."""
        if (self._folder / relative).is_file():
            self._targets.append(self._folder / relative)

    def write_json(self, relative: Path, document: Any) -> None:
        text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
        self.path(relative).write_text(text + "\n", encoding="utf-8")

    def commit(self) -> None:
        # On Windows a file that is open in Excel cannot be renamed, so be ready to go back.
        with ExitStack() as undo:
            for target in filter(Path.exists, self._targets):
                undo.callback(target.rename(self._hidden(target, "old")).rename, target)
            for target in self._targets:
                if self._hidden(target, "new").exists():
                    undo.callback(self._hidden(target, "new").rename(target).unlink)
            undo.pop_all()
        for target in self._targets:
            with suppress(OSError):
                self._hidden(target, "old").unlink()

    def discard(self) -> None:
        for target in self._targets:
            with suppress(OSError):
                self._hidden(target, "new").unlink()
        for folder in reversed(self._made):
            with suppress(OSError):
                folder.rmdir()

    def _hidden(self, target: Path, state: str) -> Path:
        return target.with_name(f".{state}-{self._token}-{target.name}")


@contextmanager
def staged(folder: Path) -> Iterator[Staging]:
    staging = Staging(folder)
    try:
        yield staging
        with _signals_ignored():
            staging.commit()
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise OutputError(
            f"Cannot write the outputs in {folder.resolve()}: {error.strerror or error}{where}. "
            "Check the free space, and close any that are open. The previous ones are unchanged."
        ) from None
    finally:
        with _signals_ignored():
            staging.discard()


@contextmanager
def _signals_ignored() -> Iterator[None]:
    """Renaming takes an instant, and must not stop half-way."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
