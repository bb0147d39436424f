"""The environment that R starts in, sealed against the user's R settings and locale."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

HOW_TO_GET_R = (
    "Run rprof through `python3 run.py rprof ...`, which installs R and lme4 for you. "
    "To use your own R (4.2 or later), put it on PATH or set R_HOME, "
    'and run install.packages("lme4") in it.'
)
FOR_AN_OLD_R = 'Run: pip install "rpy2-rinterface<3.6.6"'
# An R session sets these for its children, and they would mislead any other R.
OF_ANOTHER_R = ("R_LIBS", "R_LIBS_SITE", "R_SHARE_DIR", "R_INCLUDE_DIR", "R_DOC_DIR", "R_ARCH")


class Choice(NamedTuple):
    """Which R to start, and with which packages."""

    home: Path | None  # or rpy2 finds it
    why: str
    bundled: bool  # by run.py
    sealed: bool  # so the libraries that variables name are left out
    renv: Path | None  # a project's renv/library


def choose_r(folder: Path) -> Choice:
    """For work in `folder`."""
    prefix, named = Path(sys.prefix), os.environ.get("R_HOME")
    home, renv = prefix / "lib/R", _renv_library(folder)
    if prefix.parent.name == ".rprof-env":
        return Choice(home, "run.py installed it", True, True, renv)
    if any(prefix.glob("conda-meta/r-base-*.json")):  # conda's rpy2 works with no other
        another = bool(named) and Path(str(named)).resolve() != home.resolve()
        return Choice(home, "it is in Python's conda environment", False, another, renv)
    if named:
        return Choice(None, "R_HOME names it", False, False, renv)
    listed = sys.platform == "win32" and not shutil.which("R")
    return Choice(None, "the registry names it" if listed else "it is on PATH", False, False, renv)


def _renv_library(folder: Path) -> Path | None:
    """The folder's own project comes first, then the one that the user is working in."""
    starts = (folder.resolve(), Path.cwd())
    libraries = (x / "renv/library" for start in starts for x in (start, *start.parents))
    return next(filter(os.path.isdir, libraries), None)


def worker_environment(scratch: Path, choice: Choice) -> dict[str, str]:
    variables = dict(os.environ)
    if choice.home:
        variables["R_HOME"] = str(choice.home)
    if choice.home and choice.sealed:
        for name in OF_ANOTHER_R:
            variables.pop(name, None)
        variables["R_LIBS_USER"] = str(choice.home / "library")
    if given := variables.get("R_LIBS"):  # R starts in another folder
        variables["R_LIBS"] = os.pathsep.join(map(os.path.abspath, given.split(os.pathsep)))
    if choice.renv:
        # R fills in its version and platform, so it never takes packages built for another.
        # Since R 4.4, renv has a folder for each operating system above those.
        tops = [choice.renv, *sorted(choice.renv.iterdir())]
        libraries = [str(top).replace("%", "%%") + "/R-%v/%p" for top in tops]
        others = [variables.pop("R_LIBS", ""), variables.get("R_LIBS_USER", "%U")]
        variables["R_LIBS_USER"] = os.pathsep.join(filter(None, libraries + others))
    start_up_files = ("R_PROFILE", "R_PROFILE_USER", "R_ENVIRON", "R_ENVIRON_USER")
    return variables | {
        # --vanilla does not reach the Rscript calls that rpy2 makes as it starts.
        **dict.fromkeys(start_up_files, os.devnull),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
        "LC_ALL": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
        "LANGUAGE": "en",
        "PYTHONUTF8": "1",  # rpy2 reads what R writes in Python's default encoding
        # The rest is for speed. Python has the other core, and each function runs too few
        # times to repay compiling.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "R_DEFAULT_PACKAGES": "utils",
        "R_ENABLE_JIT": "0",
        # Growing its heap from the usual size costs R half as much time again at a large port,
        # about a second, and Python waits for it. Starting with room costs 90 MB.
        "R_NSIZE": "3M",
        "R_VSIZE": "300M",
    }


def windows_path(r_home: str) -> str:
    """Where Windows must look for the DLLs of R and its packages, and nowhere else.

    rpy2 runs `R CMD config`, and survives its failing only if there is no sh.exe, such as Git's.
    """
    folders = [Path(r_home, "bin/x64"), Path(r_home, "bin"), Path(sys.prefix, "Library/bin")]
    folders += [Path(sys.prefix), Path(os.environ["SYSTEMROOT"], "System32")]
    return os.pathsep.join(map(str, folders))
