"""What the functions of the API share."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rprof.profiling.profile import Profile
from rprof.profiling.result import Generation
from rprof.settings.checked import Checked, refuse_unknown

A = TypeVar("A", bound=Checked)
B = TypeVar("B", bound=Checked)
Profiled = Profile | Generation


def divided(settings: Mapping[str, Any], first: type[A], second: type[B]) -> tuple[A, B]:
    """Keywords that hold two kinds of settings, as one of each."""
    refuse_unknown(settings, first.names() + second.names())
    own = {name: value for name, value in settings.items() if name in first.names()}
    return first.of(own), second.of({x: value for x, value in settings.items() if x not in own})


def profile_of(given: Profiled) -> Profile:
    return given.profile if isinstance(given, Generation) else given
