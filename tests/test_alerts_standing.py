"""Watching a profile from the end of its training: alarms that stand, and dismissals."""

from dataclasses import replace

import pandas as pd
import pytest
from test_alerts import SMALL, STEADY, months, row

import rprof
from rprof.commands.alerts.assessment import watch_profile
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.alerts.standing import Dismissal
from rprof.months import Window, month_number
from rprof.synthetic.surveys import simulate_surveys

TRAINED = Window.parse("train", "2015-01:2017-12")
SPELL = [30] * 3 + [10] * 21  # the rate trebles for three months, and then recovers
MARCH = Dismissal("flt", "qf1", month_number(2018, 3), "A. Analyst", "A festival")


def watch(finds, *dismissals, trained=TRAINED):
    return watch_profile(
        [pd.concat([STEADY, months(2018, finds)])], trained, AlertSettings(), dismissals
    )


def test_an_alarm_stands_after_a_single_run_would_have_dropped_it():
    assert not rprof.alerts(STEADY, months(2018, SPELL)).retrain
    result = watch(SPELL)
    got = row(result)
    assert got[["verdict", "raised", "since"]].tolist() == ["retrain", "2018-02", "2018-01"]
    assert "less clear now. Raised in 2018-02." in " ".join(result.summary().split())
    assert "in 2 years is at most 10%" in " ".join(result.summary().split())
    assert set(result.standing["level"]) == {"QF1", "NZL", "all"}
    assert result.latest_month == month_number(2019, 12)
    assert list(result.alerts)[-2:] == ["raised", "dismissed"]


@pytest.mark.parametrize("seed", range(2))
def test_what_stands_is_what_any_monthly_run_raised(seed):
    train, test = simulate_surveys(replace(SMALL, change=3, test_months=8), seed)
    month, raised = month_number(test["year"], test["month"]), {}
    for last in sorted(set(month)):
        for level in rprof.alerts(train, test[month <= last]).standing["level"]:
            raised.setdefault(level, f"{last // 12}-{last % 12 + 1:02}")
    trained = Window(month.min() - 36, month.min() - 1)
    result = watch_profile([test, train], trained, AlertSettings())
    assert raised
    assert result.standing.set_index("level")["raised"].to_dict() == raised


def test_the_baseline_is_the_profiles_own_months():
    surveys = [months(2013, [90] * 24, flt="QF9"), STEADY, months(2018, [30] * 24)]
    old = watch_profile(surveys, TRAINED, AlertSettings())
    assert row(old)[["verdict", "train_finds", "test_finds"]].tolist() == ["retrain", 360, 720]
    assert "QF9" not in set(old.alerts["level"])
    assert not watch_profile(surveys, Window.parse("", "2018-01:2018-12"), AlertSettings()).retrain


def test_a_dismissal_ends_one_alarm_and_leaves_its_months_out():
    result = watch(SPELL, MARCH)
    got = row(result)[["verdict", "raised", "dismissed", "finds", "expected"]]
    assert got.tolist() == ["stable", "2018-02", True, 210, pytest.approx(210)]
    assert set(result.standing["level"]) == {"NZL", "all"}
    assert "flight qf1, through 2018-03, by A. Analyst: A festival" in result.summary()

    others = (replace(MARCH, characteristic=x, level="NZL") for x in ("origin", "port"))
    at_once = watch(SPELL[:3], MARCH, *others)
    assert not at_once.retrain
    assert set(at_once.alerts["reason"]) == {"dismissed, and not surveyed since"}


def test_a_change_that_goes_on_is_raised_again():
    got = row(watch([30] * 12, MARCH))
    assert got[["verdict", "since", "dismissed"]].tolist() == ["retrain", "2018-04", False]
    assert got["raised"] == "2018-05"  # the first run with two later months
    twice = row(watch([30] * 6 + [10] * 6, MARCH, replace(MARCH, through=MARCH.through + 3)))
    assert twice[["verdict", "raised", "dismissed"]].tolist() == ["stable", "2018-05", True]


def test_a_dismissal_cannot_come_before_its_alarm():
    result = watch([10] * 6 + [30] * 6, MARCH, replace(MARCH, through=TRAINED.last))
    assert row(result)["verdict"] == "retrain"
    assert sum("had no alarm standing" in note for note in result.notes) == 1
    with pytest.raises(rprof.SettingsError, match="who dismisses it and why"):
        replace(MARCH, reason=" ")


def test_no_month_to_watch_yet(tmp_path):
    result = watch_profile([STEADY], TRAINED, AlertSettings())
    assert (result.retrain, result.latest_month, result.notes) == (False, None, ())
    assert result.summary().startswith("No month to watch yet")
    rprof.save(result, tmp_path)
    assert (tmp_path / "plots/cusumcontrolcharts.pdf").exists()


def test_surveys_that_lack_the_training_months():
    assert "2014-01 to 2014-12" in watch([10], trained=Window.parse("", "2014-01:2017-12")).notes[0]
    with pytest.raises(rprof.InputError, match="trained on 2012-01:2012-12, but"):
        watch([10], trained=Window.parse("", "2012-01:2012-12"))
