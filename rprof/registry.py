"""Every command. The command line, the API, `run`, `init`, `save` and the report follow this."""

import os
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path

from rprof.command import Command, Job, Options
from rprof.project.project import Project
from rprof.project.records import Recipe, Record
from rprof.settings.checked import refuse_unknown

# Folders of commands/, in the order in which `run` takes their steps.
FOLDERS = (
    "demo",
    "init",
    "run",
    "prepare",
    "generate",
    "roster",
    "adopt",
    "history",
    "dismiss",
    "cutoff",
    "score",
    "explain",
    "rules",
    "compare",
    "review",
    "audit",
    "study",
    "alerts",
    "infestation",
    "report",
    "parity",
    "r_scripts",
    "doctor",
    "simulate",
    "completion",
)


class Registry:
    @cached_property
    def _commands(self) -> list[Command]:
        folders = (import_module(f"rprof.commands.{name}") for name in FOLDERS)
        return [command for folder in folders for command in folder.COMMANDS]

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands)

    @cached_property
    def known_settings(self) -> dict[str, list[str]]:
        known: dict[str, list[str]] = {"": []}
        for command in self:
            for kind in command.settings:
                section = command.section if kind.SECTION is None else kind.SECTION
                if section is not None:
                    known[section] = [*dict.fromkeys([*known.get(section, ()), *kind.names()])]
        return known

    def recipe_now(self, project: Project, record: Record) -> Recipe:
        if (command := next((x for x in self if x.made(record)), None)) is None:
            return record.recipe
        return Job(command, project, command.still_given(project, record)).recipe


COMMANDS = Registry()


def open_project(folder: str | os.PathLike[str]) -> Project:
    return Project(Path(folder), COMMANDS)


def job_for(name: str, folder: str | os.PathLike[str], options: Options) -> Job:
    """For the Python functions that work on a folder, whose keywords are the command's options."""
    (command,) = (command for command in COMMANDS if command.name == name)
    refuse_unknown(options, [str(option.name) for option in command.parameters()])
    return Job(command, open_project(folder), options)
