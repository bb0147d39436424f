"""What a command is, and one run of it.

A command's folder declares it in `__init__.py`, which imports nothing heavy, so that --help is
instant and R can start before pandas loads. Its `job.py` does the work:

    compute(job)        returns the result
    write(result, out)  stages its files, if it has any
    tell(job, result)   yields what the console shows
    brief(result)       gives a few words for `rprof run`, if it is a step

A `section.py` with `section(shown)` puts the result in the report. In a folder of several
commands these are named after each, as in `estimate_job.py` and `estimate_section.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from rprof.errors import RprofError, listed
from rprof.figures.artist import get_ready, stamped
from rprof.options import FILE, PROFILE_OPTIONS, flag_of, options_of
from rprof.pathway import AIR, Pathway, following
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.lock import locked
from rprof.project.project import Project
from rprof.project.records import Recipe, Record, record_path
from rprof.project.request import NOTHING as NOTHING
from rprof.project.request import Options as Options
from rprof.project.request import Request
from rprof.project.resolver import Layer, still_standing
from rprof.project.staging import Staging, staged
from rprof.settings.checked import Checked, as_stored, given_in
from rprof.settings.reading import ReadingSettings, reading_as
from rprof.text import settings_line, wrapped

HEADINGS = WHOLE_JOB, STEP_BY_STEP, APPROVING, APPLYING, EVIDENCE, SETTING_UP = (
    "The whole job",
    "Step by step",
    "The profile in force",
    "Applying a profile",
    "More evidence",
    "R, and setting up",
)


class Command:
    """A subclass's docstring is its help."""

    name: str
    heading = ""  # one of HEADINGS
    is_group = False  # so it only holds the commands whose names start with its own
    settings: Sequence[type[Checked]] = ()
    section: str | None = None  # of rprof.toml, for the settings that have none of their own
    no_option: Sequence[str] = ()  # settings that it does not offer
    no_effect: Sequence[str] = ()  # settings that leave its outputs as they are
    extras: Sequence[click.Parameter] = ()  # arguments and options that are not settings
    epilog: str | None = None
    folder: str | None = "."  # where it works unless -C says otherwise
    makes_folder = False
    needs: Sequence[Path] = ()
    may_read: Sequence[Path] = ()
    applies_profile = False
    follows_draft = True  # in a folder that is driven by options
    only_reads = False  # so it need not wait for the folder
    recorded = True
    uses_r = False
    draws = False
    of_a_port = True  # so it follows the folder's pathway
    stamps = True  # each of its figures with the port and the profile
    is_step = False  # of `rprof run`
    python: Sequence[str] = ()  # names in its module that are also rprof's
    saves: str | None = None  # the class of its result, if `rprof.save` takes it
    in_report: str | None = None  # what the page calls it
    decides: str | None = None  # the question that its section answers at the top of the page
    expected_in_report = False  # so the page says when it has not been run

    def module(self, part: str) -> ModuleType:
        prefix = "".join(f"{word.replace('-', '_')}_" for word in self.name.split()[1:])
        return import_module(f"{type(self).__module__}.{prefix}{part}")

    @property
    def work(self) -> ModuleType:
        return self.module("job")

    def parameters(self) -> list[click.Parameter]:
        found = [*self.extras, *(PROFILE_OPTIONS if self.applies_profile else ())]
        for kind in self.settings:
            found += options_of(kind, (x for x in kind.names() if x not in self.no_option))
        return found + [
            click.Option([flag_of(name)], type=FILE, help=f"Read this, not {usual.as_posix()}.")
            for usual in (*self.needs, *self.may_read)
            if (name := files.OPTION_FOR.get(usual)) and name not in self.no_option
        ]

    def label(self, job: "Job") -> str:
        """The name of its record, and of its line in `run`."""
        return self.name

    def made(self, record: Record) -> bool:
        return not self.is_group and f"{record.name} ".startswith(f"{self.name} ")

    def completed(self, project: Project, options: Options) -> Options:
        """Its options, with any that it takes from an earlier call."""
        return options

    def steps(self, project: Project, options: Options) -> list[Options]:
        """The options for each of its steps, given those of `run`."""
        return [{x: options[x] for kind in self.settings for x in kind.names() if x in options}]

    def options_behind(self, result: Any) -> Options:
        """What `rprof.save` can tell of how a result was made."""
        return {}

    def inputs(self, job: "Job") -> list[Path]:
        return [job.path(usual) for usual in (*self.needs, *self.may_read)]

    def obstacle(self, job: "Job") -> str | None:
        """Why `run` must leave it out."""
        if self.applies_profile and not job.has_profile:
            return "there is no profile"
        return job.lacking(self.needs)

    def profile_of(self, job: "Job") -> Profile | None:
        """The profile that it applies, if it does."""
        return job.profile if self.applies_profile and job.has_profile else None

    def deciding(self, job: "Job") -> dict[str, Any]:
        """All that decides its outputs, besides the files that it reads."""
        values = {x: v for kind in self.settings for x, v in asdict(job.settings(kind)).items()}
        if profile := self.profile_of(job):
            values["profile"] = profile.id
            values["draft"] = not (job.adoption or "profile" in job.options)
            values["policy"] = profile.policy.holding_on(profile.day)
        return {name: value for name, value in values.items() if name not in self.no_effect}

    def still_given(self, project: Project, record: Record) -> Options:
        said = project.said(self.settings, self.section)
        return still_standing(record.options or {}, record.saved, said, self.settings)

    def carried(self, project: Project) -> Layer:
        """Its earlier options, if `run` should start from them."""
        return NOTHING

    def stopped(self, job: "Job") -> None:
        """Called when an error has ended a job."""


