"""How to read what a file leaves open. Every command that reads a table takes these settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from rprof.settings.checked import Checked


@dataclass(frozen=True)
class ReadingSettings(Checked):
    date_order: str | None = None  # dmy or mdy
    decimal: str | None = None  # point or comma
    time_zone: str | None = None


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
