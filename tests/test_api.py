import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from helpers import KEYS, read
from hypothesis import given, settings
from hypothesis import strategies as st

import rprof


def test_importing_starts_nothing():
    code = """
import sys, psutil, rprof, rprof.cli
assert not {"pandas", "numpy", "matplotlib"} & set(sys.modules)
rprof.generate, rprof.simulate("tiny")
assert "rpy2" not in sys.modules and not psutil.Process().children()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_generate_writes_nothing_and_leaves_its_inputs_alone(tmp_path, monkeypatch, port, capfd):
    monkeypatch.chdir(tmp_path)
    data = port.train_data.copy()
    rprof.generate(data, port.channel_volumes, screen_rate=0.1)
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
    pd.testing.assert_frame_equal(data, port.train_data)


def test_the_api_and_the_command_agree(generated_once, port):
    result = rprof.generate(port.train_data, port.channel_volumes, pax_per_day=3, years=3)
    written = read(generated_once[0] / "output_data/profiles.csv")
    assert written.values.tolist() == result.profiles.values.tolist()


@settings(max_examples=6)
@given(st.integers(0, 2**32), st.booleans())
def test_row_order_and_splitting_change_nothing(port, seed, legacy):
    rng = np.random.default_rng(seed)
    whole = port.train_data.drop(columns=["svy", "svylkg"])
    counts = whole.columns.difference(KEYS)
    part = rng.binomial(whole[counts], 0.4)
    halves = [
        whole[KEYS].join(pd.DataFrame(c, columns=counts)) for c in (part, whole[counts] - part)
    ]
    split = pd.concat(halves).sample(frac=1, random_state=rng).astype({"flt": str})
    a, b = (
        rprof.generate(table, port.channel_volumes, screen_rate=0.1, legacy=legacy)
        for table in (whole, split)
    )
    pd.testing.assert_frame_equal(a.cohorts, b.cohorts, check_exact=True)


@settings(max_examples=8)
@given(
    st.integers(0, 1000), st.integers(2, 100), st.sampled_from(["approach_rate", "hit_rate", "ncr"])
)
def test_the_margins_floor_and_capacity_hold_on_any_port(seed, percent, metric):
    port = rprof.simulate("tiny", seed=seed)
    cohorts = rprof.generate(
        port.train_data, port.channel_volumes, screen_rate=percent / 100, metric=metric
    ).cohorts
    assert cohorts["screened"].sum() == pytest.approx(port.truth["true_screened"].sum(), rel=1e-10)
    np.testing.assert_allclose(cohorts["screened"] + cohorts["exited"], cohorts["total"])
    assert (cohorts["screened"] >= cohorts["szrscrn"]).all()
    assert 100 * (cohorts["total"] @ cohorts["screen"]) <= percent * cohorts["total"].sum()


def test_the_profile_finds_most_of_what_the_true_ranking_would():
    port = rprof.simulate("adelaide", seed=4)
    result = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)
    both = port.truth.merge(result.cohorts[[*KEYS, "screen"]]).sort_values("true_approach_rate")
    carriers = both["total"] * both["true_approach_rate"]
    best = carriers[both["total"].cumsum() > 0.9 * both["total"].sum()].sum()
    caught, at_random = carriers[both["screen"] == 1].sum(), 0.1 * carriers.sum()
    assert caught - at_random > 0.75 * (best - at_random)


def test_threads_can_share_r(port, result):
    def risk(_):
        return rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1).cohorts[
            "risk"
        ]

    with ThreadPoolExecutor(3) as pool:
        assert all(found.equals(result.cohorts["risk"]) for found in pool.map(risk, range(3)))


def test_a_code_that_pandas_took_for_missing_is_explained(port):
    data = port.train_data.astype({"origin": str})
    data.loc[7, "origin"] = None
    with pytest.raises(rprof.InputError, match=r"keep_default_na=False.*\n.*row 7: origin"):
        rprof.generate(data, port.channel_volumes, screen_rate=0.1)


def test_an_unknown_setting_suggests_the_nearest(port):
    with pytest.raises(rprof.SettingsError, match="Did you mean screen_rate"):
        rprof.generate(port.train_data, port.channel_volumes, screenrate=0.1)
