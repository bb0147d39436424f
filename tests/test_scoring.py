"""`score`, `explain` and `rules`, with models from rprof and from R."""

import itertools
import json
import math
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import KEYS, ROOT, r_numbers, read, rscript, run, run_r_script, write_inputs
from scipy.special import expit, logit

import rprof

VARIANTS = {
    "glmer": {},
    "glm": {"model": "glm"},
    "fixed visa": {"add_fixed": ["visa"]},
    "random visa, no age": {"add_random": ["visa"], "drop": ["age"]},
}
FORMATS = ROOT / "tests" / "formats"


@pytest.fixture(scope="module")
def visa_port():
    return rprof.simulate("tiny", seed=5, visa=True)


@pytest.fixture(scope="module", params=VARIANTS)
def saved(request, tmp_path_factory, visa_port):
    inputs = visa_port.train_data, visa_port.channel_volumes
    folder = write_inputs(tmp_path_factory.mktemp("saved"), *inputs)
    rprof.save(rprof.generate(*inputs, screen_rate=0.2, years=3, **VARIANTS[request.param]), folder)
    return folder


@pytest.fixture(scope="module")
def everyone(visa_port):
    """Every combination of levels, with an unseen one of each kind, at every age."""
    levels = [
        [*visa_port.train_data[x].unique(), "NEW1"] for x in ("flt", "origin", "gender", "visa")
    ]
    rows = itertools.product(*levels, range(121))
    return pd.DataFrame(rows, columns=["flt", "origin", "gender", "visa", "age"])


@pytest.fixture(scope="module")
def profile(visa_port):
    return rprof.generate(visa_port.train_data, visa_port.channel_volumes, screen_rate=0.2).profile


def test_score_equals_rs_predict(saved, everyone):
    profile = rprof.load_profile(saved)
    fixed = [t.name for t in profile.categories if t.kind == "fixed" or profile.model == "glm"]
    arrivals = everyone[(everyone[fixed] != "NEW1").all(axis=1) & (everyone["age"] % 30 == 0)]
    arrivals.to_csv(saved / "arrivals.csv", index=False)
    run("score", saved / "arrivals.csv", "-C", saved)
    in_r = r_numbers(
        """load('models/glm_approach_rate.Rdata');
        predict(glm.approach.rate, read.csv('arrivals.csv'),
          type = 'response', allow.new.levels = TRUE)""",
        cwd=saved,
    )
    np.testing.assert_allclose(read(saved / "output_data/scores.csv")["risk"], in_r, rtol=1e-9)


def test_scoring_the_training_data_gives_generates_decisions(saved):
    cohorts = read(saved / "output_data/full_train_data.csv")
    scored = rprof.score(rprof.load_profile(saved), cohorts)
    assert (scored["screen"] == cohorts["screen"]).all()
    assert (scored["unseen"] == "").all()


@pytest.mark.parametrize("policy", ["neutral", "averse", "screen"])
def test_a_matcher_that_reads_only_the_rules_agrees_with_score(saved, everyone, policy):
    run("rules", "-C", saved, "--unseen", policy)
    rules, levels = (read(saved / f"output_data/screening_{x}.csv") for x in ("rules", "levels"))
    keys = everyone[list(rules.columns[:-3])].copy()
    for name, known in levels.groupby("characteristic")["level"]:
        keys[name] = keys[name].where(keys[name].isin(known), "(unseen)")
    matches = keys.assign(years=everyone["age"]).reset_index().merge(rules)
    listed = matches.loc[matches["years"].between(matches["age_from"], matches["age_to"]), "index"]

    scored = rprof.score(rprof.load_profile(saved), everyone, unseen=policy)
    assert sorted(listed) == scored.index[scored["screen"] == 1].tolist()
    assert 0 < len(listed) < len(everyone)


@pytest.mark.parametrize("policy", ["neutral", "averse", "screen"])
def test_the_parts_of_an_explanation_multiply_to_the_score(saved, everyone, policy):
    profile = rprof.load_profile(saved)
    passengers = everyone.sample(12, random_state=1).astype({"age": object})
    passengers.iloc[0, -1] = ""
    for _, row in rprof.score(profile, passengers, unseen=policy).iterrows():
        why = rprof.explain(profile, row, unseen=policy)
        odds = why.baseline_odds * why.parts["multiplier"].prod()
        assert odds == pytest.approx(row["risk"] / (1 - row["risk"]), rel=1e-12)
        assert why.screen == row["screen"]


def test_rs_saved_model_gives_the_same_profile(saved, everyone):
    from_json, from_r = (
        rprof.score(rprof.load_profile(saved / "models" / name), everyone, unseen="averse")
        for name in ("profile.json", "glm_approach_rate.Rdata")
    )
    del from_json["profile"], from_r["profile"]  # R's file holds no settings, so its id differs
    pd.testing.assert_frame_equal(from_json, from_r, rtol=1e-9)


