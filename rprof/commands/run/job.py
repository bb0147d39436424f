"""`rprof run`: every step that a folder's files allow, and only those that need doing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Any

import pandas as pd

from rprof.commands.run.outcomes import CURRENT, DONE, FAILED, LEFT_OUT, Outcome
from rprof.commands.run.ports import named_ports, port_folders, prepare_ports
from rprof.commands.run.steps import PortSteps
from rprof.errors import InputError, RprofError
from rprof.profiling.algorithm import Progress
from rprof.project import files
from rprof.project.lock import locked
from rprof.settings.checked import refuse_unknown
from rprof.settings.generate import Settings
from rprof.text import wrapped

PREPARING = ("train", "test", "port", "all_ports")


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
        outcomes, reports = [first := prepare_ports(folder, preparing, progress, force=force)], []
        prepared, named = first.status != LEFT_OUT, named_ports(preparing)
        for home in (
            [] if first.status == FAILED else port_folders(folder, preparing, prepared=prepared)
        ):
            chosen = fitting | {"port": named[0] if named and home == folder else None}
            with locked(home, partial(progress, f"Waiting for another rprof command in {home}")):
                outcomes += _run_port(home, folder, chosen, progress, force)
            if outcomes[-1].step == "report" and outcomes[-1].status in (DONE, CURRENT):
                reports.append(home / files.REPORT)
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
            outcome = step.attempt(home, port, progress, force=force)
            steps.generate_failed |= outcome.step == "generate" and outcome.status == FAILED
            yield outcome
    except RprofError as error:  # in the port's settings or its saved model
        yield Outcome(port, "the rest", FAILED, str(error))
