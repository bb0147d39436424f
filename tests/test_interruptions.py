"""Ctrl-C, a full disk, a broken R and a meddling .Rprofile, through real processes."""

import os
import resource
import signal
import subprocess
import time

import psutil
import pytest
from helpers import RPROF, run, snapshot

from rprof.project.lock import locked


def generate(folder, *options, **how):
    command = [*RPROF, "generate", "--pax-per-day", "3", "--years", "3", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **how)


@pytest.fixture
def slow_fit(generated):
    """A run that is in the middle of a long fit in R, over a folder of earlier outputs."""
    run("simulate", "-C", generated, "--size", "brisbane", "--overwrite")
    before = snapshot(generated)
    command = [*RPROF, "generate", "--screen-rate", "0.1", "--optimizer", "lme4"]
    with subprocess.Popen(command, cwd=generated, stderr=subprocess.PIPE, text=True) as process:
        assert any("Step 6" in line for line in process.stderr)
        time.sleep(1)
        children = psutil.Process(process.pid).children()
        (worker,) = (
            child for child in children if "rprof.models.rbridge.worker" in child.cmdline()
        )
        yield process, worker
        process.kill()
    with locked(generated):  # as the next command would, this clears a killed one's lock file
        pass
    assert snapshot(generated) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_signal_during_a_fit_stops_r_too(slow_fit, number):
    process, worker = slow_fit
    process.send_signal(number)
    assert process.wait(10) != 0
    assert process.stderr.read() == ("Interrupted.\n" if number == signal.SIGINT else "")
    for _ in range(100):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    pytest.fail("R is still running")


def test_r_dying_during_a_fit_is_an_ordinary_error(slow_fit):
    process, worker = slow_fit
    worker.kill()
    assert process.wait(10) == 1
    assert process.stderr.read().startswith("Error: R stopped unexpectedly")


@pytest.mark.parametrize(
    "blocked", ["output_data/full_train_data.csv", "models/glm_approach_rate.Rdata"]
)
def test_running_out_of_space_leaves_the_previous_outputs(generated, blocked):
    before = snapshot(generated)
    limit = len(before[generated / blocked]) - 2000

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    done = generate(generated, "-q", preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot write the outputs")
    assert snapshot(generated) == before


def test_a_users_r_settings_and_locale_change_nothing(generated):
    tables = [
        "output_data/full_train_data.csv",
        "output_data/fixed_effects.csv",
        "models/profile.json",
    ]
    before = [(generated / name).read_bytes() for name in tables]
    profile = generated / ".Rprofile"
    profile.write_text(
        "options(contrasts = c('contr.sum', 'contr.poly'), OutDec = ',', warn = 2)\n"
    )
    (generated / ".Renviron").write_text(f"R_PROFILE_USER={profile}\nR_DEFAULT_PACKAGES=none\n")
    (generated / ".RData").write_text("not a workspace")
    (generated / "matplotlibrc").write_text("text.usetex: True\n")
    meddling = {"R_PROFILE_USER": str(profile), "R_PROFILE": str(profile), "R_HOME": "/nowhere"}
    locale = {"LC_ALL": "tr_TR.ISO-8859-9", "LANGUAGE": "de"}
    done = generate(generated, env=os.environ | meddling | locale)
    assert done.returncode == 0, done.stderr
    assert [(generated / name).read_bytes() for name in tables] == before


def test_doctor_passes():
    assert "rprof is ready" in run("doctor").stdout


def test_doctor_says_how_to_mend_a_broken_r(tmp_path):
    (tmp_path / "rpy2.py").write_text("raise ImportError('libR.so: cannot open shared object')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([*RPROF, "doctor"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "R could not be started (libR.so: cannot open shared object)" in done.stderr
    assert "python3 run.py" in done.stderr
    assert "Traceback" not in done.stderr
