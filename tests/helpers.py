"""Running plain R and the command line, and reading what they write."""

import calendar
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from rprof.cli import cli

ROOT = Path(__file__).parent.parent
FROZEN = ROOT / "tests" / "frozen"
KEYS = ["flt", "origin", "gender", "age"]
RPROF = [sys.executable, "-m", "rprof"]


def rscript(*arguments, cwd=None):
    done = subprocess.run(
        ["Rscript", "--vanilla", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def r_numbers(code, cwd=None):
    """The value of some plain R, as a list of floats."""
    show = f"suppressMessages(library(lme4)); cat(sprintf('%.17g', {{ {code} }}))"
    return [float(word) for word in rscript("-e", " ".join(show.split("\n")), cwd=cwd).split()]


def run_r_script(folder, *settings, script="profile_generation.R"):
    return rscript(ROOT / "r_scripts" / script, *settings, cwd=folder)


def run(*arguments, status=0):
    """Run a command in this process, which keeps one R for the whole suite."""
    result = CliRunner().invoke(cli, [str(word) for word in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def words(*arguments, status=0):
    """All that a command prints, on one line, however it was wrapped."""
    return " ".join(run(*arguments, status=status).output.split())


def write_inputs(folder, train_data, channel_volumes):
    (folder / "input_data").mkdir(parents=True, exist_ok=True)
    train_data.to_csv(folder / "input_data/train_data.csv", index=False)
    channel_volumes.to_csv(folder / "input_data/MAPS_totals.csv", index=False)
    return folder


def read(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""], float_precision="round_trip")


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def with_gender_x(data, cohorts=3):
    """Relabel a few one-passenger cohorts that were never found or surveyed."""
    data = data.astype({"gender": str})
    quiet = data.index[(data["total"] == 1) & (data["szrscrn"] + data["svy"] == 0)]
    data.loc[quiet[:: len(quiet) // cohorts][:cohorts], "gender"] = "X"
    return data


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def deliver(folder, extracts, first, last):
    """Put some months of simulated extracts in raw_data/. Month 1 is July 2015."""
    (folder / "raw_data").mkdir(parents=True, exist_ok=True)
    for name in ("volumes", "channels", "interceptions", "survey", "schedules"):
        table = getattr(extracts, name)
        year, month = (table["Yr"], table["Mth"]) if "Yr" in table else (table.Year, table.Month)
        if name == "channels":
            month = month.map(list(calendar.month_abbr).index)
        due = (12 * (year - 2015) + month - 6).between(first, last)
        table[due].to_csv(folder / f"raw_data/{name}_{last:02}.csv", index=False)
