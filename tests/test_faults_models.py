"""Fits that once failed or misled, on simulated ports."""

import pickle
import subprocess
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import FROZEN, r_numbers, read, rscript, run, run_r_script, write_inputs
from scipy.special import logit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import rprof
from rprof.commands.compare.gain import Gain, Ranks
from rprof.models import glm, r_fit
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.rbridge import scratch, session
from rprof.models.response import Response
from rprof.models.spec import Numeric, Random, Spec
from rprof.synthetic.port import pass_through_channels
from rprof.synthetic.sizes import PortSize

LOAD = "load('models/glm_approach_rate.Rdata'); m <- glm.approach.rate;"


def generate(port, **settings):
    return rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1, **settings)


def following(port, by, slip=0.0):
    """The same passengers, where officers screen the top 15% of a profile, but for `slip`."""
    truth, total = port.truth, port.truth["total"]
    profile = truth["true_p_screen"]
    if by != "cohort":
        profile = profile.groupby(truth[by]).transform("mean")
    chosen = profile >= np.quantile(profile, 0.85, weights=total, method="inverted_cdf")
    truth = truth.assign(true_p_screen=np.where(chosen, 1 - slip, 0.15 * slip))
    counts, screened = pass_through_channels(
        total.to_numpy(), truth, port.train_data["svy"].sum(), np.random.default_rng(1)
    )
    volumes = {"Channel": ["X-Ray", "Exit"], "Volume": [screened.sum(), (total - screened).sum()]}
    train = port.train_data.assign(**counts)
    return replace(port, train_data=train, channel_volumes=pd.DataFrame(volumes), truth=truth)


def true_capture(result, truth):
    total = truth["total"].to_numpy(float)
    carriers = truth["true_approach_rate"].to_numpy() * total
    return Gain.of(Ranks(result.cohorts["risk"].to_numpy()), carriers, total).captured([0.1, 0.3])


@pytest.fixture(scope="module")
def small():
    return rprof.simulate("small", seed=1)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"legacy": True},
        {"model": "glm"},
        {"model": "linked"},
        {"metric": "hit_rate", "found": "observed"},
    ],
    ids=str,
)
def test_officers_who_follow_the_profile(small, settings):
    usual = true_capture(generate(small, **settings), small.truth)
    rate = "true_" + settings.get("metric", "approach_rate")
    for by, slip in (("cohort", 0), ("cohort", 0.01), ("flt", 0)):
        port = following(small, by, slip)
        result, truth = generate(port, **settings), port.truth
        assert "all or nothing" in result.summary().replace("\n   ", "")
        assert all(model.record.route != "lme4 optimiser" for model in result.models.values())
        assert (true_capture(result, truth) > 0.93 * usual).all()
        never = truth["total"] * (truth["true_p_screen"] < 0.5)
        least = 0.85 if rate == "true_approach_rate" else 0.6
        assert least < (never @ result.cohorts["risk"]) / (never @ truth[rate]) < 1.1
        assert (result.cohorts["risk"] / truth[rate]).min() > least / 20


def test_officers_who_screen_one_gender(small):
    """As a fixed term, the gender that is never screened would be joined to the other."""
    port = following(small, "gender")
    cohorts = generate(port).cohorts
    shares = cohorts["screened"] / cohorts["total"]
    np.testing.assert_allclose(shares, port.truth["true_p_screen"], atol=0.01)


def surveyed_once(port):
    """At most one survey in each cohort, so that none can show a mix of channels."""
    train = port.train_data.drop(columns=["svy", "svylkg"])
    once = train[["svyscrn", "svyexit", "lkgscrn", "lkgexit"]].clip(upper=1)
    once[port.train_data["svy"] > 1] = 0
    return replace(port, train_data=train.assign(**once))


def test_a_sparse_survey_still_shows_whether_officers_follow_a_profile(small):
    assert "all or nothing" in " ".join(generate(surveyed_once(following(small, "cohort"))).notes)
    for port in (small, surveyed_once(small), following(small, "cohort", 0.2)):
        assert "all or nothing" not in " ".join(generate(port).notes)


@pytest.mark.parametrize(
    "settings", [["found=observed"], ["legacy=TRUE", "model=glm"]], ids=["default", "legacy"]
)
def test_the_r_script_bounds_step_3_in_the_same_way(tmp_path, port, settings):
    followed = following(port, "cohort")
    write_inputs(tmp_path, followed.train_data, followed.channel_volumes)
    assert "all or nothing" in run_r_script(tmp_path, "screen.rate=0.1", *settings)
    text = run("parity", tmp_path).stdout
    assert "PASS" in text
    assert "Past the tolerance" not in text


