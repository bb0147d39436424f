"""The pins, the lock file and the direction of imports stay as documented."""

import json

from helpers import ROOT, rscript


def test_renv_lock_records_the_installed_r_packages():
    lock = json.loads((ROOT / "renv.lock").read_text())
    locked = {name: entry["Version"] for name, entry in lock["Packages"].items()}
    names = ", ".join(f"'{name}'" for name in locked)
    code = f"cat(format(getRversion()), sapply(c({names}), packageDescription, fields = 'Version'))"
    assert rscript("-e", code).split() == [lock["R"]["Version"], *locked.values()]
    assert {"ggplot2", "lme4", "Matrix", "minqa", "lattice"} <= locked.keys()
