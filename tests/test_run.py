"""`rprof run`, `init` and `demo`, and the habits that every command shares."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import click
import pytest
from helpers import RPROF, edit, read, read_json, run, snapshot

import rprof
from rprof.cli import cli
from rprof.registry import COMMANDS

pytestmark = pytest.mark.xdist_group("demo")
WINDOWS = ["--train", "2015-07:2018-06", "--test", "2018-07:2019-06"]


def statuses(folder, **options):
    result = rprof.run(folder, **options)
    return dict(zip(result.steps["step"], result.steps["status"], strict=True))


def redone(folder, **options):
    return [step for step, status in statuses(folder, **options).items() if status == "done"]


@pytest.fixture
def quick(demo):
    """The demo's folder, with its studies switched off."""
    edit(demo / "rprof.toml", "experiments =", "# experiments =")
    return demo


def test_the_demo_does_everything_and_says_what_to_open(year_once):
    folder, printed = year_once
    assert len(re.findall("  (done|up to date)", printed)) == 14
    in_force = rprof.load_profile(folder)
    assert in_force.plan
    assert in_force.policy.written
    assert list(rprof.history(folder)["id"]) == [in_force.id]
    assert set(read(folder / "output_data/review.csv")["profile"]) == {in_force.id}
    assert "retrain" in set(read(folder / "output_data/alerts.csv")["verdict"])
    assert printed.strip().endswith(f"Open {folder / 'report.html'} in a browser.")
    assert "simulated" in printed
    assert not list(folder.rglob(".*"))


def test_the_demo_runs_again_under_the_current_folder(year, monkeypatch):
    monkeypatch.chdir(year.parent)
    before = snapshot(year)
    assert run("demo", "--size", "tiny").stdout.count("up to date") == 14
    assert snapshot(year) == before


def test_the_demo_replaces_no_real_data(folder):
    before = snapshot(folder)
    assert "train_data.csv already holds other data" in run("demo", "-C", folder, status=1).stderr
    assert snapshot(folder) == before


def test_a_second_run_changes_nothing_even_in_a_copy_with_new_dates(demo):
    for path in demo.rglob("*.csv"):
        path.touch()
    before = snapshot(demo)
    assert set(statuses(demo).values()) - {"left out"} == {"up to date"}
    assert snapshot(demo) == before


def test_only_what_a_change_touches_is_done_again(quick):
    assert redone(quick, screen_rate=0.2) == [
        "generate",
        "cutoff",
        "rules",
        "review",
        "audit",
        "report",
    ]
    edit(quick / "rprof.toml", "screen_rate = 0.1", "screen_rate = 0.2")
    assert list(read(quick / "output_data/cutoffs.csv")["screen_rate"]) == [0.1, 0.2]
    assert redone(quick) == ["cutoff", "report"]
    edit(quick / "rprof.toml", "[study]", "[alerts]\ntop = 3\n[study]")
    assert redone(quick) == ["alerts", "report"]
    (quick / "output_data/screening_rules.csv").unlink()
    assert redone(quick) == ["rules"]


def test_run_makes_what_the_commands_make(demo):
    before = snapshot(demo)
    for command in (
        "prepare",
        "generate",
        "cutoff",
        "rules",
        "compare",
        "review",
        "audit",
        "alerts",
        "report",
    ):
        run(command, "-C", demo)
    changed = [path.name for path, contents in snapshot(demo).items() if before[path] != contents]
    assert set(changed) <= {
        "run.json",
        "glm_approach_rate.Rdata",
        "generate.json",
        "report.json",
    } | {"rejects.csv", "prepare.json"}  # they name the folder


def test_an_edit_to_a_prepared_file_is_never_lost(quick):
    volumes = quick / "input_data/MAPS_totals.csv"
    volumes.write_text(edited := volumes.read_text() + "7,2015,SIM,500,Exit\n")
    assert redone(quick)[0] == "generate"
    stderr = run("run", "-C", quick, "--train", "2016-07:2018-06", status=1).stderr
    assert "MAPS_totals.csv was edited, and it would be lost" in stderr
    assert volumes.read_text() == edited


