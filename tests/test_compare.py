"""`rprof compare`: its candidates, its refusals, and parity with compare_models.R."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import (
    KEYS,
    ROOT,
    r_numbers,
    read,
    read_json,
    run,
    run_r_script,
    snapshot,
    write_inputs,
)
from PIL import Image
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import rprof
from rprof.commands.compare import terms
from rprof.commands.compare.gain import Gain, Ranks
from rprof.commands.compare.historical import _groups, smoothed
from rprof.commands.compare.recommendation import recommend
from rprof.commands.compare.section import section
from rprof.commands.compare.settings import CANDIDATES, CompareSettings
from rprof.models import design
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.rbridge import session
from rprof.models.response import Response
from rprof.models.spec import Numeric, Spec
from rprof.registry import open_project
from rprof.sections import Shown
from rprof.settings.generate import Settings
from rprof.synthetic.sizes import SIZES

pytestmark = pytest.mark.xdist_group("compare")


def compare(port, test=None, **settings):
    test = port.test_data if test is None else test
    return rprof.compare(port.train_data, port.channel_volumes, test, resamples=200, **settings)


def at_ten(result, model, column="captured", proxy="interceptions"):
    return result.table.set_index(["model", "proxy", "screen_rate"])[column][model, proxy, 0.1]


@pytest.fixture(scope="module")
def small():
    return rprof.simulate("small", seed=5)


@pytest.fixture(scope="module")
def everything(small):
    other = rprof.simulate("tiny", seed=6)
    return compare(small, models="all", other_ports=[(other.train_data, other.channel_volumes)])


@pytest.fixture
def split(folder, port):
    port.test_data.to_csv(folder / "input_data/test_data.csv", index=False)
    return folder


def test_every_candidate_beats_chance_on_the_true_rates(everything, small):
    assert everything.ranks.keys() == CANDIDATES.keys()
    text = dict.fromkeys(KEYS[:3], "str")
    test = everything.test_data.astype(text).merge(small.truth.astype(text), on=KEYS)
    passengers, truth = test["total_x"].to_numpy(float), test["true_approach_rate"].to_numpy()
    best = Gain.of(Ranks(truth), truth * passengers, passengers).area
    for name, ranks in everything.ranks.items():
        assert 0.6 < Gain.of(ranks, truth * passengers, passengers).area < best, name
    assert not everything.scores.T.duplicated().any()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("glmer", {}),
        ("glm", {"model": "glm"}),
        ("linked", {"model": "linked"}),
        ("hit-rate", {"metric": "hit_rate"}),
        ("ncr", {"metric": "ncr"}),
    ],
)
def test_a_candidate_is_the_profile_that_generate_would_make(everything, small, name, settings):
    made = rprof.generate(small.train_data, small.channel_volumes, screen_rate=0.1, **settings)
    risk = rprof.score(made, everything.test_data)["risk"]
    np.testing.assert_allclose(expit(everything.scores[name]), risk, rtol=1e-10)


def test_candidates_share_their_common_fits(port, monkeypatch):
    calls, submit = [], session.Session.submit

    def counted(self, function, **arguments):
        calls.append(function)
        return submit(self, function, **arguments)

    monkeypatch.setattr(session.Session, "submit", counted)
    compare(port, models=["hit-rate", "ncr", "linked"])
    assert calls.count("build_glmer") == 5 + 1 + 1 + 3


def test_with_and_without_a_characteristic():
    port = rprof.simulate("small", seed=3, visa=True)
    result = compare(port, with_fixed="visa", without="origin")
    for name, options in (
        ("with visa", {"add_fixed": "visa"}),
        ("without origin", {"drop": "origin"}),
    ):
        made = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1, **options)
        risk = rprof.score(made, result.test_data)["risk"]
        np.testing.assert_allclose(expit(result.scores[name]), risk, rtol=1e-10)
    assert at_ten(result, "without origin", "auc_verdict") == "worse"


def test_a_column_of_your_own_scores(port):
    test = port.test_data.assign(oracle=lambda t: t["szrscrn"] / t["total"], flat=1)
    result = compare(port, test, scores=["oracle", "flat"])
    assert at_ten(result, "flat") == pytest.approx(0.1)
    assert at_ten(result, "oracle", "verdict") == "better"
    assert "oracle: Not shown by the fairer test: better by interceptions" in result.summary()


def test_intervals_follow_the_flights_that_a_model_leaves_out(small):
    # Every other flight has three times its usual finds.
    test = small.test_data.assign(mine=lambda t: t["flt"].astype("category").cat.codes)
    test["szrscrn"] = np.minimum(test["szrscrn"] * (1 + 2 * (test["mine"] % 2)), test["total"])

    def width(train, test, **settings):
        made = rprof.compare(train, small.channel_volumes, test, scores="mine", **settings)
        return at_ten(made, "mine", "auc_upper") - at_ten(made, "mine", "auc_lower")

    train = small.train_data
    modelled, left_out = width(train, test), width(train, test, drop="flt")
    absent = width(*(x.drop(columns="flt") for x in (train, test)), drop="flt")
    assert left_out == pytest.approx(modelled, rel=0.05)
    assert absent < modelled / 3


class AgeOnly(LogisticRegression):
    def fit(self, table, outcome, sample_weight):
        assert list(table) == KEYS
        return super().fit(table[["age"]], outcome, sample_weight)

    def predict_proba(self, table):
        return super().predict_proba(table[["age"]])


def test_your_own_learner_takes_all_five_places(small):
    learner = AgeOnly(C=1e12, tol=1e-10, solver="newton-cholesky")
    result = compare(small, learners={"mine": learner})
    # R's glm on age alone. Its cohorts are larger, so step 4's floor differs a little.
    made = rprof.generate(
        small.train_data,
        small.channel_volumes,
        screen_rate=0.1,
        drop=["flt", "origin", "gender"],
    )
    risk = rprof.score(made, result.test_data)["risk"]
    np.testing.assert_allclose(expit(result.scores["mine"]), risk, rtol=1e-3)
    assert not hasattr(learner, "coef_")


def test_the_spline_spans_rs_basis(port, folder):
    spec = terms.spline(port.train_data, Spec.of(Settings().characteristics))
    ours = pd.DataFrame(spec.columns(port.train_data))[spec.names(Numeric)].to_numpy()
    in_r = r_numbers("splines::bs(read.csv('input_data/train_data.csv')$age, df = 5)", cwd=folder)
    theirs, ours = np.reshape(in_r, (5, -1)).T, ours / ours.max(axis=0)
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours @ np.linalg.lstsq(ours, theirs)[0], theirs, atol=1e-12)


def test_interactions_are_glmers(tmp_path):
    port = rprof.simulate("small", seed=1, world="curved")
    write_inputs(tmp_path, port.train_data, port.channel_volumes)
    data = port.train_data
    spec = terms.interactions(data, Spec.of(Settings().characteristics))
    response = Response.of_counts("", "rate", data["szrscrn"], "total", data["total"])
    in_r = r_numbers(
        """d <- read.csv('input_data/train_data.csv'); d$a <- (d$age - 40) / 20;
        m <- glmer(cbind(szrscrn, total - szrscrn) ~ gender * a + (1 | flt) + (1 | origin) +
        (1 | flt:origin), d, binomial, glmerControl('bobyqa', calc.derivs = FALSE));
        pair <- paste(d$flt, d$origin, sep = ':'); small <- ave(d$total, pair, FUN = sum) < 5;
        predict(m) - small * ranef(m, condVar = FALSE)$`flt:origin`[pair, 1]""",
        cwd=tmp_path,
    )
    for model in (Glmer(), Glmer().for_replicates()):
        np.testing.assert_allclose(
            model.fit(Rate("ncr", response, data, spec)).log_odds(data), in_r, atol=2e-3
        )


def test_historical_groups_drop_age_then_gender_then_citizenship():
    rows = [
        ("A", "X", "F", 2, 30, "alone"),
        ("A", "X", "F", 3, 20, "women"),
        ("A", "X", "F", 4, 10, "women"),
        ("A", "X", "M", 2, 29, "rest of A"),
        ("A", "Y", "F", 2, 15, "Y"),
        ("A", "Y", "M", 2, 15, "Y"),
        ("A", "Z", "M", 2, 0, "rest of A"),
        ("B", "X", "F", 2, 1, "rest of B"),
    ]
    table = pd.DataFrame(rows, columns=[*KEYS, "svy", "expected"])
    groups = _groups({name: pd.Categorical(table[name]) for name in KEYS}, table["svy"].to_numpy())
    assert list(groups) == list(pd.factorize(table["expected"])[0])


def test_empirical_bayes_recovers_the_prior():
    rng = np.random.default_rng(1)
    trials = rng.integers(0, 200, 5000).astype(float)
    successes = rng.binomial(trials.astype(int), rng.beta(2, 38, 5000)).astype(float)
    np.testing.assert_allclose(
        smoothed(successes, trials), (2 + successes) / (40 + trials), rtol=0.03
    )


def test_national_is_algorithm_1_on_the_ports_added_together(everything, small):
    other = rprof.simulate("tiny", seed=6)
    pairs = ((x.train_data, x.channel_volumes) for x in (small, other))
    made = rprof.generate(*map(pd.concat, zip(*pairs, strict=True)), screen_rate=0.1)
    risk = rprof.score(made, everything.test_data)["risk"]
    np.testing.assert_allclose(everything.scores["national"], logit(risk), atol=1e-9)


def test_a_candidate_past_its_limit_is_refused_by_name_and_the_rest_run(port, monkeypatch):
    monkeypatch.setattr(design, "MAX_GLM_EFFECTS", 10)
    result = compare(port, models=["glm", "survey"])
    assert list(result.table["model"].unique()) == ["glmer", "survey"]
    assert re.search(r"Refused\n  - glm: .* past the limit", result.summary())


OVERLAPS = {
    "they have the same counts": lambda train, test: (train, train.iloc[::-1]),
    "every find and survey in test_data": lambda train, test: (pd.concat([train, test]), test),
    "every find and survey in train_data": lambda train, test: (train, pd.concat([train, test])),
    "both hold 2018-06": lambda train, test: (
        train.assign(Year=2018, Month=np.resize([5, 6], len(train))),
        test.assign(Year=2018, Month=np.resize(["Jun", "Jul"], len(test))),
    ),
}


@pytest.mark.parametrize("sign", OVERLAPS)
def test_overlapping_data_is_refused(port, sign):
    train, test = OVERLAPS[sign](port.train_data, port.test_data)
    with pytest.raises(rprof.InputError, match=f"train_data and test_data overlap: {sign}"):
        rprof.compare(train, port.channel_volumes, test)


def test_a_few_large_cohorts_are_not_mistaken_for_an_overlap(small):
    result = compare(small, drop=["origin", "age", "flt"], models="survey")
    assert len(result.test_data) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "national"], "needs other ports"),
        (["--other-port", "."], "overlap: they have the same counts"),
        (["--scores", "mine"], "test_data.csv: no column named mine"),
        (["--scores", "total"], "already names a model or a column"),
        (["--with", "age"], "already a characteristic"),
        (["--without", "visa"], "Cannot leave out 'visa'"),
        (["--resamples", "3"], "resamples must be a whole number from 100"),
    ],
)
def test_mistakes(split, monkeypatch, options, message):
    monkeypatch.chdir(split)
    before = snapshot(split)
    assert message in run("compare", *options, status=1).stderr
    assert snapshot(split) == before


def test_the_files(split):
    (split / "rprof.toml").write_text('model = "glm"\n[compare]\nmodels = ["linked"]')
    assert "Against Algorithm 1" in run("compare", "-C", split).stdout
    table, curves = (
        read(split / f"output_data/{x}.csv") for x in ("model_comparison", "gain_curves")
    )
    assert len(table) == 2 * 2 * 5
    assert (table["captured_lower"] <= table["captured_upper"]).all()
    both = table.merge(curves, on=["model", "proxy", "screen_rate"], validate="1:1")
    assert list(both["captured_x"]) == list(both["captured_y"]) == list(table["captured"])
    with Image.open(split / "plots/model_effectiveness.jpg") as picture:
        assert picture.format == "JPEG"
    before = snapshot(split)
    run("compare", "-C", split)
    assert snapshot(split) == before


@pytest.mark.parametrize(
    "settings", [[], ["legacy=TRUE", "convergence=tight"]], ids=["default", "legacy"]
)
def test_parity_with_the_r_script(split, port, settings):
    test = port.test_data.astype(dict.fromkeys(KEYS[:3], "str"))
    test.loc[::50, "gender"], test.loc[::70, "flt"] = "X", "QQ1"
    test.to_csv(split / "input_data/test_data.csv", index=False)
    run_r_script(split, *settings, script="compare_models.R")
    assert "PASS: rprof matches compare_models.R" in run("parity", split).stdout

    in_r = read(path := split / "output_data/model_comparison.csv")
    ours = compare(port, test, models=["glm", "survey"], legacy=bool(settings)).table
    assert "have a gender that training lacks" in compare(port, test, models="glmer").summary()
    both = in_r.merge(ours, on=["model", "proxy", "screen_rate"])
    assert len(both) == 30
    np.testing.assert_allclose(both["auc_x"], both["auc_y"], atol=1e-5)
    in_r.assign(auc=in_r["auc"] + 1e-6).to_csv(path, index=False)
    assert "diverges is glmer: curves from R's" in run("parity", split, status=1).stdout


def test_the_r_scripts_marked_place_takes_a_model(split):
    script = (ROOT / "r_scripts/compare_models.R").read_text()
    (split / "mine.R").write_text(re.sub(r"(?m)^#   (fit|test.data|compared)", r"\1", script))
    run_r_script(split, "models=survey", script=split / "mine.R")
    assert re.search(r"mine +curves from R's scores .* ok", run("parity", split).stdout)


def test_the_two_r_scripts_fit_with_the_same_functions():
    first, second = (
        (ROOT / "r_scripts" / x).read_text() for x in ("profile_generation.R", "compare_models.R")
    )
    functions = [dict(re.findall(r"(?ms)^([\w.]+) <- function(.*?)^}", x)) for x in (first, second)]
    shared = functions[0].keys() & functions[1].keys()
    assert "fit.rate" in shared
    assert [name for name in shared if functions[0][name] != functions[1][name]] == []


def test_a_linked_profile_matches_r_and_serves_the_other_commands(tmp_path):
    run("simulate", "-C", tmp_path, "--size", "tiny", "--seed", 4)
    run_r_script(tmp_path, "model=linked", "screen.rate=0.1")
    assert "PASS" in run("parity", tmp_path).stdout
    assert (
        "(ncr effects)"
        in run("generate", "-C", tmp_path, "--model", "linked", "--screen-rate", 0.1).stdout
    )
    assert read_json(tmp_path / "models/profile.json")["model"] == "linked"
    run("score", "-C", tmp_path, tmp_path / "output_data/profiles.csv")
    profiles, scores = (read(tmp_path / f"output_data/{x}.csv") for x in ("profiles", "scores"))
    np.testing.assert_allclose(scores["risk"], profiles["risk"], rtol=1e-12)
    run("rules", "-C", tmp_path)
    run("cutoff", "-C", tmp_path)


def verdicts(*rows):
    """A comparison's headline rows by the survey: each model, its capture and its verdict."""
    table = pd.DataFrame(rows, columns=["model", "captured", "verdict"])
    return table.assign(
        proxy="survey", screen_rate=0.1, difference=table["captured"] - table["captured"][0]
    )


