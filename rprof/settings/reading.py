"""How to read what a file leaves open. Every command that reads a table takes these settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Annotated, Any, TypeVar, cast
from zoneinfo import available_timezones

from pydantic import AfterValidator
from pydantic.dataclasses import dataclass

from rprof.settings.checked import Checked, setting
from rprof.settings.values import Text, must_be


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError
    return name


Zone = Annotated[str, AfterValidator(_known_zone), must_be("a zone such as Australia/Sydney", ())]

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class ReadingSettings(Checked):
    date_order: Text | None = setting(
        None,
        "How to read a date such as 01/02/2016, where the file does not show.",
        choices=("dmy", "mdy"),
        example="dmy",
    )
    decimal: Text | None = setting(
        None,
        "The decimal mark in a number such as 1.500, where the file does not show.",
        choices=("point", "comma"),
        example="point",
    )
    time_zone: Zone | None = setting(
        None, "The port's time zone, for times that are stored in UTC.", example="Australia/Sydney"
    )

    SHARED = ("date_order", "decimal", "time_zone")


# Like a locale, these hold for every table that a command reads, however deep the call.
_current: ContextVar[ReadingSettings | None] = ContextVar("reading", default=None)


def reading_settings() -> ReadingSettings:
    return _current.get() or ReadingSettings()


@contextmanager
def reading_as(settings: ReadingSettings) -> Iterator[None]:
    token = _current.set(settings)
    try:
        yield
    finally:
        _current.reset(token)


def takes_reading_settings(function: Function) -> Function:
    """For a function of the Python API, whose keywords may include these."""

    @wraps(function)
    def reading(*arguments: Any, **keywords: Any) -> Any:
        with reading_as(ReadingSettings.take(keywords)):
            return function(*arguments, **keywords)

    return cast(Function, reading)
