#!/usr/bin/env python3
"""Run a command in rprof's own environment, building the environment first if need be.

    python3 run.py rprof demo
    python3 run.py pytest

Needs only Python. R, lme4 and the rest come from conda-forge, as pinned in environment.yml.
"""

from __future__ import annotations

import os
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".rprof-env"
PREFIX = HOME / "env"
STAMP = HOME / "built-from"
PINS = ROOT / "environment.yml"
INSTALLER = "py-rattler==0.30.*"
WINDOWS = os.name == "nt"


def fingerprint() -> str:
    # An environment holds absolute paths, so a moved checkout needs a new one too.
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    return f"{zlib.crc32(recipe):08x}"


def pinned(section: str) -> list[str]:
    """The items of one list in environment.yml."""
    items, current = [], ""
    for raw in PINS.read_text(encoding="utf-8").splitlines():
        line = raw.partition("#")[0].strip()
        if line.endswith(":"):
            current = line.strip("- :")
        elif line.startswith("- ") and current == section:
            items.append(line[2:])
    return items


def install_pins() -> None:
    """Solve and install environment.yml. Runs in the installer's own virtual environment."""
    import asyncio
    import importlib

    rattler = importlib.import_module("rattler")

    async def install() -> None:
        records = await rattler.solve(
            pinned("channels"),
            pinned("dependencies"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, PREFIX, show_progress=sys.stderr.isatty())

    asyncio.run(install())


def environment() -> dict[str, str]:
    folders = ["", "Library/bin", "Scripts", "lib/R/bin/x64"] if WINDOWS else ["bin"]
    path = [*(str(PREFIX / folder) for folder in folders), os.environ.get("PATH", os.defpath)]
    variables = {**os.environ, "PATH": os.pathsep.join(path), "PYTHONNOUSERSITE": "1"}
    for foreign in ("PYTHONHOME", "R_HOME"):
        variables.pop(foreign, None)
    return variables


def build() -> None:
    import shutil
    import subprocess

    def step(*command: str | Path, env: dict[str, str] | None = None) -> None:
        words = [str(word) for word in command]
        if subprocess.run(words, cwd=ROOT, env=env, stdout=sys.stderr).returncode:
            sys.exit(f"run.py: could not build the environment. This failed: {' '.join(words)}")

    print(f"Building R, lme4 and rprof in {HOME} (once, about 2.5 GB)...", file=sys.stderr)
    shutil.rmtree(HOME, ignore_errors=True)
    installer = HOME / "installer" / ("Scripts/python.exe" if WINDOWS else "bin/python")
    python = PREFIX / ("python.exe" if WINDOWS else "bin/python")
    pip = ("-m", "pip", "install", "-qq", "--disable-pip-version-check")
    step(sys.executable, "-m", "venv", HOME / "installer")
    step(installer, *pip, INSTALLER)
    step(installer, "-c", "import run; run.install_pins()")
    step(python, *pip, "--no-deps", *pinned("pip"), env=environment())
    step(python, *pip, "--no-deps", "--no-build-isolation", "--editable", ROOT, env=environment())
    STAMP.write_text(fingerprint())


def main(command: list[str]) -> int:
    if not command or command[0] in ("-h", "--help"):
        print(__doc__)
        return 0 if command else 2
    if not STAMP.exists() or STAMP.read_text() != fingerprint():
        build()
    variables = environment()
    try:
        if WINDOWS:  # exec there does not wait for the command
            import shutil
            import subprocess

            program = shutil.which(command[0], path=variables["PATH"]) or command[0]
            return subprocess.run([program, *command[1:]], env=variables).returncode
        os.execvpe(command[0], command, variables)
    except OSError as error:
        print(f"run.py: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
