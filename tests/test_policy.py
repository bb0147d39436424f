"""policy.csv, forbid and the ages that `prepare` kept."""

import itertools
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import KEYS, deliver, read, read_json, run, snapshot, words
from hypothesis import given, settings
from hypothesis import strategies as st

import rprof
from rprof.profiling.policy import Policy
from rprof.profiling.policy_file import read_policy

TODAY = date.today()
CAPACITY = "--pax-per-day=3", "--years=3"  # as the fixture was generated
LEVELS = {
    "flt": ["ZA101", "ZB101", "ZC101", "QF1"],  # the profile has not seen the last of each
    "origin": ["XAA", "XAB", "NZL"],
    "gender": ["F", "M", "X"],
}
EVERYONE = pd.DataFrame(
    itertools.product(*([*codes, "U"] for codes in LEVELS.values()), range(121)), columns=KEYS
)


def scored(folder, table, **options):
    return rprof.score(rprof.load_profile(folder, **options), table)


def perhaps_range(values):
    ends = st.tuples(st.none() | values, st.none() | values)
    return ends.map(lambda pair: pair if None in pair else tuple(sorted(pair)))


ROWS = st.tuples(
    st.sampled_from(["always", "never"]),
    *(st.sampled_from([None, *codes]) for codes in LEVELS.values()),
    perhaps_range(st.integers(0, 120)),
    perhaps_range(st.integers(-1, 1).map(lambda days: TODAY + timedelta(days))),
)


@settings(max_examples=25)
@given(st.lists(ROWS, max_size=4), st.sampled_from(["neutral", "averse", "screen"]))
def test_rules_and_score_agree_with_each_other_and_with_the_policy(result, rows, unseen):
    columns = ["action", *LEVELS, "age_from", "age_to", "from", "until"]
    table = pd.DataFrame([(*row[:4], *row[4], *row[5]) for row in rows], columns=columns)
    written = read_policy(table, result.profile.characteristics)
    profile = replace(result.profile, policy=Policy(written))

    expected = rprof.score(result, EVERYONE, unseen=unseen)["screen"].to_numpy(copy=True)
    by_policy = np.zeros(len(EVERYONE), dtype=bool)
    for action, *codes, (low, high), (first, last) in reversed(rows):
        match = EVERYONE["age"].between(low or 0, 120 if high is None else high)
        for name, code in zip(LEVELS, codes, strict=True):
            match &= (EVERYONE[name] == code) | (code is None)
        match &= (first or TODAY) <= TODAY <= (last or TODAY)
        expected[match], by_policy[match] = action == "always", True
    scores = rprof.score(profile, EVERYONE, unseen=unseen)
    assert (scores["screen"] == expected).all()
    assert ((scores["decided_by"] == "policy") == by_policy).all()

    exported, keys = rprof.rules(profile, unseen=unseen), EVERYONE.copy()
    for name, known in exported.levels.groupby("characteristic")["level"]:
        keys[name] = keys[name].where(keys[name].isin(known), "(unseen)")
    found = keys.reset_index().merge(exported.rules)
    listed = found.loc[found["age"].between(found["age_from"], found["age_to"]), "index"]
    assert sorted(listed) == np.flatnonzero(expected).tolist()


def test_always_rows_come_out_of_the_capacity_with_or_without_a_new_fit(generated, port):
    (generated / "policy.csv").write_text("action,flt,age_to,reason\nalways,zb 0101,30,Outbreak\n")
    at_once = scored(generated, port.train_data)
    run("generate", "-C", generated, *CAPACITY)
    scores = scored(generated, port.train_data)
    pd.testing.assert_series_equal(scores["screen"], at_once["screen"])
    named = (scores["flt"] == "ZB101") & (scores["age"] <= 30)
    assert scores.loc[named, "screen"].all()
    assert 0.98 * 3 * 1095 < scores["total"] @ scores["screen"] <= 3 * 1095
    assert (read(generated / "output_data/full_train_data.csv")["screen"].sum()) == scores[
        "screen"
    ].sum()
    effects = read(generated / "output_data/policy_effects.csv").iloc[0]
    assert effects["passengers_per_day"] == pytest.approx(scores["total"] @ named / 1095)
    # By hand: the same number, taken from the top of the ranking.
    ranked, finds = scores.sort_values("risk", ascending=False), scores["total"] * scores["risk"]
    places = scores["total"] @ scores["screen"]
    best = np.interp(places, ranked["total"].cumsum(), finds[ranked.index].cumsum())
    assert effects["capture_cost"] == pytest.approx((best - finds @ scores["screen"]) / finds.sum())
    passenger = "--flt=ZB101", "--origin=XAA", "--gender=F", "--age=30"
    assert "policy.csv, row 2: always screen flight ZB101, age up to 30 (Outbreak)" in words(
        "explain", "-C", generated, *passenger
    )


def test_always_rows_beyond_the_capacity_stop_it_and_say_by_how_much(generated, port):
    (generated / "policy.csv").write_text("action,gender\nalways,F\n")
    excess = port.train_data.query("gender == 'F'")["total"].sum() - 3 * 1095
    before = snapshot(generated)
    for command in (["generate", *CAPACITY], ["adopt", "--by=Ann"]):
        assert f"That is {excess:,} too many" in words(*command, "-C", generated, status=1)
    assert snapshot(generated) == before


