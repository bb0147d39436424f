"""The environment that R starts in, sealed against the user's R settings and locale."""

import os
import sys
from pathlib import Path

HOW_TO_GET_R = (
    "Run rprof through `python3 run.py rprof ...`, which installs R and lme4 for you. "
    "To use your own R (4.2 or later), put it on PATH or set R_HOME, "
    'and run install.packages("lme4") in it.'
)
FOR_AN_OLD_R = 'Run: pip install "rpy2-rinterface<3.6.6"'


def bundled_r_home() -> Path | None:
    """The R that was installed beside this Python, if there is one."""
    home = Path(sys.prefix, "lib", "R")
    return home if home.is_dir() else None


def worker_environment(scratch: Path) -> dict[str, str]:
    variables = dict(os.environ)
    if home := bundled_r_home():
        # Packages built for another R would crash this one.
        for name in ("R_LIBS", "R_LIBS_SITE"):
            variables.pop(name, None)
        variables |= {"R_HOME": str(home), "R_LIBS_USER": str(home / "library")}
    start_up_files = ("R_PROFILE", "R_PROFILE_USER", "R_ENVIRON", "R_ENVIRON_USER")
    return variables | {
        # --vanilla does not reach the Rscript calls that rpy2 makes as it starts.
        **dict.fromkeys(start_up_files, os.devnull),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
        "LC_ALL": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
        "LANGUAGE": "en",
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
