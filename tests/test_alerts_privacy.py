"""Nothing that the alerts write gives away the finds of a few passengers."""

import numpy as np
import pandas as pd
import pytest
from helpers import read, run_r_script
from hypothesis import given
from hypothesis import strategies as st
from test_alerts import STEADY, months, row
from test_alerts_charts import write_surveys

import rprof
from rprof.privacy import withheld
from rprof.synthetic.surveys import Scenario, simulate_surveys

RARE = {"flt": "QF1", "origin": "TUV"}


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8))
def test_what_is_withheld_is_never_a_handful_unless_that_is_everyone(sizes):
    sizes = np.array(sizes)
    hidden = withheld(sizes)
    assert hidden[(sizes > 0) & (sizes < 5)].all()
    assert sizes[hidden].sum() in (0, sizes.sum()) or sizes[hidden].sum() >= 5
    assert (sizes[hidden] >= 5).sum() <= (sizes[sizes < 5].sum() in range(1, 5))


def with_rare(train, test, **settings):
    """TUV's finds and surveys by month, beside two larger citizenships."""
    tables = (
        pd.concat([months(year, [10] * n), months(year, [1] * n, 50, origin="FJI"), rare])
        for year, n, rare in (
            (2015, 36, months(2015, *train, **RARE)),
            (2018, 6, months(2018, *test, **RARE)),
        )
    )
    return rprof.alerts(*tables, **settings)


ONE_PASSENGER = {
    "new": lambda x: (([0], 0), ([x], 1)),
    "in training": lambda x: (([x], 1), ([0] * 6, 20)),
    "in the test": lambda x: (([0] * 36, 20), ([x], 1)),
}


@pytest.mark.parametrize("case", ONE_PASSENGER)
def test_a_citizenship_of_one_passenger_reads_the_same_with_a_find_and_without(case):
    clean, found = (with_rare(*ONE_PASSENGER[case](x), min_np=0) for x in (0, 1))
    pd.testing.assert_series_equal(row(clean, "TUV"), row(found, "TUV"), check_names=False)
    charts = (x.control_charts.query("level == 'TUV'") for x in (clean, found))
    pd.testing.assert_frame_equal(*charts)
    # The port's totals take the find in, so a second citizenship is withheld with it.
    column = "train_finds" if case == "in training" else "test_finds"
    assert row(found, "all")[column] == row(clean, "all")[column] + 1
    assert set(found.alerts.loc[found.alerts[column].isna(), "level"]) == {"TUV", "FJI"}
    assert ("TUV (1 surveyed)" in found.summary()) == (case == "new")


@pytest.mark.parametrize("month", [3, 38, 41])
def test_a_month_of_one_survey_leaves_no_trace_in_the_charts(month):
    def result(find):
        finds, surveys = np.resize([0, 1, 2], 42), np.full(42, 20)
        finds[month], surveys[month] = find, 1
        return with_rare((finds[:36], surveys[:36]), (finds[36:], surveys[36:]))

    clean, found = (result(x).control_charts.query("level == 'TUV'") for x in (0, 1))
    pd.testing.assert_frame_equal(clean, found)
    assert found["drawn_cusum_high"].notna().all()
    # Nor does the period's total less the other months give it.
    assert found["svylkg"].isna().sum() == 2
    assert row(result(1), "TUV")["verdict"] in ("stable", "insufficient data")


def test_thin_months_still_count_toward_a_verdict():
    result = rprof.alerts(months(2015, [0] * 36, 4), months(2018, [3] * 12, 4))
    assert row(result)[["verdict", "finds"]].tolist() == ["retrain", 36]
    assert result.control_charts["svylkg"].isna().all()


def test_the_finds_since_a_change_do_not_give_away_a_month():
    test = months(2018, [10, 1, 10, 10] + [30] * 7 + [1], [400, 4] + [400] * 9 + [1])
    result = rprof.alerts(STEADY, test)
    assert row(result)[["verdict", "since"]].tolist() == ["retrain", "2018-05"]
    assert row(result)[["finds", "expected"]].isna().all()
    assert "since about 2018-05." in " ".join(result.summary().split())


def test_every_number_that_is_not_withheld_is_the_r_scripts(tmp_path):
    scenario = Scenario(flights=6, citizenships=12, surveys_a_month=300, train_months=12)
    tables = simulate_surveys(scenario, 1)
    run_r_script(write_surveys(tmp_path, *tables), "min_np=1", script="update_alerts.R")
    theirs = read(tmp_path / "output_data/control_charts.csv")
    ours = rprof.alerts(*tables, min_np=1).control_charts
    both = ours.merge(theirs, on=["chart", "characteristic", "level", "year", "month"])
    assert len(both) == len(ours) == len(theirs)
    for name in ("svylkg", "rate", "centre", "upper", "cusum_high", "cusum_low", "red"):
        shown = both[both[f"{name}_x"].notna()]
        assert 100 < len(shown) < len(both)
        np.testing.assert_allclose(
            *(shown[name + x].astype(float) for x in ("_x", "_y")), atol=1e-10
        )
    assert both.loc[both["svy_x"].between(1, 4), "svylkg_x"].isna().all()
