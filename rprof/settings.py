"""The settings of a run, checked once, whether they come from options, a file or Python."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from rprof.errors import SettingsError
from rprof.names import RESERVED, header_key

FORMAT_VERSION = 1
CHOICES = {
    "metric": ("approach_rate", "hit_rate", "ncr"),
    "model": ("glmer", "glm"),
    "found": ("fitted", "observed"),
    "other_channel": ("ignore", "screened", "exit"),
    "optimizer": ("auto", "lme4"),
    "finds": ("high_risk", "all"),
    "old_routes": ("separate", "keep"),
    "unseen": ("neutral", "averse", "screen"),
    "date_order": ("dmy", "mdy"),
}
CAPACITY = ("pax_per_day", "screen_rate")
SECTIONS = ("prepare", "cutoff", "score")
TERM_LISTS = ("add_fixed", "add_random", "add_numeric", "drop")

Kind = Literal["random", "fixed", "numeric"]


@dataclass(frozen=True)
class Characteristic:
    """A column that defines cohorts: a random intercept, a fixed category, or a slope."""

    name: str
    kind: Kind


STANDARD: dict[str, Kind] = {
    "flt": "random",
    "origin": "random",
    "gender": "fixed",
    "age": "numeric",
}


@dataclass(frozen=True)
class Checked:
    """What every command's settings share: layers, choices and switches."""

    # Alternatives: giving one in a later layer replaces them all.
    EITHER: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in CHOICES and value is not None:
                self._set(field.name, _choice(field.name, value, CHOICES[field.name]))
            elif field.type is bool:
                if value not in (True, False):
                    raise SettingsError(f"{field.name} must be true or false, not {value!r}.")
                self._set(field.name, bool(value))

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Self:
        """Merge layers of settings, each overriding the ones before it."""
        merged: dict[str, Any] = {}
        for layer in layers:
            _refuse_unknown(layer, cls.names())
            given = {name: value for name, value in layer.items() if not _unset(value)}
            if given.keys() & cls.EITHER:
                merged = {name: value for name, value in merged.items() if name not in cls.EITHER}
            merged |= given
        return cls(**merged)