def test_it_says_what_it_left_out_and_why(folder):
    printed = run("run", "-C", folder, "--screen-rate", 0.1).stdout
    for line in (
        "prepare +left out +there are no extracts in raw_data",
        "generate +done",
        "cutoff +left out +it needs vol_data.csv and sad_all.csv",
        "compare +left out +it needs test_data.csv",
        "alerts +left out +it needs train_survey.csv and test_survey.csv",
        "report +done",
    ):
        assert re.search(line, printed)


def test_with_no_capacity_set_it_keeps_the_profile_that_generate_made(folder):
    run("generate", "-C", folder, "--screen-rate", 0.2, "--legacy", "--drop", "gender")
    assert statuses(folder)["generate"] == "up to date"


def test_training_data_that_prepare_did_not_make_is_kept(quick):
    (quick / "input_data/periods.json").unlink()
    before = (quick / "input_data/train_data.csv").read_bytes()
    steps = rprof.run(quick, train="2016-07:2018-06").steps
    assert "train_data.csv was made some other way" in steps["detail"][0]
    assert (quick / "input_data/train_data.csv").read_bytes() == before


def test_with_nothing_to_do_it_fails_and_says_what_is_missing(folder):
    stderr = run("run", "-C", folder, status=1).stderr
    assert "There is nothing to run" in stderr
    assert "no capacity is set" in stderr


def test_a_failed_step_stops_only_those_that_depend_on_it(quick):
    shutil.rmtree(quick / "raw_data")
    edit(quick / "input_data/MAPS_totals.csv", "Manual", "Sniffer")
    result = statuses(quick)
    assert [result[step] for step in ("generate", "cutoff", "alerts", "report")] == [
        "failed",
        "left out",
        "up to date",
        "done",
    ]
    assert "Channel = 'Sniffer'" in run("run", "-C", quick, status=1).stderr
    page = (quick / "report.html").read_text("utf-8")
    assert "The last run failed" in page
    assert "generate: MAPS_totals.csv" in page
    assert "Sniffer" not in page


def test_every_port_from_raw_extracts_with_settings_of_its_own(tmp_path):
    run("simulate", "-C", tmp_path, "--raw", "--size", "tiny")
    (tmp_path / "rprof.toml").write_text('screen_rate = 0.1\n[compare]\nmodels = ["survey"]')
    (tmp_path / "MEL").mkdir()
    (tmp_path / "MEL/rprof.toml").write_text("pax_per_day = 5")
    printed = run("run", "-C", tmp_path, "--port", "MEL", "--port", "SYD", *WINDOWS[:2]).stdout
    assert printed.count("report.html in a browser") == 3
    used = {x: read_json(tmp_path / x / "output_data/run.json")["settings"] for x in ("MEL", "SYD")}
    assert (used["MEL"]["pax_per_day"], used["SYD"]["screen_rate"]) == (5, 0.1)
    assert "Simulated data" in (tmp_path / "MEL/report.html").read_text("utf-8")
    one = rprof.run(tmp_path, port="MEL", train=WINDOWS[1]).steps
    assert (set(one["port"]), one["status"][0]) == ({"", "MEL"}, "up to date")
    shutil.rmtree(tmp_path / "raw_data")
    assert set(rprof.run(tmp_path).steps["port"]) == {"", "MEL", "SYD"}
    assert set(rprof.run(tmp_path, port="syd").steps["port"]) == {"", "SYD"}
    assert "PER is not a folder" in run("run", "-C", tmp_path, "--port", "PER", status=1).stderr


def test_extracts_can_be_named_in_the_settings(quick):
    (quick / "raw_data/survey.csv").rename(quick / "endpoint 1.csv")
    assert statuses(quick)["prepare"] == "left out"
    edit(quick / "rprof.toml", "[prepare]", '[prepare]\nsurvey = ["endpoint *.csv"]')
    assert redone(quick) == ["prepare", "report"]


