"""`rprof review`: by hand, against simulated truth, and in a folder with a history."""

import runpy
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, r_numbers, read, run
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import rprof
from rprof.commands.review.groups import neyman
from rprof.profiling.plan import Landing, Plan
from rprof.profiling.profile import Category, Level, Profile
from rprof.registry import job_for

pytestmark = pytest.mark.xdist_group("review")
COUNTS = ["total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit"]
WINDOWS = "--train", "2015-07:2018-06", "--test", "2018-07:2019-06"


def profile_with(risks, **details):
    """It screens the flights whose risk is above 5%, and expects half to be found."""
    levels = {flight: Level(float(logit(risk)), 1) for flight, risk in risks.items()}
    terms = (Category("flt", "random", levels, -4.0, 1.0),)
    return replace(Profile(0.0, terms, 0.05, "glmer", training={"effectiveness": 0.5}), **details)


def counts(**flights):
    return pd.DataFrame(flights, COUNTS).T.rename_axis("flt").reset_index()


def volumes(screened, exited):
    return pd.DataFrame({"Channel": ["X-Ray", "Exit"], "Volume": [screened, exited]})


def figures(result, column):
    return result.table.set_index("quantity")[column]


PROFILE = profile_with({"QF1": 0.1, "QF2": 0.02})
PERIOD = counts(QF1=[20_000, 700, 160, 8, 40, 4], QF2=[80_000, 100, 40, 2, 760, 16])
VOLUMES = volumes(19_000, 76_000)  # a fifth, and so 20,000 of the cohorts' 100,000


def test_promised_and_delivered_by_hand():
    result = rprof.review(PROFILE, PERIOD, VOLUMES)
    assert list(figures(result, "promised")) == pytest.approx([20_000, 1000, 2600, 0.036])
    leakage = 20_000 * 10 / 200 + 80_000 * 20 / 800
    assert list(figures(result, "delivered")) == pytest.approx([20_000, 800, leakage, 0.038])
    assert list(result.adherence["screened_share"]) == pytest.approx([160 / 200, 40 / 800])
    assert "within chance of the 2,600 that would have been promised" in " ".join(
        result.summary().split()
    )


def test_with_one_channel_the_interval_is_near_jeffreys():
    period = counts(QF2=[10**7, 0, 0, 0, 4000, 25])
    table = rprof.review(PROFILE, period, volumes(0, 10**7)).table.set_index("quantity")
    expected = r_numbers("1e7 * qbeta(c(0.025, 0.975), 25.5, 3975.5)")
    assert list(table.loc["leakage", ["lower", "upper"]]) == pytest.approx(expected, rel=0.005)
    error = 10**7 * np.sqrt(25 / 4000 * 3975 / 4000 / 4000)
    assert table.loc["leakage", "detectable"] == pytest.approx(2.8 * 2**0.5 * error, rel=0.005)


def test_a_hit_rate_profile_promises_its_risk_as_finds():
    promised = figures(
        rprof.review(replace(PROFILE, metric="hit_rate"), PERIOD, VOLUMES), "promised"
    )
    assert list(promised) == pytest.approx([20_000, 2000, 5200, 0.072])


def test_a_profile_that_records_no_effectiveness_takes_the_periods_and_says_so():
    result = rprof.review(replace(PROFILE, training={}), PERIOD, VOLUMES)
    assert figures(result, "promised")["finds"] == pytest.approx(2000 * 800 / (800 + 1000))
    assert any("this period's share" in note for note in result.notes)


def test_a_roster_promises_the_arrivals_on_which_a_cohort_is_screened():
    """Three quarters of QF2 land on a quiet Monday, when everyone is screened."""
    landings = [("QF1", 0, 6, 0.05, 0.2), ("QF2", 0, 9, 0.0, 0.6), ("QF2", 1, 6, 0.05, 0.2)]
    plan = Plan(tuple(Landing(*landing, months=4095) for landing in landings))
    promised = figures(rprof.review(replace(PROFILE, plan=plan), PERIOD, VOLUMES), "promised")
    assert list(promised[:2]) == pytest.approx([20_000 + 60_000, 1000 + 600])


