import numpy as np
import pytest
from helpers import run, snapshot
from scipy.special import logit

import rprof
from rprof.synthetic.sizes import WORLDS


@pytest.mark.parametrize("seed", [1, 2])
def test_sydney_matches_the_reports_tables(seed):
    port = rprof.simulate("sydney", seed=seed)
    data = port.train_data
    assert len(data) == pytest.approx(644_698, rel=0.01)
    assert data["total"].median() == 2
    assert (data["flt"].nunique(), data["origin"].nunique()) == (240, 200)
    totals = data[["total", "svy", "szrscrn"]].sum()
    np.testing.assert_allclose(totals, [24_741_827, 55_908, 55_134], rtol=0.02)
    exited = port.channel_volumes.set_index("Channel")["Volume"]["Exit"]
    assert exited / totals["total"] == pytest.approx(0.874, abs=0.002)


def test_the_counts_follow_the_truth():
    port = rprof.simulate("brisbane", seed=3)
    data, truth = port.train_data, port.truth
    for half in (truth["true_approach_rate"] > 0.02, truth["true_approach_rate"] <= 0.02):
        for found, expected in (
            (data["szrscrn"], truth["true_screened"] * truth["true_hit_rate"]),
            (data["lkgexit"], data["svyexit"] * truth["true_approach_rate"]),
        ):
            assert abs(found[half].sum() - expected[half].sum()) < 4 * expected[half].sum() ** 0.5


def test_the_seed_decides_the_port():
    first, again, other = (rprof.simulate("tiny", seed=seed).train_data for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_real_inputs_are_never_overwritten_by_accident(folder):
    before = snapshot(folder)
    assert "--overwrite" in run("simulate", "-C", folder, status=1).stderr
    assert snapshot(folder) == before


def test_the_worlds_differ_as_described():
    plain, uneven, curved = (rprof.simulate("small", world=x).truth for x in WORLDS[:3])
    assert uneven["true_approach_rate"].equals(plain["true_approach_rate"])
    assert (uneven["true_hit_rate"] / uneven["true_approach_rate"]).std() > 0.1
    shift = logit(curved["true_approach_rate"]) - logit(plain["true_approach_rate"])
    by_age = shift.groupby(plain["age"]).mean()
    assert by_age[22] > max(by_age[10], by_age[45]) + 0.4
