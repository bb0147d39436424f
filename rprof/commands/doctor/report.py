"""What someone who cannot see the computer needs to know of it. It holds none of a port's data."""

import locale
import os
import platform
import sys
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from rprof import __version__

SHOWN = ("PATH", "R_HOME", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE", "RPY2_CFFI_MODE", "PYTHONPATH")


def report(findings: Iterable[str], r_log: str) -> str:
    sections = {
        f"rprof {__version__}": findings,
        "Computer": [
            f"{platform.platform()}, {platform.machine()}, {os.cpu_count()} cores",
            f"Python {platform.python_version()}, at {sys.executable}",
            f"Text is {locale.getencoding()}, and file names {sys.getfilesystemencoding()}",
        ],
        "Variables": [f"{name}={os.environ[name]}" for name in SHOWN if name in os.environ],
        "What R printed": r_log.splitlines()[-100:] or ["Nothing"],
        "Python's packages": sorted({f"{x.name} {x.version}" for x in distributions()}),
    }
    text = "".join(
        f"== {name}\n" + "".join(f"{line}\n" for line in lines) + "\n"
        for name, lines in sections.items()
    )
    if len((home := Path.home()).parts) > 1:  # it usually has the user's name
        text = text.replace(str(home), "~").replace(home.as_posix(), "~")
    return text