def test_a_slow_fallback_shows_progress(result, monkeypatch):
    monkeypatch.setattr(r_fit, "SECONDS_BETWEEN_REPORTS", 0.01)
    cohorts, said = result.cohorts.assign(months=12 * result.cohorts["age"]), []
    response = Response.of_counts("Slow", "rate", cohorts["szrscrn"], "total", cohorts["total"])
    spec = Spec((Numeric("age"), Numeric("months"), Random("flt"), Random("origin")))
    Glmer().fit(Rate("ncr", response, cohorts, spec, progress=said.append))
    assert said[0].startswith("Slow: lme4's own optimiser took over, because some fixed terms")
    assert said[1].startswith("Slow: R is still fitting")


def test_the_sparse_glm_is_base_rs(tmp_path, port, monkeypatch):
    """With pooled levels, and a term that repeats another."""
    port = replace(port, train_data=port.train_data.assign(again=lambda t: t["gender"]))
    for name, most in (("dense", np.inf), ("sparse", 0)):
        monkeypatch.setattr(glm, "MOST_FOR_DENSE", most)
        result = generate(port, model="glm", add_fixed=["again"])
        assert ("sparse" in result.models["risk"].record.route) == (name == "sparse")
        rprof.save(result, tmp_path / name)
    dense, sparse = (
        read(tmp_path / name / "output_data/fixed_effects.csv") for name in ("dense", "sparse")
    )
    assert dense["term"].str.contains("pooled").any()
    pd.testing.assert_frame_equal(sparse, dense, rtol=1e-6)
    numbers = r_numbers(
        f"""{LOAD} d <- read.csv('output_data/full_train_data.csv');
        theirs <- suppressWarnings(glm(approach_rate ~ flt + origin + gender + age + again,
          binomial, d, weights = total, contrasts = m$call$contrasts, epsilon = 1e-10));
        stopifnot(identical(class(m), class(theirs)), identical(names(m$coef), names(theirs$coef)));
        capture.output(print(m), print(summary(m)));
        facts <- function(x) c(coef(summary(x)), is.na(coef(x)), deviance(x), x$null.deviance,
          AIC(x), df.residual(x), nobs(x), fitted(x), residuals(x)^2, residuals(x, 'pearson'),
          unlist(predict(x, d[1:50, ], type = 'response', se.fit = TRUE)), predict(x));
        c(facts(m), facts(theirs))""",
        cwd=tmp_path / "sparse",
    )
    np.testing.assert_allclose(*np.split(np.array(numbers), 2), rtol=1e-6, atol=1e-9)


def test_glm_fits_a_sydney():
    """At a logistic regression's optimum, each level's fitted and observed counts are equal."""
    result = generate(rprof.simulate("sydney"), model="glm")
    cohorts, final = result.cohorts, result.models["risk"]
    counts = cohorts[["approach_rate", "risk"]].mul(cohorts["total"], axis=0)
    assert len(final.fixed_effects) > 240  # the flights
    for name, term in final.levels.items():
        sums = counts.groupby(cohorts[name].astype(str).map(term.groups)).sum()
        np.testing.assert_allclose(sums["risk"], sums["approach_rate"], rtol=1e-6)


def test_legacy_mode_finishes_where_every_count_rounds_to_zero():
    port = rprof.simulate(PortSize(600, 2_000, 4, 5, 500, 0.2, 15), seed=3)
    result = generate(port, legacy=True, metric="ncr")
    cohorts = result.cohorts
    assert (cohorts["total"] * cohorts["ncr"]).max() < 0.5
    assert "Final model: glmer would round every cohort's count to 0" in " ".join(result.notes)
    np.testing.assert_allclose(*(cohorts["total"] @ cohorts[["risk", "ncr"]]), rtol=0.01)


def test_parity_shows_a_rate_that_is_far_off_on_a_tiny_level():
    """Even one that it lets pass, as 0 on both sides."""
    train, volumes = (
        read(FROZEN / "input_data" / x) for x in ("train_data.csv", "MAPS_totals.csv")
    )
    quiet = train.index[train["szrscrn"] + train["svy"] == 0][:2]
    train.loc[quiet, "gender"] = "X"
    theirs = rprof.generate(train, volumes, screen_rate=0.1, legacy=True).cohorts
    theirs.loc[theirs["gender"] == "X", "hit_rate"] *= 100
    parity = rprof.parity(train, volumes, theirs, legacy=True)
    assert parity.passed
    assert list(parity.steps.loc[parity.steps["far_off"] != "", "quantity"]) == ["hit_rate"]
    text = " ".join(parity.summary().split())
    assert "hit_rate 0.0000% 0.0000% 1% see below" in text
    assert "hit_rate: 2 cohorts" in text
    assert "gender X" in text


