"""Wherever a command is stopped, the folder holds the old outputs or the new ones."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import run, snapshot

import rprof
from rprof.project import swap
from rprof.project.lock import locked
from rprof.project.staging import Staging, replacing, staged

NAMES = ("a", "fresh/c", "b")


class Stopped(BaseException):
    pass


def stage(folder):
    folder.mkdir(exist_ok=True)
    for name in ("a", "b", "stale"):
        (folder / name).write_text("old")
    before, staging = snapshot(folder), Staging(folder)
    for name in NAMES:
        staging.path(Path(name)).write_text("new")
    staging.remove(Path("stale"))
    return before


def contents(folder, hidden=True):
    paths = (x for x in folder.rglob("*") if x.is_file() and (hidden or x.name[0] != "."))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_a_rename_that_fails_half_way_is_undone(tmp_path, monkeypatch):
    before, rename = stage(tmp_path), Path.replace

    def open_in_excel(source, target):
        if source.name == ".new-b":
            raise PermissionError(13, "Permission denied", str(target))
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", open_in_excel)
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


def test_files_reach_the_disk_before_they_take_their_names(tmp_path, monkeypatch):
    flushed, fsync = [], os.fsync

    def watched(descriptor):
        flushed.append((os.fstat(descriptor).st_ino, (tmp_path / "a").exists()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watched)
    with staged(tmp_path) as staging:
        staging.path(Path("a")).write_text("new")
    assert ((tmp_path / "a").stat().st_ino, False) in flushed
    assert flushed[-1] == (tmp_path.stat().st_ino, True)


def test_a_lone_file_that_a_killed_command_left_is_cleared_by_the_next(tmp_path):
    code = """
import os, pathlib, sys
from rprof.project.staging import replacing
with replacing(pathlib.Path(sys.argv[1])) as new:
    new.write_text("half")
    os._exit(9)
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "scores.csv"])
    assert "half" in contents(tmp_path).values()
    with replacing(tmp_path / "scores.csv") as new:
        new.write_text("whole")
    assert contents(tmp_path) == {"scores.csv": "whole"}


def test_a_journal_cannot_reach_outside_its_folder(tmp_path):
    (folder := tmp_path / "port").mkdir()
    (outside := tmp_path / "precious").write_text("mine")
    (folder / swap.COMPLETE).write_text(f'["remove", "../precious"]\n["remove", "{outside}"]\n')
    with locked(folder):
        pass
    assert contents(tmp_path) == {"precious": "mine"}


def test_a_reader_finishes_a_swap_that_was_cut_short(generated, port):
    staging = Staging(generated)
    other = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.5).profile
    staging.write_json(Path("models/profile.json"), other.to_document())
    (generated / swap.WRITING).rename(generated / swap.COMPLETE)
    run("explain", "-C", generated, "--flt=ZA101", "--origin=XAA", "--gender=F", "--age=30")
    assert rprof.load_profile(generated).threshold == other.threshold
