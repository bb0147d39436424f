"""Copy the scripts, but never over others of the same names."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from rprof.command import Job, commands_of
from rprof.errors import OutputError
from rprof.project.staging import Staging

PACKAGE = Path(__file__).parents[2]
CALLER, CALLERS_FIRST_WORDS = "rprof.R", b"# rprof, from R."


def compute(job: Job) -> dict[str, bytes]:
    # A wheel has them inside the package, and a checkout beside it.
    home = next(x for x in (PACKAGE / "r_scripts", PACKAGE.parent / "r_scripts") if x.is_dir())
    scripts = {script.name: script.read_bytes() for script in sorted(home.glob("*.R"))}
    options = (option for command in commands_of(job.project) for option in command.parameters())
    negatable = sorted({str(option.name) for option in options if option.secondary_opts})
    for name, words in {"origin": _this_rprof(), "negatable": negatable}.items():
        blank = f".rprof_{name} <- character()"
        filled = f".rprof_{name} <- c({', '.join(map(json.dumps, words))})"
        scripts[CALLER] = scripts[CALLER].replace(blank.encode(), filled.encode())
    if job.options.get("caller_only"):
        scripts = {CALLER: scripts[CALLER]}
    for name, script in scripts.items():
        old = job.folder / name
        text = old.read_bytes() if old.exists() else script
        if text != script and not text.startswith(CALLERS_FIRST_WORDS):
            instead = "" if name == CALLER else f", or copy only {CALLER} with --caller-only"
            raise OutputError(
                f"{old} is another script of that name. Choose another folder with -C{instead}."
            )
    return scripts


def write(scripts: dict[str, bytes], out: Staging) -> None:
    for name, script in scripts.items():
        out.path(Path(name)).write_bytes(script)


def tell(job: Job, scripts: dict[str, bytes]) -> Iterator[str]:
    yield from (str(job.folder / name) for name in scripts)


def _this_rprof() -> list[str]:
    if launcher := os.environ.get("RPROF_LAUNCHER"):  # set by run.py
        return [*launcher.split(os.pathsep), "rprof"]
    return [sys.executable, "-P", "-m", "rprof"]
