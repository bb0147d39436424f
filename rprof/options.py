"""Options: those derived from settings, and the few that several commands add by hand."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import click

from rprof.settings.checked import Checked
from rprof.settings.generate import CAPACITY, Settings
from rprof.settings.unseen import UnseenSettings

FILE = click.Path(path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
PATHS = {"FILE": FILE, "DIR": FOLDER}  # by metavar


class Spelled(click.Choice[str]):
    """A choice that takes hit-rate and hit_rate alike."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).lower().replace("_", "-")


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def options_of(kind: type[Checked], names: Iterable[str] | None = None) -> list[click.Option]:
    """None has a default, so that one that is left out does not override rprof.toml."""
    hints, defaults, options = get_type_hints(kind), kind.defaults(), []
    for name in kind.names() if names is None else names:
        about, (value, repeats) = kind.about()[name], _value_type(hints[name])
        flags = about.flags
        if flags is None:
            flags = [flag_of(name) + (f"/{flag_of(f'no_{name}')}" if value is bool else "")]
        text = about.help + " Repeatable." * repeats
        if usual := about.shown_default or _shown(defaults[name], about.choices):
            text += f"  [default: {usual}]"
        details: dict[str, Any] = {"is_flag": True, "default": None}
        if value is not bool:
            value = (
                Spelled(about.choices) if about.choices else PATHS.get(about.metavar or "", value)
            )
            details = {"type": value, "multiple": repeats, "metavar": about.metavar}
        options += [click.Option([*flags, name], help=text, **details)] if flags else []
    return options


def _value_type(hint: Any) -> tuple[Any, bool]:
    """The type of one value, and whether there may be several."""
    if get_origin(hint) in (Union, UnionType):
        hint = get_args(hint)[0]
    return (get_args(hint)[0], True) if get_origin(hint) is Sequence else (hint, False)


def _shown(default: Any, choices: Sequence[str]) -> str:
    if isinstance(default, tuple):
        return ", ".join(_shown(each, choices) for each in default)
    if default is None or isinstance(default, bool):
        return ""
    if isinstance(default, str):
        return default.replace("_", "-") if choices else default
    return f"{default:g}"


def pairs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form {option.metavar}.")
    return dict(value.split("=", 1) for value in values)


VERSION_OPTIONS = [
    click.Option(
        ["--draft"], is_flag=True, default=None, help="Use the draft, not the profile in force."
    ),
    click.Option(["--version"], metavar="ID", help="Use this adopted version."),
    click.Option(
        ["--as-of"], metavar="DATE", help="Use the profile and policy of this day: 2019-08-15."
    ),
]
PROFILE_OPTIONS = [
    *VERSION_OPTIONS,
    click.Option(
        ["--profile"],
        type=click.Path(exists=True, path_type=Path),
        help="Another model to use: a folder, a profile.json or an .Rdata.",
    ),
    *options_of(UnseenSettings),
]
CAPACITY_OPTIONS = options_of(Settings, (*CAPACITY, "years"))
CAPACITY_NOTE = "The capacity options are for a model made in R, which may hold no threshold."
