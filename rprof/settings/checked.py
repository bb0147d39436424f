"""What every command's settings share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from numbers import Real
from typing import Any, ClassVar, Self

from rprof.errors import SettingsError
from rprof.names import header_key
from rprof.pathway import STANDARD

CHOICES = {
    "metric": ("approach_rate", "hit_rate", "ncr"),
    "model": ("glmer", "glm", "linked"),
    "found": ("fitted", "observed"),
    "other_channel": ("ignore", "screened", "exit"),
    "optimizer": ("auto", "lme4"),
    "finds": ("high_risk", "all"),
    "old_routes": ("separate", "keep"),
    "unseen": ("neutral", "averse", "screen"),
    "date_order": ("dmy", "mdy"),
}


@dataclass(frozen=True)
class Checked:
    """Settings that merge in layers, and check their choices and switches."""

    # Alternatives: giving one in a later layer replaces them all.
    EITHER: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in CHOICES and value is not None:
                self._set(field.name, choice(field.name, value, CHOICES[field.name]))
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
            refuse_unknown(layer, cls.names())
            given = {name: value for name, value in layer.items() if not _unset(value)}
            if given.keys() & cls.EITHER:
                merged = {name: value for name, value in merged.items() if name not in cls.EITHER}
            merged |= given
        return cls(**merged)


def _unset(value: Any) -> bool:
    """How an option that was left out arrives."""
    return value is None or (isinstance(value, tuple) and not value)


def refuse_unknown(layer: Mapping[str, Any], known: list[str], noun: str = "setting") -> None:
    for name in layer:
        if name not in known:
            nearest = get_close_matches(name.lower(), known, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(known)}."
            raise SettingsError(f"Unknown {noun} {name!r}. {hint}")


def positive(name: str, value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not hasattr(value, "__float__") or not 0 < value < 1e12:
        raise SettingsError(f"{name} must be a number above 0, not {value!r}.")
    return float(value)


def fraction(name: str, value: Any) -> float:
    if (number := positive(name, value)) is None or number > 1:
        raise SettingsError(f"{name} is a fraction, such as 0.1 for 10%, not {value!r}.")
    return number


def fractions(name: str, given: Any) -> tuple[float, ...]:
    """One fraction or several, in order."""
    return tuple(sorted({fraction(name, value) for value in several(given)}))


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not low <= float(value) <= high
        or value % 1
    ):
        raise SettingsError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(float(value))


def several(given: Any) -> list[Any]:
    """One value or many, as a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def choice(name: str, value: Any, allowed: Sequence[str]) -> str:
    """One of `allowed`, whatever its case, and with - or _."""
    spellings = {word.replace("-", "_"): word for word in allowed}
    if (spelled := str(value).lower().replace("-", "_")) not in spellings:
        raise SettingsError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return spellings[spelled]


def column_names(setting: str, value: Any) -> tuple[str, ...]:
    names = (value,) if isinstance(value, str) else value
    if not isinstance(names, Sequence) or not all(
        isinstance(name, str) and header_key(name) for name in names
    ):
        raise SettingsError(f"{setting} must be a list of names, not {value!r}.")
    return tuple(header_key(name) if header_key(name) in STANDARD else name for name in names)
