"""The verdicts: by hand, against plain R, and on simulated truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import rscript

import rprof
from rprof.commands.alerts.criteria import CRITERIA
from rprof.commands.alerts.verdicts import run_share, window_shares
from rprof.commands.alerts.windows import Baseline, compare_windows
from rprof.synthetic.surveys import CHANGED_FLIGHT, Scenario, simulate_surveys

SMALL = Scenario(flights=8, citizenships=8, surveys_a_month=1_000)


def months(year, finds, surveys=400, flt="QF1", origin="NZL"):
    """One series, from January of that year."""
    time = np.arange(len(finds))
    when = {"year": year + time // 12, "month": time % 12 + 1}
    return pd.DataFrame(when | {"flt": flt, "origin": origin, "svy": surveys, "svylkg": finds})


def row(result, level="QF1"):
    return result.alerts.set_index("level").loc[level]


STEADY = months(2015, [10] * 36)


def test_a_hand_worked_doubling():
    got = row(rprof.alerts(STEADY, months(2018, [10] * 4 + [20] * 8)))
    assert got[["verdict", "direction", "since"]].tolist() == ["retrain", "up", "2018-05"]
    assert got[["finds", "expected", "ratio", "dispersion"]].tolist() == pytest.approx(
        [160, 80, 2, 1]
    )
    assert got["ratio_lower"] < 2 < got["ratio_upper"]
    assert got[list(CRITERIA)].all()


def test_the_test_and_the_ratio_agree_with_plain_r():
    old, new, size = [8, 14, 5], [15, 20, 13], [300, 500, 400]
    result = rprof.alerts(months(2015, old, 1000), months(2016, new, size))
    cells = np.column_stack([new, np.subtract(size, new), old, np.subtract(1000, old)]).ravel()
    code = f"""x <- array(c({", ".join(map(str, cells))}), c(2, 2, 3)); n <- apply(x, 2:3, sum)
        excess <- sum(x[1, 1, ] - colSums(x[1, , ]) * n[1, ] / colSums(n))
        cat(excess^2 / mantelhaen.test(x, correct = FALSE)$statistic,
            sum(x[1, 1, ] * n[2, ] / colSums(n)) / sum(x[1, 2, ] * n[1, ] / colSums(n)))"""
    variance, ratio = map(float, rscript("-e", code).split())

    counts = result.counts
    baseline = Baseline.of(counts)
    test = (x[:, counts.test] for x in (counts.surveys, counts.finds))
    windows = compare_windows(baseline, *test, counts.calendar[counts.test])
    assert windows.variance[0, 0] / baseline.dispersion.factor[0] == pytest.approx(variance, 1e-6)
    assert windows.ratios()[0][0, 0] == pytest.approx(ratio, 1e-6)

    # With the dispersion known, the tail is close to the exact conditional test's mid-p.
    exact = f"""x <- array(c({", ".join(map(str, cells))}), c(2, 2, 3))
        tail <- function(side) mantelhaen.test(x, exact = TRUE, alternative = side)$p.value
        cat(tail("greater") + 1 - tail("less"))"""
    known = replace(windows, variance=windows.variance * 0 + variance, df=windows.df * 1e9)
    assert known.p_values()[0, 0] == pytest.approx(float(rscript("-e", exact)), rel=0.25)


def test_one_bad_month_is_only_watched():
    got = row(rprof.alerts(STEADY, months(2018, [10] * 6 + [90] + [10] * 5)))
    assert got[["verdict", "reason"]].tolist() == ["watch", "rests on a single month"]


def test_a_fall_to_nothing_and_a_rise_from_nothing():
    fall = row(rprof.alerts(STEADY, months(2018, [0] * 6)))
    assert fall[["verdict", "direction", "ratio", "ratio_lower"]].tolist() == [
        "retrain",
        "down",
        0,
        0,
    ]
    rise = rprof.alerts(months(2015, [0] * 36), months(2018, [10] * 6))
    assert row(rise)["verdict"] == "retrain"
    assert "up, from no finds" in rise.summary()
    lone = rprof.alerts(months(2015, [0] * 36, 3), months(2018, [0, 1, 0], 3))
    assert set(lone.alerts["verdict"]) == {"insufficient data"}


def test_season_is_not_a_change():
    year = [60] * 3 + [5] * 9
    got = row(rprof.alerts(months(2015, year * 3), months(2018, year[:3]), p_sigma=3))
    assert (got["verdict"], got["ratio"]) == ("stable", pytest.approx(1))
    assert got[["several_red_in_test", "not_seasonal"]].tolist() == [True, False]


def test_a_shift_of_channels_is_not_a_change():
    def survey(year, length, screened, exited):
        table = months(year, [0] * length).drop(columns=["svy", "svylkg"])
        return table.assign(
            svyscrn=screened, lkgscrn=screened // 100, svyexit=exited, lkgexit=exited // 20
        )

    tables = survey(2015, 36, 800, 200), survey(2018, 12, 200, 800)
    assert row(rprof.alerts(*tables))["ratio"] == pytest.approx(1)
    assert (
        "2,400 test surveys are left out"
        in rprof.alerts(survey(2015, 36, 0, 200), tables[1]).notes[0]
    )
    blind = rprof.alerts(tables[0], months(2018, [42] * 12, 1000))
    assert blind.retrain
    assert "mix of channels" in blind.notes[0]


def test_new_stopped_and_seasonal_flights():
    ended, summer = (months(2015, [1] * 36, 40, flt) for flt in ("QF2", "QF3"))
    train = pd.concat([STEADY, ended, summer[summer["month"] <= 2]])
    test = [months(2018, [10] * 8), months(2018, [2] * 8, 30, "QF4")]
    test += [months(2018, [1] * 2, 40, flt) for flt in ("QF2", "QF3")]
    result = rprof.alerts(train, pd.concat(test))
    assert result.alerts.query("stopped")["level"].tolist() == ["QF2"]
    assert row(result, "QF4")[["verdict", "test_surveys"]].tolist() == ["new", 240]
    assert "flight QF2 (last in 2018-02)" in result.summary()
    assert "flight QF4 (240 surveyed, 16 found)" in result.summary()


def test_one_training_month_cannot_give_retrain():
    result = rprof.alerts(months(2015, [10]), months(2016, [150] * 12))
    assert set(result.alerts["verdict"]) == {"watch"}
    assert result.control_charts.query("chart == 'cusum'")["upper"].isna().all()
    quiet = rprof.alerts(months(2015, [10]), months(2016, [10] * 12))
    assert set(quiet.alerts["verdict"]) == {"insufficient data"}


def test_the_budget_is_spent_exactly_once_a_year():
    for year in (range(1, 13), range(13, 25)):
        assert sum(run_share(t) * window_shares(t).sum() for t in year) == pytest.approx(1)


def test_the_dispersion_of_finds_in_pairs_is_two():
    table = rprof.alerts(*simulate_surveys(Scenario(party=2, season=0.4), 1)).alerts
    assert table["dispersion"].median() == pytest.approx(2, rel=0.1)


def test_simulated_truth():
    rough = replace(SMALL, season=0.4, flight_noise=0.3, port_noise=0.1, test_screened_share=0.6)
    assert sum(rprof.alerts(*simulate_surveys(rough, seed)).retrain for seed in range(20)) == 0
    for seed in range(5):
        tables = simulate_surveys(replace(SMALL, change=4, change_month=5), seed)
        got = row(rprof.alerts(*tables), CHANGED_FLIGHT)
        assert got["verdict"] == "retrain"
        assert got["since"] in ("2018-10", "2018-11", "2018-12")


@pytest.mark.parametrize("seed", range(8))
def test_any_ragged_survey_gives_a_coherent_table_whatever_its_row_order(seed):
    rng = np.random.default_rng(seed)
    lengths = {"train_months": rng.integers(1, 30), "test_months": rng.integers(1, 30)}
    scenario = replace(SMALL, **lengths, change=3, surveys_a_month=160 + 10.0 ** (seed % 4))
    tables = [x.sample(frac=0.6, random_state=seed) for x in simulate_surveys(scenario, seed)]
    result = rprof.alerts(*tables)
    table = result.alerts
    pd.testing.assert_frame_equal(table, rprof.alerts(*(x[::-1] for x in tables)).alerts)
    assert set(table.groupby("characteristic")["test_finds"].sum()) == {tables[1]["svylkg"].sum()}
    assert table.query("ratio < ratio_lower or ratio > ratio_upper or p_adjusted < p_value").empty
    assert table.query("direction == 'up' and ratio < 1 or direction == 'down' and ratio > 1").empty
    assert table.query("verdict == 'retrain' and not p_adjusted <= 0.05").empty
    assert "nan" not in result.summary()


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (months(2017, [1] * 14), "both have surveys for 2017-01 to 2017-12"),
        (months(2014, [1]), "must follow the training months"),
        (months(2081, [1]), "past the limit of 30 years"),
        (months(2018, [1, 401]), r"more finds than surveys \(1 row\):\n +row 1"),
        (months(2018, [0], 0), "there are no surveys"),
        (months(2018, [-1]), "svylkg is negative"),
        (months(2018, [1]).drop(columns="svy"), "svy must be given"),
        (months(2018, [1]).assign(svyscrn=1, svyexit=1), r"svy is not svyscrn \+ svyexit"),
        (months(2018, []), "no rows"),
    ],
)
def test_bad_input(test, message):
    with pytest.raises(rprof.InputError, match=message):
        rprof.alerts(STEADY, test)


@pytest.mark.parametrize("setting", [{"top": 2.5}, {"false_alarm_rate": 5}, {"p_sigma": -1}])
def test_bad_settings(setting):
    with pytest.raises(rprof.SettingsError, match=next(iter(setting))):
        rprof.alerts(STEADY, months(2018, [1]), **setting)
