"""The screening load: by hand, against the R script, and as a search."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from helpers import read, run, run_r_script, snapshot, write_inputs
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from scipy.special import expit

import rprof
from rprof.profiling.profile import Category, Level, Profile

# Citizens of AAA have the higher risk. February 2016 has five Mondays, and four of every other day.
BY_HAND = Profile(
    -3.0,
    (Category("origin", "random", {"AAA": Level(1, 1), "BBB": Level(0, 1)}, 0, 1),),
    None,
    "glmer",
)
VOLUMES = """Yr,Mth,Port,Flt,Citizenship,Total
2016,2,SYD,QF8,AAA,130
2016,2,SYD,QF008,BBB,520
2016,2,SYD,NZ1,AAA,40
2016,2,SYD,NZ1,BBB,280
2016,2,SYD,ZZ9,AAA,30
"""
SCHEDULE = """Yr,Mth,Port,Carr,Flt,Citizenship,ETA,Seatsin,Weekday
2016,2,SYD,QF,8,DFW,605,100,Mon
2016,2,SYD,QF,8,LAX,630,200,2
2016,2,SYD,NZ,1,AKL,2330,,7-Sun
2016,2,SYD,NZ,1,AKL,29,,Sunday
2016,3,SYD,ZZ,9,AKL,900,100,Mon
2016,2,MEL,ZZ,9,AKL,900,100,Mon
"""


def frame(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


def by_hand(schedule=None, **settings):
    schedule = frame(SCHEDULE) if schedule is None else schedule
    return rprof.cutoff(BY_HAND, frame(VOLUMES), schedule, **settings or {"screen_rate": 0.25})


def busy_cells(load):
    cells = load.screening_load.query("passengers > 0")
    return {(day, hour): pytest.approx(numbers) for _, day, hour, *numbers in cells.values.tolist()}


def test_a_hand_worked_month():
    load = by_hand()
    # QF8 has 5 × 100 + 4 × 200 = 1,300 seats for 650 passengers. NZ1 lands 8 times.
    assert busy_cells(load) == {
        ("1-Mon", 6): [50, 10],
        ("2-Tue", 7): [100, 20],
        ("7-Sun", 0): [40, 5],
        ("7-Sun", 24): [40, 5],
    }
    cutoff = load.cutoffs.iloc[0]
    assert cutoff["threshold"] == pytest.approx(expit(-2.5))
    assert cutoff["expected_capture"] == pytest.approx(
        200 * expit(-2) / (200 * expit(-2) + 800 * expit(-3))
    )
    assert cutoff[
        ["screened_share", "unscheduled_passengers", "unscheduled_screened"]
    ].tolist() == [0.2, 30, 30]
    assert load.unscheduled.values.tolist() == [["ZZ9", 30, "2016-02"]]
    assert load.flight_load.iloc[0, 1:8].tolist() == [
        "2-Tue",
        7,
        "QF8",
        "LAX",
        "United States",
        100,
        20,
    ]


def test_a_schedule_with_no_weekday_gives_an_average_day():
    load = by_hand(frame(SCHEDULE).drop(columns="Weekday"))
    assert busy_cells(load) == {
        ("average day", 0): [160 / 29, 20 / 29],
        ("average day", 6): [650 / 3 / 29, 130 / 3 / 29],
        ("average day", 7): [1300 / 3 / 29, 260 / 3 / 29],
        ("average day", 24): [160 / 29, 20 / 29],
    }
    assert "has no weekday" in load.summary()


def test_a_dated_row_is_one_arrival():
    schedule = pd.DataFrame(
        {"Date": ["1 Feb 2016", "29 Feb 2016", "3 Feb 2016"], "Flt": "QF8", "ETA": "06:05"}
    )
    assert busy_cells(by_hand(schedule)) == {
        ("1-Mon", 6): [1300 / 3 / 5, 260 / 3 / 5],
        ("3-Wed", 6): [650 / 3 / 4, 130 / 3 / 4],
    }


def test_the_users_airport_list_comes_first():
    load = by_hand(
        screen_rate=0.25, airports=pd.DataFrame({"IATA": ["lax"], "Country": ["California"]})
    )
    assert set(load.flight_load["origin_country"]) == {"California", "United States", "New Zealand"}


def test_hand_worked_searches():
    assert by_hand(capacity_per_hour=99.9).cutoffs["screen_rate"].tolist() == [0.2]
    assert by_hand(capacity_per_hour=100).cutoffs["screen_rate"].tolist() == [1]
    assert by_hand(capture=0.3).cutoffs["screen_rate"].tolist() == [0.2]
    with pytest.raises(rprof.SettingsError, match="brings 20 in its busiest hour"):
        by_hand(capacity_per_hour=19)


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(2, 100))
def test_cells_times_days_plus_unscheduled_is_everyone(port, result, seed, percent):
    rng = np.random.default_rng(seed)
    volumes = port.vol_data[port.vol_data["Mth"].isin(rng.choice(12, 4) + 1)]
    schedule = port.schedule.sample(frac=0.6, random_state=rng)
    schedule = schedule.assign(ETA=rng.choice([0, 29, 30, 2329, 2330, 2400], len(schedule)))
    schedule.loc[schedule.index[::7], ["Seatsin", "Weekday"]] = np.nan
    load = rprof.cutoff(result.profile, volumes, schedule, screen_rate=percent / 100)

    year = pd.date_range("2018-07-01", "2019-06-30")
    days = year[year.month.isin(volumes["Mth"])].strftime("%u-%a").value_counts()
    cells, cutoff = load.screening_load, load.cutoffs.iloc[0]
    scheduled = cells[["passengers", "screened"]].T @ cells["weekday"].map(days)
    above = volumes["Total"][
        rprof.score(result.profile, volumes)["risk"] > cutoff["threshold"]
    ].sum()
    assert scheduled["passengers"] + cutoff["unscheduled_passengers"] == pytest.approx(
        volumes["Total"].sum()
    )
    assert scheduled["screened"] + cutoff["unscheduled_screened"] == pytest.approx(above)
    assert 100 * above <= percent * volumes["Total"].sum()
    assert load.flight_load["screened"].sum() == pytest.approx(cells["screened"].sum())


@pytest.fixture
def planned(tmp_path):
    """A port with unseen levels in its volumes, and flights at midnight and sharing a number."""
    port = rprof.simulate("tiny", seed=5, visa=True)
    write_inputs(tmp_path, port.train_data, port.channel_volumes)
    volumes = port.vol_data.astype(dict.fromkeys(["Flt", "Citizenship", "Gender"], str))
    for step, column, code in ((31, "Flt", "QF1"), (37, "Citizenship", "NA"), (41, "Gender", "X")):
        volumes.loc[::step, column] = code
    second = port.schedule[::5].assign(ETA=2340, Seatsin=np.nan)
    new = port.schedule[::9].assign(Carr="QF", Flt=1, ETA=15)
    volumes.to_csv(tmp_path / "input_data/vol_data.csv", index=False)
    pd.concat([port.schedule, second, new]).to_csv(tmp_path / "input_data/sad_all.csv", index=False)
    return tmp_path


def without_weekdays(schedule):
    return schedule.drop(columns="Weekday")


def dated(schedule):
    day = pd.to_datetime(
        {"year": schedule["Yr"], "month": schedule["Mth"], "day": schedule.index % 28 + 1}
    )
    return without_weekdays(schedule).assign(Date=day)


@pytest.mark.parametrize(
    ("maker", "options", "change"),
    [
        ("rprof", [], None),
        ("rprof", ["--model", "glm", "--add-fixed", "visa"], without_weekdays),
        ("rprof", ["--add-random", "visa"], dated),
        ("R", [], None),
        ("R", ["model=glm"], None),
    ],
)
def test_the_r_script_agrees_whoever_made_the_model(planned, maker, options, change):
    if change:
        change(read(planned / "input_data/sad_all.csv")).to_csv(
            planned / "input_data/sad_all.csv", index=False
        )
    if maker == "R":
        run_r_script(planned, "screen.rate=0.1", *options)
    else:
        run("generate", "-C", planned, "--screen-rate", 0.1, *options)
    run_r_script(planned, "screenrate=0.1,0.25", script="determine_cutoff.R")
    printed = run("parity", planned).stdout
    assert printed.count("PASS") == (2 if maker == "R" else 1)

    keys = ["screen_rate", "weekday", "hour"]
    in_r = read(planned / "output_data/screening_load.csv").set_index(keys).sort_index()
    run("cutoff", "-C", planned, "--screen-rate", 0.25, "--screen-rate", 0.1)
    ours = read(planned / "output_data/screening_load.csv").set_index(keys)
    pd.testing.assert_frame_equal(ours, in_r, rtol=1e-9)
    assert ours["screened"].xs(24, level="hour").sum() > 0


def test_parity_fails_when_rs_load_differs(planned):
    run("generate", "-C", planned, "--screen-rate", 0.1)
    run_r_script(planned, script="determine_cutoff.R")
    assert [result.passed for result in rprof.folder_parity(planned)] == [True]
    path = planned / "output_data/screening_load.csv"
    read(path).eval("screened = screened * 1.001").to_csv(path)
    assert "diverges is screening_load: screened" in run("parity", planned, status=1).stdout
    run("cutoff", "-C", planned)
    assert "written by rprof" in run("parity", planned, status=1).stderr


@pytest.mark.parametrize(("option", "goal"), [("--capacity-per-hour", 3.0), ("--capture", 0.62)])
def test_the_setting_that_a_search_prints_keeps_its_promise(planned, option, goal):
    run("generate", "-C", planned, "--screen-rate", 0.1)
    printed = run("cutoff", "-C", planned, option, goal).stdout
    assert "model estimate" in printed
    found = read(planned / "output_data/cutoffs.csv").iloc[0]
    run("generate", "-C", planned, *re.search(r"rprof generate (\S+) (\S+)", printed).groups())

    scored = rprof.score(rprof.load_profile(planned), read(planned / "input_data/vol_data.csv"))
    share = np.average(scored["screen"], weights=scored["Total"])
    assert share == pytest.approx(found["screen_rate"], abs=0.005)
    if option == "--capture":
        assert np.average(scored["screen"], weights=scored["Total"] * scored["risk"]) >= goal
    else:
        run(
            "cutoff",
            "-C",
            planned,
            "--screen-rate",
            share,
            "--screen-rate",
            found["screen_rate"] + 0.02,
        )
        within, beyond = read(planned / "output_data/cutoffs.csv")["busiest_screened"]
        assert within <= goal < beyond


def test_the_figures_show_the_numbers(tmp_path):
    rprof.save(by_hand(screen_rate=[0.25, 1]), tmp_path)
    text = {path.stem: PdfReader(path).pages[0].extract_text() for path in tmp_path.glob("plots/*")}
    assert {"Screening 25%", "Screening 100%"} <= set(
        re.findall(r"Screening \d+%", text["screening_load"])
    )
    assert {"20", "100", "24:00"} <= set(text["screening_load"].split())
    assert "100" in text["all_arrivals"].split()
    assert "20% screened, 39% captured" in text["capture_curve"]


def test_a_bad_schedule_is_named_and_nothing_is_written(planned):
    run("generate", "-C", planned, "--screen-rate", 0.1)
    path = planned / "input_data/sad_all.csv"
    schedule = read(path)
    for change, message in (
        ({"ETA": 2575}, "row 2: ETA = '2575'"),
        ({"Yr": 2001}, "none of the volumes' flights"),
    ):
        schedule.assign(**change).to_csv(path)
        before = snapshot(planned)
        assert message in run("cutoff", "-C", planned, status=1).stderr
        assert snapshot(planned) == before
