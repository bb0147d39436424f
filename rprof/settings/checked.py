"""What every group of settings shares. A field is at once an option and a line of rprof.toml."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, fields
from difflib import get_close_matches
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

from rprof.errors import SettingsError


class About(NamedTuple):
    """What --help and `rprof init` say of a setting."""

    help: str
    choices: Sequence[str] = ()
    example: Any = None  # for one with no default
    metavar: str | None = None
    flags: Sequence[str] | None = None  # if not --its-name. With none, it is for rprof.toml alone.
    shown_default: str | None = None


def setting(default: Any, help: str, **details: Any) -> Any:
    return field(default=default, metadata={"about": About(help, **details)})


@dataclass(frozen=True)
class Checked:
    """Settings that are checked as they are made, and that merge in layers."""

    __pydantic_config__ = ConfigDict(defer_build=True)
    # Its section of rprof.toml: "" is the top, and None the section of whichever command runs.
    SECTION: ClassVar[str | None] = None
    # The settings that it takes from the top of the file, where its section is silent.
    SHARED: ClassVar[tuple[str, ...]] = ()
    # The settings that a folder does not pass down to the ports within it.
    LOCAL: ClassVar[tuple[str, ...]] = ("port",)
    # Alternatives: giving one in a later layer replaces them all.
    EITHER: ClassVar[tuple[str, ...]] = ()
    # Lists that a later layer can add to, but not undo.
    CUMULATIVE: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for name, about in self.about().items():
            if about.choices and isinstance(value := getattr(self, name), tuple):
                self._set(name, tuple(dict.fromkeys(choice(name, x, about.choices) for x in value)))
            elif about.choices and value is not None:
                self._set(name, choice(name, value, about.choices))

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    @classmethod
    def about(cls) -> dict[str, About]:
        return {x.name: x.metadata["about"] for x in fields(cls)}

    @classmethod
    def names(cls) -> list[str]:
        return [x.name for x in fields(cls)]

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {x.name: x.default for x in fields(cls)}

    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Self:
        """Merge layers of settings, each overriding the ones before it."""
        merged: dict[str, Any] = {}
        for layer in layers:
            refuse_unknown(layer, cls.names())
            given = given_in(layer)
            if given.keys() & cls.EITHER:
                merged = {name: value for name, value in merged.items() if name not in cls.EITHER}
            for name in given.keys() & merged.keys() & set(cls.CUMULATIVE):
                given[name] = [*several(merged[name]), *several(given[name])]
            merged |= given
        return cls(**merged)

    @classmethod
    def take(cls, keywords: dict[str, Any], rest: "type[Checked] | None" = None) -> Self:
        """Remove its own settings from a function's keywords. The others are for `rest`."""
        if rest:
            refuse_unknown(keywords, [*cls.names(), *rest.names()])
        return cls.of({name: keywords.pop(name) for name in cls.names() if name in keywords})

    def changed(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        values = ((name, getattr(self, name), usual) for name, usual in self.defaults().items())
        return {name: value for name, value, usual in values if value != usual}


def given_in(layer: Mapping[str, Any]) -> dict[str, Any]:
    """An option that was left out arrives as None or ()."""
    return {
        name: value
        for name, value in layer.items()
        if value is not None and not (isinstance(value, tuple) and not value)
    }


def refuse_unknown(layer: Iterable[str], known: Sequence[str], noun: str = "setting") -> None:
    for name in layer:
        if name not in known:
            nearest = get_close_matches(name.lower(), known, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(known)}."
            raise SettingsError(f"Unknown {noun} {name!r}. {hint}")


def several(given: Any) -> list[Any]:
    """One value or many, as a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def choice(name: str, value: Any, allowed: Sequence[str]) -> str:
    """One of `allowed`, whatever its case, and with - or _."""
    spellings = {word.replace("-", "_"): word for word in allowed}
    if (spelled := str(value).lower().replace("-", "_")) not in spellings:
        raise SettingsError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return spellings[spelled]


def as_stored(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as they read back from JSON, so that old and new can be compared."""
    return dict(json.loads(json.dumps(values, default=str)))
