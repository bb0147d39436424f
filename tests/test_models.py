"""The fitting code against live glmer and glmmTMB, on our models and on lme4's own examples."""

import numpy as np
import pandas as pd
import pytest
from helpers import r_numbers, read, rscript
from scipy.special import expit

import rprof
from rprof.models.design import build_design
from rprof.models.fast import search
from rprof.models.fast.laplace import Laplace
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.response import Response
from rprof.models.spec import Fixed, Numeric, Random, Spec
from rprof.settings.generate import Settings

USUAL = Spec.of(Settings().characteristics)
TIGHT = "control = glmerControl('bobyqa', tolPwrss = 1e-11, calc.derivs = FALSE)"
FORMULA = "approach_rate ~ gender + age + (1 | flt) + (1 | origin)"


@pytest.fixture(scope="module")
def port():
    """A port whose final model has no variance at zero."""
    return rprof.simulate("tiny", seed=5)


@pytest.fixture(scope="module")
def result(port):
    return rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)


def lme4_data(name, folder, categories):
    rscript("-e", f"write.csv(lme4::{name}, 'data.csv', row.names = FALSE)", cwd=folder)
    return (
        read(folder / "data.csv")
        .astype(dict.fromkeys(categories, str))
        .astype(dict.fromkeys(categories, "category"))
    )


def fit(cohorts, response, *terms, **options):
    spec = Spec(terms) if terms else USUAL
    return Glmer(**options).fit(Rate("ncr", response, cohorts.assign(total=response.weight), spec))


def final_response(result):
    rate, total = (result.cohorts[name].to_numpy(float) for name in ("approach_rate", "total"))
    return Response("Final", "approach_rate", rate, "total", total)


@pytest.mark.parametrize("optimizer", ["auto", "lme4"])
@pytest.mark.parametrize("legacy", [False, True])
def test_cbpp(tmp_path, legacy, optimizer):
    data = lme4_data("cbpp", tmp_path, ["herd", "period"])
    response = Response.of_counts("Test", "rate", data["incidence"], "size", data["size"])
    model = fit(data, response, Random("herd"), Fixed("period"), legacy=legacy, optimizer=optimizer)
    live = r_numbers(
        f"""m <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial,
        {TIGHT}); c(getME(m, 'theta'), fixef(m), sqrt(diag(as.matrix(vcov(m)))), fitted(m))"""
    )
    assert model.standard_deviations["herd"] == pytest.approx(0.642, abs=5e-4)
    ours = np.r_[
        model.standard_deviations["herd"],
        model.fixed_effects["estimate"],
        model.fixed_effects["std_error"],
        expit(model.log_odds(data)),
    ]
    np.testing.assert_allclose(ours, live, rtol=4e-5)


def test_verbagg(tmp_path):
    data = lme4_data("VerbAgg", tmp_path, ["Gender", "btype", "situ", "id", "item"])
    terms = Numeric("Anger"), *map(Fixed, ["Gender", "btype", "situ"]), Random("id"), Random("item")
    response = Response.of_counts("Test", "r2", data["r2"] == "Y", "n", np.ones(len(data)))
    # At 1e-11, glmer's inner loop still moves this deviance in the third decimal place.
    tighter = TIGHT.replace("1e-11", "1e-12")
    deviance, *live = r_numbers(
        f"""m <- glmer(r2 ~ Anger + Gender + btype + situ + (1 | id) + (1 | item), VerbAgg,
        binomial, {tighter}); c(-2 * logLik(m), fitted(m))"""
    )
    for legacy in (False, True):
        model = fit(data, response, *terms, legacy=legacy)
        assert model.record.route == "search, then lme4 evaluation"
        assert model.record.deviance == pytest.approx(8151.40, abs=0.005)
        assert model.record.deviance == pytest.approx(deviance, abs=1e-3)
        np.testing.assert_allclose(expit(model.log_odds(data)), live, rtol=1e-3)


def test_the_unrounded_mode_matches_glmmtmb(tmp_path, result):
    result.cohorts.to_csv(tmp_path / "cohorts.csv")
    flt, origin, *live = r_numbers(
        f"""d <- read.csv('cohorts.csv');
        m <- suppressWarnings(glmmTMB::glmmTMB({FORMULA}, d, binomial, weights = total));
        c(exp(glmmTMB::getME(m, 'theta')), predict(m, type = 'response'))""",
        cwd=tmp_path,
    )
    sd = result.models["risk"].standard_deviations
    assert sd == pytest.approx({"flt": flt, "origin": origin}, rel=2e-4)
    np.testing.assert_allclose(result.cohorts["risk"], live, rtol=2e-5)


