import os
import shutil

import pandas as pd
import pytest
from helpers import deliver, edit, read, read_json, run

import rprof
from rprof import InputError
from rprof.io.channels import CHANNEL_LAYOUT, check_channel_volumes
from rprof.io.raw import RawTable
from rprof.registry import open_project
from rprof.settings.generate import Settings

CHANNELS = pd.DataFrame(
    {
        "Airport": ["SYD"] * 6 + ["MEL"],
        "Channel": ["Exit", "exit", "X-ray", "detector dogs", "MANUAL", "Other", "Exit"],
        "Volume": [30, 30, 10, 6, 4, 20, 500],
    }
)


def screened_share(**settings):
    table = RawTable.from_frame(CHANNELS, CHANNEL_LAYOUT, "maps")
    return check_channel_volumes(table, Settings(**settings)).screened_share


def test_options_override_the_settings_file(folder):
    text = 'pax_per_day = 3\nyears = 3\nlegacy = true\nmetric = "hit-rate"\ndrop = ["gender"]'
    (folder / "rprof.toml").write_text(text, encoding="utf-8-sig")
    run("generate", "-C", folder, "--screen-rate", 0.2, "--no-legacy")
    used = read_json(folder / "output_data/run.json")["settings"]
    expected = {"pax_per_day": None, "screen_rate": 0.2, "years": 3, "legacy": False}
    assert used == used | expected | {"metric": "hit_rate", "drop": ["gender"]}


@pytest.mark.parametrize(("other", "share"), [("ignore", 0.25), ("screened", 0.4), ("exit", 0.2)])
def test_the_other_channel(other, share):
    assert screened_share(port="syd", other_channel=other) == share


@pytest.mark.parametrize(
    ("port", "message"), [(None, "Choose one with --port"), ("ADL", "no rows")]
)
def test_several_airports_need_a_chosen_port(port, message):
    with pytest.raises(InputError, match=message):
        screened_share(port=port)


def used(folder):
    return read_json(folder / "output_data/run.json")["settings"]


def test_an_option_of_run_changes_only_itself(folder):
    run("generate", "-C", folder, "--screen-rate", 0.1, "--drop", "gender", "--legacy")
    printed = " ".join(run("run", "-C", folder, "--screen-rate", 0.2).stdout.split())
    assert used(folder) == used(folder) | {"screen_rate": 0.2, "drop": ["gender"], "legacy": True}
    assert "screen_rate = 0.2 (option)" in printed
    assert "drop = gender (the draft)" in printed


def test_the_parents_settings_hold_from_inside_the_ports_folder(folder, monkeypatch):
    (folder.parent / "rprof.toml").write_text('drop = ["gender"]\nscreen_rate = 0.3')
    (folder / "rprof.toml").write_text("screen_rate = 0.2")
    monkeypatch.chdir(folder)
    assert "drop = gender (../rprof.toml)" in " ".join(run("generate").stdout.split())
    assert (used(folder)["drop"], used(folder)["screen_rate"]) == (["gender"], 0.2)


def test_an_option_that_takes_one_value_is_refused_twice(folder):
    stderr = run(
        "generate", "-C", folder, "--screen-rate=0.1", "--screen-rate=0.2", status=2
    ).stderr
    assert "--screen-rate is given 2 times" in stderr


@pytest.fixture(scope="module")
def extracts():
    return rprof.simulate_extracts("tiny", ports=["SYD"])


@pytest.fixture(scope="module")
def prepared_once(tmp_path_factory, extracts):
    deliver(folder := tmp_path_factory.mktemp("prepared") / "SYD", extracts, 1, 12)
    windows = "--train=9 months", "--test=3 months"
    run("prepare", "-C", folder, "--port=SYD", "--other-channel=exit", *windows)
    run("generate", "-C", folder, "--screen-rate=0.1")
    run("alerts", "-C", folder)
    return folder


@pytest.fixture
def prepared(tmp_path, prepared_once):
    return shutil.copytree(prepared_once, tmp_path / "SYD")


def stale(folder):
    project = open_project(folder)
    return {x.name: why for x in project.records() if (why := project.why_stale(x))}


def page(folder):
    return rprof.report(folder).read_text("utf-8")


def test_generate_keeps_to_what_prepare_decided(prepared):
    assert used(prepared)["other_channel"] == "exit"
    other = "--screen-rate=0.1", "--other-channel=ignore"
    assert "counted under exit" in run("generate", "-C", prepared, *other, status=1).stderr


def test_a_new_month_makes_the_whole_chain_stale(prepared, extracts):
    assert stale(prepared) == {}
    deliver(prepared, extracts, 13, 13)
    assert stale(prepared).keys() == {"prepare", "generate", "alerts"}
    assert "the draft" in page(prepared).partition("</section>")[0].partition("Out of date:")[2]


def test_a_changed_setting_makes_only_its_results_stale(prepared):
    (prepared / "rprof.toml").write_text("[alerts]\nfalse_alarm_rate = 0.2")
    assert stale(prepared) == {"alerts": "false_alarm_rate changed"}
    assert "Out of date: alerts.</strong> The cause: false_alarm_rate changed" in page(prepared)


def test_a_result_saved_from_python_goes_stale(prepared):
    paths = [prepared / f"input_data/{period}_survey.csv" for period in ("train", "test")]
    rprof.save(rprof.alerts(*map(read, paths)), prepared)
    assert "alerts" not in stale(prepared)
    read(paths[1])[1:].to_csv(paths[1], index=False)
    assert stale(prepared)["alerts"] == "test_survey.csv changed"


def test_an_unreadable_cohort_table_is_not_called_a_missing_survey(prepared):
    (prepared / "input_data/test_survey.csv").unlink()
    (prepared / "input_data/test_data.csv").write_bytes(bytes(range(256)))
    stderr = run("alerts", "-C", prepared, status=1).stderr
    assert "test_data.csv" in stderr
    assert "survey.csv" not in stderr


def test_an_edit_that_keeps_a_large_files_size_and_date_is_seen(prepared):
    path, record = prepared / "output_data/alerts.csv", prepared / "output_data/records/alerts.json"
    small = open_project(prepared).digest(path)
    os.truncate(path, 65 * 2**20)
    edit(record, small, open_project(prepared).digest(path))
    assert stale(prepared) == {}
    status = path.stat()
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"1")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert stale(prepared) == {"alerts": "alerts.csv was changed or removed"}
