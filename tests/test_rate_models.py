"""The contract that every RateModel meets, and the formula that they share."""

import pickle
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rprof
from rprof.io.training import load_inputs
from rprof.models.glmer import Glmer
from rprof.models.learners import BuiltIn, Learner
from rprof.models.rate_model import Rate
from rprof.models.registry import MODELS, model_named
from rprof.models.response import Response
from rprof.models.spec import Fixed, Numeric, Random, Spec
from rprof.profiling.algorithm import fit_rates
from rprof.settings.generate import Settings

USUAL = Spec.of(Settings().characteristics)
CODED = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), ["flt", "origin", "gender"]),
    (StandardScaler(), ["age"]),
)
EVERY = {name: model_named(name) for name in MODELS} | {
    "plain glmer": Glmer(optimizer="lme4"),
    "replicate": Glmer().for_replicates(),
    "gbm": Learner(BuiltIn("gbm", 1)),
    "forest": Learner(BuiltIn("forest", 1)),
    "bayes": Learner(BuiltIn("bayes", 1)),
    "pipeline": Learner(make_pipeline(CODED, LogisticRegression())),
}
every_model = pytest.mark.parametrize("model", EVERY.values(), ids=EVERY)


@pytest.fixture(scope="module")
def known():
    """A leakage rate to fit, in which every tenth cohort has no trials, and its true values."""
    rng = np.random.default_rng(1)
    levels = [list("ABCDEF"), list("PQRS"), list("FM"), [20.0, 35.0, 50.0, 65.0]]
    cohorts = pd.MultiIndex.from_product(levels, names=USUAL.names()).to_frame(index=False)
    cohorts = cohorts.astype(dict.fromkeys(USUAL.names()[:3], "category")).assign(total=400)
    flt, origin, gender = (cohorts[name].cat.codes.to_numpy() for name in USUAL.names()[:3])
    truth = expit(-4 + 0.3 * flt + 0.4 * origin - 0.3 * gender + 0.01 * cohorts["age"].to_numpy())
    trials = np.where(np.arange(len(cohorts)) % 10 == 0, 0, 400)
    response = Response.of_counts("Test", "rate", rng.binomial(trials, truth), "n", trials)
    ncr = Glmer().fit(Rate("ncr", response, cohorts, USUAL))
    return Rate("leak_screen", response, cohorts, USUAL, {"ncr": ncr}), truth


@every_model
def test_it_fits_predicts_and_describes_itself(model, known):
    rate, truth = known
    before = rate.cohorts.copy()
    fitted = model.fit(rate)
    log_odds = fitted.log_odds(rate.cohorts)
    pd.testing.assert_frame_equal(rate.cohorts, before)
    assert np.corrcoef(log_odds, logit(truth))[0, 1] > 0.95
    weight = rate.response.weight
    assert weight @ expit(log_odds) == pytest.approx(weight @ rate.response.rate, rel=0.02)

    assert (fitted.title, fitted.record.rows) == ("Test", 172)
    assert fitted.spec == model.spec_for(rate)
    assert list(fitted.fixed_effects) == ["estimate", "std_error", "z", "p"]

    # Other rows, in another order, whose categories are coded differently and include new ones.
    other = rate.cohorts.iloc[::-3].astype({"flt": str, "gender": str})
    other.iloc[0, [0, 2]] = "0", "X"
    elsewhere = fitted.log_odds(other.astype({"flt": "category", "gender": "category"}))
    np.testing.assert_allclose(elsewhere[1:], log_odds[::-3][1:], rtol=1e-12)
    assert log_odds.min() < elsewhere[0] < log_odds.max() + 1

    copy = pickle.loads(pickle.dumps(replace(fitted, r_object=None)))
    np.testing.assert_array_equal(copy.log_odds(rate.cohorts), log_odds)


@every_model
def test_it_refuses_a_rate_with_one_outcome(model, known):
    rate, truth = known
    with pytest.raises(rprof.FitError, match=r"Test: cannot be fitted.* is 0 in every cohort"):
        model.fit(replace(rate, response=replace(rate.response, rate=0 * truth)))


@every_model
def test_it_fills_all_five_places(model, port):
    cohorts, volumes = load_inputs(port.train_data, port.channel_volumes, Settings())
    sheet = fit_rates(cohorts.frame, volumes, Settings(), model)
    assert list(sheet.models) == ["p_screen", "ncr", "leak_screen", "leak_exit", "risk"]
    total, truth = cohorts.frame["total"], port.truth
    expected = truth["total"] @ truth["true_approach_rate"]
    assert total @ sheet.columns["risk"] == pytest.approx(expected, rel=0.25)


def test_the_usual_formula():
    assert str(USUAL) == "response ~ gender + age + (1|flt) + (1|origin)"


@pytest.mark.parametrize("name", ["glmer", "plain glmer", "glm"])
def test_a_columns_name_is_never_run_as_r(name, known):
    rate, _ = known
    names = {"flt": "stop('ran')", "origin": "cohorts", "gender": "a + `b`", "age": "binomial"}
    spec = Spec(tuple(replace(term, name=names[term.name]) for term in USUAL.terms))
    renamed = replace(rate, cohorts=rate.cohorts.rename(columns=names), spec=spec)
    usual, odd = (EVERY[name].fit(x).log_odds(x.cohorts) for x in (rate, renamed))
    np.testing.assert_allclose(odd, usual, rtol=1e-9)


def test_a_term_can_work_out_its_own_column(known):
    @dataclass(frozen=True)
    class Decades(Numeric):
        def column(self, cohorts):
            return cohorts["age"].to_numpy() / 10

    rate, _ = known
    spec = Spec((Random("flt"), Random("origin"), Fixed("gender"), Decades("decades")))
    years, decades = Glmer().fit(rate), Glmer().fit(replace(rate, spec=spec))
    assert decades.slopes["decades"] == pytest.approx(10 * years.slopes["age"], rel=1e-5)
    np.testing.assert_allclose(decades.log_odds(rate.cohorts), years.log_odds(rate.cohorts), 1e-6)


def test_the_names_are_listed_without_numpy():
    code = "import sys, rprof.models.registry; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
