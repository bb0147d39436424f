"""The settings of `rprof generate`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, get_args

from pydantic.dataclasses import dataclass

from rprof.errors import SettingsError
from rprof.models.registry import MODELS
from rprof.names import RESERVED, header_key, usual_name
from rprof.pathway import Characteristic, Kind, Pathway
from rprof.settings.checked import Checked, setting
from rprof.settings.pathways import PathwaySetting, described, pathway_setting
from rprof.settings.values import Columns, Fraction, Positive, Switch, Text

CAPACITY = ("pax_per_day", "screen_rate")
NO_CAPACITY = "no capacity is set. Give --screen-rate 0.1, or put it in rprof.toml"
TERM_LISTS = ("add_fixed", "add_random", "add_numeric", "drop")


def port_setting() -> Any:
    return setting(None, "The port, if the files cover several.", example="SYD")


def other_channel_setting() -> Any:
    choices = ("ignore", "screened", "exit")
    return setting("ignore", "How to count the channel named Other.", choices=choices)


def columns_setting(text: str, example: str, **details: Any) -> Any:
    return setting((), text, example=[example], metavar="COLUMN", **details)


@dataclass(frozen=True)
class Settings(Checked):
    """How to build a profile. docs/method.md gives the steps."""

    pax_per_day: Positive | None = setting(
        None, "Capacity, in passengers a day. Needs --years.", example=2250
    )
    screen_rate: Fraction | None = setting(
        None, "Capacity, as a share of passengers: 0.1.", example=0.1
    )
    years: Positive | None = setting(None, "The years that the training data covers.", example=3)
    pathway: PathwaySetting = pathway_setting()
    legacy: Switch = setting(False, "Round counts and rake as the stock R script does.")
    metric: Text = setting(
        "approach_rate", "What to rank cohorts by.", choices=("approach_rate", "hit_rate", "ncr")
    )
    model: Text = setting(
        "glmer",
        "glm has fixed effects only. linked borrows from finds. adaptive also bends.",
        choices=tuple(MODELS),
    )
    found: Text = setting(
        "fitted", "Which count of finds the metrics use.", choices=("fitted", "observed")
    )
    other_channel: Text = other_channel_setting()
    optimizer: Text = setting(
        "auto", "With lme4, R does the whole search, which is far slower.", choices=("auto", "lme4")
    )
    port: Text | None = port_setting()
    add_fixed: Columns = columns_setting(
        "Add a characteristic with a few levels, such as visa class.", "visa"
    )
    add_random: Columns = columns_setting(
        "Add a characteristic with many levels, as a random effect.", "agent"
    )
    add_numeric: Columns = columns_setting(
        "Add a characteristic that is a number, with one slope.", "trips"
    )
    drop: Columns = columns_setting(
        "Leave out one of the pathway's own: flt, origin, gender or age.", "gender"
    )

    forbid: Columns = columns_setting(
        "A characteristic that nothing may use. No port's file or option can undo it.", "gender"
    )

    SECTION = ""
    CUMULATIVE = ("forbid",)
    EITHER = CAPACITY

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in TERM_LISTS:
            self._set(name, tuple(map(self.spelled, getattr(self, name))))
        self._set("forbid", tuple(dict.fromkeys(map(self.spelled, self.forbid))))
        for name in self.forbid:
            if name not in self.described.kinds and (
                near := get_close_matches(name, self.described.kinds, 1, 0.8)
            ):
                raise SettingsError(f"Cannot forbid {name!r}. Did you mean {near[0]}?")
        self.require_allowed([*self.add_fixed, *self.add_random, *self.add_numeric])
        if self.legacy and self.model == "adaptive":
            raise SettingsError("adaptive needs unrounded counts, so it cannot run with --legacy.")
        if self.pax_per_day is not None and self.screen_rate is not None:
            raise SettingsError("Give one capacity, --pax-per-day or --screen-rate, not both.")
        if not self.characteristics:
            raise SettingsError("Every characteristic is dropped. Keep or add at least one.")

    @cached_property
    def described(self) -> Pathway:
        return described(self.pathway)

    def spelled(self, name: str) -> str:
        """The pathway's own characteristics have one spelling. Any other is as the user gave it."""
        usual = usual_name(name, self.described)
        return usual if usual in self.described.kinds else name

    @property
    def mode(self) -> str:
        return "legacy" if self.legacy else "default"

    @property
    def days(self) -> float | None:
        return None if self.years is None else 365 * self.years

    @property
    def has_capacity(self) -> bool:
        return self.pax_per_day is not None or self.screen_rate is not None

    def forbidden(self, names: Iterable[str]) -> list[str]:
        def key(name: str) -> str:
            return header_key(usual_name(name, self.described))

        return [name for name in names if key(name) in map(key, self.forbid)]

    def require_allowed(self, names: Iterable[str]) -> None:
        if used := self.forbidden(names):
            raise SettingsError(f"{used[0]} is forbidden, by the setting forbid.")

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

    def including(self, name: str, kind: Kind) -> "Settings":
        """With one more characteristic."""
        if (name := self.spelled(name)) in (c.name for c in self.characteristics):
            raise SettingsError(f"{name!r} is already a characteristic.")
        return self.with_characteristics([*self.characteristics, Characteristic(name, kind)])

    def without(self, name: str) -> "Settings":
        name, names = self.spelled(name), [c.name for c in self.characteristics]
        if name not in names:
            raise SettingsError(f"Cannot leave out {name!r}: choose from {', '.join(names)}.")
        return self.with_characteristics([c for c in self.characteristics if c.name != name])

    def with_characteristics(self, wanted: Sequence[Characteristic]) -> "Settings":
        lists: dict[str, Any] = {
            f"add_{kind}": [
                c.name for c in wanted if c.kind == kind != self.described.kinds.get(c.name)
            ]
            for kind in get_args(Kind)
        }
        kept = {c.name for c in wanted}
        return replace(
            self, drop=[name for name in self.described.kinds if name not in kept], **lists
        )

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
            if name not in self.described.kinds:
                raise SettingsError(
                    f"Cannot drop {name!r}: choose from {', '.join(self.described.kinds)}."
                )
        kinds = dict(self.described.kinds)
        kinds.update({name: "numeric" if name == "age" else "fixed" for name in self.add_fixed})
        kinds.update(dict.fromkeys(self.add_random, "random"))
        kinds.update(dict.fromkeys(self.add_numeric, "numeric"))
        return tuple(
            Characteristic(*pair)
            for pair in kinds.items()
            if pair[0] not in (*self.drop, *self.forbid)
        )
