"""`rprof report`: gather a folder's current results, and write them as one page."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from rprof.commands.cutoff import job as cutoff
from rprof.commands.cutoff.load import plan_load
from rprof.commands.cutoff.sources import load_countries, load_schedule, load_training, load_volumes
from rprof.commands.report.findings import Findings
from rprof.commands.report.page import render
from rprof.commands.report.slider import slider_rates
from rprof.errors import InputError
from rprof.io.codes import unguarded
from rprof.months import month_runs
from rprof.profiling.algorithm import Progress
from rprof.profiling.outlook import outlook_on
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.inputs import input_paths
from rprof.project.periods import read_periods
from rprof.project.records import (
    UNREADABLE,
    Recipe,
    identity,
    is_current,
    read_record,
    record_path,
)
from rprof.project.staging import staged
from rprof.settings.evaluation import EXPERIMENTS
from rprof.settings.planning import CutoffSettings, Policy

# For each command, what the page calls its part, and the tables that it shows.
PARTS = {
    "alerts": ("Alerts", [files.ALERTS]),
    "compare": ("The model comparison", [files.COMPARISON, files.GAIN_CURVES, files.CANDIDATES]),
    "audit": ("The audit", [files.AUDIT_GROUPS, files.AUDIT_CHARACTERISTICS]),
    "infestation estimate": ("Import pathways", [files.INFESTATION]),
    **{f"study {name}": (f"The {name} study", []) for name in EXPERIMENTS},
}
ALWAYS_MENTIONED = ("alerts", "compare", "audit")
CODES = ("level", "model", "pathway", "characteristic")


def report_recipe(
    folder: Path, profile: Profile | None, settings: CutoffSettings, policy: Policy
) -> Recipe:
    records = [folder / record_path(command) for command in ("prepare", "generate", *PARTS)]
    recipe = Recipe.of(
        "report", folder, [*input_paths(folder, cutoff.INPUTS), *records], settings, policy
    )
    # A result that goes out of date changes the page too.
    recipe.settings["current"] = [
        command for command in ("generate", *PARTS) if _current(folder, command)
    ]
    return recipe.applying(profile) if profile else recipe


def report_folder(
    folder: Path,
    profile: Profile | None,
    settings: CutoffSettings,
    policy: Policy,
    progress: Progress = lambda _: None,
) -> Path:
    progress("Checking which results are current")
    recipe, findings = report_recipe(folder, profile, settings, policy), _heading(folder)
    _add_preparation(findings, folder)
    _add_profile(findings, folder, profile)
    if profile:
        progress("Working out the load at each rate")
        _add_load(findings, folder, profile, settings, policy)
    for command in PARTS:
        _add_part(findings, folder, command)
    if not (profile or findings.tables):
        raise InputError(f"There is nothing to report in {folder.resolve()}. Run rprof run first.")
    with staged(folder, recipe) as staging:
        staging.path(files.REPORT).write_text(render(findings), encoding="utf-8")
    return folder / files.REPORT


def _current(folder: Path, command: str) -> dict[str, Any] | None:
    record = read_record(folder, command)
    return record if record and is_current(folder, record) else None


def _heading(folder: Path) -> Findings:
    truths = folder / files.TRUTH, *(x / files.RAW / files.TRUTH.name for x in _homes(folder))
    findings = Findings(folder.resolve().name, any(path.exists() for path in truths))
    if periods := read_periods(folder):
        windows = {"Trained on": periods.train, "Tested on": periods.test}
        findings.port = periods.port
        findings.periods = {name: month_runs(x.months) for name, x in windows.items() if x}
    return findings


def _homes(folder: Path) -> list[Path]:
    """Where `prepare` may have run: in this folder, or for several ports in the one above."""
    made = (read_record(parent := folder.resolve().parent, "prepare") or {}).get("outputs", {})
    return [folder, *[parent] * (f"{folder.resolve().name}/{files.PERIODS.as_posix()}" in made)]


def _add_preparation(findings: Findings, folder: Path) -> None:
    for home in _homes(folder):
        if record := read_record(home, "prepare"):
            findings.records["prepare"] = record
            findings.problems += record["notes"]
            if not is_current(home, record):
                findings.problems.append(
                    "The extracts or the inputs have changed since rprof prepare."
                )
            return


def _add_profile(findings: Findings, folder: Path, profile: Profile | None) -> None:
    findings.profile, record = profile, read_record(folder, "generate")
    if profile is None:
        findings.absent["The profile"] = "There is none yet. Run rprof generate."
    elif not record or record.get("made") != identity(profile):
        findings.problems.append(
            "This folder has no record of the data that the profile was made from. "
            "rprof generate leaves one."
        )
    else:
        findings.records["generate"] = record
        if not is_current(folder, record):
            findings.problems.append(
                "The training data or the outputs have changed since the profile was made. "
                "Run rprof run."
            )
        if count := len(record["notes"]):
            findings.problems.append(
                f"The fit left {count} note{'s' * (count > 1)}, under Provenance."
            )
        with suppress(*UNREADABLE):
            run = json.loads((folder / files.RUN_RECORD).read_text(encoding="utf-8"))
            findings.versions = {
                name: str(run["versions"][name]) for name in ("rprof", "R", "lme4")
            }


def _add_load(
    findings: Findings, folder: Path, profile: Profile, settings: CutoffSettings, policy: Policy
) -> None:
    volumes, schedule, airports, train_data = input_paths(folder, cutoff.INPUTS)
    lacking = " and ".join(path.name for path in (volumes, schedule) if not path.exists())
    if lacking:
        findings.absent["The load by hour"] = f"It needs {lacking}."
    if not volumes.exists():
        days = 365 * (profile.training.get("years") or 0)
        findings.outlook = outlook_on(
            profile, load_training(train_data, profile.characteristics, days), policy
        )
        return
    arrivals = load_volumes(volumes, profile.characteristics, settings)
    findings.outlook = outlook = outlook_on(profile, arrivals, policy)
    if not lacking:
        rates = CutoffSettings(screen_rate=[*slider_rates(outlook.share), outlook.share or 1])
        flights = load_schedule(schedule, arrivals.port, settings)
        countries = load_countries(airports if airports.exists() else None)
        load = plan_load(profile, arrivals, flights, rates, policy, countries, skip_unfit=True)
        findings.load = load
        findings.problems += load.notes[1:]


def _add_part(findings: Findings, folder: Path, command: str) -> None:
    part, tables = PARTS[command]
    record = _current(folder, command)
    applied = record and record["settings"].get("profile")
    if record and applied in (None, findings.profile and identity(findings.profile)):
        findings.records[command] = record
        findings.tables |= {path.stem: _read_output(folder / path) for path in tables}
        findings.problems += record["notes"] if command == "alerts" else []
    elif read_record(folder, command):
        findings.absent[part] = f"What is here is out of date. Run rprof {command} again."
        findings.problems.append(f"Left out as out of date: the results of rprof {command}.")
    elif command in ALWAYS_MENTIONED:
        findings.absent[part] = f"rprof {command} has not been run here."


def _read_output(path: Path) -> pd.DataFrame:
    """Its record shows that it is just as rprof wrote it."""
    converters = dict.fromkeys(CODES, unguarded)
    return pd.read_csv(path, keep_default_na=False, na_values=[""], converters=converters)
