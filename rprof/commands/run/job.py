"""Every step that a folder's files allow, and only those that need doing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple

from rprof.command import Command, Job, Options, commands_of
from rprof.commands.report import ports_in
from rprof.commands.report.failures import mark_as_behind
from rprof.commands.run import PREPARING
from rprof.commands.run.outcomes import CURRENT, DONE, FAILED, LEFT_OUT, Outcome, attempt
from rprof.commands.run.ports import named_ports, port_folders, ports_to_prepare, prepare_ports
from rprof.errors import InputError, RprofError
from rprof.project import files
from rprof.project.advice import next_step
from rprof.project.lock import locked
from rprof.project.project import Project
from rprof.registry import job_for
from rprof.settings.generate import Settings
from rprof.sharing import sharing
from rprof.text import settings_line, wrapped

if TYPE_CHECKING:
    import pandas as pd


class Row(NamedTuple):
    port: str
    step: str
    status: str
    detail: str


@dataclass(frozen=True, repr=False)
class Run:
    rows: list[Row]
    reports: list[Path]
    settings: dict[str, str]  # by port: those that are not defaults, and where they came from
    next_steps: dict[str, str]  # by port

    def __repr__(self) -> str:
        return f"<Run: {sum(row.status == DONE for row in self.rows)} steps done>"

    @cached_property
    def steps(self) -> "pd.DataFrame":
        import pandas as pd  # a run with nothing to do takes less time than this import

        return pd.DataFrame(self.rows)

    @property
    def ok(self) -> bool:
        return all(row.status != FAILED for row in self.rows)

    def summary(self) -> str:
        """A line for each step, as the command prints it."""
        blocks = []
        for port, rows in groupby(self.rows, lambda row: row.port):
            lines = [port] if port else []
            for _, step, status, detail in rows:
                lead = f"  {step:<21} {status:<11} "
                lines.append(
                    wrapped(shorten(detail, 150, placeholder=" ..."), lead) or lead.rstrip()
                )
            lines += filter(None, [self.settings.get(port)])
            blocks.append("\n".join(lines))
        return "\n\n".join(blocks)


def run(folder: str | os.PathLike[str] = ".", **settings: Any) -> Run:
    """`rprof run`. The settings override the folder's rprof.toml. Check the result's `ok`."""
    result: Run = job_for("run", folder, settings).execute()
    return result


@dataclass
class Runner:
    job: Job
    force: bool
    rows: list[Row] = field(default_factory=list)
    reports: list[Path] = field(default_factory=list)
    next_steps: dict[str, str] = field(default_factory=dict)
    sources: dict[str, dict[str, tuple[Any, str]]] = field(default_factory=dict)

    def step(self, command: Command, project: Project, options: Options, port: str = "") -> Job:
        def progress(stage: str) -> None:
            self.job.progress(f"{port} {step.name}: {stage}".strip())

        step = Job(command, project, options, progress, command.carried(project))
        return step

    def enter(self, port: str, step: Job, outcome: Outcome) -> None:
        self.rows.append(Row(port, step.name, *outcome))
        if outcome.status in (DONE, CURRENT):
            earlier = self.sources.get(port, {})
            self.sources[port] = earlier | step.shown_settings() | earlier
            if step.name == "report":
                self.reports.append(step.folder / files.REPORT)

    def prepare(self) -> str:
        command, project = self.job.of("prepare").command, self.job.project
        (options,) = command.steps(project, self.job.options)
        step = self.step(command, project, {**options, **ports_to_prepare(project, options)})
        self.enter("", step, outcome := prepare_ports(step, force=self.force))
        return outcome.status

    def take_port(self, project: Project, port: str, options: Options) -> None:
        """Each step is looked at only in its turn, since those before it change the folder."""
        no_profile = False
        for command in (command for command in commands_of(project) if command.is_step):
            for own in command.steps(project, options):
                if command.name == "report":
                    continue
                step = self.step(command, project, own, port)
                if no_profile and command.applies_profile and not step.adoption:
                    outcome = Outcome(LEFT_OUT, "generate failed")
                else:
                    outcome = attempt(step, force=self.force)
                no_profile |= step.name == "generate" and outcome.status == FAILED
                self.enter(port, step, outcome)
        if step.has_profile and not no_profile:
            self.next_steps[port] = next_step(step.project)

    def write_page(self, project: Project, port: str) -> None:
        """Last, and even after a failure, so that an old page never goes on looking current."""
        failed = [
            f"{step}: {why.splitlines()[0]}"
            for name, step, status, why in self.rows
            if status == FAILED and name in ("", port)
        ]
        command = self.job.of("report").command
        (options,) = command.steps(project, self.job.options)
        step = self.step(command, project, {**options, "failed": failed or None}, port)
        self.enter(port, step, outcome := attempt(step, force=self.force))
        if outcome.status == FAILED or (failed and outcome.status == LEFT_OUT):
            mark_as_behind(project.folder, failed or [outcome.detail])


def compute(job: Job) -> Run:
    """A step that fails stops only those that depend on it."""
    options = {name: value for name, value in job.options.items() if name not in PREPARING}
    Settings.take(dict(options))
    runner, named = Runner(job, bool(options.get("force"))), named_ports(job.options)
    status = runner.prepare()
    homes = (
        []
        if status == FAILED
        else port_folders(job.project, job.options, prepared=status != LEFT_OUT)
    )
    for home in homes:
        port = "" if home == job.folder else home.name
        chosen = options | ({"port": named[0]} if named and not port else {})
        waiting = partial(job.progress, f"Waiting for another rprof command in {home}")
        with locked(home, waiting), sharing():
            try:
                runner.take_port(job.project.at(home), port, chosen)
            except RprofError as error:  # in the port's rprof.toml or its history
                runner.rows.append(Row(port, "the rest", FAILED, str(error)))
            runner.write_page(job.project.at(home), port)
    if job.folder not in homes:
        for project in [] if homes else ports_in(job.of("report")):
            runner.write_page(project, project.folder.name)
        runner.write_page(job.project, "")
    settings = {port: settings_line(sources) for port, sources in runner.sources.items()}
    result = Run(runner.rows, runner.reports, settings, runner.next_steps)
    if all(row.status == LEFT_OUT for row in runner.rows):
        raise InputError(
            f"There is nothing to run in {job.folder.resolve()}.\n{result.summary()}\n"
            "rprof init writes an rprof.toml to start from, and rprof demo shows a full folder."
        )
    return result


def tell(job: Job, result: Run) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield from (f"Open {path} in a browser." for path in result.reports)
    if result.ok:
        for port, step in result.next_steps.items():
            yield wrapped(step, f"Next for {port}: " if port else "Next: ")
    else:
        causes: dict[str, list[str]] = {}
        for row in (row for row in result.rows if row.status == FAILED):
            causes.setdefault(row.detail, []).append(f"{row.port} {row.step}".strip())
        raise RprofError("\n".join(f"{', '.join(steps)}: {why}" for why, steps in causes.items()))
