"""The profile in force: adopt, history, dismiss, and the advice on what to do next."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pandas as pd
import pytest
from helpers import edit, read, read_json, run, run_r_script, snapshot, words, write_inputs

import rprof

TODAY = date.today()
RULES, LOG = "output_data/screening_rules.csv", "models/history/log.csv"


def scores(folder, *options):
    run("score", folder / "input_data/train_data.csv", "-C", folder, *options)
    return read(folder / "output_data/scores.csv")


def ids(folder, *options):
    return set(scores(folder, *options)["profile"])


@pytest.fixture(scope="module")
def two_versions(tmp_path_factory, generated_once):
    folder = shutil.copytree(generated_once[0], tmp_path_factory.mktemp("adopted") / "port")
    first = rprof.adopt(folder, by="Ann", start="2019-07-01").id
    run("generate", "-C", folder, "--screen-rate", 0.2)
    second = rprof.adopt(folder, by="Bo", start="2020-01-01", note="More lanes").id
    run("generate", "-C", folder, "--screen-rate", 0.3)
    return folder, first, second


@pytest.fixture
def adopted(tmp_path, two_versions):
    """A folder with two versions, at 3 a day and 20%, and a draft at 30%."""
    return shutil.copytree(two_versions[0], tmp_path / "port"), *two_versions[1:]


def test_each_option_chooses_its_profile(adopted):
    folder, first, second = adopted
    draft = read_json(folder / "models/profile.json")["id"]
    for options, expected, share in (
        ([], second, 0.2),
        (["--draft"], draft, 0.3),
        (["--version", first[-12:-6]], first, 3 * 1095 / 30_000),
        (["--as-of", "2019-12-31"], first, 3 * 1095 / 30_000),
        (["--as-of", "2020-01-01"], second, 0.2),
    ):
        scored = scores(folder, *options)
        assert set(scored["profile"]) == {expected}
        assert scored["total"] @ scored["screen"] / 30_000 == pytest.approx(share, abs=0.01)
    assert "No profile was in force" in words("rules", "-C", folder, "--as-of=2019-06-30", status=1)
    assert "only one of" in words("rules", "-C", folder, "--draft", "--version", first, status=1)
    assert "names no versions" in words("rules", "-C", folder, "--version", "zz", status=1)


def test_no_draft_or_trial_replaces_the_list_in_force(adopted):
    folder, first, second = adopted
    before = (folder / RULES).read_bytes()
    for options in (["--draft"], ["--version", first], ["--unseen", "screen"], []):
        run("rules", "-C", folder, *options)
    assert (folder / RULES).read_bytes() == before
    assert set(read(folder / RULES)["profile"]) == {second}


def test_a_dry_run_shows_the_change_and_writes_nothing(adopted):
    folder = adopted[0]
    old, new = scores(folder), scores(folder, "--draft")
    before = snapshot(folder)
    result = rprof.adopt(folder, dry_run=True)
    assert snapshot(folder) == before
    moved = result.changes.moves.query("characteristic == ''")
    entering = new["total"] @ (new["screen"] > old["screen"])
    assert moved[["change", "passengers"]].values.tolist() == [["enters", entering]]
    assert "screen_rate 0.2 0.3" in " ".join(result.summary().split())


def test_a_rollback_adds_a_row_and_changes_no_version(adopted):
    folder, first, second = adopted
    versions = snapshot(folder / "models/history" / first)
    run("adopt", "-C", folder, "--by", "=Zoë, O'Neil", "--version", first, "--note", 'a "b"\nc')
    assert rprof.history(folder, verify=True).drop(columns="adopted_at").values.tolist() == [
        [first, "2019-07-01", "Ann", "", "replaced"],
        [second, "2020-01-01", "Bo", "More lanes", "replaced"],
        [first, str(TODAY), "=Zoë, O'Neil", 'a "b" c', "in force"],
    ]
    assert snapshot(folder / "models/history" / first) == versions
    assert set(read(folder / RULES)["profile"]) == {first}
    assert ids(folder, "--as-of", TODAY - timedelta(1)) == {second}


def test_a_later_start_waits_and_can_be_cancelled(adopted):
    folder, first, second = adopted
    third = rprof.adopt(folder, by="Cy", start=(day := TODAY + timedelta(9))).id
    assert (ids(folder), ids(folder, "--as-of", day)) == ({second}, {third})
    assert set(read(folder / RULES)["profile"]) == {second}
    assert f"cancels the adoption of {third}" in words(
        "adopt", "-C", folder, "--by=Di", "--version", first
    )
    assert ids(folder, "--as-of", day) == {first}
    assert list(rprof.history(folder)["status"][2:]) == ["cancelled", "in force"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give --by"),
        (["--by= "], "Give --by"),
        (["--by=A", "--from=1/7/2019"], "from must be a date such as"),
        (["--by=A", "--from=2019-12-31"], "Give that day or a later one"),
    ],
)
def test_a_mistake_adopts_nothing(adopted, options, message):
    before = snapshot(folder := adopted[0])
    assert message in words("adopt", "-C", folder, *options, status=1)
    assert snapshot(folder) == before


def test_a_version_scores_with_nothing_but_the_history(adopted, tmp_path, port):
    folder, _, second = adopted
    shutil.copytree(folder / "models/history", tmp_path / "sent/models/history")
    scored = rprof.score(rprof.load_profile(tmp_path / "sent"), port.train_data)
    assert list(scored["risk"]) == list(scores(folder)["risk"])
    hashes = read_json(folder / f"models/history/{second}/profile.json")["inputs"]
    assert hashes.keys() == {"train_data.csv", "MAPS_totals.csv"}


@pytest.mark.parametrize("fault", ["was altered", "is lost"])
def test_an_altered_or_lost_version_is_never_used_and_can_be_replaced(adopted, fault):
    folder, first, second = adopted
    path = folder / f"models/history/{second}/profile.json"
    path.unlink() if fault == "is lost" else edit(path, '"threshold": 0.', '"threshold": 0.0')
    assert f"{path} {fault}" in words("history", "-C", folder, "--verify", status=1)
    assert f"{second} cannot be used" in words("rules", "-C", folder, status=1)
    assert ids(folder, "--version", first) == {first}
    assert ids(folder, "--draft").isdisjoint({first, second})
    run("adopt", "-C", folder, "--by=Cy", "--version", first)
    assert ids(folder) == {first}


@pytest.mark.parametrize("change", [(",Bo,", ",Cy,"), (",2020-01-01,", ",2099-01-01,")])
def test_an_edit_to_the_log_decides_nothing(adopted, change):
    folder, _, second = adopted
    edit(folder / LOG, *change)
    assert "was altered, at row 3" in words("history", "-C", folder, "--verify", status=1)
    assert "the profile in force is not known" in words("rules", "-C", folder, status=1)
    run("adopt", "-C", folder, "--by=Bo", "--version", second)
    assert ids(folder) == {second}


def test_verify_finds_a_version_whose_row_was_cut_from_the_log(adopted):
    folder, _, second = adopted
    (folder / LOG).write_text("".join((folder / LOG).read_text().splitlines(True)[:-1]))
    assert f"{second} was adopted, but" in words("history", "-C", folder, "--verify", status=1)


def test_a_log_that_excel_saved_is_named_as_damaged(adopted):
    edit((folder := adopted[0]) / LOG, ",2019-07-01,", ",1/07/2019,")
    assert "log.csv is damaged ('1/07/2019'" in words("rules", "-C", folder, status=1)


@pytest.mark.parametrize("lost", [LOG, "models/history"])
def test_without_its_log_the_draft_does_not_slip_into_force(adopted, lost):
    (folder := adopted[0]).joinpath(lost).rename(folder / "elsewhere")
    before = (folder / RULES).read_bytes()
    for command in ("rules", "history", "run"):
        assert "log.csv is lost" in words(command, "-C", folder, status=1)
    assert (folder / RULES).read_bytes() == before


def test_adoptions_at_once_are_all_logged(adopted):
    folder, first, second = adopted
    with ThreadPoolExecutor(4) as pool:
        versions = {"A": first, "B": None, "C": second, "D": None}
        list(pool.map(lambda by: rprof.adopt(folder, by=by, version=versions[by]), versions))
    log = rprof.history(folder, verify=True)
    assert sorted(log["by"][2:]) == list(versions)
    assert set(read(folder / RULES)["profile"]) == {log["id"].iloc[-1]}


@pytest.mark.parametrize("renames", [1, 3, 4])
def test_a_kill_leaves_the_adoption_made_or_not_made(adopted, renames):
    folder, _, second = adopted
    code = f"""