def test_the_unseen_policies(profile, visa_port):
    terms = {term.name: term for term in profile.terms}
    known = {"flt": "ZA101", "origin": "XAA", "gender": "F", "age": 30}
    table = pd.DataFrame(
        [known, known | {"flt": "QF1"}, known | {"gender": "X"}, known | {"gender": "M"}]
    )
    neutral, averse, always = (
        rprof.score(profile, table, unseen=policy, averse_sd=2)
        for policy in ("neutral", "averse", "screen")
    )
    seen, new_flight, gender_x, male = logit(neutral["risk"])
    male_share = np.average(
        visa_port.train_data["gender"] == "M", weights=visa_port.train_data["total"]
    )
    assert new_flight == pytest.approx(seen - terms["flt"].levels["ZA101"].effect)
    assert gender_x == pytest.approx(seen + male_share * (male - seen))
    np.testing.assert_allclose(
        logit(averse["risk"]) - logit(neutral["risk"]), [0, 2 * terms["flt"].sd, 0, 0], atol=1e-12
    )
    assert (always["screen"] - neutral["screen"]).tolist() == [0, 1, 0, 0]
    assert neutral["unseen"].tolist() == ["", "flt unseen", "gender unseen", ""]


def test_blank_and_impossible_cells_are_flagged_and_the_rest_is_kept(generated, port):
    (generated / "list.csv").write_text(
        "Name,Flight,Citizenship,Sex,Age,Name,risk\n"
        "Total,za 101,xaa,Female,30,007,old\n"
        '"Lee, A",,NA,F,,-5,old\n'
        "=1+1,ZA101,XAA,F,999,,old\n"
        "Zoë,ZA101,XAA,,thirty,1.50,old\n",
        encoding="utf-8",
    )
    printed = run(
        "score", generated / "list.csv", "-C", generated, "--output", generated / "out.csv"
    )
    header, *lines = (generated / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header == "Name,Flight,Citizenship,Sex,Age,Name,risk,screen,unseen,profile,decided_by"
    assert [line.rsplit(",", 5)[::3] for line in lines] == [
        ["Total,za 101,xaa,Female,30,007", ""],
        ['"Lee, A",,NA,F,,-5', "flt blank; origin unseen; age blank"],
        ["'=1+1,ZA101,XAA,F,999,", "age impossible"],
        ["Zoë,ZA101,XAA,,thirty,1.50", "gender blank; age impossible"],
    ]
    assert "3 rows are flagged" in printed.stdout
    mean_age = np.average(port.train_data["age"], weights=port.train_data["total"])
    at_mean = pd.DataFrame([["ZA101", "XAA", "F", mean_age]], columns=KEYS)
    expected = rprof.score(rprof.load_profile(generated), at_mean)["risk"][0]
    assert read(generated / "out.csv")["risk"][2] == pytest.approx(expected)


def test_the_api_keeps_every_row_and_the_index(profile):
    table = pd.DataFrame([["ZA101", "XAA", "F", 30], [None] * 4], columns=KEYS, index=["b", "b"])
    scored = rprof.score(profile, table)
    pd.testing.assert_frame_equal(scored[KEYS], table)
    assert scored["unseen"].tolist() == ["", "flt blank; origin blank; gender blank; age blank"]
    assert rprof.score(profile, table[:0]).empty


def test_score_and_explain_do_not_start_r(generated):
    code = """
import sys
from rprof.cli import cli
cli(["score", "input_data/train_data.csv"], standalone_mode=False)
cli("explain --flt ZA101 --origin XAA --gender F --age 30".split(), standalone_mode=False)
assert "rprof.models.rbridge.session" not in sys.modules
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=generated, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    flight = read(generated / "input_data/train_data.csv").query("flt == 'ZA101'")
    counts = " ".join(f"{flight[x].sum():,}" for x in ("total", "szrscrn", "svy", "svylkg"))
    assert counts in " ".join(done.stdout.split())
    assert "SCREEN: the risk is" in done.stdout


@pytest.mark.parametrize("model", ["glmer", "glm"])
def test_a_newer_model_from_the_r_script_replaces_a_stale_profile(generated, model):
    stale = (generated / "models/profile.json").read_bytes()
    run_r_script(generated, "screen.rate=0.3", "metric=ncr", f"model={model}")
    (generated / "models/profile.json").write_bytes(stale)
    run("score", generated / "output_data/full_train_data.csv", "-C", generated)
    r, ours = (
        read(generated / f"output_data/{name}.csv") for name in ("full_train_data", "scores")
    )
    np.testing.assert_allclose(ours["risk"], r["risk"], rtol=1e-9)
    assert ours["screen"].equals(r["screen"])


def fit_in_r(folder, formula, before=""):
    (folder / "models").mkdir()
    code = f"""d <- read.csv('input_data/train_data.csv'); {before}
    m <- lme4::glmer({formula}, d, binomial, nAGQ = 0);
    save(m, file = 'models/glm_approach_rate.Rdata');
    cat(sprintf('%.17g', fitted(m)))"""
    return [float(word) for word in rscript("-e", code, cwd=folder).split()]


def test_someone_elses_model_needs_a_capacity(folder):
    formula = "cbind(szrscrn, total - szrscrn) ~ age + gender + (1 | origin) + (1 | flt)"
    fitted = fit_in_r(folder, formula, "options(contrasts = c('contr.sum', 'contr.poly'));")
    command = ["score", folder / "input_data/train_data.csv", "-C", folder]
    assert "holds no threshold" in run(*command, status=1).stderr
    run(*command, "--screen-rate", 0.25)
    scored = read(folder / "output_data/scores.csv")
    np.testing.assert_allclose(scored["risk"], fitted, rtol=1e-9)
    assert 0.24 < np.average(scored["screen"], weights=scored["total"]) <= 0.25


@pytest.mark.parametrize(
    "terms", ["age * gender + (1 | flt)", "log(age) + (1 | flt)", "(age | flt)"]
)
def test_a_model_that_is_not_a_sum_of_columns_is_refused(folder, terms):
    fit_in_r(folder, f"cbind(szrscrn, total - szrscrn) ~ {terms}")
    assert "only plain columns" in run("rules", "-C", folder, status=1).stderr


def damage(change):
    def apply(text):
        change(document := json.loads(text))
        return json.dumps(document)

    return apply


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:500], "is damaged"),
        (lambda _: "[]", "is damaged"),
        (damage(lambda d: d.pop("intercept")), "'intercept' is missing"),
        (damage(lambda d: d.update(threshold=math.nan)), "is damaged"),
        (damage(lambda d: d["terms"][0]["levels"]["ZA101"].update(effect="big")), "is damaged"),
        (damage(lambda d: d.update(format_version=3)), "format 3, which needs a later release"),
    ],
)
def test_a_damaged_or_later_profile_is_refused(generated, change, message):
    path = generated / "models/profile.json"
    path.write_text(change(path.read_text()))
    printed = run("rules", "-C", generated, status=1).stderr
    assert str(path) in printed
    assert message in printed


def test_files_in_format_1_still_open(tmp_path):
    folder = shutil.copytree(FORMATS / "1", tmp_path / "port")
    saved = json.loads((folder / "models/profile.json").read_text())
    flt, origin, gender, age = saved["terms"]
    effects = [
        term["levels"][x]["effect"] for term, x in ((flt, "ZA101"), (origin, "XAB"), (gender, "M"))
    ]
    passenger = pd.DataFrame([["ZA101", "XAB", "M", 40]], columns=KEYS)
    risk = rprof.score(rprof.load_profile(folder), passenger)["risk"][0]
    assert risk == pytest.approx(expit(saved["intercept"] + sum(effects) + 40 * age["slope"]))
    # Its rprof.toml asks for the screen policy.
    printed = run(
        "explain", "-C", folder, "--flt=QF1", "--origin=XAA", "--gender=F", "--age=1"
    ).stdout
    assert "The profile screens everyone" in " ".join(printed.split())


def test_comparing_two_profiles(generated, port, tmp_path):
    old = shutil.copytree(generated, tmp_path / "old")
    run("generate", "-C", generated, "--screen-rate", 0.15, "--metric", "ncr", "--years", 3)
    for source, days in (("train_data", 1095), ("vol_data", 365)):
        table = getattr(port, source)
        table.to_csv(generated / f"input_data/{source}.csv")
        printed = run("rules", "-C", generated, "--compare", old).stdout
        before, after = (
            rprof.score(rprof.load_profile(x), table)["screen"] for x in (old, generated)
        )
        daily = table.rename(columns=str.lower)["total"] / days
        changes = read(generated / "output_data/rule_changes.csv")
        moved = changes.groupby("change")["passengers_per_day"].sum()
        assert moved.tolist() == pytest.approx(
            [daily[after > before].sum(), daily[after < before].sum()]
        )
        assert f"from {daily @ before:.1f} to {daily @ after:.1f} passengers" in printed

    ends = pd.concat([changes.assign(age=changes[end]) for end in ("age_from", "age_to")])
    before, after = (rprof.score(rprof.load_profile(x), ends)["screen"] for x in (old, generated))
    assert (after - before).tolist() == ends["change"].map({"enters": 1, "leaves": -1}).tolist()


def test_an_added_number_scores_but_has_no_static_list(port):
    data = port.train_data.assign(bags=port.train_data.index % 3)
    result = rprof.generate(data, port.channel_volumes, screen_rate=0.1, add_numeric=["bags"])
    np.testing.assert_allclose(
        rprof.score(result.profile, result.cohorts)["risk"], result.cohorts["risk"]
    )
    with pytest.raises(rprof.SettingsError, match="slope for bags"):
        rprof.rules(result.profile)