def test_the_parents_rows_come_first_and_idle_rows_are_named(generated):
    (generated.parent / "policy.csv").write_text("action,age_to\nnever,17\n")
    (generated / "policy.csv").write_text(
        "action,flt,age_to,from,until\n"
        "always,,5,,\nalways,QF1,,,\nalways,ZA101,,,2019-06\n"
        f"never,ZA101,,{TODAY + timedelta(3)},\n"
    )
    run("generate", "-C", generated, *CAPACITY)
    assert list(read(generated / "output_data/policy_effects.csv")["status"]) == [
        "holds",
        "hidden by ../policy.csv, row 2",
        "matches nobody",
        "lapsed",
        f"starts on {TODAY + timedelta(3)}",
    ]


def test_rows_start_and_lapse_within_the_capacity_and_only_once_adopted(generated, port):
    first, last = TODAY + timedelta(5), TODAY + timedelta(6)
    run("adopt", "-C", generated, "--by=Ann")
    (generated / "policy.csv").write_text(f"action,age,from,until\nalways,40,{first},{last}\n")
    assert "policy" not in set(scored(generated, port.train_data, as_of=first)["decided_by"])
    run("adopt", "-C", generated, "--by=Ann")
    (generated / "policy.csv").unlink()
    for day in (TODAY + timedelta(days) for days in range(4, 8)):
        scores = scored(generated, port.train_data, as_of=day)
        assert ((scores["decided_by"] == "policy") == (scores["age"] == 40)).all() == (
            first <= day <= last
        )
        assert scores["total"] @ scores["screen"] <= 3 * 1095


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("action,flt\nsometimes,QF1", "is not always or never"),
        ("action,visa\nnever,student", "visa is not among this profile's characteristics"),
        ("action,age_from,age_to\nnever,9,3", "age_from is above age_to"),
        ("action,from,until\nnever,2030-02-01,2030-01-01", "from is after until"),
        ("action,until\nnever,soon", "soon"),
        ("action,gender\nnever,femail", "gender"),
        ("action,age_to\nnever,under 12", "under 12"),
        ("action,flt,age_to\nnever,any,11", "For any, leave the cell blank"),
        ("action,origin\nalways,(unseen)", "The setting unseen decides"),
        ("flt\nQF1", "action"),
    ],
)
def test_a_mistake_in_the_policy_names_its_file(generated, text, message):
    (generated / "policy.csv").write_text(text)
    printed = words("rules", "-C", generated, status=1)
    assert "policy.csv" in printed
    assert message in printed


def test_a_reason_is_kept_as_it_was_written(result, file):
    path = file('action,age,reason\nnever,3,"№ 30,\n94 m²"\nnever,4,\nnever,5,007\n')
    rows = read_policy(path, result.profile.characteristics)
    assert [row.reason for row in rows] == ["№ 30, 94 m²", "", "007"]


def test_what_a_parent_forbids_stays_forbidden(generated):
    old = rprof.adopt(generated, by="Ann").id
    (generated.parent / "rprof.toml").write_text('forbid = ["Sex"]')
    (generated / "rprof.toml").write_text("forbid = []\ndrop = []")
    assert "which rprof.toml now forbids" in words("rules", "-C", generated)
    for options in ([], ["--version", old]):
        assert "forbids" in words("adopt", "-C", generated, "--by=Bo", *options, status=1)
    assert "forbidden" in words("generate", "-C", generated, "--add-random=gender", status=1)
    run("generate", "-C", generated, "--forbid=age", "--screen-rate=0.6")
    terms = read_json(generated / "models/profile.json")["terms"]
    assert [term["name"] for term in terms] == ["flt", "origin"]
    (generated / "policy.csv").write_text("action,gender\nalways,X\n")
    assert "gender is not among" in words("generate", "-C", generated, *CAPACITY, status=1)


def test_ages_left_out_by_prepare_are_on_no_list_and_in_no_load(tmp_path):
    deliver(tmp_path, rprof.simulate_extracts("tiny", ports=["SYD"]), 1, 12)
    windows = "--train=2015-07:2016-03", "--test=2016-04:2016-06"
    run("prepare", "-C", tmp_path, "--port=SYD", "--ages=12:100", *windows)
    run("generate", "-C", tmp_path, "--screen-rate=0.5")
    run("rules", "-C", tmp_path)
    rules = read(tmp_path / "output_data/screening_rules.csv")
    assert rules["age_from"].min() >= 12
    assert rules["age_to"].max() <= 100
    scores = scored(tmp_path, EVERYONE)
    assert not scores.loc[~scores["age"].between(12, 100), "screen"].any()
    # The load counts nobody under 12, and the list takes none of the children who did arrive.
    raw = read(tmp_path / "raw_data/volumes_12.csv")
    arrived = scored(tmp_path, raw)
    run("cutoff", "-C", tmp_path)
    load = read(tmp_path / "output_data/list_load.csv").iloc[0]
    assert load["screened_per_day"] == pytest.approx(arrived["Total"] @ arrived["screen"] / 366)
