"""rprof against r_scripts/profile_generation.R, run afresh in plain R."""

import numpy as np
import pytest
from helpers import KEYS, read, read_json, run, run_r_script, with_gender_x, write_inputs

import rprof

FITTED = ["p_screen", "ncr", "leak_screen", "leak_exit", "screened", "approach_rate", "hit_rate"]


def unchanged(data):
    return data


def identical_flights(data):
    """Four copies of one flight, so that flights cannot differ."""
    one = data[data["flt"] == data.groupby("flt")["total"].sum().idxmax()]
    return one.loc[one.index.repeat(4)].assign(flt=["AA1", "AA2", "AA3", "AA4"] * len(one))


def no_leaks_after_screening(data):
    return data.assign(lkgscrn=0, svylkg=data["lkgexit"])


def no_surveys_of_one_flight(data):
    data = data.copy()
    surveys = ["svyexit", "svyscrn", "lkgexit", "lkgscrn", "svy", "svylkg"]
    data.loc[data["flt"] == "ZB101", surveys] = 0
    return data


def one_passenger_each(data):
    """Each cohort shrinks to one passenger, who keeps its rarest outcome."""
    flags = data[["szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit"]].clip(upper=1)
    flags.loc[flags["lkgexit"] == 1, ["svyscrn", "lkgscrn"]] = 0
    flags.loc[flags["svyscrn"] == 1, "svyexit"] = 0
    return data[KEYS].join(flags).assign(total=1)


def half_one_passenger(data):
    single = data["age"] % 2 == 0
    data = data.drop(columns=["svy", "svylkg"])
    data.loc[single] = one_passenger_each(data[single])[data.columns]
    return data


def untidy(data):
    """Padded codes, spelled-out genders, Namibia, and a cohort with nobody in it."""
    data = data.astype(dict.fromkeys(["flt", "origin", "gender"], str))
    data["flt"] = data["flt"].where(data.index % 2 == 0, data["flt"].str.replace("1", " 01", n=1))
    data["gender"] = data["gender"].replace({"F": "female", "M": "Male"})
    data["origin"] = data["origin"].replace({"XAB": "NA", "XAC": "nan", "XAD": "=1+1"})
    data.loc[len(data)] = ["QF8", "NA", "F", 30, *[0] * 8]
    return data


def case(name, change=unchanged, r=(), options=(), modes=("default", "legacy"), note=None):
    return [pytest.param(change, r, options, m, note, id=f"{name}-{m}") for m in modes]


GRID = [
    *case("approach-rate"),
    *case("hit-rate", r=["metric=hit_rate"], options=["--metric", "hit-rate"]),
    *case("ncr", r=["metric=ncr"], options=["--metric", "ncr"]),
    *case("observed", r=["found=observed"], options=["--found", "observed"]),
    *case("glm", r=["model=glm"], options=["--model", "glm"], note="are pooled"),
    *case("glm-x", with_gender_x, ["model=glm"], ["--model", "glm"], modes=["default"]),
    *case("fixed-visa", r=["fixed.terms=gender,age,visa"], options=["--add-fixed", "visa"]),
    *case("random-visa", r=["random.terms=flt,origin,visa"], options=["--add-random", "visa"]),
    *case("no-gender", r=["fixed.terms=age"], options=["--drop", "gender"]),
    *case("lme4-optimiser", options=["--optimizer", "lme4"]),
    *case("zero-variance", identical_flights, note="Final model: flt has a standard deviation of"),
    *case("no-leaks", no_leaks_after_screening, note="pooled rate"),
    *case("unsurveyed-flight", no_surveys_of_one_flight),
    *case("gender-x", with_gender_x, note="X"),
    *case("one-passenger", one_passenger_each, modes=["default"]),
    *case("half-one-passenger", half_one_passenger),
    *case("untidy", untidy),
]


@pytest.mark.parametrize(("change", "r_settings", "options", "mode", "note"), GRID)
def test_matches_tightly_converged_r(tmp_path, change, r_settings, options, mode, note):
    visa = "visa" in options
    port = rprof.simulate("tiny", seed=2, visa=visa)
    inputs = change(port.train_data), port.channel_volumes
    theirs, ours = (write_inputs(tmp_path / side, *inputs) for side in ("r", "rprof"))
    legacy = mode == "legacy"
    common = ["screen.rate=0.1", "convergence=tight", f"legacy={str(legacy).upper()}"]
    run_r_script(theirs, *common, *r_settings)
    run("generate", "-C", ours, "--screen-rate", 0.1, *options, *["--legacy"] * legacy)

    r, python = (read(side / "output_data/full_train_data.csv") for side in (theirs, ours))
    keys = [name for name in [*KEYS, "visa"] if name in r]
    r, python = (table.set_index(keys).sort_index() for table in (r, python))
    assert r.index.equals(python.index)
    assert list(r.columns) == list(python.columns)
    # In legacy mode gender X's true optimum is a risk of 0, and each optimiser stops on the way.
    vanishing = r.index.to_frame().eq("X").any(axis=1) & legacy
    assert (r["risk"][vanishing] < 1e-4).all()
    assert (python["risk"][vanishing] < 1e-6).all()
    np.testing.assert_allclose(python["risk"][~vanishing], r["risk"][~vanishing], rtol=2e-4)
    np.testing.assert_allclose(python[FITTED][~vanishing], r[FITTED][~vanishing], rtol=5e-4)

    record = read_json(ours / "output_data/run.json")
    clear = (r["risk"] / record["result"]["threshold"] - 1).abs() > 0.001
    assert python["screen"][clear].equals(r["screen"][clear])
    assert 0 < r["screen"][clear].sum() < clear.sum()
    warnings = " ".join(record["warnings"])
    assert "took over" not in warnings
    assert note is None or note in warnings
    assert "PASS" in run("parity", theirs).stdout


@pytest.mark.parametrize("size", ["tiny", "small"])
def test_matches_the_stock_script(tmp_path, size):
    port = rprof.simulate(size, seed=3)
    write_inputs(tmp_path, port.train_data, port.channel_volumes)
    run_r_script(tmp_path, "legacy=TRUE", "n.pax.toscreen=4")
    r = read(tmp_path / "output_data/full_train_data.csv")
    ours = rprof.generate(
        port.train_data, port.channel_volumes, pax_per_day=4, years=3, legacy=True
    )

    np.testing.assert_allclose(ours.cohorts["risk"], r["risk"], rtol=3e-3)
    clear = (r["risk"] / ours.threshold - 1).abs() > 0.01
    assert (ours.cohorts["screen"] == r["screen"])[clear].all()
    assert "PASS" in run("parity", tmp_path).stdout
