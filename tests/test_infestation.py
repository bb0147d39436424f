"""The infestation estimates: against the paper, plain R, direct integration and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from helpers import r_numbers
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

import rprof
from rprof import infestation
from rprof.commands.infestation import r_fits
from rprof.commands.infestation.quadrature import log_chance
from rprof.models.rbridge import session

FALL = stats.chi2.ppf(0.95, 1) / 2
# Made up: overdispersed, with unequal samples.
INFESTED = [0] * 14 + [1, 1, 1, 2, 2, 3, 5, 8, 21, 60]
SAMPLED = [600, 300, 100] * 8


def counts(infested, sampled=600, pathway="A"):
    return pd.DataFrame({"pathway": pathway, "infested": infested, "sampled": sampled})


def only_row(table, **options):
    return infestation.estimate(table, **options).pathways.iloc[0]


def r_vector(values):
    return f"c({', '.join(map(str, values))})"


def rate(alpha):
    return -np.expm1(-np.exp(alpha))


def averaged(function, alpha, sigma):
    """The mean of a function of the rate over consignments, by SciPy's adaptive quadrature."""

    def integrand(z):
        return function(rate(alpha + sigma * z)) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)

    return integrate.quad(integrand, -12, 12, points=range(-6, 7), epsabs=0, limit=200)[0]


def log_likelihood(alpha, sigma, infested=INFESTED, sampled=SAMPLED):
    """Equation 5 by brute force, on a fine even grid."""
    z = np.linspace(-8, 8, 1001 + 400 * int(sigma))[:, None]
    k, n, hazard = np.array(infested), np.array(sampled), np.exp(alpha + sigma * z)
    terms = k * np.log(-np.expm1(-hazard)) - (n - k) * hazard - z * z / 2
    return special.logsumexp(terms, axis=0, b=z[1] - z[0]).sum()


def highest(function, low, high):
    return -optimize.minimize_scalar(lambda x: -function(x), bounds=(low, high)).fun


@pytest.fixture(scope="module")
def spread():
    return only_row(counts(INFESTED, SAMPLED))


def test_footnote_4():
    results = pd.DataFrame({"pathway": "A", "result": ["fail"] * 95 + ["pass"] * 5})
    row = only_row(results, sample_size=600)
    assert row["alpha_censored"] == pytest.approx(-5.299740955, abs=1e-8)
    assert row["alpha_censored_se"] == pytest.approx(0.1455036, rel=1e-4)
    assert row["p_equation2"] == pytest.approx(1 - 0.05 ** (1 / 600), rel=1e-12)
    assert row["p_censored"] == pytest.approx(row["p_equation2"], rel=1e-9)
    assert "lower bound" in row["note"]
    assert row[["p_pooled", "sigma", "p_median", "p_mean"]].isna().all()


def test_footnote_5():
    row = only_row(counts([0, 2, 5]))
    assert row["alpha_pooled"] == pytest.approx(-5.547684192, abs=1e-8)
    assert row["alpha_pooled_se"] == pytest.approx(0.3779646, rel=1e-4)
    assert row["p_pooled"] == pytest.approx(7 / 1800, rel=1e-10)


def test_a_case_that_derails_plain_glm():
    sampled, failed = [25] * 10 + [900] * 2, [1] * 4 + [0] * 6 + [1, 0]
    astray, converged, best = r_numbers(
        f"""n <- {r_vector(sampled)}; y <- {r_vector(failed)};
        fit <- suppressWarnings(glm(y ~ 1 + offset(log(n)), binomial('cloglog')));
        score <- function(a) sum(n * (y / (1 - exp(-n * exp(a))) - 1));
        c(coef(fit), fit$converged, uniroot(score, c(-10, 0), tol = 1e-12)$root)"""
    )
    assert converged
    assert abs(astray) > 1e10
    row = only_row(pd.DataFrame({"pathway": "A", "failed": failed, "sampled": sampled}))
    assert row["alpha_censored"] == pytest.approx(best, abs=1e-7)
    assert "glm" not in row["note"]


def test_the_three_fits_match_plain_r(spread):
    expected = r_numbers(
        f"""k <- {r_vector(INFESTED)}; n <- {r_vector(SAMPLED)}; id <- seq_along(k);
        link <- binomial('cloglog');
        censored <- glm(k > 0 ~ offset(log(n)), link, epsilon = 1e-14, maxit = 200);
        pooled <- glm(cbind(k, n - k) ~ 1, link);
        mixed <- glmer(cbind(k, n - k) ~ (1 | id), family = link, nAGQ = 100);
        p <- function(fit) link$linkinv(c(coef(fit), suppressMessages(confint(fit))));
        c(p(censored), p(pooled), fixef(mixed), getME(mixed, 'theta'))"""
    )
    names = [f"p_{fit}{end}" for fit in ("censored", "pooled") for end in ("", "_lower", "_upper")]
    assert list(spread[[*names, "alpha", "sigma"]]) == pytest.approx(expected, rel=1e-3)
    assert spread["note"] == ""


