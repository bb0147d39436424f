"""The setting `pathway`: the name of one that rprof knows, or a table that describes another."""

from collections.abc import Mapping
from functools import wraps
from typing import Annotated, Any, cast, get_args

from pydantic import AfterValidator

from rprof.errors import SettingsError
from rprof.names import RESERVED, header_key
from rprof.pathway import (
    AIR,
    CHANNELS,
    PATHWAYS,
    Function,
    Kind,
    Pathway,
    following,
    plural,
)
from rprof.settings.checked import choice, refuse_unknown, setting
from rprof.settings.values import Text, Texts, checked, must_be

PARTS = ("name", "unit", "units", "characteristics", "watch", "labels", "spellings", "channels")
TAKEN = (*RESERVED, "port", "year", "month", "date", "channel", "passengers", "only", "found")
Words = Annotated[dict[str, Text], must_be('a table such as { origin = "country" }', never=())]
Lists = Annotated[dict[str, Texts], must_be('a table such as { origin = ["From"] }', never=())]


def described(given: str | Mapping[str, Any]) -> Pathway:
    if isinstance(given, str):
        return PATHWAYS[choice("pathway", given, list(PATHWAYS))]
    refuse_unknown(given, PARTS, "part of a pathway")
    if missing := [part for part in ("name", "unit", "characteristics") if not given.get(part)]:
        raise SettingsError(f"A pathway of your own needs {' and '.join(missing)}.")
    kinds = {
        name: cast(Kind, choice(name, kind, get_args(Kind)))
        for name, kind in checked("characteristics", given["characteristics"], Words).items()
    }
    if taken := [name for name in kinds if header_key(name) in ("", *map(header_key, TAKEN))]:
        raise SettingsError(f"{taken[0]!r} is one of rprof's columns, not a characteristic.")
    categories = [name for name, kind in kinds.items() if kind != "numeric"]
    watched = checked("watch", given.get("watch", categories), Texts)
    refuse_unknown(watched, categories, "characteristic to watch")
    if not watched:
        raise SettingsError("A pathway needs a fixed or random characteristic to watch.")
    renamed = checked("channels", given.get("channels", {}), Words)
    refuse_unknown(renamed, CHANNELS, "channel")
    channels = tuple(renamed.get(channel, channel) for channel in CHANNELS)
    if len(set(map(header_key, channels))) < len(channels):
        raise SettingsError("Two of the pathway's channels have one name.")
    name, unit = (checked(part, given[part], Text) for part in ("name", "unit"))
    return Pathway(
        name,
        unit,
        checked("units", given.get("units", plural(unit)), Text),
        kinds,
        tuple(dict.fromkeys(watched)),
        checked("labels", given.get("labels", {}), Words),
        checked("spellings", given.get("spellings", {}), Lists),
        channels,
    )


def _valid(given: str | dict[str, Any]) -> str | dict[str, Any]:
    name = described(given).name
    return name if isinstance(given, str) else given


PathwaySetting = Annotated[
    str | dict[str, Any], must_be("air, mail or a table", never=()), AfterValidator(_valid)
]


def pathway_setting() -> Any:
    text = "What arrives: air, mail, or in rprof.toml a [pathway] of your own."
    return setting(AIR.name, text, metavar="NAME")


def takes_pathway(function: Function) -> Function:
    """For a function of the Python API: its `pathway` keyword, or else that of its profile."""

    @wraps(function)
    def following_it(*arguments: Any, **keywords: Any) -> Any:
        given = keywords.get("pathway")
        held = (getattr(x, "pathway", None) for x in (*arguments, *keywords.values()))
        usual = next((x for x in held if isinstance(x, Pathway)), AIR)
        with following(described(given) if given else usual):
            return function(*arguments, **keywords)

    return cast(Function, following_it)
