"""Saying on a page that a run failed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from html import escape
from pathlib import Path

from rprof.errors import OutputError
from rprof.project import files
from rprof.project.staging import replacing

SLOT = re.compile(r"(?s)(?<=<!--later-->).*?(?=<!--/later-->)")
# From a root, where a folder's name may hold spaces; or else from the current folder.
FOLDERS = re.compile(
    r"""(?<![^\s("'])(?:(?:[A-Za-z]:)?[\\/](?:[^\\/:,\n]*[\\/])*|[^\s("']*[\\/])"""
)


def shareable(message: str) -> str:
    """A page is passed on, so it names no folder, and leaves out the rows that an error quotes."""
    return FOLDERS.sub("", message.strip().partition("\n")[0])


def mark_as_behind(folder: Path, failures: Iterable[str]) -> None:
    """For a page that cannot be written again, so that it does not go on looking current."""
    items = "".join(f"<li>{escape(shareable(failure))}</li>" for failure in failures)
    notice = (
        '<section class="notice" id="behind"><h2>Out of date: all of this page</h2>'
        f"<p>rprof run failed on {date.today()}, and could not write this page again. "
        f"Act on none of its figures or answers until a run succeeds.</p><ul>{items}</ul></section>"
    )
    with suppress(OSError, UnicodeError, OutputError):  # the run's own error is the one to give
        page = (folder / files.REPORT).read_text(encoding="utf-8")
        with replacing(folder / files.REPORT) as new:
            new.write_text(SLOT.sub(lambda _: notice, page, count=1), encoding="utf-8")