def test_equation_5_against_direct_integration(spread):
    best = optimize.minimize(lambda x: -log_likelihood(*x), [-6, 2], method="Nelder-Mead", tol=1e-8)
    assert list(spread[["alpha", "sigma"]]) == pytest.approx(best.x, rel=1e-4)
    assert spread["p_median"] == pytest.approx(rate(best.x[0]), rel=1e-3)
    assert spread["p_mean"] == pytest.approx(averaged(lambda p: p, *best.x), rel=1e-3)
    ratio = 2 * (-best.fun - highest(lambda alpha: log_likelihood(alpha, 0), -10, 0))
    assert spread["overdispersion_lr"] == pytest.approx(ratio, rel=1e-5)
    assert spread["overdispersion_p"] == pytest.approx(stats.chi2.sf(ratio, 1) / 2, rel=1e-2, abs=0)


@pytest.mark.parametrize("end", ["_lower", "_upper"])
def test_each_limit_is_where_the_profile_likelihood_crosses(spread, end):
    sigma, median, mean = (spread[name + end] for name in ("sigma", "p_median", "p_mean"))

    def with_that_mean(s):
        return optimize.brentq(lambda a: averaged(lambda p: p, a, s) - mean, -40, 0, xtol=1e-7)

    profiles = [
        highest(lambda a: log_likelihood(a, sigma), -20, 0),
        highest(lambda s: log_likelihood(np.log(-np.log1p(-median)), s), 0, 8),
        highest(lambda s: log_likelihood(with_that_mean(s), s), 1, 6),
    ]
    level = log_likelihood(spread["alpha"], spread["sigma"]) - FALL
    assert profiles == pytest.approx([level] * 3, abs=2e-3)


def test_a_sigma_too_large_for_glmers_points_comes_from_direct_integration():
    infested = [0] * 20 + [1, 3, 40, 300, 600]
    row = only_row(counts(infested))
    best = optimize.minimize(
        lambda x: -log_likelihood(*x, infested, 600), [-15, 7], method="Nelder-Mead", tol=1e-7
    )
    assert list(row[["alpha", "sigma"]]) == pytest.approx(best.x, rel=2e-3)
    assert "direct integration" in row["note"]


def test_glmer_finishes_from_a_poor_start(spread):
    cells = {"infested": INFESTED, "clean": np.subtract(SAMPLED, INFESTED)}
    cells |= {"offset": np.zeros(24), "weight": np.ones(24), "start": [0, -3]}
    arrays = {name: np.array(values, float) for name, values in cells.items()}
    reply = session.current().submit("fit_spread", **arrays).result()
    found = [reply.value[name][0] for name in ("alpha", "sigma")]
    assert found == pytest.approx(list(spread[["alpha", "sigma"]]), rel=1e-3)
    assert "bobyqa" in reply.warnings[0]


def test_awkward_pathways_do_not_stop_the_rest(spread):
    table = pd.concat(
        [
            counts(INFESTED, SAMPLED, "usual"),
            counts([0] * 20, 600, "none"),
            counts([1, 2, 3, 9] * 5, 600, "all"),
            counts([4], 600, "one"),
            counts([2] * 10, 600, "constant"),
            counts([0, 0, 1, 1], 1, "units"),
            counts([50, 50], 50, "full"),
            counts([0] * 30 + [300], 600, "outlier"),
        ]
    )
    rows = infestation.estimate(table).pathways.set_index("pathway")
    assert rows.loc["usual", "sigma"] == pytest.approx(spread["sigma"], rel=1e-9)
    assert (rows.drop("usual")["note"] != "").all()
    none, every = rows.loc["none"], rows.loc["all"]
    assert none[["p_censored", "p_censored_lower", "p_pooled", "sigma"]].isna().all()
    bound = 1 - 0.05 ** (1 / 12000)
    assert list(none[["p_censored_upper", "p_pooled_upper"]]) == pytest.approx([bound] * 2)
    assert every[["p_equation2", "p_censored", "p_censored_upper"]].isna().all()
    assert every["p_censored_lower"] == pytest.approx(1 - (1 - 0.05 ** (1 / 20)) ** (1 / 600))
    assert every["p_pooled"] == pytest.approx(75 / 12000)
    assert rows.loc["full", "p_pooled_lower"] == pytest.approx(0.05 ** (1 / 100))
    assert rows.loc[["one", "units", "full"], "sigma"].isna().all()
    assert list(rows.loc["constant", ["sigma", "sigma_lower", "overdispersion_p"]]) == [0, 0, 1]
    assert rows.loc["constant", "p_mean"] == pytest.approx(2 / 600)
    assert np.isnan(rows.loc["outlier", "sigma_upper"])


