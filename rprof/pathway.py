"""What arrives, and how it is described: its characteristics, its channels and its words."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, TypeVar, cast

Kind = Literal["random", "fixed", "numeric"]
Function = TypeVar("Function", bound=Callable[..., Any])
# Two that screen, one that inspects by hand, the way out unscreened, and anything else.
CHANNELS = ("X-Ray", "Detector Dogs", "Manual", "Exit", "Other")


@dataclass(frozen=True)
class Characteristic:
    """A column that defines cohorts: a random intercept, a fixed category, or a slope."""

    name: str
    kind: Kind


@dataclass(frozen=True)
class Pathway:
    name: str
    unit: str
    units: str
    kinds: Mapping[str, Kind]  # its characteristics, unless settings add or drop some
    watched: tuple[str, ...]  # by the alerts. The last is also checked for a biased survey.
    labels: Mapping[str, str] = field(default_factory=dict)  # as a manager would say each
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of any column
    channels: tuple[str, ...] = CHANNELS

    @property
    def has_flights(self) -> bool:
        """Schedules, routes and the load by hour all need them."""
        return "flt" in self.kinds

    def label(self, characteristic: str) -> str:
        return self.labels.get(characteristic, characteristic)

    @property
    def any_watched(self) -> str:
        """Such as "flight or citizenship"."""
        return _joined(list(map(self.label, self.watched)), "or")

    @property
    def all_watched(self) -> str:
        """Such as "flights and citizenships"."""
        return _joined([plural(self.label(name)) for name in self.watched], "and")


AIR = Pathway(
    "air",
    "passenger",
    "passengers",
    {"flt": "random", "origin": "random", "gender": "fixed", "age": "numeric"},
    watched=("flt", "origin"),
    labels={"flt": "flight", "origin": "citizenship"},
    # What the extracts in chapter 3 of the report call the same columns.
    spellings={
        "flt": ("Flightnumber", "Flight", "FlightNo"),
        "origin": ("Citizenship", "Nationality"),
        "gender": ("Sex",),
        "total": ("Passengers", "Movements"),
    },
)
MAIL = Pathway(
    "mail",
    "article",
    "articles",
    {"contents": "random", "origin": "random", "mail_class": "fixed"},
    watched=("contents", "origin"),
    labels={"contents": "declared item", "origin": "country", "mail_class": "mail class"},
    spellings={
        "contents": ("Declared contents", "Declared item", "Description"),
        "origin": ("Country", "Country of origin", "Country of posting"),
        "mail_class": ("Class", "Article type"),
        "total": ("Articles", "Items"),
        "port": ("Gateway", "Facility", "Mail centre"),
    },
    channels=("X-Ray", "Detector Dogs", "Opened", "Released", "Other"),
)
PATHWAYS = {pathway.name: pathway for pathway in (AIR, MAIL)}

# Like a locale, it holds for every table read and every word said, however deep the call.
_current = ContextVar("pathway", default=AIR)


def pathway() -> Pathway:
    return _current.get()


@contextmanager
def following(chosen: Pathway) -> Iterator[None]:
    token = _current.set(chosen)
    try:
        yield
    finally:
        _current.reset(token)


def in_its_own_words(method: Function) -> Function:
    """For a result's method, which Python may call long after the result was made."""

    @wraps(method)
    def speaking(result: Any) -> Any:
        with following(result.pathway):
            return method(result)

    return cast(Function, speaking)


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _joined(words: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
