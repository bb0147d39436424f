"""Whatever is done in a folder, and in whatever order:

- `run` leaves what it would in a fresh folder with the same extracts, settings and history;
- what is in force changes only by `adopt`;
- the report shows nothing stale as current.

To add a command, add a line to COMMANDS or TRIALS. For a long search, with new sequences:

    RPROF_SEQUENCES=50 pytest -n0 tests/test_stateful.py
"""

import os
import re
import shlex
import shutil
import tempfile
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import deliver, read, run
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import rprof
from rprof.cli import cli
from rprof.registry import job_for

pytestmark = pytest.mark.xdist_group("stateful")
SEQUENCES = int(os.environ.get("RPROF_SEQUENCES", 0))

COMMANDS = [
    "history --verify",
    "prepare",
    "generate",
    "roster --draft",
    "cutoff",
    "compare",
    "review",
    "audit",
    "alerts",
    "adopt --by Ann",
    "adopt --dry-run",
    "rules",
    "rules --draft",
    "score input_data/test_data.csv",
    "report",
]
# Their options hold for the one call, so their results are not the ones that `run` would make.
TRIALS = [
    "prepare --ages 12:100",
    "generate --screen-rate 0.3 --drop gender",
    "roster --capacity-per-hour 3 --per-flight",
    "roster --remove",
    "cutoff --screen-rate 0.4",
    "rules --unseen screen",
    "review --draft",
    "alerts --draft --top 2",
]
CHANGE_THE_DRAFT = {"prepare", "generate", "roster"}
SETTINGS = [
    ("rprof.toml", "", "screen_rate = 0.2"),
    ("rprof.toml", "prepare", 'other_channel = "exit"'),
    ("rprof.toml", "roster", "capacity_per_hour = 1"),
    ("rprof.toml", "score", 'unseen = "averse"'),
    ("rprof.toml", "alerts", "false_alarm_rate = 0.2"),
    ("../rprof.toml", "", 'forbid = ["gender"]'),
]
POLICIES = [
    ("policy.csv", "action,flt,age_to\nalways,ZB101,20\n"),
    ("../policy.csv", "action,age_to\nnever,11\n"),
]
OUTPUTS = [
    "input_data/test_data.csv",
    "models/profile.json",
    "models/roster.json",
    "output_data/screening_rules.csv",
    "output_data/records/alerts.json",
    "plots",
]
ACTIONS = [
    *(("command", line) for line in (*COMMANDS, *TRIALS)),
    ("save", "generate"),
    ("save", "alerts"),
    *[("extracts_arrive",)] * 3,
    *(("switch_a_setting", x) for x in SETTINGS),
    *(("switch_a_policy", x) for x in POLICIES),
    *(("delete", x) for x in OUTPUTS),
    ("report_and_run",),
    ("command", "adopt --by Cy"),
    ("roll_back",),
]
FIRST_SETTINGS = {
    "": ["screen_rate = 0.1"],
    "prepare": ['port = "SYD"', 'train = "9 months"', 'test = "3 months"'],
    "roster": ["capacity_per_hour = 2", "allow_overfill = true"],
    "compare": ['models = ["survey"]'],
}
FIRST_MONTHS = 12
SOURCES = ("SYD/raw_data/*", "SYD/models/history/**/*.*", "**/rprof.toml", "**/policy.csv")
RULES = Path("output_data/screening_rules.csv")


@cache
def extracts():
    return rprof.simulate_extracts("tiny", ports=["SYD"])


def contents(root, *patterns):
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return {path.relative_to(root): path.read_bytes() for path in paths if path.is_file()}


def results():
    """Records and R's model say when they were made, so only their presence is compared."""

    def undated(path, content):
        """The page says when it was written, and when each input was saved."""
        return re.sub(rb"\d{4}-\d\d-\d\d", b"", content) if path.suffix == ".html" else content

    return {
        path: b"" if "records" in path.parts or path.name == "run.json" else undated(path, content)
        for path, content in contents(
            Path(), "*_data/**/*", "plots/*", "*.html", "*/*.json"
        ).items()
    }


@cache
def fresh_run(sources):
    """The results of a first run on these files, and the id of the profile that then serves."""
    with tempfile.TemporaryDirectory() as root:
        for path, content in sources:
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_bytes(content)
        with chdir(Path(root, "SYD")):
            run("run")
            return results(), rprof.load_profile().id


def write_settings(path, sections):
    blocks = ([f"[{name}]" * bool(name), *lines] for name, lines in sorted(sections.items()))
    Path(path).write_text("\n".join(line for block in blocks for line in block))