def test_an_assumed_sigma_reproduces_the_share_that_failed():
    totals = pd.DataFrame({"pathway": ["A", "B"], "failed": [30, 0], "inspected": 100})
    result = infestation.estimate(totals, sample_size=600, sigma=[0, 2])
    flat, wide, _, unseen = (row for _, row in result.assumed_sigma.iterrows())
    assert flat["p_mean"] == pytest.approx(1 - 0.7 ** (1 / 600))
    assert averaged(lambda p: 1 - (1 - p) ** 600, wide["alpha"], 2) == pytest.approx(0.3, rel=1e-6)
    assert wide["p_mean"] == pytest.approx(averaged(lambda p: p, wide["alpha"], 2), rel=1e-6)
    alpha = optimize.brentq(
        lambda a: averaged(lambda p: (1 - p) ** 600, a, 2) ** 100 - 0.05, -20, -5
    )
    assert np.isnan(unseen["p_mean"])
    assert unseen["p_mean_upper"] == pytest.approx(averaged(lambda p: p, alpha, 2), rel=1e-5)
    assert "lower bound" in result.summary()


def test_a_mean_that_the_pooled_rate_contradicts_is_noted():
    # Two kinds of consignment, which a normal curve can fit only with a long upper tail.
    row = only_row(counts([0] * 150 + [20] * 50))
    assert row["p_pooled"] == pytest.approx(1000 / 120_000)
    assert row["p_mean_lower"] > row["p_pooled"]
    assert "fit the tail poorly" in row["note"]


def test_rank_changes():
    table = pd.concat(
        [
            counts([0] * 18 + [40, 80], 600, "patchy"),
            counts([0, 1, 2, 3] * 5, 600, "even"),
            counts([0] * 19 + [1], 600, "low"),
        ]
    )
    result = infestation.estimate(table)
    moved = result.rank_changes[["pathway", "rank_censored", "rank_pooled", "rank_change"]]
    assert moved.to_numpy().tolist() == [["patchy", 2, 1, 1], ["even", 1, 2, -1]]
    assert "patchy from 1 to 2" in " ".join(result.summary().split())


def test_the_papers_filters_account_for_every_consignment():
    table = pd.concat(
        [
            counts([1] * 33, [19, 20, 1000, 1001, 1001] + [600] * 28, "kept"),
            counts([0] * 30, [5] + [600] * 29, "few"),
        ]
    )
    result = infestation.estimate(table, paper_filters=True)
    assert result.pathways[["pathway", "consignments"]].to_numpy().tolist() == [["kept", 30]]
    assert result.dropped.to_numpy().tolist() == [
        ["few", "a pathway with under 30 consignments", 29, 0],
        ["few", "a sample under 20 units", 1, 0],
        ["kept", "a sample over 1,000 units", 2, 2],
        ["kept", "a sample under 20 units", 1, 1],
    ]
    assert "No longer reported: few" in result.summary()
    assert len(infestation.estimate(table).pathways) == 2
    with pytest.raises(rprof.InputError, match="drop every consignment"):
        infestation.estimate(table, min_consignments=40)


def test_intervals_cover_simulated_truth():
    records = infestation.simulate_consignments(seed=5, pathways=120, consignments=60)
    truth = records.groupby("pathway").first()
    table = infestation.estimate(records, sigma=1).pathways.set_index("pathway").loc[truth.index]
    means = [averaged(lambda p: p, *pair) for pair in truth[["true_alpha", "true_sigma"]].values]
    for name, true in (
        ("sigma", truth["true_sigma"]),
        ("p_median", rate(truth["true_alpha"])),
        ("p_mean", means),
    ):
        missed = (table[f"{name}_lower"] > true) | (table[f"{name}_upper"] < true)
        assert table[f"{name}_upper"].count() > 110
        assert 1 <= missed.sum() <= stats.binom.ppf(0.999, 120, 0.05)
    assert (table["p_censored_upper"] < means).mean() > 0.5


def test_several_r_sessions_give_the_same_answers(monkeypatch):
    records = infestation.simulate_consignments(pathways=4, consignments=40)
    alone = infestation.estimate(records).pathways
    monkeypatch.setattr(r_fits, "ROWS_A_SESSION", 600)
    shared = infestation.estimate(records.iloc[::-1]).pathways
    pd.testing.assert_frame_equal(shared, alone)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3000)), min_size=1, max_size=8))
