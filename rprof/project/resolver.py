"""The one place where a setting gets its value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from rprof.settings.checked import Checked, given_in

Kind = TypeVar("Kind", bound=Checked)
OPTION = "option"


class Layer(NamedTuple):
    source: str  # as the user is told it
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Resolved(Generic[Kind]):
    settings: Kind
    sources: dict[str, str]  # of each setting that is not at its default


def resolve(kind: type[Kind], layers: Sequence[Layer]) -> Resolved[Kind]:
    """Each layer overrides those before it, and may hold other kinds of settings too."""
    names = kind.names()
    own = [
        Layer(source, {x: value for x, value in given_in(values).items() if x in names})
        for source, values in layers
    ]
    settings = kind.of(*(layer.values for layer in own))
    sources = {}
    for name in settings.changed():
        if setters := [source for source, values in own if name in values]:
            sources[name] = " and ".join(setters) if name in kind.CUMULATIVE else setters[-1]
    return Resolved(settings, sources)


def still_standing(
    options: Mapping[str, Any],
    saved_then: Mapping[str, Any],
    saved_now: Mapping[str, Any],
    kinds: Sequence[type[Checked]],
) -> dict[str, Any]:
    """Earlier options, less any on which rprof.toml has since changed: the last word counts."""
    edited = {x for x in {*saved_then, *saved_now} if saved_then.get(x) != saved_now.get(x)}
    for kind in kinds:
        edited |= set(kind.EITHER if edited.intersection(kind.EITHER) else ())
    return {name: value for name, value in options.items() if name not in edited}