class Folder(RuleBasedStateMachine):
    """It works in a copy of `start`, which has been through one run."""

    def __init__(self, start):
        super().__init__()
        self.root = Path(shutil.copytree(start, Path(tempfile.mkdtemp(dir=start.parent), "ports")))
        os.chdir(self.root / "SYD")
        self.months, self.trials, self.adopted = FIRST_MONTHS, set(), []
        self.settings = {"rprof.toml": dict(FIRST_SETTINGS), "../rprof.toml": {}}

    @rule(action=st.sampled_from(ACTIONS))
    def act(self, action):
        getattr(self, action[0])(*action[1:])

    def command(self, line):
        """It may refuse, as when its input has been deleted, but never with a traceback."""
        words = shlex.split(line)
        adopts = words[0] == "adopt" and "--by" in words
        draft = adopts and self.draft()
        done = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert done.exit_code in (0, 1), done.output
        if done.exit_code == 0:
            (self.trials.add if line in TRIALS else self.trials.discard)(words[0])
            self.adopted += [draft] if adopts else []
        return done

    def switch_a_setting(self, which):
        path, section, line = which
        lines = self.settings[path].get(section, [])
        others = [x for x in lines if x.split()[0] != line.split()[0]]
        undone = FIRST_SETTINGS.get(section, []) if path == "rprof.toml" else []
        self.settings[path][section] = undone if line in lines else [*others, line]
        write_settings(path, self.settings[path])

    def switch_a_policy(self, which):
        path = Path(which[0])
        path.unlink() if path.exists() else path.write_text(which[1])

    def extracts_arrive(self):
        self.months += 1
        deliver(Path(), extracts(), self.months, self.months)
        self.trials &= CHANGE_THE_DRAFT  # whatever else is here must now be stale

    def delete(self, place):
        shutil.rmtree(place) if Path(place).is_dir() else Path(place).unlink(missing_ok=True)

    def save(self, command):
        if command == "generate":
            tables = read("input_data/train_data.csv"), read("input_data/MAPS_totals.csv")
            result = rprof.generate(*tables, screen_rate=0.15)
        else:
            surveys = (read(f"input_data/{x}_survey.csv") for x in ("train", "test"))
            result = rprof.alerts(*surveys)
        rprof.save(result, ".")
        self.trials.add(command)

    def roll_back(self):
        if self.adopted:
            with suppress(rprof.SettingsError):  # it may use what is now forbidden
                rprof.adopt(by="Bo", version=self.adopted[0])
                self.adopted.append(self.adopted[0])

    def report_and_run(self):
        expected, profile = fresh_run(tuple(contents(self.root, *SOURCES).items()))
        self.check_the_report(expected, profile)
        run("run")
        self.trials.clear()
        self.check_what_is_in_force()
        found = results()
        assert [path for path in expected if found.get(path) != expected[path]] == []
        asked_for = ("draft", "trial", "scores")
        assert [x for x in found.keys() - expected if not x.stem.endswith(asked_for)] == []
        assert "done" not in set(rprof.run().steps["status"])

    def draft(self):
        with suppress(rprof.RprofError):
            return rprof.load_profile(draft=True).id

    @invariant()
    def check_what_is_in_force(self):
        assert list(rprof.history(verify=True)["id"]) == self.adopted
        if self.adopted:
            assert rprof.load_profile().id == self.adopted[-1]
            assert not RULES.exists() or set(read(RULES)["profile"]) == {self.adopted[-1]}

    def check_the_report(self, expected, profile):
        try:
            page = job_for("report", ".", {}).execute()
        except rprof.RprofError:
            return
        if self.trials & CHANGE_THE_DRAFT:
            return
        found = results()
        for name in page.records.keys() - self.trials - {"prepare", "generate"}:
            assert [
                x for x in page.records[name].outputs if found[Path(x)] != expected[Path(x)]
            ] == []
        if page.profile and page.profile.id != profile:
            assert page.list_is_stale or any("no record" in x for x in page.problems)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    port = tmp_path_factory.mktemp("sequences") / "start/SYD"
    deliver(port, extracts(), 1, FIRST_MONTHS)
    write_settings(port / "rprof.toml", FIRST_SETTINGS)
    with chdir(port):
        run("run")
    return port.parent


@pytest.fixture(autouse=True)
def return_to_this_folder(monkeypatch):
    monkeypatch.chdir(".")


def test_everything_once(start):
    folder = Folder(start)
    for action in ACTIONS:
        if done := getattr(folder, action[0])(*action[1:]):
            assert done.exit_code == 0, done.output
        folder.check_what_is_in_force()


def test_any_sequence(start):
    class EndingInRun(Folder):
        def teardown(self):
            self.report_and_run()

    how = settings(
        max_examples=SEQUENCES or 2,
        stateful_step_count=12 if SEQUENCES else 7,
        derandomize=not SEQUENCES,
        phases=[Phase.generate],  # to shrink a sequence would take minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: EndingInRun(start), settings=how)