def test_an_unequal_survey_is_weighted():
    """QF1 is surveyed ten times as heavily. Unweighted, the leakage would be 7,714."""
    period = counts(QF1=[20_000, 0, 0, 0, 2000, 200], QF2=[80_000, 0, 0, 0, 800, 16])
    result = rprof.review(PROFILE, period, volumes(0, 100_000))
    assert figures(result, "delivered")["leakage"] == pytest.approx(2000 + 1600)
    assert any("unequal by flight" in note for note in result.notes)


@pytest.mark.parametrize("surveys", [(20, 1, 80, 2), (0, 0, 80, 2), (0, 0, 0, 0), (20, 0, 80, 0)])
def test_a_small_survey_says_so(surveys):
    result = rprof.review(PROFILE, counts(QF1=[100_000, 800, *surveys]), VOLUMES)
    assert "The survey is too small to say." in result.summary()
    assert np.isnan(figures(result, "detectable")["leakage"])
    upper = figures(result, "upper")["leakage"]
    assert upper > 2000 if surveys[0] else np.isnan(upper)


def test_a_flight_that_nobody_looks_at_is_a_blind_spot():
    period = pd.concat([PERIOD, counts(QF3=[5000, 0, 0, 0, 1, 0], QF4=[4, 0, 0, 0, 0, 0])])
    profile = profile_with({"QF1": 0.1, "QF2": 0.02, "QF3": 0.02, "QF4": 0.04})
    result = rprof.review(profile, period, VOLUMES)
    assert list(result.blind_spots["level"]) == ["QF3"]
    plan = result.survey_plan.set_index("flt")
    assert plan["planned_surveys"].sum() == 1001
    assert plan["planned_surveys"]["QF3"] > 20
    ratios = (plan["screened_sampling_rate"] / plan["exit_sampling_rate"]).drop("QF4")
    assert list(ratios) == pytest.approx([(200 / 0.2) / (801 / 0.8)] * 3)


def test_neymans_allocation_by_hand():
    """√(p q) is 0.3 and 0.4."""
    assert list(neyman(np.array([10_000.0, 30_000]), np.array([0.1, 0.2]), 500)) == [100, 400]


@given(
    st.lists(st.tuples(st.integers(1, 10**6), st.floats(0, 1)), min_size=1, max_size=8),
    st.integers(0, 10**4),
)
def test_a_plan_spends_the_same_surveys_and_leaves_no_flight_out(flights, surveys):
    passengers, rate = np.array(flights, float).T
    planned, surveys = neyman(passengers, rate, surveys), min(surveys, passengers.sum())
    assert planned.sum() == surveys
    assert (planned <= passengers).all()
    assert (planned >= np.floor(surveys * passengers / passengers.sum() / 2)).all()


def test_channels_that_see_different_passengers_are_compared_like_for_like():
    """Both find 3 in 4 on QF1 and 1 in 4 on QF2, but the dogs mostly see QF1."""
    rows = [
        ("QF1", "Detector Dogs", 2700, 900, 90),
        ("QF2", "Detector Dogs", 50, 100, 15),
        ("QF1", "X-Ray", 300, 100, 10),
        ("QF2", "X-Ray", 3 * 1650, 9900, 1485),
    ]
    by_channel = pd.DataFrame(rows, columns=["flt", "channel", "szrscrn", "svyscrn", "lkgscrn"])
    period = counts(QF1=[10_000, 3000, 1000, 100, 0, 0], QF2=[100_000, 5000, 10_000, 1500, 0, 0])
    channels = pd.DataFrame({"Channel": ["Detector Dogs", "X-Ray"], "Volume": [10_000, 100_000]})
    result = rprof.review(PROFILE, period, channels, test_by_channel=by_channel)
    shares = result.channel_effectiveness.set_index(["band", "channel"])["effectiveness"]
    assert list(shares["all"]) == pytest.approx([5250 / 20_200, 2750 / 3800])
    assert list(shares["lower"]) == pytest.approx([0.25, 0.25])
    assert list(shares["like for like"]) == pytest.approx([1 / (1 + 3 / 8 / 3 + 5 / 8 * 3)] * 2)
    assert "no channel is shown to find more" in result.findings[-1]
    other = rprof.review(PROFILE, period, channels, test_by_channel=by_channel.assign(flt="QF9"))
    assert other.channel_effectiveness is None
    assert "has surveys that test_data lacks" in other.notes[-1]


