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

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from rprof.errors import RprofError
from rprof.options import FILE, PROFILE_OPTIONS, flag_of, options_of
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.lock import locked
from rprof.project.project import Project
from rprof.project.records import Recipe, Record, as_stored, record_path
from rprof.project.resolver import OPTION, Kind, Layer, Resolved, resolve, still_standing
from rprof.project.saved_model import has_model, load_model
from rprof.project.staging import Staging, staged
from rprof.settings.checked import Checked, given_in
from rprof.settings.generate import CAPACITY, Settings
from rprof.settings.reading import ReadingSettings, reading_as

Options = Mapping[str, Any]
HEADINGS = WHOLE_JOB, STEP_BY_STEP, APPLYING, EVIDENCE, SETTING_UP = (
    "The whole job",
    "Step by step",
    "Applying a profile",
    "More evidence",
    "R, and setting up",
)
NOTHING = Layer("", {})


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

    def label(self, options: Options) -> str:
        """The name of its record, and of its line in `run`."""
        return self.name

    def made(self, record: Record) -> bool:
        return not self.is_group and f"{record.name} ".startswith(f"{self.name} ")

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

    def deciding(self, job: "Job") -> dict[str, Any]:
        """All that decides its outputs, besides the files that it reads."""
        values = {x: v for kind in self.settings for x, v in asdict(job.settings(kind)).items()}
        if self.applies_profile and job.has_profile:
            values |= {"profile": job.profile.identity, "draft": not job.options.get("profile")}
        return {name: value for name, value in values.items() if name not in self.no_effect}

    def still_given(self, project: Project, record: Record) -> Options:
        said = project.said(self.settings, self.section)
        return still_standing(record.options or {}, record.saved, said, self.settings)

    def carried(self, project: Project) -> Layer:
        """Its earlier options, if `run` should start from them."""
        return NOTHING


def commands_of(project: Project) -> list[Command]:
    return list(project.commands)


class Job:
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
        self.command, self.project, self.folder = command, project, project.folder
        self.progress, self.options = progress, given_in(options or {})
        self.name, self._carried = command.label(self.options), carried
        self._resolved: dict[type[Checked], Resolved[Any]] = {}

    # Its settings

    @property
    def given(self) -> dict[str, Any]:
        """Its options, over those carried from an earlier call."""
        kinds, options = self.command.settings, self.options
        replaced = [x for kind in kinds if options.keys() & kind.EITHER for x in kind.EITHER]
        return {x: v for x, v in self._carried.values.items() if x not in replaced} | options

    def settings(self, kind: type[Kind]) -> Kind:
        """The option, the port's rprof.toml, the parent folder's, the default."""
        if kind not in self._resolved:
            periods = None if "train_data" in self.options else self.project.periods
            prepared = periods.settings if periods and kind is Settings else {}
            layers = [
                Layer(files.PERIODS.name, prepared),
                *self.project.saved(kind, self.command.section),
                self._from_the_draft(kind),
                self._carried,
                Layer(OPTION, self._options_for(kind)),
            ]
            self._resolved[kind] = resolved = resolve(kind, layers)
            if periods and isinstance(resolved.settings, Settings):
                periods.require_agreement(resolved.settings)
        settings: Kind = self._resolved[kind].settings
        return settings

    def _options_for(self, kind: type[Checked]) -> Options:
        """Where two kinds share a name, such as screen_rate, the option is for its own kind."""
        if kind in self.command.settings:
            return self.options
        own = {name for kind in self.command.settings for name in kind.names()}
        return {name: value for name, value in self.options.items() if name not in own}

    def _from_the_draft(self, kind: type[Checked]) -> Layer:
        if not self.command.follows_draft or kind is ReadingSettings:
            return NOTHING
        shared = kind.names() if kind is Settings else set(kind.SHARED) - set(CAPACITY)
        drafted = self.project.draft_options() if shared else {}
        return Layer("the draft", {x: value for x, value in drafted.items() if x in shared})

    def sources(self) -> dict[str, tuple[Any, str]]:
        """Each setting that is not at its default: its value, and where that came from."""
        return {
            name: (getattr(self.settings(kind), name), source)
            for kind in self.command.settings
            if self.settings(kind)
            for name, source in self._resolved[kind].sources.items()
            if name not in self.command.no_effect
        }

    # Its inputs

    def path(self, usual: Path) -> Path:
        """The file that an option names in place of a usual one, or else the folder's."""
        named: Path | None = self.options.get(files.OPTION_FOR.get(usual, ""))
        return named or self.project.find(usual)

    def optional(self, usual: Path) -> Path | None:
        path = self.path(usual)
        return path if path.exists() or files.OPTION_FOR.get(usual) in self.options else None

    def lacking(self, usual: Sequence[Path]) -> str | None:
        missing = [path.name for path in map(self.path, usual) if not path.exists()]
        return f"it needs {' and '.join(missing)}" if missing else None

    def of(self, name: str, options: Options | None = None) -> "Job":
        """Another command's job, in the same folder."""
        (command,) = (x for x in commands_of(self.project) if x.name == name)
        return Job(command, self.project, options, self.progress)

    @property
    def has_profile(self) -> bool:
        return "profile" in self.options or has_model(self.folder)

    @cached_property
    def profile(self) -> Profile:
        override = bool(self._options_for(Settings).keys() & CAPACITY)
        place = self.options.get("profile", self.folder)
        return load_model(place, self.settings(Settings), override=override)

    @cached_property
    def recipe(self) -> Recipe:
        settings = as_stored(self.command.deciding(self))
        return Recipe(self.project.digests(self.command.inputs(self)), settings)

    # Doing it

    def execute(self) -> Any:
        """Compute the result, and write all of its files or none."""
        command = self.command
        with ExitStack() as stack:
            if command.folder and not command.only_reads:
                notice = f"Waiting for another rprof command to finish in {self.folder}"
                stack.enter_context(locked(self.folder, lambda: self.progress(notice)))
            for kind in command.settings:  # a mistake in any should stop it at once
                self.settings(kind)
            if ReadingSettings in command.settings:
                stack.enter_context(reading_as(self.settings(ReadingSettings)))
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
        with staged(self.folder) as self.out:
            try:
                record = self._record()
            except RprofError:  # the folder holds something else, so it is stale already
                record = Record(self.name, Recipe({}, {}), dict(self.options), {})
            self.out.remarks["from_python"] = True
            self._write(result, record)

    def _record(self) -> Record:
        said = self.project.said(self.command.settings, self.command.section)
        return Record(self.name, self.recipe, self.given, said)

    def _write(self, result: Any, record: Record | None) -> None:
        self.command.work.write(result, self.out)
        if record and self.out.written:
            record = replace(record, outputs=self.out.digests(), remarks=self.out.remarks)
            self.out.write_json(record_path(self.name), record.to_document(self.folder))
