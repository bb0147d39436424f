"""What one call asks of a folder: its settings, its input files and its profile."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rprof.pathway import Pathway, following
from rprof.profiling.profile import Profile
from rprof.project import files, profiles
from rprof.project.history import Adoption, History
from rprof.project.periods import Periods
from rprof.project.project import Project
from rprof.project.resolver import OPTION, Kind, Layer, Resolved, resolve
from rprof.project.saved_model import has_model
from rprof.settings.checked import Checked, given_in
from rprof.settings.generate import CAPACITY, Settings
from rprof.settings.reading import ReadingSettings, reading_as
from rprof.settings.unseen import UnseenSettings, take_unseen

Options = Mapping[str, Any]
NOTHING: Layer = Layer("", {})


class Request:
    def __init__(
        self,
        project: Project,
        options: Options,
        kinds: Sequence[type[Checked]] = (),
        section: str | None = None,
        carried: Layer | None = None,
    ) -> None:
        """`kinds` are its own groups of settings. It starts from `carried`, or else the draft."""
        self.project, self.folder, self.options = project, project.folder, given_in(options)
        self._kinds, self._section, self._carried = kinds, section, carried
        self._resolved: dict[type[Checked], Resolved[Any]] = {}

    # Its settings

    @property
    def given(self) -> dict[str, Any]:
        """Its options, over those carried from an earlier call."""
        kinds, options = self._kinds, self.options
        replaced = [x for kind in kinds if options.keys() & kind.EITHER for x in kind.EITHER]
        return {
            x: v for x, v in (self._carried or NOTHING).values.items() if x not in replaced
        } | options

    @property
    def periods(self) -> Periods | None:
        """What `prepare` decided, unless an option names other training data."""
        return None if "train_data" in self.options else self.project.periods

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Read tables, and speak, as this folder does."""
        with reading_as(self.settings(ReadingSettings)), following(self.pathway):
            yield

    @cached_property
    def pathway(self) -> Pathway:
        """By itself, so that a mistake in a setting of the fit stops only the commands that fit."""
        layers = [{"pathway": x.values.get("pathway")} for x in self._layers(Settings)]
        return Settings.of(*layers).described

    def settings(self, kind: type[Kind]) -> Kind:
        """The option, the port's rprof.toml, the parent folder's, the default."""
        if kind not in self._resolved:
            self._resolved[kind] = resolved = resolve(kind, self._layers(kind))
            if (periods := self.periods) and isinstance(resolved.settings, Settings):
                periods.require_agreement(resolved.settings)
        settings: Kind = self._resolved[kind].settings
        return settings

    def _layers(self, kind: type[Checked]) -> list[Layer]:
        prepared = self.periods.settings if self.periods and kind is Settings else {}
        return [
            Layer(files.PERIODS.name, prepared),
            *self.project.saved(kind, self._section),
            self._carried or self._from_the_draft(kind),
            Layer(OPTION, self._options_for(kind)),
        ]

    def _options_for(self, kind: type[Checked]) -> Options:
        """Where two kinds share a name, such as screen_rate, the option is for its own kind."""
        if kind in self._kinds:
            return self.options
        own = {
            name
            for kind in self._kinds
            for name in kind.names()
            if name not in kind.SHARED or name in CAPACITY
        }
        return {name: value for name, value in self.options.items() if name not in own}

    def _from_the_draft(self, kind: type[Checked]) -> Layer:
        if kind is ReadingSettings:
            return NOTHING
        shared = kind.names() if kind is Settings else set(kind.SHARED) - set(CAPACITY)
        drafted = self.project.draft_options() if shared else {}
        return Layer("the draft", {x: value for x, value in drafted.items() if x in shared})

    def sources(self) -> dict[str, tuple[Any, str]]:
        """Each setting that is not at its default: its value, and where that came from."""
        kinds = [kind for kind in self._resolved if kind in (*self._kinds, UnseenSettings)]
        return {
            name: (getattr(self.settings(kind), name), source)
            for kind in kinds
            for name, source in self._resolved[kind].sources.items()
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

    # Its profile

    @cached_property
    def history(self) -> History:
        return History(self.folder)

    @cached_property
    def adoption(self) -> Adoption | None:
        """The one behind its profile, unless that is the draft or another model."""
        if self.options.get("draft") and not self.options.keys() & {"version", "profile"}:
            return None  # so that a damaged history does not stand in the way
        return profiles.adopted(self.history, self.options)

    @property
    def has_profile(self) -> bool:
        return bool("profile" in self.options or self.adoption or has_model(self.folder))

    @cached_property
    def profile(self) -> Profile:
        """A version keeps its own treatment of the unseen. The draft takes the folder's."""
        override = bool(self._options_for(Settings).keys() & CAPACITY)
        unseen = take_unseen(dict(self.options))
        if self.adoption:
            profile = profiles.version(self.history, self.adoption, override=override)
        elif "profile" in self.options:
            place, unseen = (
                Path(self.options["profile"]),
                self.project.said([UnseenSettings]) | unseen,
            )
            profile = profiles.elsewhere(place, self.settings(Settings), override=override)
        else:
            with self.reading():
                profile = profiles.draft(self.project, self.settings(Settings), override=override)
            unseen = asdict(self.settings(UnseenSettings))
        day = profiles.as_day("as-of", self.options["as_of"]) if "as_of" in self.options else None
        return replace(profile.treating_unseen(unseen), as_of=day)
