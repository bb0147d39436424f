"""Planning for a roster: by hand, against brute force, and against a simulated year."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import poisson

import rprof
from rprof.commands.roster.lanes import read_roster
from rprof.profiling.policy import Policy, PolicyRow
from rprof.profiling.profile import Category, Level, Profile, Slope

EFFECTS = {"AAA": 2.0, "BBB": 1.0, "CCC": 0.0}
ORIGIN = Category("origin", "random", {x: Level(e, 1) for x, e in EFFECTS.items()}, 0, 1)
PROFILE = Profile(-4.0, (ORIGIN,), float(expit(-2.5)), "glmer")
RISK = {code: expit(effect - 4) for code, effect in EFFECTS.items()}


def february(totals):
    """February 2015 has four of each weekday."""
    rows = [(2015, 2, flt, origin, n) for (flt, origin), n in totals.items()]
    return pd.DataFrame(rows, columns=["Yr", "Mth", "Flt", "Citizenship", "Total"])


def timetable(landings, year=2015, month=2):
    table = pd.DataFrame(landings, columns=["Flt", "Weekday", "ETA"])
    return table.assign(Yr=year, Mth=month)


def lanes(cells):
    rows = [(*cell, places) for cell, places in cells.items()]
    return pd.DataFrame(rows, columns=["weekday", "hour", "capacity"])


# Each QF1 brings 10, 20 and 30 of the three citizenships, and each NZ2 brings 5, 5 and 40.
VOLUMES = february(
    {("QF1", x): 8 * n for x, n in zip(EFFECTS, (10, 20, 30), strict=True)}
    | {("NZ2", x): 8 * n for x, n in zip(EFFECTS, (5, 5, 40), strict=True)}
)
SCHEDULE = timetable(
    [("QF1", "Mon", 605), ("QF1", "Tue", 605), ("NZ2", "Mon", 550), ("NZ2", "Mon", 2340)]
)
LANES = lanes({("Mon", 6): 20, ("Tue", 6): 35, ("Mon", 24): 50})
ALL = 30 * RISK["AAA"] + 50 * RISK["BBB"] + 140 * RISK["CCC"]  # in a week


def busy(result, *columns):
    cells = result.plan.query("passengers > 0").set_index(["weekday", "hour"])
    return cells[list(columns)].to_numpy().squeeze()


def under(*rows):
    return replace(PROFILE, policy=Policy(rows))


def test_a_hand_worked_week():
    result = rprof.roster(PROFILE, VOLUMES, SCHEDULE, LANES)
    assert busy(result, "capacity", "passengers", "screened", "threshold") == pytest.approx(
        np.array([[20, 110, 15, expit(-2.5)], [50, 50, 50, 0], [35, 60, 30, expit(-3.5)]])
    )
    caught = np.array([[15, 0, 0], [5, 5, 40], [10, 20, 0]]) @ list(RISK.values())
    assert busy(result, "captured") == pytest.approx(caught / ALL)
    assert busy(result, "value_of_more") == pytest.approx(
        np.array([RISK["BBB"], 0, RISK["CCC"]]) * 365.25 / 7
    )
    assert busy(result, "overflow_chance") == pytest.approx(poisson.sf([20, 50, 35], [15, 50, 30]))
    # Monday at six holds one threshold to AAA alone. 95 places would take AAA and BBB: 80.
    assert result.gain["expected_capture"][1:3].tolist() == pytest.approx(
        [30 * RISK["AAA"] / ALL, (30 * RISK["AAA"] + 50 * RISK["BBB"]) / ALL]
    )
    assert result.gain["hours_overfilled"].tolist() == [0, 0, 1, 0]


def test_a_floor_and_a_missing_hour():
    result = rprof.roster(PROFILE, VOLUMES, SCHEDULE, LANES, floor=0.03)
    assert busy(result, "screened") == pytest.approx([15, 10, 30])
    result = rprof.roster(PROFILE, VOLUMES, SCHEDULE, LANES[:2])
    assert busy(result, "screened", "threshold")[1].tolist() == [0, 1]
    assert "hour 24" in result.summary()


def test_always_rows_take_their_room_first():
    always = under(PolicyRow("always", {"origin": "BBB"}))
    assert busy(rprof.roster(always, VOLUMES, SCHEDULE, capacity_per_hour=30), "screened") == (
        pytest.approx([25, 10, 30])
    )
    with pytest.raises(rprof.SettingsError, match="Mon 06:00 by 5"):
        rprof.roster(always, VOLUMES, SCHEDULE, LANES)
    for per_flight in (False, True):
        result = rprof.roster(
            always, VOLUMES, SCHEDULE, LANES, allow_overfill=True, per_flight=per_flight
        )
        assert busy(result, "screened")[0] == pytest.approx(25)
        assert "Mon 06:00 by 5" in result.notes[0]
    with pytest.raises(rprof.SettingsError, match="at least 6 lane-hours, which is 1 too many"):
        rprof.roster(always, VOLUMES, SCHEDULE, lane_hours=5, per_lane=10)


@pytest.mark.parametrize("per_flight", [False, True])
def test_a_plan_fits_under_each_policy_that_is_to_come(per_flight):
    soon = date.today() + timedelta(30)
    rows = (
        PolicyRow("always", {"origin": "BBB"}, first_day=soon),
        PolicyRow("never", {"origin": "AAA"}, last_day=soon + timedelta(30)),
    )
    result = rprof.roster(
        under(*rows), VOLUMES, SCHEDULE, capacity_per_hour=30, per_flight=per_flight
    )
    for later in (0, 30, 90):
        profile = replace(result.profile, as_of=date.today() + timedelta(later))
        load = rprof.cutoff(profile, VOLUMES, SCHEDULE, screen_rate=1).listed.screening_load
        assert load["screened"].max() <= 30 + 1e-9
    assert load["screened"].max() >= 25


def test_an_unseen_level_that_is_always_screened_takes_room():
    volumes = pd.concat([VOLUMES, february({("QF1", "ZZZ"): 80})])
    result = rprof.roster(PROFILE, volumes, SCHEDULE, LANES, unseen="screen")
    assert busy(result, "screened") == pytest.approx([10, 50, 20])


def test_overflow_is_held_in_the_busiest_month():
    december = VOLUMES.assign(Mth=12, Total=VOLUMES["Total"] * 2)
    volumes, schedule = (
        pd.concat([VOLUMES, december]),
        pd.concat([SCHEDULE, SCHEDULE.assign(Mth=12)]),
    )
    usual = rprof.roster(PROFILE, volumes, schedule, capacity_per_hour=62)
    # December 2015 has four Mondays and five Tuesdays.
    assert busy(usual, "busiest_month", "busiest_screened")[0] == pytest.approx(
        ["2015-12", 2 * (30 * 8 / 9 + 10)]
    )
    assert usual.plan["overflow_chance"].max() > 0.5
    for how in ({}, {"per_flight": True}):
        held = rprof.roster(PROFILE, volumes, schedule, capacity_per_hour=62, overflow=0.1, **how)
        assert 0 < held.plan["overflow_chance"].max() <= 0.1


CELLS = [("Mon", 6), ("Mon", 7), ("Tue", 6)]
FLIGHTS = ["QF1", "NZ2", "SQ3"]
ports = st.tuples(
    st.fixed_dictionaries({x: st.integers(1, 12) for x in product(FLIGHTS, EFFECTS)}),
    st.fixed_dictionaries({x: st.sets(st.sampled_from(CELLS), min_size=1) for x in FLIGHTS}),
)


class Small:
    """A port whose every plan can be tried. A depth is how many citizenships are screened."""

    def __init__(self, each, cells):
        self.each, self.cells = each, cells
        volumes = february({x: 4 * n * len(cells[x[0]]) for x, n in each.items()})
        schedule = timetable([(f, day, 100 * h) for f in FLIGHTS for day, h in sorted(cells[f])])
        self.tables = PROFILE, volumes, schedule
        self.all = sum(n * RISK[x[1]] * len(cells[x[0]]) for x, n in each.items())

    def outcome(self, depth):
        taken = [
            (cell, n, origin)
            for (flt, origin), n in self.each.items()
            for cell in self.cells[flt]
            if list(EFFECTS).index(origin) < depth(flt, cell)
        ]
        loads = np.array([sum(n for at, n, _ in taken if at == cell) for cell in CELLS])
        return loads, sum(n * RISK[origin] for _, n, origin in taken) / self.all

    def every_plan(self, *, per_flight):
        for depths in product(range(4), repeat=3):
            yield self.outcome(
                lambda flt, cell, d=depths: d[
                    FLIGHTS.index(flt) if per_flight else CELLS.index(cell)
                ]
            )


@settings(max_examples=25)
@given(ports, st.lists(st.integers(0, 60), min_size=3, max_size=3), st.booleans())
def test_the_plan_is_the_best_of_all_that_fit(port, places, per_flight):
    port, roster = Small(*port), lanes(dict(zip(CELLS, places, strict=True)))
    result = rprof.roster(*port.tables, roster, per_flight=per_flight)
    best = max(x for loads, x in port.every_plan(per_flight=per_flight) if (loads <= places).all())
    assert result.plan["captured"].sum() == pytest.approx(best)
    assert (result.plan["screened"] <= result.plan["capacity"] + 1e-9).all()
    assert not result.gain["capture_bound"][0] < best - 1e-9
    more = roster.assign(capacity=roster["capacity"] + 7)
    assert (
        rprof.roster(*port.tables, more, per_flight=per_flight).plan["captured"].sum()
        >= best - 1e-9
    )


@settings(max_examples=20)
@given(ports, st.integers(0, 12))
def test_a_budget_is_placed_as_well_as_it_can_be(port, budget):
    port = Small(*port)
    result = rprof.roster(*port.tables, lane_hours=budget, per_lane=9)
    plans = [(np.ceil(loads / 9).sum(), x) for loads, x in port.every_plan(per_flight=False)]
    assert result.plan["capacity"].sum() <= 9 * budget
    assert result.plan["captured"].sum() == pytest.approx(max(x for n, x in plans if n <= budget))
    for hours, capture in result.budget[["lane_hours", "expected_capture"]].to_numpy():
        assert capture == pytest.approx(max(x for n, x in plans if n <= hours))


def test_by_flight_is_near_its_bound_on_a_whole_port(port, result):
    tables = result, port.vol_data, port.schedule
    captures = []
    for places in (1, 2, 4):
        by_flight = rprof.roster(*tables, capacity_per_hour=places, per_flight=True)
        assert by_flight.plan["screened"].max() <= places + 1e-9
        assert (by_flight.flights.groupby("flt")["threshold"].nunique() == 1).all()
        capture, bound = by_flight.gain.loc[0, ["expected_capture", "capture_bound"]]
        assert 0.99 * bound <= capture <= bound + 1e-9
        captures.append(capture)
    assert captures == sorted(set(captures))


def test_one_threshold_is_cutoffs(port, result):
    tables = result, port.vol_data, port.schedule
    single = rprof.roster(*tables, capacity_per_hour=2).gain.iloc[1]
    load = rprof.cutoff(*tables, capacity_per_hour=2).screening_load
    assert single["screened_per_day"] == pytest.approx(load["screened"].sum() / 7, rel=0.01)


# Applying a plan

# NZ2 lands twice on a Monday. QF1's Tuesday landing is at 06:05 in February and 18:05 in March.
MOVING = pd.concat([SCHEDULE, SCHEDULE.assign(Mth=3, ETA=[605, 1805, 550, 2340])])
TWO_MONTHS = pd.concat([VOLUMES, VOLUMES.assign(Mth=3)])


@pytest.mark.parametrize(
    ("flt", "when", "threshold", "flag"),
    [
        ("QF1", {"date": "2016-02-01"}, expit(-2.5), ""),
        ("QF1", {"Weekday": "Tuesday", "ETA": 605}, 0, ""),
        ("QF1", {"date": "2016-02-02"}, 0, ""),
        ("QF1", {"date": "2016-03-01"}, 1, ""),
        ("QF1", {"weekday": "Tue"}, 1, "time unknown"),
        ("NZ2", {"date": "2016-02-01", "time": "23:40"}, 0, ""),
        ("NZ2", {"Arrival date": "2016-02-01 22:10"}, 0, ""),
        ("NZ2", {"weekday": 1, "hour": 7}, expit(-2.5), ""),
        ("NZ2", {"date": "2016-02-01"}, expit(-2.5), "time unknown"),
        ("NZ2", {"date": "2016-02-02"}, 0.02, "arrival unplanned"),
        ("ZZ9", {"date": "2016-02-01"}, 0.02, "arrival unplanned"),
        ("QF1", {"date": "soon"}, 0.02, "date unknown"),
        ("QF1", {}, 0.02, "date unknown"),
    ],
)
def test_each_passenger_meets_the_threshold_of_their_arrival(flt, when, threshold, flag):
    plan = rprof.roster(replace(PROFILE, threshold=0.02), TWO_MONTHS, MOVING, LANES)
    scored = rprof.score(plan, pd.DataFrame({"flt": flt, "origin": list(EFFECTS), **when}))
    assert scored["screen"].tolist() == [risk > threshold for risk in RISK.values()]
    assert set(scored["unseen"]) == {flag}
    assert set(scored["decided_by"]) == {"risk" if threshold == 0.02 else "roster"}
    why = rprof.explain(plan, {"flt": flt, "origin": "BBB", **when})
    assert (why.threshold, why.screen) == (pytest.approx(threshold), RISK["BBB"] > threshold)
    assert ("single threshold" in why.arrival) == (threshold == 0.02)


policy_rows = st.builds(
    PolicyRow,
    st.sampled_from(["always", "never"]),
    st.dictionaries(st.just("origin"), st.sampled_from([*EFFECTS, "DDD"])),
    st.dictionaries(st.just("age"), st.sampled_from([(None, 25.0), (45.0, 50.0)])),
)


@settings(max_examples=20)
@given(
    st.lists(policy_rows, max_size=2),
    st.lists(st.integers(0, 60), min_size=4, max_size=4),
    st.booleans(),
    st.sampled_from(["neutral", "screen"]),
)
def test_the_rules_agree_with_score_on_every_flight_day_and_hour(rows, places, per_flight, unseen):
    profile = replace(under(*rows), terms=(ORIGIN, Slope("age", -0.03, 40)), threshold=0.02)
    volumes = TWO_MONTHS.merge(pd.DataFrame({"Age": [20, 50]}), how="cross")
    roster = lanes(
        dict(zip([("Mon", 6), ("Mon", 24), ("Tue", 6), ("Tue", 18)], places, strict=True))
    )
    how = {"per_flight": per_flight, "unseen": unseen, "allow_overfill": True}
    plan = rprof.roster(profile, volumes, MOVING, roster, **how)
    values = {
        "flt": ["QF1", "NZ2", "ZZ9"],
        "origin": [*EFFECTS, "DDD", "ZZZ"],
        "age": range(0, 121, 5),
        "weekday": ["1-Mon", "2-Tue", "7-Sun"],
        "hour": [-1, 0, 6, 12, 15, 16, 24],
    }
    everyone = pd.DataFrame(product(*values.values()), columns=list(values))
    scored = rprof.score(plan, everyone.assign(hour=everyone["hour"].replace(-1, "")))

    exported = rprof.rules(plan)
    assert ("weekday" in exported.rules) != per_flight
    for name, known in exported.levels.groupby("characteristic")["level"]:
        everyone[name] = everyone[name].where(everyone[name].isin(known), "(unseen)")
    rules = exported.rules.assign(hour_from=0, hour_to=24) if per_flight else exported.rules
    rows = everyone.reset_index().merge(rules)
    in_hours = rows["hour"].between(rows["hour_from"], rows["hour_to"])
    all_day = (rows["hour_from"] == 0) & (rows["hour_to"] == 24)
    listed = rows[rows["age"].between(rows["age_from"], rows["age_to"]) & (in_hours | all_day)]
    assert sorted(listed["index"]) == scored.index[scored["screen"] == 1].tolist()


@pytest.mark.parametrize("per_flight", [False, True])
def test_a_simulated_year_delivers_what_was_promised(port, result, per_flight):
    volumes, schedule = port.vol_data.assign(Total=port.vol_data["Total"] * 10), port.schedule
    plan = rprof.roster(result, volumes, schedule, capacity_per_hour=12, per_flight=per_flight)

    days = pd.DataFrame({"date": pd.date_range("2018-07-01", "2019-06-30")})
    days = days.assign(Yr=days["date"].dt.year, Mth=days["date"].dt.month)
    days["Weekday"] = (days["date"].dt.weekday + 1).astype(str) + days["date"].dt.strftime("-%a")
    flights = schedule.assign(Flt=schedule["Carr"] + schedule["Flt"].astype(str))
    landings = flights[["Yr", "Mth", "Flt", "Weekday", "ETA"]].merge(days)
    landings["of"] = landings.groupby(["Yr", "Mth", "Flt"])["ETA"].transform("size")
    rows = volumes.astype({"Flt": str}).merge(landings)
    counts = np.random.default_rng(1).poisson(rows["Total"] / rows["of"])
    people = rprof.score(plan, rows.loc[rows.index.repeat(counts)])
    assert set(people["decided_by"]) == {"roster"}

    people["hour"] = people["ETA"] // 100 + (people["ETA"] % 100 >= 30)
    daily = people.groupby(["Weekday", "hour", "date"], as_index=False)["screen"].sum()
    cells = plan.plan.query("passengers > 0").rename(columns={"weekday": "Weekday"})
    seen = cells.merge(days).merge(daily, how="left").fillna({"screen": 0})
    by_cell = seen.groupby(["Weekday", "hour"])[["screen", "screened"]].sum()
    assert (abs(by_cell["screen"] - by_cell["screened"]) <= 4 * by_cell["screened"] ** 0.5).all()
    assert seen["screen"].sum() == pytest.approx(seen["screened"].sum(), rel=0.02)
    peak = seen[seen["date"].dt.strftime("%Y-%m") == seen["busiest_month"]]
    chance = peak["overflow_chance"]
    assert chance.sum() > 20
    overflowed = (peak["screen"] > 12).sum()
    assert abs(overflowed - chance.sum()) <= 3 * (chance * (1 - chance)).sum() ** 0.5
    caught = people["risk"] @ people["screen"]
    assert caught == pytest.approx(plan.plan["finds_per_year"].sum(), rel=0.02)


def test_the_list_as_it_stands_is_the_plans():
    plan = rprof.roster(under(PolicyRow("never", {"origin": "BBB"})), TWO_MONTHS, MOVING, LANES)
    listed = rprof.cutoff(plan, TWO_MONTHS, MOVING, screen_rate=0.5).listed
    assert listed.screening_load["screened"].to_numpy() == pytest.approx(plan.plan["screened"])
    for name in ("screened_per_day", "expected_capture"):
        assert listed.totals[name][0] == pytest.approx(plan.gain[name][0])


def test_the_change_to_the_list_counts_shares_of_cohorts():
    changes = rprof.rule_changes(PROFILE, rprof.roster(PROFILE, VOLUMES, SCHEDULE, LANES), VOLUMES)
    assert (changes.old_per_day, changes.new_per_day) == pytest.approx((30 / 7, 95 / 7))
    entering = changes.changes.set_index(["flt", "origin"])["passengers_per_day"]
    assert entering[entering > 0].to_dict() == pytest.approx(
        {("NZ2", "CCC"): 40 / 7, ("QF1", "BBB"): 20 / 7, ("NZ2", "BBB"): 5 / 7}
    )


# Next season


def test_next_seasons_flights_are_estimated_and_the_new_ones_named():
    past = SCHEDULE.assign(Citizenship=["LAX", "LAX", "AKL", "AKL"], Seatsin=100)
    # February 2016 has five Mondays. The flights of 2015 filled 60% and 50% of their seats.
    landings = [("QF1", "Mon", 600), ("AA3", "Tue", 700), ("NZ4", "Wed", 800), ("SQ5", "Thu", 900)]
    coming = timetable(landings, 2016).assign(Citizenship=["LAX", "LAX", "CHC", "SIN"], Seatsin=200)
    plan = rprof.roster(PROFILE, VOLUMES, coming, past_schedule=past, capacity_per_hour=25)
    assert busy(plan, "passengers", "screened") == pytest.approx(
        np.array([[120, 20], [120, 20], [100, 20], [110, 15]])
    )
    assert plan.new_flights[["flt", "mix_from"]].to_numpy().tolist() == [
        ["AA3", "LAX"],
        ["NZ4", "New Zealand"],
        ["SQ5", "the whole port"],
    ]
    load = rprof.cutoff(PROFILE, VOLUMES, coming, past_schedule=past, screen_rate=0.5)
    assert load.screening_load["passengers"].to_numpy() == pytest.approx(plan.plan["passengers"])
    assert "NZ4 (as from New Zealand)" in " ".join(load.summary().split())


def test_a_flight_with_no_volumes_is_named_or_estimated():
    schedule = pd.concat([SCHEDULE, timetable([("SQ5", "Thu", 900)])])
    assert "left out: SQ5" in rprof.roster(PROFILE, VOLUMES, schedule, LANES).notes[0]
    estimated = rprof.roster(PROFILE, VOLUMES, schedule, LANES, estimate=True)
    assert busy(estimated, "passengers") == pytest.approx([110, 50, 60, 55])


# roster.csv


@pytest.mark.parametrize(
    "text",
    [
        "weekday,hour,capacity\nMon,6,20\n2-Tue,06:00,20\nMonday,24,5\nSun,0,closed\n",
        "Day,Time,Places,remark\nMon-Tue,6 am,20,two lanes\n1,24:00,5,\n",
        "hour,Mon,Tue,Wed\n6,20,20,\n24,5,closed,0\n",
        ",Monday,Tues,Total\n06:00,20,20,40\n24:00,5,-,5\n",
        "Winter roster\n\nweekday,06:00,7,24\nMon,20,,5\nTue,20,0,\n",
    ],
)
def test_a_roster_in_any_of_its_forms(file, text):
    expected = np.zeros((7, 25))
    expected[:2, 6], expected[0, 24] = 20, 5
    assert (np.nan_to_num(read_roster(file(text))) == expected).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("weekday,hour,capacity\nMon,6,20\nTue,6,-1\n", r"negative.*\n.*row 3"),
        ("weekday,hour,capacity\nMon,6,\n", r"blank.*\n.*row 2"),
        ("weekday,hour,capacity\nMon-Fri,6,20\nTue,6,9\n", r"already.*\n.*row 3"),
        ("weekday,hour,capacity\nFunday,6,20\n", r"not a weekday.*\n.*row 2.*Funday"),
        ("weekday,hour,capacity\nMon,25,20\nMon,06:30,20\n", r"whole hour.*2 rows"),
        ("hour,Mon,Tue\n6,20,20\n06:00,1,1\n", r"already.*\n.*row 3"),
        ("hour,Mon,Tuseday\n6,20,20\n", "'Tuseday', is not a weekday"),
        ("weekday,6,06:00\nMon,1,2\n", "heads two columns"),
        ("weekday,hour,lanes\nMon,6,2\n", "not a roster"),
    ],
)
def test_a_mistake_in_a_roster_is_named(file, text, message):
    with pytest.raises(rprof.InputError, match=message):
        read_roster(file(text))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({}, "no lanes"),
        ({"roster": LANES, "capacity_per_hour": 3}, "only one"),
        ({"lane_hours": 3}, "needs --per-lane"),
        ({"lane_hours": 3, "per_lane": 9, "per_flight": True}, "roster_lanes.csv"),
    ],
)
def test_settings_that_do_not_go_together(how, message):
    with pytest.raises(rprof.SettingsError, match=message):
        rprof.roster(PROFILE, VOLUMES, SCHEDULE, **how)