@dataclass(frozen=True)
class Settings(Checked):
    """How to build a profile. docs/generate.md describes each field."""

    pax_per_day: float | None = None
    screen_rate: float | None = None
    years: float | None = None
    legacy: bool = False
    metric: str = "approach_rate"
    model: str = "glmer"
    found: str = "fitted"
    other_channel: str = "ignore"
    optimizer: str = "auto"
    port: str | None = None
    add_fixed: Sequence[str] = ()
    add_random: Sequence[str] = ()
    add_numeric: Sequence[str] = ()
    drop: Sequence[str] = ()

    EITHER = CAPACITY

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in (*CAPACITY, "years"):
            self._set(name, positive(name, getattr(self, name)))
        for name in TERM_LISTS:
            self._set(name, column_names(name, getattr(self, name)))
        if not isinstance(self.port, str | None):
            raise SettingsError(f'port must be a code such as "SYD", not {self.port!r}.')
        if self.screen_rate is not None and self.screen_rate > 1:
            raise SettingsError(
                f"screen_rate is a fraction, such as 0.1 for 10%, not {self.screen_rate:g}."
            )
        if self.pax_per_day is not None and self.screen_rate is not None:
            raise SettingsError("Give one capacity, --pax-per-day or --screen-rate, not both.")
        if not self.characteristics:
            raise SettingsError("Every characteristic is dropped. Keep or add at least one.")

    @property
    def mode(self) -> str:
        return "legacy" if self.legacy else "default"

    @property
    def days(self) -> float | None:
        return None if self.years is None else 365 * self.years

    @property
    def has_capacity(self) -> bool:
        return self.pax_per_day is not None or self.screen_rate is not None

    def require_capacity(self) -> None:
        if not self.has_capacity:
            raise SettingsError(
                "No capacity given. Say how many passengers can be screened: "
                "--pax-per-day 2250 --years 3, or --screen-rate 0.1."
            )
        if self.pax_per_day is not None and self.years is None:
            raise SettingsError(
                "--pax-per-day needs --years, the number of years that the training data covers."
            )

    def capacity(self, passengers: int) -> int:
        """How many of the training data's passengers can be screened."""
        self.require_capacity()
        if self.screen_rate is not None:
            exact = self.screen_rate * passengers
        else:
            exact = (self.pax_per_day or 0) * (self.days or 0)
        # 0.29 × 100 falls a hair short of 29 in floating point.
        return math.floor(exact * (1 + 1e-12))

    @property
    def random(self) -> list[str]:
        """The random terms. Under glm they are fitted as fixed effects, with pooling."""
        return [c.name for c in self.characteristics if c.kind == "random"]

    @cached_property
    def characteristics(self) -> tuple[Characteristic, ...]:
        named = [name for setting in TERM_LISTS for name in getattr(self, setting)]
        keys = [header_key(name) for name in named]
        for name, key in zip(named, keys, strict=True):
            if keys.count(key) > 1:
                raise SettingsError(f"{name!r} is named twice. Add it one way, or drop it.")
            if key in map(header_key, RESERVED):
                raise SettingsError(f"{name!r} is one of rprof's columns, not a characteristic.")
        for name in self.drop:
            if name not in STANDARD:
                raise SettingsError(f"Cannot drop {name!r}: choose from {', '.join(STANDARD)}.")
        kinds = dict(STANDARD)
        kinds.update({name: "numeric" if name == "age" else "fixed" for name in self.add_fixed})
        kinds.update(dict.fromkeys(self.add_random, "random"))
        kinds.update(dict.fromkeys(self.add_numeric, "numeric"))
        return tuple(Characteristic(*pair) for pair in kinds.items() if pair[0] not in self.drop)


def read_settings_file(
    path: Path, kind: type[Checked] = Settings, section: str | None = None
) -> dict[str, Any]:
    """One command's settings from an rprof.toml, if there is one.

    The top level holds `generate`'s, and other commands take from it those that they share.
    Each of them also has a section of its own.
    """
    if not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if (version := values.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise SettingsError(f"format_version {version!r} needs a later release of rprof.")
        sections = {
            name: values.pop(name) for name in SECTIONS if isinstance(values.get(name), dict)
        }
        Settings.of(values)
        own = sections.get(section or "", {})
        _refuse_unknown(own, kind.names())
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError, SettingsError) as error:
        raise SettingsError(f"{path}: {error}") from None
    shared = set(kind.names()) - set(kind.EITHER if own.keys() & kind.EITHER else ())
    return {name: value for name, value in values.items() if name in shared} | dict(own)


def _unset(value: Any) -> bool:
    """How an option that was left out arrives."""
    return value is None or (isinstance(value, tuple) and not value)


def _refuse_unknown(layer: Mapping[str, Any], known: list[str]) -> None:
    for name in layer:
        if name not in known:
            nearest = get_close_matches(name.lower(), known, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(known)}."
            raise SettingsError(f"Unknown setting {name!r}. {hint}")


def positive(name: str, value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not hasattr(value, "__float__") or not 0 < value < 1e12:
        raise SettingsError(f"{name} must be a number above 0, not {value!r}.")
    return float(value)


def _choice(name: str, value: Any, allowed: Sequence[str]) -> str:
    spelled = str(value).lower().replace("-", "_")
    if spelled not in allowed:
        raise SettingsError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return spelled


def column_names(setting: str, value: Any) -> tuple[str, ...]:
    names = (value,) if isinstance(value, str) else value
    if not isinstance(names, Sequence) or not all(
        isinstance(name, str) and header_key(name) for name in names
    ):
        raise SettingsError(f"{setting} must be a list of names, not {value!r}.")
    return tuple(header_key(name) if header_key(name) in STANDARD else name for name in names)