def test_two_commands_in_one_folder_take_turns(folder):
    commands = [[*RPROF, "generate", "--screen-rate", rate] for rate in ("0.1", "0.4")]
    runs = [
        subprocess.Popen(x, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for x in commands
    ]
    messages = [process.communicate()[1] for process in runs]
    assert [process.returncode for process in runs] == [0, 0]
    assert sum("Waiting for another rprof command" in text for text in messages) == 1
    record, profiles = (
        read_json(folder / "output_data/run.json"),
        read(folder / "output_data/profiles.csv"),
    )
    share = profiles["total"] @ profiles["screen"] / profiles["total"].sum()
    assert share == pytest.approx(record["settings"]["screen_rate"], abs=0.01)
    assert read_json(folder / "models/profile.json")["threshold"] == record["result"]["threshold"]


def test_init_lists_every_setting_and_each_one_is_valid(tmp_path):
    run("init", "-C", tmp_path)
    path = tmp_path / "rprof.toml"
    assert not any(
        tomllib.loads(path.read_text("utf-8")).keys() - {"format_version", *COMMANDS.known_settings}
    )
    assert "already exists" in run("init", "-C", tmp_path, status=1).stderr
    for section, text in re.findall(
        r"(?s)(?:\A|\n\[(\w+)\])(.*?)(?=\n\[|\Z)", path.read_text("utf-8")
    ):
        lines = dict(re.findall(r"(?m)^# (\w+) = (.*)", text))
        kinds = {
            kind for command in COMMANDS for kind in command.settings if section == kind.SECTION
        }
        needed = {
            "prepare": {"train": "2015-07:2018-06", "port": "SYD"},
            "roster": {"per_lane": 40},
        }.get(section, {})
        assert kinds
        for kind, name in [(x, name) for x in kinds for name in x.names()]:
            if name != "all_ports":  # false alone chooses no port
                kind.of(needed, {name: json.loads(lines[name])})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pax_per_dy = 3", "Unknown setting 'pax_per_dy'. Did you mean pax_per_day?"),
        ("[alert]\ntop = 3", "Unknown section 'alert'. Did you mean alerts?"),
        ("[compare]\nmodel = ['gbm']", "Did you mean models?"),
        ("train = '2015-07:2018-06'", "It belongs under [prepare]"),
        ("[alerts]\npax_per_day = 3", "It belongs at the top"),
    ],
)
def test_an_unknown_setting_stops_the_run_before_anything_is_done(folder, text, message):
    (folder / "rprof.toml").write_text(text)
    before = snapshot(folder)
    assert message in run("run", "-C", folder, "--screen-rate", 0.1, status=1).stderr
    assert snapshot(folder) == before


def commands(group=cli, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize(
    ("path", "command"), list(commands()), ids=lambda x: " ".join(x) if isinstance(x, tuple) else ""
)
def test_each_command_has_an_example_and_each_option_has_help(path, command):
    assert re.search(rf"(?m)^ +(eval \"\$\()?rprof {' '.join(path)}", run(*path, "--help").stdout)
    for option in (x for x in command.params if isinstance(x, click.Option)):
        assert option.help, option.opts


def test_help_loads_no_heavy_library():
    code = "import sys, rprof.cli; print(*{'numpy', 'pandas', 'scipy', 'rpy2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_tab_completion_in_bash():
    script = (
        'eval "$(rprof completion bash)"; COMP_WORDS=(rprof compare --model li); COMP_CWORD=3; '
        '_rprof_completion rprof; echo "${COMPREPLY[@]}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == ["linked"]


def test_piped_output_has_no_progress_and_a_closed_pipe_no_traceback(generated):
    done = subprocess.run([*RPROF, "audit"], cwd=generated, capture_output=True, text=True)
    assert "Reading the data..." in done.stderr
    assert not re.search(r"\.\.\.\n|\x1b|\r", done.stdout)
    closed = subprocess.run("rprof rules -q | true", shell=True, cwd=generated, capture_output=True)
    assert closed.stderr == b""


def test_the_r_scripts_can_be_copied_out_but_replace_no_others(tmp_path):
    assert len(run("r-scripts", "-C", tmp_path).stdout.split()) == 5
    (tmp_path / "update_alerts.R").write_text("the department's own")
    assert "another script of that name" in run("r-scripts", "-C", tmp_path, status=1).stderr
    assert (tmp_path / "update_alerts.R").read_text() == "the department's own"
