"""What `rprof generate` prints and writes."""

import hashlib

import numpy as np
import pytest
from helpers import KEYS, r_numbers, read, read_json, run, run_r_script, with_gender_x, write_inputs
from pypdf import PdfReader
from scipy.special import expit

import rprof

OUTPUTS = {
    "output_data/records/generate.json",
    "output_data/full_train_data.csv",
    "output_data/profiles.csv",
    "output_data/fixed_effects.csv",
    "output_data/random_effects.csv",
    "output_data/run.json",
    "models/profile.json",
    "models/glm_approach_rate.Rdata",
    "plots/randomeffects_screeningmod.pdf",
    "plots/randomeffects_apprmod.pdf",
}
LOAD = """load('models/glm_approach_rate.Rdata'); m <- glm.approach.rate;
    d <- read.csv('output_data/full_train_data.csv', na.strings = '');"""


def files_in(folder):
    paths = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    return {path for path in paths if not path.startswith("input_data")}


def risk_from_profile(folder, cohorts):
    profile = read_json(folder / "models/profile.json")
    log_odds = profile["intercept"]
    for term in profile["terms"]:
        column = cohorts[term["name"]]
        if term["kind"] == "numeric":
            log_odds += term["slope"] * column
        else:
            log_odds += column.map({code: x["effect"] for code, x in term["levels"].items()})
    return expit(log_odds), profile["threshold"]


def test_writes_every_file_and_nothing_else(generated):
    assert files_in(generated) == OUTPUTS


def test_profiles_are_ranked_and_fit_the_capacity(generated):
    profiles = read(generated / "output_data/profiles.csv")
    assert list(profiles) == [*KEYS, "total", "risk", "screen"]
    assert profiles["risk"].is_monotonic_decreasing
    assert profiles["screen"].is_monotonic_decreasing
    passengers, last = profiles["total"].cumsum(), profiles["screen"].sum() - 1
    assert passengers[last] <= 3 * 365 * 3 < passengers[last + 1]


def test_the_console_tells_the_story(generated_once):
    folder, printed = generated_once
    profiles = read(folder / "output_data/profiles.csv")
    screened = profiles[profiles["screen"] == 1]
    capture = (screened["total"] @ screened["risk"]) / (profiles["total"] @ profiles["risk"])
    text = " ".join(printed.stdout.split())
    assert text.count("Estimate Std. Error z value Pr(>|z|)") == 5
    assert f"{screened['total'].sum() / 1095:.1f} passengers a day" in text
    assert f"Expected to be caught: {capture:.1%}" in text
    assert f"flight {screened.groupby('flt')['total'].sum().idxmax()} " in text
    assert "Step 9" in printed.stderr


def test_the_run_record_identifies_the_run(generated):
    record = read_json(generated / "output_data/run.json")
    digest = hashlib.sha256((generated / "input_data/train_data.csv").read_bytes()).hexdigest()
    assert record["inputs"][0]["sha256"] == digest
    assert record["settings"]["pax_per_day"] == 3
    assert {"R", "lme4", "rprof"} <= record["versions"].keys()
    assert list(record["models"]) == ["p_screen", "ncr", "leak_screen", "leak_exit", "risk"]
    assert all(seconds >= 0 for seconds in record["timings"].values())


