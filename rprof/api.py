"""The Python names, derived from the registry."""

import os
from pathlib import Path
from typing import Any

from rprof import errors
from rprof.command import Job
from rprof.errors import SettingsError
from rprof.options import CAPACITY_OPTIONS, PROFILE_OPTIONS
from rprof.profiling.profile import Profile
from rprof.project.request import Request
from rprof.registry import COMMANDS, open_project
from rprof.settings.checked import refuse_unknown

Place = str | os.PathLike[str]


def save(result: Any, folder: Place) -> None:
    """Write the files that the result's command would."""
    kind = type(result).__name__
    if (command := next((x for x in COMMANDS if x.saves == kind), None)) is None:
        raise SettingsError(f"save does not take a {kind}.")
    Job(command, open_project(Path(folder)), command.options_behind(result)).save(result)


def load_profile(place: Place = ".", **options: Any) -> Profile:
    """The profile that a command would apply in a port's folder, or a profile.json or an .Rdata.

    In a folder, `draft=True`, `version` or `as_of` chooses another than the one in force. For a
    model made in R, `screen_rate`, or `pax_per_day` and `years`, sets the threshold.
    """
    refuse_unknown(options, [str(x.name) for x in (*PROFILE_OPTIONS, *CAPACITY_OPTIONS)])
    if (path := Path(place)).is_file():
        return Request(open_project(path.parent), options | {"profile": path}).profile
    return Request(open_project(path), options).profile


OWN = {"save": save, "load_profile": load_profile} | {
    name: value for name, value in vars(errors).items() if name.endswith("Error")
}
OWNERS = {name: command for command in COMMANDS for name in command.python}
NAMES = sorted([*OWN, *OWNERS])


def public(name: str) -> Any:
    return OWN[name] if name in OWN else getattr(OWNERS[name].work, name)
