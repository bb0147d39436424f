"""Wherever a command is stopped, the folder holds the old outputs or the new ones."""

import itertools
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import run, snapshot

import rprof
from rprof.project import swap
from rprof.project.lock import locked
from rprof.project.staging import Staging

NAMES = ("a", "fresh/c", "b")


class Stopped(BaseException):
    pass


def stage(folder):
    folder.mkdir(exist_ok=True)
    for name in ("a", "b", "stale"):
        (folder / name).write_text("old")
    before, staging = snapshot(folder), Staging(folder, None)
    for name in NAMES:
        staging.path(Path(name)).write_text("new")
    staging.remove(Path("stale"))
    return before


def contents(folder, hidden=True):
    paths = (x for x in folder.rglob("*") if x.is_file() and (hidden or x.name[0] != "."))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_a_rename_that_fails_half_way_is_undone(tmp_path, monkeypatch):
    before, rename = stage(tmp_path), Path.rename

    def open_in_excel(source, target):
        if source.name == ".new-b":
            raise PermissionError(13, "Permission denied", str(target))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", open_in_excel)
    with pytest.raises(PermissionError):
        swap.commit(tmp_path)
    swap.settle(tmp_path)
    assert snapshot(tmp_path) == before


DIE_AT = """
import os, sys, pathlib
from rprof.project import swap
left = int(sys.argv[2])
def count(event, _):
    global left
    left -= event in ("os.rename", "os.remove")
    if left < 0:
        os._exit(9)
sys.addaudithook(count)
swap.commit(pathlib.Path(sys.argv[1]))
"""


def test_if_the_swap_itself_dies_at_any_step_the_next_command_settles_it(tmp_path):
    for step in itertools.count():
        stage(folder := tmp_path / str(step))
        finished = subprocess.run([sys.executable, "-c", DIE_AT, folder, str(step)]).returncode == 0
        assert len(set(contents(folder, hidden=False).values())) <= 1  # never a mixture
        with locked(folder):
            pass
        assert contents(folder) == (
            dict.fromkeys(NAMES, "new") if step else dict.fromkeys(["a", "b", "stale"], "old")
        )
        if finished:
            break
    assert step > 7


KILLED_WHILE_SWAPPING = """
import os, pathlib, signal, subprocess, sys
from rprof.project.staging import staged
subprocess.Popen.communicate = lambda *_, **__: os.killpg(0, signal.SIGKILL)
with staged(pathlib.Path(sys.argv[1])) as staging:
    for name in "ab":
        staging.path(pathlib.Path(name)).write_text("new")
"""


def test_the_swap_outlives_a_command_that_is_killed(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("old")
    command = [sys.executable, "-c", KILLED_WHILE_SWAPPING, tmp_path]
    assert subprocess.run(command, start_new_session=True).returncode == -9
    deadline = time.monotonic() + 10
    while len(list(tmp_path.iterdir())) > 3 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert contents(tmp_path, hidden=False) == {"a": "new", "b": "new"}


def test_a_journal_cannot_reach_outside_its_folder(tmp_path):
    (folder := tmp_path / "port").mkdir()
    (outside := tmp_path / "precious").write_text("mine")
    (folder / swap.COMPLETE).write_text(f'["remove", "../precious"]\n["remove", "{outside}"]\n')
    with locked(folder):
        pass
    assert contents(tmp_path) == {"precious": "mine"}


def test_a_reader_finishes_a_swap_that_was_cut_short(generated, port):
    staging = Staging(generated, None)
    other = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.5).profile
    staging.write_json(Path("models/profile.json"), other.to_document())
    (generated / swap.WRITING).rename(generated / swap.COMPLETE)
    run("explain", "-C", generated, "--flt=ZA101", "--origin=XAA", "--gender=F", "--age=30")
    assert rprof.load_profile(generated).threshold == other.threshold