def test_any_counts_give_ordered_limits(samples):
    infested = [k * (k % 3 > 0) for k, _ in samples]
    sampled = [max(k + clean, 1) for k, clean in samples]
    row = only_row(counts(infested, sampled), sigma=1)
    for name in ("p_censored", "p_pooled", "sigma", "p_median", "p_mean"):
        values = row[[f"{name}_lower", name, f"{name}_upper"]].dropna()
        assert values.is_monotonic_increasing
        assert len(values) == 3 or row["note"]
    if 0 < sum(infested) < sum(sampled):
        assert row["p_pooled"] == pytest.approx(sum(infested) / sum(sampled))


@given(st.integers(1, 12), st.floats(-12, 1), st.floats(0, 8))
def test_the_chances_of_every_count_sum_to_one(n, alpha, sigma):
    k = np.arange(n + 1)
    chances = special.comb(n, k) * np.exp(log_chance(k, n - k, alpha, sigma))
    assert chances.sum() == pytest.approx(1, abs=1e-5)
    assert chances @ k / n == pytest.approx(infestation.mean_rate(alpha, sigma), rel=1e-4)


@pytest.fixture(scope="module")
def experiment():
    return infestation.simulate().pathways.set_index(["sigma", "alpha"])


@pytest.mark.parametrize(
    ("alpha", "mean", "taylor", "ratio"),
    [
        (-9.2, 0.000734478, 0.000303072, 0.424),
        (-5.8, 0.0181439, 0.0090415, 0.106),
        (-3.5, 0.109202, 0.0865747, 0.041),
    ],
)
def test_the_bias_at_a_sigma_of_2(experiment, alpha, mean, taylor, ratio):
    row = experiment.loc[2, alpha]
    assert list(row[["p_mean", "p_mean_b1"]]) == pytest.approx([mean, taylor], rel=1e-5)
    assert row["p_censored_limit"] / mean == pytest.approx(ratio, abs=5e-4)
    assert row["censored_ratio"] == pytest.approx(ratio, rel=0.08)


def test_the_experiment_without_overdispersion_is_binomial(experiment):
    assert len(experiment) == 32
    share, failures = 1 - (1 - rate(-6.9)) ** 600, np.arange(100)
    estimates, chances = 1 - (1 - failures / 100) ** (1 / 600), stats.binom(100, share)
    row = experiment.loc[0, -6.9]
    assert row["p_censored"] == pytest.approx(estimates @ chances.pmf(failures), rel=0.015)
    ends = estimates[chances.ppf([0.025, 0.975]).astype(int)]
    assert list(row[["p_censored_lower", "p_censored_upper"]]) == pytest.approx(ends, rel=0.04)
    saturated = experiment.loc[0, -2.3]
    assert saturated["all_failed"] == 1000
    assert np.isnan(saturated["p_censored"])
    assert saturated["all_failed_bound"] == pytest.approx(1 - (1 - 0.05**0.01) ** (1 / 600))


def test_the_experiments_closed_form_is_glms_answer():
    table = infestation.simulate(alpha=-7, sigma=[0, 1, 2], replicates=1, seed=3).pathways
    failures = np.round(100 * (1 - (1 - table["p_censored"]) ** 600))
    expected = r_numbers(
        f"""sapply({r_vector(failures)}, function(f) 1 - exp(-exp(coef(glm(
        1:100 <= f ~ offset(rep(log(600), 100)), binomial('cloglog'), epsilon = 1e-12)))))"""
    )
    assert list(table["p_censored"]) == pytest.approx(expected, rel=1e-8)


def test_the_600_unit_rule():
    assert infestation.sample_size(rate=0.005).sampled == 598
    assert infestation.sample_size(rate=0.5, sensitivity=0.875).sampled == 3
    plan = infestation.sample_size(rate=0.005, sampled=600)
    assert plan.sensitivity == pytest.approx(1 - 0.995**600)
    assert infestation.sample_size(sampled=600).rate == pytest.approx(1 - 0.05 ** (1 / 600))


@given(st.floats(1e-5, 0.9), st.floats(0.01, 0.9999))
def test_a_sample_size_is_the_least_that_is_enough(p, sensitivity):
    n = infestation.sample_size(rate=p, sensitivity=sensitivity).sampled
    assert 1 - (1 - p) ** (n - 1) < sensitivity + 1e-9
    assert 1 - (1 - p) ** n > sensitivity - 1e-9


@pytest.mark.parametrize("sigma", [0, 2])
def test_leakage_against_direct_integration(sigma):
    row = infestation.leakage(-6.9, sigma, 600).sizes.iloc[0]
    passed = averaged(lambda p: (1 - p) ** 600, -6.9, sigma)
    leaked = averaged(lambda p: p * (1 - p) ** 600, -6.9, sigma)
    expected = [1 - passed, leaked, leaked / averaged(lambda p: p, -6.9, sigma), leaked / passed]
    names = ["stopped", "p_leaked", "share_leaked", "p_accepted"]
    assert list(row[names]) == pytest.approx(expected, rel=1e-6)
