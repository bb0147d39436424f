"""Both sides against R's stored outputs, so that an upgrade cannot move them together."""

import shutil

import numpy as np
import pytest
from helpers import FROZEN, read, run_r_script

import rprof

RATES = ["p_screen", "screened", "ncr", "leak_screen", "leak_exit", "approach_rate", "hit_rate"]


@pytest.mark.parametrize(
    ("name", "tolerance"), [("default", 1e-4), ("legacy", 1e-4), ("stock", 3e-3)]
)
def test_rprof_matches_the_frozen_outputs(name, tolerance):
    inputs = (read(FROZEN / "input_data" / file) for file in ("train_data.csv", "MAPS_totals.csv"))
    ours = rprof.generate(*inputs, pax_per_day=15, years=3, legacy=name != "default").cohorts
    frozen = read(FROZEN / name / "full_train_data.csv")
    np.testing.assert_allclose(ours["risk"], frozen["risk"], rtol=tolerance)
    assert (ours["screen"] == frozen["screen"]).all()
    if name != "stock":
        np.testing.assert_allclose(ours[RATES], frozen[RATES], rtol=1e-4)


@pytest.mark.parametrize("name", ["default", "legacy"])
def test_the_r_script_still_gives_the_frozen_outputs(tmp_path, name):
    shutil.copytree(FROZEN / "input_data", tmp_path / "input_data")
    legacy = str(name == "legacy").upper()
    run_r_script(tmp_path, "n.pax.toscreen=15", "convergence=tight", f"legacy={legacy}")
    now, frozen = (
        read(f / "full_train_data.csv") for f in (tmp_path / "output_data", FROZEN / name)
    )
    np.testing.assert_allclose(now[[*RATES, "risk"]], frozen[[*RATES, "risk"]], rtol=1e-4)
    assert now["screen"].equals(frozen["screen"])