@pytest.mark.parametrize(
    ("rivals", "draft", "words"),
    [
        ([("linked", 0.3, "better"), ("gbm", 0.4, "better")], None, "generate --model linked"),
        ([("with visa", 0.3, "better")], None, "reaches 30% .* against 20% .* --add-fixed visa"),
        ([("gbm", 0.4, "better")], None, "^Keep the present model, glmer. gbm caught more, but"),
        ([("linked", 0.3, "probably better")], None, "^Keep .* Try linked again"),
        ([("linked", 0.3, "better")], (0.25, "better"), "^Adopt the draft"),
        ([("linked", 0.1, "worse")], (0.15, "worse"), "^Keep the profile in force. Do not adopt"),
    ],
)
def test_the_recommendation(rivals, draft, words):
    profiles = draft and verdicts(("in force", 0.2, "baseline"), ("draft", *draft))
    table = verdicts(("glmer", 0.2, "baseline"), *rivals)
    assert re.search(words, recommend(table, profiles, CompareSettings(with_fixed=["visa"])))


def test_the_draft_is_set_against_the_profile_in_force(tmp_path):
    """The one in force knows only gender and age, so the draft should be clearly better."""
    port = rprof.simulate(replace(SIZES["small"], surveys=40_000), seed=5)
    folder = write_inputs(tmp_path, port.train_data, port.channel_volumes)
    port.test_data.to_csv(folder / "input_data/test_data.csv", index=False)
    run("generate", "-C", folder, "--screen-rate", 0.1, "--drop", "flt", "--drop", "origin")
    in_force = rprof.adopt(folder, by="Ann").id
    (folder / "rprof.toml").write_text("screen_rate = 0.1")
    run("generate", "-C", folder)
    said = run("compare", "-C", folder, "--model", "survey", "--resamples", 200).stdout
    assert said.strip().split("\n\n")[-1].startswith("Recommendation: Adopt the draft.")
    profiles, models = (
        read(folder / f"output_data/{x}_comparison.csv") for x in ("profile", "model")
    )
    assert set(profiles.query("model == 'in force'")["profile"]) == {in_force}
    captured = [x.query("model in ('draft', 'glmer')")["captured"] for x in (profiles, models)]
    assert list(captured[0]) == pytest.approx(list(captured[1]))
    assert "Does the draft" in rprof.report(folder).read_text("utf-8")


def test_the_report_drops_no_candidate(everything, tmp_path):
    refused = pd.DataFrame(
        [["mine", "", "refused", "Too large."]], columns=everything.candidates.columns
    )
    rprof.save(
        replace(everything, candidates=pd.concat([everything.candidates, refused])), tmp_path
    )
    shown = section(Shown(tmp_path, open_project(tmp_path).record("compare")))
    for proxy in ("interceptions", "survey"):
        drawn = {name for chart in shown.charts if proxy in chart.title for name in chart.lines}
        assert drawn == set(CANDIDATES)
    assert "Not compared. mine: Too large." in shown.points
