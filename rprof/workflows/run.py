"""`rprof run`: every step that a folder's files allow, and only those that need doing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

import pandas as pd

from rprof.errors import InputError, RprofError, SettingsError
from rprof.figures.artist import Artist
from rprof.profiling.algorithm import Progress
from rprof.settings.checked import refuse_unknown, several
from rprof.settings.file import read_settings_file
from rprof.settings.generate import Settings
from rprof.settings.prepare import EXTRACTS, PrepareSettings
from rprof.text import wrapped
from rprof.workflows import folder as files
from rprof.workflows.extracts import find_extracts
from rprof.workflows.inputs import input_paths
from rprof.workflows.lock import locked
from rprof.workflows.prepare import prepare_folder, prepare_recipe
from rprof.workflows.records import disturbed, read_record
from rprof.workflows.steps import PortSteps, Step

DONE, CURRENT, LEFT_OUT, FAILED = "done", "up to date", "left out", "failed"
PREPARING = ("train", "test", "port", "all_ports")


class Outcome(NamedTuple):
    port: str  # its folder, from the one that was run
    step: str
    status: str
    detail: str = ""


@dataclass(frozen=True, repr=False)
class Run:
    steps: pd.DataFrame  # port, step, status, detail
    reports: list[Path]

    def __repr__(self) -> str:
        return f"<Run: {(self.steps['status'] == DONE).sum()} steps done>"

    @property
    def ok(self) -> bool:
        return FAILED not in set(self.steps["status"])

    def summary(self) -> str:
        """A line for each step, as the command prints it."""
        blocks = []
        for port, rows in self.steps.groupby("port", sort=False):
            lines = [str(port)] if port else []
            for step, status, detail in rows[["step", "status", "detail"]].to_numpy():
                lead = f"  {step:<21} {status:<11} "
                lines.append(
                    wrapped(shorten(detail, 150, placeholder=" ..."), lead) or lead.rstrip()
                )
            blocks.append("\n".join(lines))
        return "\n\n".join(blocks)


def run_folder(
    folder: Path,
    options: Mapping[str, Any],
    progress: Progress = lambda _: None,
    *,
    force: bool = False,
) -> Run:
    """A step that fails stops only those that depend on it."""
    refuse_unknown(options, [*Settings.names(), *PREPARING])
    preparing = {name: options.get(name) for name in PREPARING}
    fitting = {name: value for name, value in options.items() if name not in PREPARING}
    Settings.of(fitting)
    with locked(folder):
        first, prepared = _prepare(folder, preparing, progress, force)
        outcomes, reports = [first], []
        for home in [] if first.status == FAILED else _ports(folder, preparing, prepared):
            alone = home == folder and len(ports := several(preparing["port"] or ())) == 1
            chosen = fitting | {"port": ports[0] if alone else None}
            with locked(home, partial(progress, f"Waiting for another rprof command in {home}")):
                outcomes += _run_port(home, folder, chosen, progress, force)
            reports += [home / files.REPORT] * (
                outcomes[-1][1:3] in (("report", DONE), ("report", CURRENT))
            )
    result = Run(pd.DataFrame(outcomes), reports)
    if set(result.steps["status"]) == {LEFT_OUT}:
        raise InputError(
            f"There is nothing to run in {folder.resolve()}.\n{result.summary()}\n"
            "rprof init writes an rprof.toml to start from, and rprof demo shows a full folder."
        )
    return result


def _run_port(
    home: Path, folder: Path, options: Mapping[str, Any], progress: Progress, force: bool
) -> Iterator[Outcome]:
    port = "" if home == folder else home.name
    try:
        steps = PortSteps(home, folder if port else None, options)
        for step in steps:
            outcome = _attempt(step, home, port, progress, force)
            steps.generate_failed |= outcome[1:3] == ("generate", FAILED)
            yield outcome
    except RprofError as error:  # in the port's settings or its saved model
        yield Outcome(port, "the rest", FAILED, str(error))


def _attempt(step: Step, folder: Path, port: str, progress: Progress, force: bool) -> Outcome:
    outcome = partial(Outcome, port, step.name)
    if step.obstacle:
        return outcome(LEFT_OUT, step.obstacle)
    try:
        current = not force and step.recipe().was_followed(folder)
        if current and not disturbed(folder, read_record(folder, step.name) or {}):
            return outcome(CURRENT)
        return outcome(
            DONE, step.do(lambda stage: progress(f"{port} {step.name}: {stage}".strip()))
        )
    except RprofError as error:
        return outcome(FAILED, str(error))


def _prepare(
    folder: Path, options: Mapping[str, Any], progress: Progress, force: bool
) -> tuple[Outcome, list[Path]]:
    """The outcome, and the folders that hold prepared ports."""
    saved = read_settings_file(folder / files.SETTINGS, PrepareSettings)
    sources = find_extracts(folder, saved)
    if obstacle := _why_not_prepare(folder, sources, saved, options):
        return Outcome("", "prepare", LEFT_OUT, obstacle), []
    settings = PrepareSettings.of(saved, options)
    recipe = partial(prepare_recipe, folder, sources, settings)

    def do(progress: Progress) -> str:
        with Artist("prepare") as artist:
            result = prepare_folder(folder, sources, settings, progress, artist)
        faults = result.reconciliation.loc[result.reconciliation["fault"], "rows"].sum()
        return f"{', '.join(result.channel_summary['port'])}, with {faults:,} faulty rows set aside"

    record = read_record(folder, "prepare")
    edited = (
        [x for x in disturbed(folder, record) if x.exists() and x.parent.name == "input_data"]
        if record
        else []
    )
    if edited and not force:
        # Somebody's work is in those files.
        same = recipe().was_followed(folder)
        advice = "your changes are kept" if same else "it would be lost. Move it, or give --force"
        outcome = Outcome(
            "", "prepare", CURRENT if same else FAILED, f"{edited[0]} was edited, and {advice}"
        )
    else:
        outcome = _attempt(Step("prepare", recipe, do), folder, "", progress, force)
    made = map(Path, (read_record(folder, "prepare") or {}).get("outputs", ()))
    return outcome, sorted(folder / x.parent.parent for x in made if x.name == files.PERIODS.name)


def _why_not_prepare(
    folder: Path,
    sources: Mapping[str, list[Path]],
    saved: Mapping[str, Any],
    options: Mapping[str, Any],
) -> str | None:
    missing = [name for name in EXTRACTS[:-1] if not sources[name]]
    if len(missing) == len(EXTRACTS[:-1]):
        return f"there are no extracts in {files.RAW}"
    if missing:
        return f"{files.RAW} has no {' or '.join(missing)} file"
    if not (options["train"] or saved.get("train")):
        return "no training window is set. Give --train and --port, or put them in rprof.toml"
    if (
        input_paths(folder, [files.TRAIN_DATA])[0].exists()
        and not (folder / files.PERIODS).exists()
    ):
        return (
            "train_data.csv was made some other way, and would be lost. rprof prepare replaces it"
        )
    return None


def _ports(folder: Path, options: Mapping[str, Any], prepared: list[Path]) -> list[Path]:
    if prepared:
        return prepared
    within = {x.parent.name.upper(): x.parent for x in sorted(folder.glob("*/input_data"))}
    named = [str(port).upper() for port in several(options["port"] or ())]
    itself = (folder / "input_data").exists() or not within
    if (
        itself
        and len(named) <= 1
        and not (within and (options["all_ports"] or within.keys() & named))
    ):
        return [folder]
    if unknown := [port for port in named if port not in within]:
        raise SettingsError(f"{folder / unknown[0]} is not a folder with input_data in it.")
    return [within[port] for port in named or within]