@pytest.mark.parametrize("legacy", [False, True])
def test_lme4s_optimiser_cannot_improve_on_the_saved_model(tmp_path, port, legacy):
    result = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1, legacy=legacy)
    assert result.models["risk"].record.route == "search, then lme4 evaluation"
    rprof.save(result, tmp_path)
    objective = "value" if legacy else "s$pp$ldL2() + s$pp$sqrL(1) + s$resp$resDev()"
    at_ours, improved, worse = r_numbers(
        f"""load('models/glm_approach_rate.Rdata'); m <- glm.approach.rate;
        d <- read.csv('output_data/full_train_data.csv');
        f <- suppressWarnings(glmer({FORMULA}, d, binomial, weights = total, {TIGHT},
          devFunOnly = TRUE));
        s <- environment(f); g <- function(p) {{ value <- f(p); {objective} }};
        ours <- c(getME(m, 'theta'), fixef(m));
        best <- minqa::bobyqa(ours, g, s$lower, control = list(rhobeg = 2e-3, rhoend = 2e-8));
        c(g(ours), best$fval, g(ours * 1.01))""",
        cwd=tmp_path,
    )
    assert at_ours == pytest.approx(result.models["risk"].record.deviance, abs=1e-4)
    assert at_ours - improved < 1e-5
    assert worse - at_ours > 1e-2


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("wrong", ["intercept", "sd", "zero sd"])
def test_a_wrong_search_is_caught_and_handed_to_lme4(result, monkeypatch, legacy, wrong):
    right, locate = fit(result.cohorts, final_response(result), legacy=legacy), search.locate
    assert not right.notes

    def astray(laplace, coefficients):
        position, factor = {"intercept": (2, 1.01), "sd": (0, 1.2), "zero sd": (0, 1e-10)}[wrong]
        parameters = locate(laplace, coefficients)[-1].parameters.copy()
        parameters[position] *= factor
        return [laplace.at(parameters)]

    monkeypatch.setattr(search, "locate", astray)
    mended = fit(result.cohorts, final_response(result), legacy=legacy)
    assert mended.record.route == "lme4 optimiser"
    assert "lme4's own optimiser took over" in mended.notes[-1]
    cohorts = result.cohorts
    np.testing.assert_allclose(mended.log_odds(cohorts), right.log_odds(cohorts), atol=3e-5)


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("added", [(), ("gender",)])
def test_the_gradient_is_the_slope_of_the_deviance(result, rounded, added):
    spec = USUAL.without(*added).plus(*map(Random, added))
    design = build_design(result.cohorts, final_response(result), spec, legacy=rounded)
    laplace = Laplace(design, rounded=rounded)
    beta = np.r_[-2.5, np.full(len(design.coefficients) - 1, 0.01)]
    here = np.r_[np.linspace(0.05, 0.3, len(design.random)), beta]
    slopes = [
        (laplace.at(here + step).deviance - laplace.at(here - step).deviance) / 2e-6
        for step in 1e-6 * np.eye(len(here))
    ]
    np.testing.assert_allclose(laplace.at(here).gradient, slopes, rtol=3e-6, atol=2e-5)


def test_legacy_mode_follows_lme4_when_there_are_several_minima():
    """Rounding gives this port's final model several minima, and plain R ends at a middling one."""
    port = rprof.simulate("tiny", seed=74, visa=True)
    settings = {"screen_rate": 0.1, "legacy": True, "metric": "ncr", "add_fixed": ["visa"]}
    fast, slow = (
        rprof.generate(port.train_data, port.channel_volumes, optimizer=way, **settings)
        for way in ("auto", "lme4")
    )
    assert "more than one minimum" in fast.models["risk"].notes[-1]
    np.testing.assert_allclose(fast.cohorts["risk"], slow.cohorts["risk"], rtol=1e-4)


def test_the_search_alone_recovers_simulated_truth():
    port = rprof.simulate("adelaide", seed=5)
    truth = port.truth
    carriers = np.random.default_rng(0).binomial(truth["total"], truth["true_approach_rate"])
    response = Response.of_counts("Test", "rate", carriers, "total", truth["total"])
    design = build_design(truth, response, USUAL, legacy=False)
    *_, gender, age = search.locate(Laplace(design, rounded=False), 3)[-1].parameters
    assert gender == pytest.approx(-0.23, abs=0.03)
    assert age == pytest.approx(0.01, abs=0.001)


@pytest.mark.parametrize("optimizer", ["auto", "lme4"])
def test_a_response_that_the_model_fits_exactly(result, optimizer):
    cohorts = result.cohorts
    rate = expit(-3 + 0.01 * cohorts["age"].to_numpy())
    response = Response("Exact", "rate", rate, "total", cohorts["total"].to_numpy(dtype=float))
    model = fit(cohorts, response, optimizer=optimizer)
    assert model.standard_deviations == {"flt": 0, "origin": 0}
    assert model.record.singular
    np.testing.assert_allclose(expit(model.log_odds(cohorts)), rate, rtol=5e-7)


def test_a_redundant_term_goes_to_lme4_and_changes_nothing(port, result):
    data = port.train_data.assign(months=12 * port.train_data["age"])
    twice = rprof.generate(data, port.channel_volumes, screen_rate=0.1, add_numeric=["months"])
    assert "Final model: months adds nothing to the other terms, and is left out." in twice.notes
    assert twice.models["risk"].record.route == "lme4 optimiser"
    np.testing.assert_allclose(twice.cohorts["risk"], result.cohorts["risk"], rtol=1e-4)


def test_glm_takes_over_when_no_random_term_is_left():
    data = pd.DataFrame({"flt": pd.Categorical(["A"] * 2), "gender": pd.Categorical(["F", "M"])})
    response = Response.of_counts("Test", "rate", [10, 30], "total", [100, 100])
    model = fit(data, response, Random("flt"), Fixed("gender"))
    assert model.notes[0] == "flt has one level, and is left out."
    np.testing.assert_allclose(expit(model.log_odds(data)), [0.1, 0.3])