def test_a_small_months_finds_cannot_be_read_or_worked_out():
    tiny = counts(QF1=[3, 1, 1, 1, 1, 0])
    months = pd.concat(
        [x.assign(year=2019, month=m) for m, x in enumerate([tiny, *[PERIOD] * 3], 1)]
    )
    delivered = rprof.review(PROFILE, months, VOLUMES).months.set_index("quantity")["delivered"]
    for quantity in ("finds", "leakage", "approach_rate"):
        assert list(delivered[quantity].isna()) == [True, True, False, False]


def test_overlap_is_refused_or_left_out(port, result):
    with pytest.raises(rprof.InputError, match="overlap"):
        rprof.review(result, port.train_data, port.channel_volumes, train_data=port.train_data)
    profile = replace(PROFILE, training={"months": "2018-01:2019-01"})
    months = pd.concat([PERIOD.assign(year=2019, month=month) for month in (1, 2)])
    reviewed = rprof.review(profile, months, VOLUMES)
    assert figures(reviewed, "delivered")["finds"] == 800
    assert "was trained on them: 2019-01" in reviewed.notes[0]
    with pytest.raises(rprof.InputError, match="both hold 2019-01"):
        rprof.review(profile, months[months["month"] == 1], VOLUMES)


def test_clusters_and_an_unequal_survey_on_simulated_truth():
    """Standard errors here are about 2 points. The benchmark has the precise figures."""
    benchmark = runpy.run_path(str(ROOT / "benchmarks/review_coverage.py"))
    world = benchmark["World"](party=2, survey="planned")
    measured = benchmark["measure"]((12, 6, 500_000, 8000), world, 120)
    assert 0.9 < measured["leakage"] < 0.99
    assert abs(measured["bias"]) < 0.03 < 0.08 < measured["bias unweighted"]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    nation = tmp_path_factory.mktemp("review") / "nation"
    run("simulate", "-C", nation, "--raw", "--size", "tiny")
    run("prepare", "-C", nation, "--all-ports", *WINDOWS)
    for port in ("MEL", "SYD"):
        run("generate", "-C", nation / port, "--screen-rate", 0.1)
    return nation


@pytest.fixture
def nation(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "nation")


@pytest.fixture
def sydney(nation):
    return nation / "SYD"


def test_a_prepared_folder_agrees_with_its_raw_extracts(sydney):
    said = " ".join(run("review", "-C", sydney).stdout.split())
    assert "what it would have promised, and not what officers were told" in said
    truth = read(sydney.parent / "raw_data/simulated_truth.csv")
    truth = truth[(truth["port"] == "SYD") & (12 * truth["year"] + truth["month"] > 12 * 2018 + 6)]
    months = read(sydney / "output_data/review_months.csv").query("quantity == 'finds'")
    assert list(months["delivered"]) == list(truth.groupby(["year", "month"])["szrscrn"].sum())
    channels = read(sydney / "output_data/channel_effectiveness.csv").query("band == 'all'")
    assert list(channels[["finds", "surveys"]].sum()) == list(truth[["szrscrn", "svyscrn"]].sum())
    assert (sydney / "plots/review.pdf").read_bytes().startswith(b"%PDF")

    whole = read(sydney / "output_data/review.csv")
    for name in ("test_monthly", "monthly_data"):  # the next largest file then serves
        (sydney / f"input_data/{name}.csv").unlink()
        again = rprof.review(sydney).table
        assert np.allclose(again[["promised", "delivered"]], whole[["promised", "delivered"]])
    assert not (sydney / "output_data/review_months.csv").exists()
    (sydney / "input_data/test_by_channel.csv").unlink()
    assert "The channels are not compared" in rprof.review(sydney).summary()