def test_the_saved_model_is_a_working_glmermod(generated):
    values = r_numbers(
        f"""{LOAD} stopifnot(is(m, 'glmerMod'), nobs(m) == nrow(d));
        invisible(capture.output(print(summary(m))));
        flt <- ranef(m)$flt;
        c(coef(summary(m))[, 1:2], flt[[1]], sqrt(attr(flt, 'postVar')), fitted(m), weights(m))""",
        cwd=generated,
    )
    fixed = read(generated / "output_data/fixed_effects.csv").query("model == 'risk'")
    random = read(generated / "output_data/random_effects.csv")
    flights = random.query("model == 'risk' and characteristic == 'flt'")
    cohorts = read(generated / "output_data/full_train_data.csv")
    columns = [fixed["estimate"], fixed["std_error"], flights["estimate"], flights["std_error"]]
    expected = np.concatenate([*columns, cohorts["risk"], cohorts["total"]])
    np.testing.assert_allclose(values, expected, rtol=1e-7)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--legacy"],
        ["--model", "glm"],
        ["--add-random", "visa class"],
        ["--add-fixed", "visa class"],
    ],
    ids=" ".join,
)
def test_r_and_profile_json_both_reproduce_the_risks(tmp_path, options):
    port = rprof.simulate("tiny", seed=2, visa=True)
    data = with_gender_x(port.train_data.rename(columns={"visa": "visa class"}))
    write_inputs(tmp_path, data, port.channel_volumes)
    run("generate", "-C", tmp_path, "--screen-rate", 0.1, *options)
    cohorts = read(tmp_path / "output_data/full_train_data.csv")
    in_r = r_numbers(f"{LOAD} predict(m, d, type = 'response')", cwd=tmp_path)
    np.testing.assert_allclose(in_r, cohorts["risk"], rtol=1e-9, atol=1e-15)
    risk, threshold = risk_from_profile(tmp_path, cohorts)
    np.testing.assert_allclose(risk, cohorts["risk"], rtol=1e-12)
    assert ((risk > threshold) == cohorts["screen"]).all()


def test_unseen_levels_have_their_effects_in_the_profile(generated):
    terms = {term["name"]: term for term in read_json(generated / "models/profile.json")["terms"]}
    cohorts = read(generated / "output_data/full_train_data.csv")
    male_share = cohorts.query("gender == 'M'")["total"].sum() / cohorts["total"].sum()
    assert terms["flt"]["unseen_effect"] == 0
    assert terms["gender"]["unseen_effect"] == pytest.approx(
        male_share * terms["gender"]["levels"]["M"]["effect"]
    )


def test_the_plots_name_all_240_flights_in_order():
    import io

    import pandas as pd

    from rprof.commands.generate.figures import draw_random_effects
    from rprof.figures.artist import arrays_of

    estimate = np.linspace(-1, 1, 240)
    effects = pd.DataFrame({"level": [f"QF{n}" for n in range(240)], "estimate": estimate}).assign(
        characteristic="flt", sd=0.5, lower=estimate - 0.1, upper=estimate + 0.1
    )
    pages = PdfReader(io.BytesIO(draw_random_effects(arrays_of(effects), "Title", "Caption"))).pages
    words = " ".join(page.extract_text() for page in pages).split()
    assert len(pages) == 2
    assert [word for word in words if word.startswith("QF")] == list(effects["level"])[::-1]


def test_text_stays_text_everywhere(tmp_path, port):
    hostile = {
        "XAA": "=1+1",
        "XAB": "NA",
        "XAC": "NAN",
        "XAD": '");STOP("X',
        "XAE": "$\\FOO$",
        "XAF": "CÔTE",
    }
    data = port.train_data.assign(origin=port.train_data["origin"].astype(str).replace(hostile))
    write_inputs(tmp_path, data, port.channel_volumes)
    run("generate", "-C", tmp_path, "--screen-rate", 0.1)
    first = read(tmp_path / "output_data/full_train_data.csv")
    assert {"'=1+1", "NA", "NAN", '");STOP("X', "CÔTE"} <= set(first["origin"])
    assert (
        "$\\FOO$" in PdfReader(tmp_path / "plots/randomeffects_apprmod.pdf").pages[1].extract_text()
    )
    assert r_numbers(f"{LOAD} sum(c('=1+1', 'NA') %in% rownames(ranef(m)$origin))", tmp_path) == [2]

    again = ["--train-data", tmp_path / "output_data/full_train_data.csv"]
    run("generate", "-C", tmp_path, "--screen-rate", 0.1, *again)
    assert read(tmp_path / "output_data/full_train_data.csv").equals(first)


def test_r_and_rprof_clear_each_others_records(generated):
    run_r_script(generated, "screen.rate=0.1")
    assert not {"models/profile.json", "output_data/run.json"} & files_in(generated)
    run("-C", generated, "generate", "--screen-rate", 0.1)
    assert files_in(generated) == OUTPUTS
