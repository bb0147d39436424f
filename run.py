#!/usr/bin/env python3
"""Run a command in rprof's own environment, building the environment first if need be.

    python3 run.py rprof demo
    python3 run.py pytest

On Windows, type py for python3. Needs only Python. R, lme4 and the rest come from conda-forge,
as pinned in environment.yml. The test tools are added when a command first needs them.
"""

from __future__ import annotations

import os
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".rprof-env"
WORK = HOME / "building"  # the installer and its downloads, until a build succeeds
PINS, TEST_PINS = ROOT / "environment.yml", ROOT / "environment-test.yml"
# No later package is chosen, so that installs made months apart are the same.
SOLVED_AS_OF = "2026-10-23T00:00:00+00:00"
INSTALLER = "py-rattler==0.30.2"
TEST_TOOLS, TEST_FOLDERS = ("pytest", "ruff", "mypy"), ("tests", "benchmarks", ".ci")
WINDOWS = sys.platform == "win32"
PIP = ("-m", "pip", "install", "-qq", "--disable-pip-version-check", "--no-cache-dir", "--no-deps")
IF_OFFLINE = """If it could not connect, set what your network needs, and run it again:
  HTTPS_PROXY                         your proxy
  CONDA_CHANNEL_ALIAS, PIP_INDEX_URL  your mirrors of conda-forge and PyPI
  SSL_CERT_FILE, PIP_CERT             your network's own certificate
See docs/installation.md."""


class BuildError(Exception):
    pass


def prefix() -> Path:
    """Each recipe has its own folder, so that a new one is built beside the one that works."""
    recipe = b"".join(path.read_bytes() for path in (PINS, TEST_PINS, ROOT / "pyproject.toml"))
    # An environment holds absolute paths, so a moved checkout needs a new one too.
    return HOME / f"{zlib.crc32(recipe + os.fsencode(ROOT) + SOLVED_AS_OF.encode()):08x}"


def stamp(pins: Path) -> Path:
    return prefix() / f"{pins.name}.installed"


def pinned(pins: Path, section: str, system: str = sys.platform) -> list[str]:
    """The items of one list, less those that a comment such as `# [win]` gives to other systems."""
    here = {"win32": ["[win]"], "linux": ["[linux]", "[unix]"]}.get(system, ["[unix]"])
    items, current = [], ""
    for raw in pins.read_text(encoding="utf-8").splitlines():
        line, _, comment = (part.strip() for part in raw.partition("#"))
        if line.endswith(":"):
            current = line.strip("- :")
        elif line.startswith("- ") and current == section:
            items += [line[2:]] if comment in here or not comment.startswith("[") else []
    return items


def install_pins(pins: Path) -> None:
    """Add conda-forge's packages, changing none that is there. Runs in the installer's Python."""
    import asyncio
    import importlib
    from datetime import datetime

    rattler = importlib.import_module("rattler")

    async def install() -> None:
        mirror = os.environ.get("CONDA_CHANNEL_ALIAS")
        place = rattler.ChannelConfig(mirror.rstrip("/") + "/") if mirror else None
        client = rattler.Client.default_client()
        present = [rattler.PrefixRecord.from_path(x) for x in prefix().glob("conda-meta/*.json")]
        records = await rattler.solve(
            [rattler.Channel(name, place) for name in pinned(PINS, "channels")],
            [*pinned(PINS, "dependencies"), *pinned(pins, "dependencies")],
            gateway=rattler.Gateway(WORK / "index", client=client),
            pinned_packages=present,
            virtual_packages=rattler.VirtualPackage.detect(),
            exclude_newer=datetime.fromisoformat(SOLVED_AS_OF),
            timestamp_policy="allow-missing",  # as the oldest packages' are
        )
        await rattler.install(
            records, prefix(), WORK / "packages", client=client, show_progress=sys.stderr.isatty()
        )

    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors have no base class of their own
        sys.exit(str(error))


def environment() -> dict[str, str]:
    home = prefix()
    folders = ["", "Library/bin", "Scripts", "lib/R/bin/x64"] if WINDOWS else ["bin"]
    path = [*(str(home / folder) for folder in folders), os.environ.get("PATH", os.defpath)]
    # Without its compiled files, Python would take twice as long to start each command.
    unwanted = ("PYTHONHOME", "R_HOME", "PYTHONDONTWRITEBYTECODE")
    return {name: x for name, x in os.environ.items() if name not in unwanted} | {
        "PATH": os.pathsep.join(path),
        "PYTHONNOUSERSITE": "1",
        "MPLCONFIGDIR": str(home / "matplotlib"),
        # For rprof.R, which must still find rprof once this environment has been replaced.
        "RPROF_LAUNCHER": os.pathsep.join([sys.executable, str(ROOT / "run.py")]),
    }


def step(purpose: str, *command: str | Path, env: dict[str, str] | None = None) -> None:
    import subprocess

    if subprocess.run([str(x) for x in command], cwd=ROOT, env=env, stdout=sys.stderr).returncode:
        raise BuildError(purpose)


def build(wanted: list[Path]) -> None:
    import shutil

    if PINS in wanted:
        shutil.rmtree(prefix(), ignore_errors=True)  # what an unfinished build left
    installer = WORK / "installer" / ("Scripts/python.exe" if WINDOWS else "bin/python")
    python = prefix() / ("python.exe" if WINDOWS else "bin/python")
    step("make a virtual environment", sys.executable, "-m", "venv", "--clear", WORK / "installer")
    step("download the installer", installer, *PIP, INSTALLER)
    for pins in wanted:
        what = "R, lme4 and rprof" if pins == PINS else "the test tools"
        print(f"Installing {what} in {HOME}. This is done once...", file=sys.stderr)
        code = f"import run; run.install_pins(run.ROOT / {pins.name!r})"
        step(f"install {what}", installer, "-c", code)
        step(f"install {what}", python, *PIP, *pinned(pins, "pip"), env=environment())
        if pins == PINS:
            itself = ("--no-build-isolation", "--editable", ROOT)
            step("install rprof", python, *PIP, *itself, env=environment())
        stamp(pins).touch()
    for other in HOME.iterdir():
        if other != prefix():
            shutil.rmtree(other, ignore_errors=True)


def needs_test_tools(command: list[str]) -> bool:
    folders = [ROOT / name for name in TEST_FOLDERS]
    return command[0] != "rprof" and any(
        word in TEST_TOOLS or any(x in (Path.cwd() / word).parents for x in folders)
        for word in command
    )


def hand_over(command: list[str], variables: dict[str, str]) -> int:
    if not WINDOWS:
        os.execvpe(command[0], command, variables)
    # There exec does not wait for the command.
    import ctypes
    import shutil
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and must tidy up
    program = shutil.which(command[0], path=variables["PATH"]) or command[0]
    status = subprocess.run([program, *command[1:]], env=variables).returncode
    return ctypes.c_int32(status).value  # a crash's status is too large for sys.exit


def main(command: list[str]) -> int:
    if not command or command[0] in ("-h", "--help"):
        print(__doc__)
        return 0 if command else 2
    needed = [PINS, TEST_PINS] if needs_test_tools(command) else [PINS]
    try:
        if wanted := [pins for pins in needed if not stamp(pins).exists()]:
            build(wanted)
    except BuildError as error:
        print(f"run.py could not {error}. What was installed before is kept.", file=sys.stderr)
        print(IF_OFFLINE, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    try:
        return hand_over(command, environment())
    except OSError as error:
        print(f"run.py: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