def test_each_month_meets_its_own_profile_and_policy(sydney):
    first = rprof.adopt(sydney, by="Ann", start="2018-09-01").id
    (sydney / "policy.csv").write_text("action,from,until\nalways,2019-03-01,2019-03-31\n")
    run("generate", "-C", sydney, "--screen-rate", 0.3)
    second = rprof.adopt(sydney, by="Ann", start="2019-01-10").id
    result = rprof.review(sydney)
    months = result.months.query("quantity == 'screened'").set_index("month")
    assert list(months["profile"]) == [second] * 2 + [first] * 4 + [second] * 6
    assert list(months["in_force"]) == [0] * 2 + [1] * 10
    rows = read(sydney / "input_data/test_monthly.csv")
    for month, day in ((10, "2018-10-15"), (2, "2019-02-15")):
        scores = rprof.score(rprof.load_profile(sydney, as_of=day), rows[rows["month"] == month])
        assert months["promised"][day[:7]] == scores["total"] @ scores["screen"]
    assert months["promised"]["2019-03"] == months["passengers"]["2019-03"]
    assert any("came into force on 2019-01-10" in note for note in result.notes)
    for choice in ({"version": first}, {"as_of": "2018-12-01"}):
        assert set(rprof.review(sydney, **choice).months["profile"]) == {first}


def test_the_report_has_it_until_the_history_changes(sydney):
    (sydney / "input_data/sad_all.csv").unlink()  # which spares the report its heat maps
    run("review", "-C", sydney)
    rprof.adopt(sydney, by="Ann", start="2018-07-01")
    assert "Did it work?" not in rprof.report(sydney).read_text("utf-8")
    run("review", "-C", sydney)
    assert "which was then in force" in rprof.report(sydney).read_text("utf-8")


def test_a_parent_folder_gives_each_port_and_the_total(nation):
    result = rprof.review(nation)
    assert "ADL is left out: there is no profile." in result.notes
    own = [rprof.review(nation / port).table.set_index("quantity") for port in ("MEL", "SYD")]
    total, both = read(nation / "output_data/review.csv").set_index("quantity"), own[0] + own[1]
    assert list(total["delivered"][:3]) == pytest.approx(list(both["delivered"][:3]))
    assert both["lower"]["leakage"] < total["lower"]["leakage"] < total["delivered"]["leakage"]
    assert list(read(nation / "output_data/review_ports.csv")["port"].unique()) == ["MEL", "SYD"]


def test_other_data_in_place_of_the_test_data_is_not_taken_for_it(sydney):
    inputs = sydney / "input_data"
    read(inputs / "test_data.csv")[::2].to_csv(inputs / "test_data.csv", index=False)
    job = job_for("review", sydney, {})
    assert "not as rprof prepare made it" in job.command.obstacle(job)  # so `run` goes on
    assert "Give --channel-volumes" in run("review", "-C", sydney, status=1).stderr
    shutil.copy(inputs / "train_data.csv", inputs / "test_data.csv")
    options = "--channel-volumes", inputs / "MAPS_totals.csv"
    assert "overlap" in run("review", "-C", sydney, *options, status=1).stderr


def test_saving_a_result(tmp_path):
    rprof.save(rprof.review(PROFILE, PERIOD, VOLUMES), tmp_path)
    assert read(tmp_path / "output_data/review.csv")["delivered"][2] == pytest.approx(3000)


def test_it_does_not_start_r(sydney):
    code = "import rprof, sys; rprof.review(); sys.exit('rbridge.session' in str(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], cwd=sydney).returncode == 0
