"""Which of a folder's profiles a command applies: the one in force, a version, or the draft."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

from rprof.errors import InputError, SettingsError, listed
from rprof.pathway import Characteristic
from rprof.profiling.policy import PolicyRow
from rprof.profiling.profile import DRAFT, Profile
from rprof.project import files
from rprof.project.history import Adoption, History
from rprof.project.plans import with_plan
from rprof.project.project import Project
from rprof.project.saved_model import has_its_threshold, load_model
from rprof.settings.checked import as_stored
from rprof.settings.generate import Settings

CHOOSERS = ("profile", "draft", "version")


def as_day(name: str, value: Any) -> date:
    try:
        return value.date() if isinstance(value, datetime) else date.fromisoformat(str(value))
    except ValueError:
        raise SettingsError(f"{name} must be a date such as 2019-08-15, not {value!r}.") from None


def adopted(history: History, options: Mapping[str, Any]) -> Adoption | None:
    """The adoption that the options ask for, or None where the draft or another model serves."""
    if len(chosen := [f"--{name}" for name in CHOOSERS if options.get(name)]) > 1:
        raise SettingsError(f"Give only one of {listed(chosen)}.")
    if chosen:
        return history.find(options["version"]) if "version" in options else None
    day = as_day("as-of", options.get("as_of", date.today()))
    history.require_sound(adoption := history.in_force(day))
    # The draft may have been made again since, so it cannot answer for the past.
    if adoption is None and day < date.today():
        raise SettingsError(
            f"No profile was in force on {day}: see rprof history. "
            "To try the draft with that day's policy, add --draft."
        )
    return adoption


def version(history: History, adoption: Adoption, *, override: bool = False) -> Profile:
    if override:
        raise has_its_threshold(f"Profile {adoption.id}")
    current = history.in_force()
    if current and current.id == adoption.id:
        standing = "in force"
    else:
        standing = "to be in force" if adoption.start > date.today() else "formerly in force"
    return replace(history.version(adoption), standing=f"{standing} {adoption}")


def elsewhere(place: Path, capacity: Settings, *, override: bool = False) -> Profile:
    """A model file, or what another folder has in force, or else its draft."""
    if place.is_dir() and (adoption := adopted(history := History(place), {})):
        profile = version(history, adoption, override=override)
    else:
        profile = load_model(place, capacity, override=override)
        profile = with_plan(profile, place) if place.is_dir() else profile
    remark = profile.standing.removeprefix(DRAFT) if profile.is_draft else ""
    return replace(profile, standing=f"named by an option{remark}")


def draft(project: Project, settings: Settings, *, override: bool = False) -> Profile:
    """The stored model, under the policy that the folder has now, with its roster's plan."""
    return with_plan(_under_policy(project, settings, override=override), project.folder)


def _under_policy(project: Project, settings: Settings, *, override: bool) -> Profile:
    profile = load_model(project.folder, settings, override=override)
    if profile.port is None:
        profile = replace(profile, port=settings.port and settings.port.upper())
    if (
        not profile.settings
        and project.last_fit.get("result", {}).get("threshold") == profile.threshold
    ):
        # Format 1 kept the settings only in run.json.
        used = Settings.take(project.last_fit.get("settings", {}))
        profile = replace(profile, settings=as_stored(used.changed()))
    require_allowed(profile, settings)
    written = written_policy(project, profile.characteristics)
    if written == profile.policy.written or profile.threshold is None:
        return profile
    if not (path := project.find(files.TRAIN_DATA)).exists():
        raise InputError(
            f"The policy has changed, and the threshold cannot be set again without {path}."
        )
    from rprof.io.arrivals import load_training
    from rprof.profiling.policy_effects import with_policy

    policy = replace(profile.policy, written=written)
    return with_policy(profile, policy, load_training(path, profile.characteristics))


def require_allowed(profile: Profile, settings: Settings) -> None:
    if used := settings.forbidden(term.name for term in profile.terms):
        raise SettingsError(
            f"Profile {profile.id} uses {listed(used)}, which rprof.toml forbids. "
            "Run rprof generate for a draft that does not."
        )


def policy_files(project: Project) -> dict[str, Path]:
    """By the name that each goes by, the parent's first."""
    found = {"../": project.parent.find(files.POLICY), "": project.find(files.POLICY)}
    return {above + path.name: path for above, path in found.items() if path.exists()}


def written_policy(
    project: Project, characteristics: Sequence[Characteristic]
) -> tuple[PolicyRow, ...]:
    if not (found := policy_files(project)):
        return ()
    from rprof.profiling.policy_file import read_policy

    return tuple(row for name, x in found.items() for row in read_policy(x, characteristics, name))