import os, sys, rprof
seen = []
def kill(event, _):
    if event == "os.rename" and (seen.append(event) or len(seen) == {renames}):
        os.kill(os.getpid(), 9)
sys.addaudithook(kill)
rprof.adopt(by="Cy")
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=folder).returncode == -signal.SIGKILL
    # The first rename is the one that commits.
    expected = second if renames == 1 else rprof.load_profile(folder, draft=True).id
    assert rprof.history(folder, verify=True)["id"].iloc[-1] == expected
    run("rules", "-C", folder)
    assert set(read(folder / RULES)["profile"]) == {expected}
    assert not list(folder.rglob(".*"))


def test_a_full_disk_adopts_nothing(adopted, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = snapshot(folder := adopted[0])
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in words("adopt", "-C", folder, "--by=Cy", status=1)
    assert snapshot(folder) == before


def test_a_restored_draft_wins_over_rprofs_rdata_and_loses_to_rs(adopted):
    folder, first, second = adopted
    shutil.copy(folder / f"models/history/{first}/profile.json", folder / "models")
    assert ids(folder, "--draft") == {first}
    run_r_script(folder, "screen.rate=0.3")
    assert rprof.load_profile(folder, draft=True).inputs.keys() == {"glm_approach_rate.Rdata"}
    assert ids(folder) == {second}
    from_r = rprof.adopt(folder, by="Cy").id
    assert ids(folder) == {from_r} != {second}


def test_a_list_that_was_edited_by_hand_is_kept(adopted):
    folder, _, second = adopted
    (folder / RULES).write_text(
        edited := f"{(folder / RULES).read_text()}QF1,NZL,F,1,99,{second}\n"
    )
    assert "policy.csv with the action always" in words("rules", "-C", folder, status=1)
    assert "Its list was NOT written" in words("adopt", "-C", folder, "--by=Cy")
    assert (folder / RULES).read_text() == edited


@pytest.mark.parametrize(
    "place", [RULES, LOG, "input_data/train_data.csv", "policy.csv", "output_data/../" + RULES]
)
def test_scores_replace_none_of_rprofs_files(adopted, file, place):
    before, passengers = snapshot(folder := adopted[0]), file("flt,origin,gender,age\nA1,B,F,3\n")
    assert "one of rprof's own files" in words(
        "score", passengers, "-C", folder, "--output", folder / place, status=1
    )
    assert snapshot(folder) == before


def test_one_passengers_find_is_in_nothing_that_is_passed_on(tmp_path, port):
    alone = {"flt": "ZA101", "origin": "TUV", "gender": "F", "age": 47, "total": 1, "szrscrn": 1}
    data = pd.concat([port.train_data, pd.DataFrame([alone])]).fillna(0)
    folder = write_inputs(tmp_path, data, port.channel_volumes)
    printed = run("generate", "-C", folder, "--screen-rate", 0.1).stdout
    version = rprof.adopt(folder, by="Ann").id
    for place in ("models", f"models/history/{version}"):
        levels = read_json(folder / place / "profile.json")["terms"][1]["levels"]
        assert (levels["TUV"]["total"], levels["TUV"]["szrscrn"]) == (1, None)
        # Nor can it be had by taking the others from the port's total.
        assert sum(x["total"] for x in levels.values() if x["szrscrn"] is None) >= 5
    printed += run(
        "explain", "-C", folder, "--flt=ZA101", "--origin=TUV", "--gender=F", "--age=47"
    ).stdout
    lines = [line.split("TUV")[1].split() for line in printed.splitlines() if "TUV" in line]
    assert lines
    assert all(line.count("1") <= 1 for line in lines)
    run("audit", "-C", folder)
    groups = read(folder / "output_data/audit_groups.csv").set_index("level")
    assert groups.loc["TUV", "passengers"] == 1
    assert groups.loc["TUV", ["finds", "found_rate", "arrival_rate"]].isna().all()
