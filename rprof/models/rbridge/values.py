"""What crosses the bridge besides numbers, strings, arrays and dictionaries of them."""

from typing import Any, NamedTuple


class Factor(NamedTuple):
    """An R factor, as codes counted from 0 and the levels that they index."""

    codes: Any
    levels: list[str]


class Name(NamedTuple):
    """An R symbol."""

    text: str


class Call:
    """An R call that is not yet evaluated. It is put together from its parts, never parsed."""

    def __init__(self, function: str, /, *unnamed: Any, **named: Any) -> None:
        self.function, self.unnamed, self.named = function, unnamed, named


def r_column(name: str) -> Call:
    """A column of a model's data. frames.R fills in its symbol, as it does CONTRASTS."""
    return Call(".", Call("column", name))


CONTRASTS = Call(".", Name("contrasts"))


class Reply(NamedTuple):
    """The outcome of one call. `error` is R's message, or empty."""

    value: Any
    warnings: list[str]
    error: str
    seconds: float
