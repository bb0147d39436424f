"""Gain curves, their areas and their intervals."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve

from rprof.commands.compare.bootstrap import UNCLEAR, gain_table
from rprof.commands.compare.clustering import Clustering, measure_clustering
from rprof.commands.compare.gain import Gain, Ranks
from rprof.pathway import Characteristic

cohorts = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 5), st.integers(0, 20)), min_size=2, max_size=25
).filter(lambda rows: all(sum(row[i] for row in rows) for i in (1, 2)))


def gain(score, finds, among, within=None):
    ranks = Ranks(np.array(score, float), None if within is None else np.array(within))
    return Gain.of(ranks, np.array(finds, float), np.array(among, float))


def test_a_hand_worked_curve_runs_straight_through_a_tie():
    # Corners: (0, 0), (0.1, 0.4), (0.5, 0.9) for the two that tie, and (1, 1).
    curve = gain([3, 2, 2, 1], [4, 5, 0, 1], [10, 10, 30, 50])
    assert curve.captured([0, 0.05, 0.1, 0.3, 0.5, 0.75, 1]) == pytest.approx(
        [0, 0.2, 0.4, 0.65, 0.9, 0.95, 1]
    )
    assert curve.area == pytest.approx(0.1 * 0.2 + 0.4 * 0.65 + 0.5 * 0.95)


def test_one_score_for_everyone_is_the_diagonal():
    curve = gain([7, 7, 7], [3, 0, 1], [5, 90, 5])
    assert curve.captured([0.1, 0.4]) == pytest.approx([0.1, 0.4])
    assert curve.area == 0.5


def test_screening_the_same_share_of_each_flight():
    # At 20%, flight 0 yields all 6 of its first group's finds. Flight 1 yields 0.4 × 3.
    curve = gain([9, 8, 2, 1], [6, 0, 3, 1], [20, 80, 5, 5], within=[0, 0, 1, 1])
    assert curve.captured([0.2]) == pytest.approx([(6 + 1.2) / 10])


@given(cohorts)
def test_against_the_clean_passengers_it_is_scikit_learns_roc(rows):
    score, finds, clean = np.array(rows).T
    outcome, weights = np.repeat([1, 0], len(rows)), np.r_[finds, clean]
    both = {"y_true": outcome, "y_score": np.tile(score, 2), "sample_weight": weights}
    assert gain(score, finds, clean).area == pytest.approx(roc_auc_score(**both))
    # Against all passengers, both axes are mixtures of the ROC's.
    false, true, _ = roc_curve(**both, drop_intermediate=False)
    rate = finds.sum() / weights.sum()
    curve = gain(score, finds, finds + clean)
    assert curve.captured(rate * true + (1 - rate) * false) == pytest.approx(true)
    assert curve.area == pytest.approx(rate / 2 + (1 - rate) * roc_auc_score(**both))


@given(cohorts, st.randoms(use_true_random=False))
def test_the_order_of_rows_and_the_scale_of_scores_do_not_matter(rows, random):
    score, finds, clean = np.array(rows).T
    order, rates = random.sample(range(len(rows)), len(rows)), np.linspace(0, 1, 11)
    curve = gain(score, finds, finds + clean).captured(rates)
    other = gain(np.exp(score[order]), finds[order], (finds + clean)[order]).captured(rates)
    assert other == pytest.approx(curve)
    assert (np.diff(curve) >= -1e-12).all()


def table_of(finds, among, resamples=400, **scores):
    gains = {name: {"survey": gain(score, finds, among)} for name, score in scores.items()}
    clustering = {"survey": Clustering.independent(np.array(finds, float)[np.array(finds) > 0])}
    return gain_table(gains, clustering, [0.2], resamples, seed=1).set_index("model")


@pytest.mark.parametrize("scale", [1, 50], ids=["sparse", "dense"])
def test_the_interval_for_a_capture_is_the_binomial_one(scale):
    finds, among = np.repeat([3, 1], [40, 160]) * scale, np.full(200, 1000)
    row = table_of(finds, among, 4000, only=np.repeat([1, 0], [40, 160])).loc["only"]
    reach = 1.96 * np.sqrt(3 / 7 * 4 / 7 / finds.sum())
    assert row["captured"] == pytest.approx(3 / 7)
    assert row["captured_upper"] - row["captured_lower"] == pytest.approx(2 * reach, rel=0.03)


def test_the_bootstrap_is_paired():
    rng = np.random.default_rng(1)
    risk = rng.uniform(0, 0.2, 300)
    table = table_of(rng.binomial(30, risk), np.full(300, 30), a=risk, same=2 * risk, reverse=-risk)
    assert list(table["verdict"]) == ["baseline", "no clear difference", "worse"]
    assert table.loc["same", ["difference_lower", "difference_upper"]].abs().max() < 1e-12
    assert table.loc["same", "captured_upper"] - table.loc["same", "captured_lower"] > 0.05


def test_paired_intervals_cover_the_true_difference():
    rng = np.random.default_rng(2)
    risk, among = rng.uniform(0, 0.1, 150), np.full(150, 40)
    scores = {"a": risk, "b": risk + rng.normal(0, 0.03, 150)}
    truth = np.diff([gain(score, risk, among).area for score in scores.values()])[0]
    rows = [table_of(rng.binomial(among, risk), among, 200, **scores).loc["b"] for _ in range(150)]
    covered = [row["auc_difference_lower"] <= truth <= row["auc_difference_upper"] for row in rows]
    assert 0.92 <= np.mean(covered) <= 0.98


def test_no_step_of_a_curve_is_a_handful_of_passengers():
    def curve(place):
        return gain(-np.arange(300), np.isin(np.arange(300), [place, 200]), np.ones(300)).curve()

    # Half a percent is one or two of these 300, so the curve is drawn through every fifth point.
    assert curve(0) == pytest.approx(curve(6))
    assert curve(0)[[0, 1, 5, 10]] == pytest.approx([0, 0.1, 0.5, 0.5])
    few = pd.DataFrame({"szrscrn": 1, "total": 10, "svylkg": 1, "svy": np.ones(99)})
    assert Gain.proxies_in(few) == ["interceptions"]


def period(rng, flights, years=1, shock=0.0, family=1):
    """Like flights of 10 citizenships each, with 20 finds a year expected in every cohort."""
    flt, origin = np.indices((flights, 10)).reshape(2, -1)
    mean = 20 * years * rng.lognormal(-(shock**2) / 2, shock, flights)[flt]
    finds = family * rng.poisson(mean / family)
    keys = {"flt": pd.Categorical(flt), "origin": pd.Categorical(origin)}
    return pd.DataFrame(keys | {"szrscrn": finds, "total": 1000 * years, "svylkg": 0, "svy": 0})


CELLS = [Characteristic("flt", "random"), Characteristic("origin", "random")]


@pytest.mark.parametrize(("shock", "family"), [(0, 1), (0.3, 1), (0, 3), (0.3, 3)])
def test_the_size_of_families_and_of_flights_shocks_is_recovered(shock, family):
    rng = np.random.default_rng(1)
    periods = period(rng, 400, years=3), period(rng, 400, 1, shock, family)
    families, variances = measure_clustering(*periods, CELLS)["interceptions"].draw(200, rng)
    assert np.median(families) == pytest.approx(family, rel=0.06)
    assert np.sqrt(np.median(variances)) == pytest.approx(shock, abs=0.025)


def test_equal_models_are_seldom_called_different_when_flights_have_good_and_bad_years():
    rng, called = np.random.default_rng(3), []
    for seed in range(200):
        train, test = period(rng, 10, years=3), period(rng, 10, 1, 0.4, 2)
        flight = test["flt"].to_numpy(float)
        gains = {x: Gain.by_proxy(Ranks(x * flight), test) for x in (1, -1)}
        naive = {"interceptions": Clustering.independent(gains[1]["interceptions"].finds)}
        ways = naive, measure_clustering(train, test, CELLS)
        called.append([gain_table(gains, x, [0.2], 200, seed)["verdict"][1] for x in ways])
    ignoring, allowing = (np.array(called) != UNCLEAR).mean(axis=0)
    assert ignoring > 0.6
    assert 0.02 <= allowing <= 0.07


def test_flights_that_training_lacks_are_treated_as_a_sample():
    rng = np.random.default_rng(1)
    train, test = period(rng, 5), period(rng, 5)
    test["flt"] = test["flt"].cat.rename_categories(lambda x: x + 10)
    assert set(measure_clustering(train, test, CELLS)["interceptions"].draw(9, rng)[1]) == {1}


@pytest.mark.parametrize(("survey_shock", "low", "high"), [(0, 0, 0.15), (0.8, 0.4, 1)])
def test_the_interceptions_narrow_the_surveys_shocks_but_cannot_hide_them(survey_shock, low, high):
    rng = np.random.default_rng(2)
    periods = [period(rng, 20, years).assign(svy=10 * years) for years in (3, 1)]
    for table, shock in zip(periods, (0, survey_shock), strict=True):
        luck = rng.lognormal(0, shock, 20).repeat(10)
        table["svylkg"] = rng.poisson(0.1 * table["svy"] * luck)
    variances = measure_clustering(*periods, CELLS)["survey"].draw(400, rng)[1]
    assert low <= np.sqrt(np.quantile(variances, 0.9)) <= high
