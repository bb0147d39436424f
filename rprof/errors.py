"""Every failure that rprof expects. The message is written for the analyst who will read it."""

from collections.abc import Iterable


class RprofError(Exception):
    """The base of all rprof's errors."""


class SettingsError(RprofError):
    """An option or setting is missing, unknown or out of range."""


class InputError(RprofError):
    """An input file or table cannot be used as it stands."""


class FitError(RprofError):
    """A model that the run depends on cannot be fitted."""


class RError(RprofError):
    """R is missing or broken, or a call into it failed."""


class OutputError(RprofError):
    """The outputs could not be written. The previous ones are untouched."""


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    words = [str(item) for item in items]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more
