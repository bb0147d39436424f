"""What crosses the bridge besides numbers, strings, arrays and dictionaries of them."""

from typing import Any, NamedTuple


class Factor(NamedTuple):
    """An R factor, as codes counted from 0 and the levels that they index."""

    codes: Any
    levels: list[str]


class Reply(NamedTuple):
    """The outcome of one call. `error` is R's message, or empty."""

    value: Any
    warnings: list[str]
    error: str
    seconds: float
