"""--model adaptive: its terms against plain R, and its profile through every command."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import KEYS, r_numbers, read, read_json, run, run_r_script, write_inputs
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

import rprof
from rprof.io.training import load_inputs
from rprof.models import terms
from rprof.models.adaptive import Adaptive
from rprof.models.rate_model import Rate
from rprof.models.response import Response
from rprof.models.spec import Numeric, Spec
from rprof.profiling.algorithm import fit_rates
from rprof.profiling.profile import Profile
from rprof.settings.generate import Settings
from rprof.synthetic.port import pass_through_channels
from rprof.synthetic.sizes import PortSize

USUAL = Spec.of(Settings().characteristics)
RISK = "true_approach_rate"
# Few cohorts, for R's sake, with finds enough to support every term.
BUSY = PortSize(2_500, 200_000, 6, 14, 8_000, 0.2, 3_000)


@pytest.fixture(scope="module")
def curved():
    return rprof.simulate(BUSY, seed=3, world="curved")


@pytest.fixture(scope="module")
def made(curved):
    tables = curved.train_data, curved.channel_volumes
    return rprof.generate(*tables, screen_rate=0.1, years=3, model="adaptive")


@pytest.fixture(scope="module")
def saved(tmp_path_factory, curved):
    folder = write_inputs(
        tmp_path_factory.mktemp("bent"), curved.train_data, curved.channel_volumes
    )
    curved.vol_data.to_csv(folder / "input_data/vol_data.csv", index=False)
    curved.schedule.to_csv(folder / "input_data/sad_all.csv", index=False)
    curved.test_data.to_csv(folder / "input_data/test_data.csv", index=False)
    run("generate", "-C", folder, "--model", "adaptive", "--screen-rate", 0.1, "--years", 3)
    return folder


def searched(port, **options):
    chosen = Settings.of(options)
    cohorts, volumes = load_inputs(port.train_data, port.channel_volumes, chosen)
    return fit_rates(cohorts.frame, volumes, chosen, Adaptive().for_replicates()).models


def test_it_finds_the_curved_worlds_terms_and_ranks_it_better(made, curved):
    final = made.models["risk"]
    assert {"genderM × age", "flt × origin"} < set(final.spec.names())
    assert len(made.profile.slopes[0].knots) > 4
    assert {model.record.route for model in made.models.values()} == {
        "search, then lme4 evaluation"
    }
    usual = rprof.generate(curved.train_data, curved.channel_volumes, screen_rate=0.1)
    truth = curved.truth
    errors = [
        np.cov(
            logit(rprof.score(x, truth[KEYS])["risk"]) - logit(truth["true_approach_rate"]),
            fweights=truth["total"],
        )
        for x in (made, usual)
    ]
    assert errors[0] < errors[1] / 2


def test_it_does_not_bend_where_the_truth_is_straight():
    ports = [rprof.simulate("tiny", seed=seed) for seed in range(10)]
    straight = [searched(port)["risk"].spec.names(Numeric) == ["age"] for port in ports]
    assert sum(straight) >= 8


def test_every_step_is_plain_rs(made, saved):
    """R is told only the knots. bs() makes its curve, and glmmTMB takes fractional counts."""
    knots = made.profile.slopes[0].knots
    assert made.models["p_screen"].spec.names(Numeric) == ["age"]
    in_r = r_numbers(
        f"""d <- read.csv('output_data/full_train_data.csv'); k <- c{knots};
        d$curve <- splines::bs(d$age, knots = k[-c(1, length(k))], degree = 1);
        d$male.age <- (d$gender == 'M') * (d$age - 40) / 20; d$pair <- paste(d$flt, d$origin);
        d$small <- ave(d$total, d$pair, FUN = sum) < 5;
        fit <- function(terms, x, n, rows = d) {{
          rows$y <- x / n; rows$n <- n;
          m <- suppressWarnings(glmmTMB::glmmTMB(reformulate(c(terms, '(1|flt)+(1|origin)'), 'y'),
            rows[n > 0, ], binomial, weights = n, se = FALSE));
          b <- glmmTMB::ranef(m, condVar = FALSE)$cond; d$second <- 0;
          of <- function(x) {{
            e <- b[[x]][match(d[[x]], rownames(b[[x]])), 1]; ifelse(is.na(e), 0, e)
          }};
          random <- of('flt') + of('origin') + if (is.null(b$pair)) 0 else of('pair') * !d$small;
          x <- model.matrix(nobars(reformulate(terms)), d);
          fixed <- drop(x %*% glmmTMB::fixef(m)$cond);
          list(fixed = fixed, random = random, rate = plogis(fixed + random))
        }};
        bent <- 'gender + curve + male.age + (1|pair)';
        ncr <- fit(bent, d$szrscrn, d$screened);
        d$fixed <- ncr$fixed; d$random <- ncr$random; d$both <- d$fixed + d$random;
        d$attention <- fit('gender + age + (1|pair)', d$svyscrn, d$svy)$random;
        missed <- fit('both', d$lkgscrn, d$svyscrn)$rate;
        found <- d$svyscrn * ncr$rate; w <- 1 + sum(found) / sum(d$lkgscrn);
        carriers <- c(d$lkgexit, w * pmin(found + d$lkgscrn, d$svyscrn));
        exit <- fit('fixed + random + attention + second', carriers, c(d$svyexit, w * d$svyscrn),
          rbind(cbind(d, second = 0), cbind(d, second = 1)))$rate;
        approach <- (ncr$rate + missed) * d$screened + exit * d$exited;
        c(ncr$rate, missed, exit, fit(bent, approach, d$total)$rate)""",
        cwd=saved,
    )
    ours = read(saved / "output_data/full_train_data.csv")
    for name, theirs in zip(
        ("ncr", "leak_screen", "leak_exit", "risk"), np.reshape(in_r, (4, -1)), strict=True
    ):
        np.testing.assert_allclose(ours[name], theirs, rtol=1e-3, err_msg=name)


def test_rs_predict_takes_the_plain_columns_and_agrees(made, saved, tmp_path):
    strangers = made.cohorts[KEYS].astype(dict.fromkeys(KEYS[:3], "str") | {"age": float})[::40]
    strangers = pd.concat(
        [
            strangers.assign(flt="NEW1"),
            strangers.assign(origin="NEW"),
            strangers.assign(flt=strangers["flt"].to_numpy()[::-1]),
            strangers.assign(age=np.linspace(0, 120, len(strangers)).round()),
            made.cohorts[KEYS],
        ]
    )
    strangers.to_csv(tmp_path / "new.csv", index=False)
    in_r = r_numbers(
        f"""load('models/glm_approach_rate.Rdata'); m <- glm.approach.rate;
        new <- read.csv('{(tmp_path / "new.csv").as_posix()}');
        c(predict(m, new, type = 'response', allow.new.levels = TRUE), fitted(m))""",
        cwd=saved,
    )
    ours = rprof.score(rprof.load_profile(saved), strangers)["risk"]
    np.testing.assert_allclose(in_r, [*ours, *made.cohorts["risk"]], rtol=1e-8)


def test_the_error_bars_are_ranefs(saved):
    code = """load('models/glm_approach_rate.Rdata');
        b <- ranef(glm.approach.rate); sqrt(c(attr(b$flt, 'postVar'), attr(b$origin, 'postVar')))"""
    ours = read(saved / "output_data/random_effects.csv").query("model == 'risk'")
    np.testing.assert_allclose(ours["std_error"], r_numbers(code, cwd=saved), rtol=1e-9)


def test_a_small_pair_gives_no_find_away(made, curved):
    data = curved.train_data
    sizes = data.groupby(["flt", "origin"])["total"].transform("sum")
    listed = made.profile.interactions[-1].effects
    has_effect = [
        origin in listed[flt] for flt, origin in zip(data["flt"], data["origin"], strict=True)
    ]
    assert (sizes < 5).any()
    assert has_effect == (sizes >= 5).tolist()
    # Nor does the rate that the final model is fitted to.
    ncr = made.models["ncr"]
    small = data[sizes < 5]
    np.testing.assert_array_equal(ncr.log_odds(small), ncr.without("flt × origin").log_odds(small))


def test_explain_multiplies_out_to_the_risk(made):
    cohort = made.profiles.query("gender == 'M'").iloc[0]
    told = rprof.explain(made, dict(cohort[KEYS]))
    assert told.odds / (1 + told.odds) == pytest.approx(cohort["risk"], rel=1e-10)
    assert told.parts["characteristic"].tolist()[4:] == ["gender × age", "flight × citizenship"]
    # A blank is the mean, at which the curve counts for nothing.
    blank = rprof.explain(made, dict(cohort[KEYS]) | {"age": "", "flt": ""})
    assert blank.parts["multiplier"].iloc[[0, 3, 5]].tolist() == [1, 1, 1]
    assert blank.odds / (1 + blank.odds) == pytest.approx(blank.risk, rel=1e-10)


def test_the_rules_list_exactly_who_is_screened(made):
    rules = rprof.rules(made).rules.astype(dict.fromkeys(KEYS[:3], "str"))
    assert rules.duplicated(KEYS[:3]).any()  # a curve can give one group two ranges of age
    cohorts = made.cohorts.astype(dict.fromkeys(KEYS[:3], "str")).reset_index()
    listed = cohorts.merge(rules, on=KEYS[:3]).query("age_from <= age <= age_to")["index"]
    assert sorted(listed) == np.flatnonzero(made.cohorts["screen"]).tolist()


def test_it_serves_the_other_commands(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "port")
    run("score", "-C", folder, folder / "output_data/profiles.csv")
    profiles, scores = (read(folder / f"output_data/{x}.csv") for x in ("profiles", "scores"))
    np.testing.assert_allclose(scores["risk"], profiles["risk"], rtol=1e-12)
    assert scores["screen"].equals(profiles["screen"])
    run_r_script(folder, script="determine_cutoff.R")
    assert "PASS" in run("parity", folder).stdout
    run("study", "uncertainty", "-C", folder, "--replicates", 3)
    run("roster", "-C", folder, "--capacity-per-hour", 20)
    run("adopt", "-C", folder, "--by", "A. Analyst")
    run("history", "-C", folder, "--verify")
    run("audit", "-C", folder)
    in_force = rprof.load_profile(folder)
    assert in_force.plan
    assert in_force.interactions == rprof.load_profile(saved).interactions


def test_a_policy_decides_first(curved, made):
    flight = made.profiles["flt"].iloc[0]
    policy = pd.DataFrame({"action": ["never"], "flt": [flight], "reason": ["Test"]})
    tables = curved.train_data, curved.channel_volumes
    result = rprof.generate(*tables, screen_rate=0.1, model="adaptive", policy=policy)
    scores = rprof.score(result, result.cohorts[KEYS])
    assert scores["screen"].tolist() == result.cohorts["screen"].tolist()
    assert not scores["screen"][scores["flt"] == flight].any()


def test_its_rdata_alone_is_refused_plainly(saved):
    model, cohorts = saved / "models/glm_approach_rate.Rdata", saved / "output_data/profiles.csv"
    said = run("score", "-C", saved, "--profile", model, cohorts, status=1).output
    assert "adaptive model, which rprof reads from the profile.json" in " ".join(said.split())


def test_legacy_is_refused():
    with pytest.raises(rprof.SettingsError, match="cannot run with --legacy"):
        Settings(model="adaptive", legacy=True)


def test_the_profile_survives_its_file_and_damage_is_noticed(made, saved, result):
    document = read_json(saved / "models/profile.json")
    assert Profile.from_document(document).id == document["id"]
    assert Profile.from_document(json.loads(json.dumps(made.profile.to_document()))) == made.profile
    assert "interactions" not in result.profile.to_document()
    slopes, pairs = document["interactions"]
    for damaged in (
        slopes | {"second": "flt"},
        slopes | {"slopes": {"M": float("nan")}},
        pairs | {"first": "visa"},
        pairs | {"kind": "triples"},
    ):
        with pytest.raises(ValueError, match="an interaction"):
            Profile.from_document(document | {"interactions": [damaged]})
    document["terms"][3]["knots"].reverse()
    with pytest.raises(ValueError, match="the curve for age"):
        Profile.from_document(document)


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({"drop": "age"}, {terms.Pair}),
        ({"forbid": "gender"}, {terms.Pair, terms.Stretch}),
        ({"drop": "flt"}, {terms.LevelSlope, terms.Stretch}),
        ({"drop": ["flt", "origin"]}, {terms.LevelSlope, terms.Stretch}),
        ({"drop": ["origin", "gender", "age"]}, set()),
    ],
)
def test_it_does_without_a_characteristic(curved, options, kinds):
    tables = curved.train_data, curved.channel_volumes
    result = rprof.generate(*tables, screen_rate=0.6, model="adaptive", **options)
    assert {type(term) for term in result.models["risk"].spec.terms if term.inputs} == kinds
    scores = rprof.score(result, result.cohorts[result.characteristics])
    np.testing.assert_allclose(scores["risk"], result.cohorts["risk"], rtol=1e-12)


def test_mail_pairs_its_own_characteristics(tmp_path):
    windows = '[prepare]\nport = "SYD"\ntrain = "2015-07:2018-06"\ntest = "2018-07:2019-06"\n'
    (tmp_path / "rprof.toml").write_text(f'pathway = "mail"\nmodel = "adaptive"\n{windows}')
    run("simulate", "-C", tmp_path, "--size", "tiny")
    run("prepare", "-C", tmp_path)
    assert "contents × origin" in run("generate", "-C", tmp_path, "--screen-rate", 0.2).stdout
    run("rules", "-C", tmp_path)


def test_a_year_screened_exactly_by_its_profile_trains_as_good_a_one(curved, made):
    """The usual terms cannot describe who such a profile screens, and step 3 had no optimum."""
    truth = curved.truth
    screen = rprof.score(made, truth[KEYS])["screen"]
    rates, total = truth.assign(true_p_screen=screen.astype(float)), truth["total"].to_numpy()
    counts, screened = pass_through_channels(total, rates, 8_000, np.random.default_rng(1))
    volumes = {"Channel": ["X-Ray", "Exit"], "Volume": [screened.sum(), (total - screened).sum()]}
    tables, carriers = (truth[KEYS].assign(**counts), pd.DataFrame(volumes)), total * truth[RISK]
    for model, least in (("adaptive", 0.95), ("glmer", 0.75)):
        result = rprof.generate(*tables, screen_rate=0.1, model=model)
        assert "all or nothing" in " ".join(result.notes)
        assert carriers @ rprof.score(result, truth[KEYS])["screen"] > least * (carriers @ screen)


def test_pockets_are_rare_and_very_risky():
    plain, pockets = (rprof.simulate("small", world=x).truth for x in ("plain", "pockets"))
    shift = logit(pockets[RISK]) - logit(plain[RISK])
    inside = shift > shift.min() + 1
    np.testing.assert_allclose(shift - shift.min(), np.log(8) * inside, atol=1e-9)
    assert 0.01 < np.average(inside, weights=plain["total"]) < 0.02


def test_too_many_pairs_are_left_out_with_a_note(monkeypatch):
    monkeypatch.setattr(terms, "MAX_PAIR_ENTRIES", 100)
    models = searched(rprof.simulate("tiny", seed=1, visa=True), add_random="visa")
    assert any("Pairs are left out" in note for note in models["ncr"].notes)
    assert set(models["risk"].standard_deviations) == {"flt", "origin", "visa"}


def test_officers_picking_the_riskier_does_not_raise_the_exit_rate(curved):
    data = curved.train_data
    picked = replace(
        curved,
        train_data=data.assign(
            szrscrn=np.minimum(3 * data["szrscrn"], data["total"] - data["svy"])
        ),
    )
    rate = expit(searched(picked)["leak_exit"].log_odds(data))
    assert rate @ data["svyexit"] == pytest.approx(data["lkgexit"].sum(), rel=0.05)


@pytest.fixture(scope="module")
def few_cohorts(made):
    return made.cohorts[::12]


@settings(max_examples=15)
@given(st.lists(st.integers(0, 120), min_size=1, max_size=8, unique=True), st.integers(0, 99))
def test_any_ages_can_be_fitted(few_cohorts, ages, seed):
    """Banded ages, or only one: no piece of the curve may be empty or repeat another."""
    rng = np.random.default_rng(seed)
    cohorts = few_cohorts.assign(age=lambda x: rng.choice(ages, len(x)), total=200)
    truth = rng.uniform(0.01, 0.1, 121)[cohorts["age"]]
    response = Response.of_counts("", "rate", rng.binomial(200, truth), "n", cohorts["total"])
    fitted = Adaptive().for_replicates().fit(Rate("ncr", response, cohorts, USUAL))
    assert fitted.record.route == "search alone"
    assert np.abs(fitted.log_odds(cohorts) - logit(truth)).mean() < 0.5
