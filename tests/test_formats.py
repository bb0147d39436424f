"""Folders that earlier releases wrote. They are simulated, and must never be written again."""

import shutil

import pandas as pd
import pytest
from helpers import ROOT, read, read_json, run

import rprof

FORMATS = ROOT / "tests" / "formats"
PASSENGER = "--flt=ZA101", "--origin=XAA", "--age=30"


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Release 0.2 made it, with these, and then rules, and score on test_data.csv.

    prepare --port SYD --train 2015-07:2015-12 --test 2016-01:2016-02 --other-channel exit
    generate --screen-rate 0.2 --drop gender --other-channel exit
    """
    monkeypatch.chdir(folder := shutil.copytree(FORMATS / "release-0.2", tmp_path / "port"))
    return folder


def assert_scores_as_it_did(folder, *options):
    run("score", "input_data/test_data.csv", *options)
    then, now = (read(x / "output_data/scores.csv") for x in (FORMATS / "release-0.2", folder))
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-12)


def test_every_command_opens_it(released):
    assert_scores_as_it_did(released)
    assert_scores_as_it_did(released, "--profile", "models/glm_approach_rate.Rdata")
    for command in ("report", "history", "cutoff", "audit", "compare", "alerts", "rules"):
        run(command)
    run("explain", *PASSENGER)
    then, now = (
        read(x / "output_data/screening_rules.csv") for x in (FORMATS / "release-0.2", released)
    )
    pd.testing.assert_frame_equal(now[then.columns], then)


def test_its_profile_can_be_adopted_and_outlives_a_run(released):
    adopted = rprof.adopt(by="Ann")
    assert adopted.profile.built_with.screen_rate == 0.2
    assert "Its list is in" in adopted.outcome
    assert rprof.run(screen_rate=0.4).ok
    assert_scores_as_it_did(released)


def test_run_keeps_its_options_and_calls_nothing_edited(released):
    before = read_json(released / "output_data/run.json")
    result = rprof.run()
    assert result.ok
    assert "edit" not in result.summary()
    assert result.steps["status"][0] == "done"
    after = read_json(released / "output_data/run.json")
    assert after["settings"] == after["settings"] | before["settings"]
    assert after["result"]["screened_passengers"] == before["result"]["screened_passengers"]


def test_a_history_in_format_2_verifies_and_repeats_its_decisions(tmp_path):
    """If what goes into an id changes, every version that users hold will read as altered."""
    folder = shutil.copytree(FORMATS / "2", tmp_path / "port")
    log = rprof.history(folder, verify=True)
    assert list(log["by"]) == ["A. Analyst", "Zoë"]
    assert rprof.load_profile(folder, draft=True).id == log["id"][1]
    for day, version in zip(("2016-04-15", "2016-07-15"), log["id"], strict=True):
        then = read(folder / f"scores_{day}.csv")
        now = rprof.score(rprof.load_profile(folder, as_of=day), then.iloc[:, :4])
        assert set(now["profile"]) == {version}
        assert list(now["risk"]) == pytest.approx(list(then["risk"]), rel=1e-12)
        for column in ("screen", "decided_by"):
            assert list(now[column]) == list(then[column])