def test_a_pipeline_is_a_learner(port):
    coded = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["flt"]))
    learners = {
        "mine": make_pipeline(coded, LogisticRegression(C=1e4, tol=1e-8)),
        "unweighted": make_pipeline(coded, KNeighborsClassifier()),
    }
    tables = port.train_data, port.channel_volumes, port.test_data
    result = rprof.compare(*tables, learners=learners, resamples=100)
    # The same model in R. Were the weights lost, the risks would be many times higher.
    in_r = rprof.generate(*tables[:2], screen_rate=1, model="glm", drop=["origin", "gender", "age"])
    risk = rprof.score(in_r, result.test_data)["risk"]
    assert np.exp(np.mean(result.scores["mine"] - logit(risk))) == pytest.approx(1, abs=0.1)
    refused = result.candidates.set_index("model").loc["unweighted"]
    assert refused["status"] == "refused"
    assert "sample_weight" in refused["notes"]


@pytest.mark.parametrize(
    "call",
    [
        "lme4::glmer(y ~ old + gender + (1 | flt), d, binomial, nAGQ = 0, na.action = na.exclude)",
        "glm(y ~ old + ordered + age, binomial, d, na.action = na.exclude)",
    ],
    ids=["glmer", "glm"],
)
def test_a_model_made_in_r_with_a_logical_column_and_missing_rows(folder, call):
    code = f"""d <- read.csv('input_data/train_data.csv'); d$old <- d$age > 60;
    d$ordered <- ordered(d$flt); d$y <- cbind(d$szrscrn, d$total - d$szrscrn);
    whole <- d; d$old[c(1, 7)] <- NA; m <- {call}; save(m, file = 'm.Rdata');
    whole$r <- predict(m, whole, type = 'response'); whole$y <- NULL;
    write.csv(whole[-c(1, 7), ], 'predicted.csv', row.names = FALSE)"""
    rscript("-e", " ".join(code.split()), cwd=folder)
    predicted = read(folder / "predicted.csv")
    scored = rprof.score(rprof.load_profile(folder / "m.Rdata", screen_rate=0.25), predicted)
    np.testing.assert_allclose(scored["risk"], predicted["r"], rtol=1e-9)
    assert 0.23 < np.average(scored["screen"], weights=predicted["total"]) <= 0.25


@pytest.mark.parametrize("optimizer", ["auto", "lme4"])
def test_refit_and_bootmer_run_on_the_saved_model(tmp_path, optimizer):
    port = rprof.simulate(PortSize(600, 30_000, 4, 5, 3_000, 0.2, 400), seed=1)
    rprof.save(generate(port, optimizer=optimizer, legacy=True, drop=["age"]), tmp_path)
    saved, refitted, *resampled = r_numbers(
        f"""{LOAD} intercept <- function(x) fixef(x)[[1]];
        suppressWarnings(c(intercept(m), intercept(refit(m)), bootMer(m, intercept, 2, 1)$t))""",
        cwd=tmp_path,
    )
    assert refitted == pytest.approx(saved, abs=0.01)
    assert resampled == pytest.approx([saved] * 2, abs=1)
    assert len({saved, *resampled}) == 3


def test_a_result_survives_pickling_and_can_still_be_saved(tmp_path, result):
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert copy.summary() == result.summary()
    rprof.save(copy, tmp_path)
    in_r = r_numbers(f"{LOAD} fitted(m)", cwd=tmp_path)
    np.testing.assert_allclose(in_r, result.cohorts["risk"], rtol=1e-7)


def test_a_model_pickled_after_its_r_has_stopped_says_so(monkeypatch):
    monkeypatch.setattr(session, "_session", None)  # leaves the other tests' R running
    model = session.RObject()
    model.submit("copy_model")
    session.stop()
    with pytest.raises(rprof.RError, match="Fit the model again"):
        pickle.loads(pickle.dumps(model)).submit("save_model")


@pytest.mark.parametrize("model", ["glmer", "glm"])
def test_one_absurd_total_is_named(port, model):
    train = port.train_data.copy()
    train.loc[500, "total"] = 1_999_999_999
    row = "flt {flt}, origin {origin}, gender {gender}, age {age}".format(**train.loc[500])
    with pytest.raises(rprof.InputError, match=f"{row} has a total of 1,999,999,999"):
        generate(replace(port, train_data=train), model=model)


def test_the_next_r_clears_a_killed_ones_folder_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    killed = "import os, rprof.models.rbridge.scratch as s; mine = s.Scratch(); os._exit(1)"
    subprocess.run([sys.executable, "-c", killed])
    (abandoned,) = tmp_path.iterdir()
    in_use = scratch.Scratch()
    session.Session().stop()
    assert not abandoned.exists()
    assert list(tmp_path.iterdir()) == [in_use.path]
    in_use.remove()
