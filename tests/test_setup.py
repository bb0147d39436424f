"""run.py against a local mirror and proxy, the choice of R, and doctor's report."""

import hashlib
import io
import json
import os
import runpy
import shutil
import socket
import subprocess
import sys
import tarfile
import threading
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from helpers import ROOT, run

from rprof.models.rbridge.environment import choose_r, worker_environment

RUN = runpy.run_path(str(ROOT / "run.py"))


def channel():
    """Two versions of one package, made a day before and a day after the pinned date."""
    files, index = {}, {}
    for version, days in (("1.0", -1), ("2.0", 1)):
        made = datetime.fromisoformat(RUN["SOLVED_AS_OF"]) + timedelta(days)
        about = {"name": "thing", "version": version, "build": "0", "build_number": 0}
        about |= {"subdir": "noarch", "noarch": "generic", "timestamp": int(made.timestamp() * 1e3)}
        contents = {"info/index.json": json.dumps(about), "info/files": "thing", "thing": version}
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
            for name, text in contents.items():
                (entry := tarfile.TarInfo(name)).size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        name = f"thing-{version}-0.tar.bz2"
        files[f"/mirror/conda-forge/noarch/{name}"] = packed.getvalue()
        index[name] = about | {"sha256": hashlib.sha256(packed.getvalue()).hexdigest()}
    listing = json.dumps({"info": {"subdir": "noarch"}, "packages": index}).encode()
    return files | {"/mirror/conda-forge/noarch/repodata.json": listing}


@pytest.fixture
def server():
    """A mirror. Asked as a proxy, it answers from the same files."""
    files = channel()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(urlsplit(self.path).path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.fixture
def nowhere():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{deaf.getsockname()[1]}"


@pytest.fixture
def checkout(tmp_path):
    (folder := tmp_path / "checkout").mkdir()
    (tmp_path / "home").mkdir()
    for name in ("run.py", "pyproject.toml", "environment-test.yml"):
        shutil.copy(ROOT / name, folder)
    (folder / "environment.yml").write_text("channels:\n- conda-forge\ndependencies:\n- thing\n")
    return folder


def python(checkout, *words, **variables):
    bare = {"PATH": os.defpath, "HOME": str(checkout.parent / "home")}
    command = [sys.executable, *words]
    return subprocess.run(
        command, cwd=checkout, env=bare | variables, capture_output=True, text=True
    )


@pytest.mark.parametrize("by_proxy", [False, True])
def test_a_mirror_gives_the_pinned_dates_packages(checkout, server, nowhere, by_proxy):
    variables = {"CONDA_CHANNEL_ALIAS": f"{nowhere if by_proxy else server}/mirror"}
    variables |= {"HTTP_PROXY": server} if by_proxy else {}
    done = python(checkout, "-c", "import run; run.install_pins(run.PINS)", **variables)
    assert done.returncode == 0, done.stderr
    assert [path.read_text() for path in checkout.glob(".rprof-env/*/thing")] == ["1.0"]
    assert not list((checkout.parent / "home").iterdir())


def test_a_failed_rebuild_says_what_to_do_and_keeps_what_worked(checkout, nowhere):
    stamp = runpy.run_path(str(checkout / "run.py"))["stamp"](pins := checkout / "environment.yml")
    (program := stamp.parent / "bin/rprof").parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\nexit 3")
    program.chmod(0o755)
    stamp.touch()

    pins.write_text((before := pins.read_text()) + "- another\n")
    offline = {"PIP_INDEX_URL": nowhere, "PIP_CONFIG_FILE": os.devnull, "PIP_RETRIES": "0"}
    done = python(checkout, "run.py", "rprof", **offline)
    assert done.returncode == 1
    assert all(x in done.stderr for x in ("could not download", "HTTPS_PROXY", "PIP_INDEX_URL"))
    assert "Traceback" not in done.stderr

    pins.write_text(before)
    assert python(checkout, "run.py", "rprof", **offline).returncode == 3


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("rprof run -C tests/x", False),
        ("Rscript update_alerts.R", False),
        ("python mine.py", False),
        ("pytest -k raking", True),
        ("python -m mypy", True),
        ("Rscript --vanilla .ci/lint.R", True),
        ("python benchmarks/speed.py", True),
    ],
)
def test_users_get_no_test_tools(command, needed, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert RUN["needs_test_tools"](command.split()) == needed


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
def test_each_system_gets_one_rpy2_and_exact_wheels(system):
    conda, pip = (RUN["pinned"](RUN["PINS"], x, system) for x in ("dependencies", "pip"))
    found = [sum(x.startswith("rpy2") for x in pins) for pins in (conda, pip)]
    assert found == ([0, 1] if system == "win32" else [1, 0])
    assert all("==" in x for x in pip + RUN["pinned"](RUN["TEST_PINS"], "pip", system))


@pytest.mark.parametrize(
    ("prefix", "conda", "its_own", "sealed"),
    [(".rprof-env/1", True, True, True), ("conda", True, True, True), ("usr", False, False, False)],
)
def test_which_r_is_used(tmp_path, monkeypatch, prefix, conda, its_own, sealed):
    (home := tmp_path / prefix / "lib/R").mkdir(parents=True)
    if conda:
        (tmp_path / prefix / "conda-meta").mkdir()
        (tmp_path / prefix / "conda-meta/r-base-4.5.3-0.json").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / prefix))
    monkeypatch.setenv("R_HOME", "/my/R")
    monkeypatch.setenv("R_LIBS", "/my/packages")
    variables = worker_environment(tmp_path, choice := choose_r(tmp_path))
    assert variables["R_HOME"] == (str(home) if its_own else "/my/R")
    assert variables.get("R_LIBS") == (None if sealed else "/my/packages")
    assert choice.bundled == prefix.startswith(".rprof-env")


def test_doctor_says_why_and_writes_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HTTPS_PROXY", "http://analyst:secret@127.0.0.1:0")
    Path(".Rprofile").write_text(".libPaths('mine')")
    said = run("doctor", "--report", "doctor.txt").stdout
    assert "lme4, because" in said
    assert f"{tmp_path}/.Rprofile is not read" in said
    report = Path("doctor.txt").read_text("utf-8")
    assert all(
        x in report for x in ("~/.Rprofile", sys.executable, "\npandas 3", "No problem was found")
    )
    assert not any(x in report for x in ("secret", str(tmp_path)))
    assert ".txt" in run("doctor", "--report", "rprof.toml", status=2).stderr