def commands_of(project: Project) -> list[Command]:
    return list(project.commands)


class Job(Request):
    """A command, in a folder, with its options."""

    out: Staging  # while it executes

    def __init__(
        self,
        command: Command,
        project: Project,
        options: Options | None = None,
        progress: Callable[[str], None] = lambda _: None,
        carried: Layer = NOTHING,
    ) -> None:
        earlier = None if command.follows_draft else carried
        options = command.completed(project, given_in(options or {}))
        super().__init__(project, options, command.settings, command.section, earlier)
        self.command, self.progress = command, progress

    @cached_property
    def name(self) -> str:
        return self.command.label(self)

    def of(self, name: str, options: Options | None = None) -> "Job":
        """Another command's job, in the same folder."""
        (command,) = (x for x in commands_of(self.project) if x.name == name)
        return Job(command, self.project, options, self.progress)

    @cached_property
    def recipe(self) -> Recipe:
        settings = as_stored(self.command.deciding(self))
        return Recipe(self.project.digests(self.command.inputs(self)), settings)

    # Doing it

    def shown_settings(self) -> dict[str, tuple[Any, str]]:
        return {x: found for x, found in self.sources().items() if x not in self.command.no_effect}

    @property
    def words(self) -> Pathway:
        """Its profile's pathway, or else the folder's."""
        if not self.command.of_a_port:
            return AIR
        profile = self.command.profile_of(self)
        return (profile and profile.pathway) or self.pathway

    def heading(self) -> Iterator[str]:
        """Which profile and which settings gave the result."""
        if profile := self.command.profile_of(self):
            yield wrapped(f"{profile}.")
            if used := self.project.forbidden(term.name for term in profile.terms):
                yield f"It uses {listed(used)}, which rprof.toml now forbids. Adopt another."
        if line := settings_line(self.shown_settings()):
            yield line

    def execute(self) -> Any:
        """Compute the result, and write all of its files or none."""
        try:
            return self._execute()
        except RprofError:
            self.command.stopped(self)
            raise

    def _execute(self) -> Any:
        command = self.command
        # R and matplotlib load in other processes while this one imports pandas and reads.
        if command.uses_r:
            from rprof.models.rbridge import session

            session.current(self.folder)
            command.module("job")  # all wait for R, so on two cores matplotlib goes after pandas
        if command.draws:
            get_ready(f"{type(command).__module__}.figures")
        with ExitStack() as stack:
            if command.folder and not command.only_reads:
                notice = f"Waiting for another rprof command to finish in {self.folder}"
                stack.enter_context(locked(self.folder, lambda: self.progress(notice)))
            for kind in command.settings:  # a mistake in any should stop it at once
                self.settings(kind)
            if command.of_a_port or ReadingSettings in command.settings:
                stack.enter_context(reading_as(self.settings(ReadingSettings)))
            stack.enter_context(following(self.words))
            if not hasattr(command.work, "write"):
                return command.work.compute(self)
            # Before reading, so that a file that changes meanwhile makes the result stale.
            record = self._record() if command.recorded else None
            self.out = stack.enter_context(staged(self.folder))
            result = command.work.compute(self)
            self._write(result, record)
            return result

    def save(self, result: Any) -> None:
        """Write a result that was computed in Python. It goes stale as the folder changes."""
        with staged(self.folder) as self.out, following(getattr(result, "pathway", None) or AIR):
            try:
                record = self._record()
            except RprofError:  # the folder holds something else, so it is stale already
                record = Record(self.name, Recipe({}, {}), dict(self.options), {})
            if self.command.applies_profile and (profile := getattr(result, "profile", None)):
                record.recipe.settings["profile"] = profile.id
            self.out.remarks["from_python"] = True
            self._write(result, record)

    def _stamp(self, result: Any) -> str:
        """What each figure says of where it belongs."""
        if not (self.command.draws and self.command.of_a_port and self.command.stamps):
            return ""
        periods = self.project.periods
        profile = getattr(result, "profile", None) or self.command.profile_of(self)
        port = profile.port if profile and profile.port else periods and periods.port
        parts = [f"Port {port}" if port else "", f"profile {profile.id}" if profile else ""]
        return ", ".join(filter(None, parts))

    def _record(self) -> Record:
        said = self.project.said(self.command.settings, self.command.section)
        return Record(self.name, self.recipe, self.given, said)

    def _write(self, result: Any, record: Record | None) -> None:
        with stamped(self._stamp(result)):
            self.command.work.write(result, self.out)
        if record and self.out.written:
            record = replace(record, outputs=self.out.digests(), remarks=self.out.remarks)
            self.out.write_json(record_path(self.name), record.to_document(self.folder))
