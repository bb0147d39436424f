"""Finding a folder's profile: profile.json if it is current, and otherwise R's saved model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from rprof.errors import InputError, SettingsError
from rprof.profiling.profile import FORMAT_VERSION, Profile
from rprof.settings.generate import Settings
from rprof.workflows import folder as files


def find_model(place: Path) -> Path:
    """`place` is a port's folder, or a model file itself."""
    if place.is_file():
        return place
    saved, r_model = place / files.PROFILE, place / files.R_MODEL
    if saved.is_file() and (not r_model.is_file() or _belong_together(saved, r_model)):
        return saved
    if r_model.is_file():
        return r_model
    raise InputError(f"There is no model in {saved.parent}. Run rprof generate first.")


def load_model(place: Path, capacity: Settings | None = None, *, override: bool = False) -> Profile:
    """`capacity` sets the threshold of a model that holds none, or with `override`, of any."""
    path = find_model(place)
    if path.suffix.lower() == ".json":
        if not override:
            return _read_profile(path)
        raise SettingsError(
            f"{path} has its threshold. To change the capacity, run rprof generate."
        )
    from rprof.profiling.r_model import import_r_model
    from rprof.profiling.threshold import cut

    profile, log_odds, passengers = import_r_model(path)
    if capacity and capacity.has_capacity and (override or profile.threshold is None):
        return replace(profile, threshold=cut(log_odds, passengers, capacity).threshold)
    return profile


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise _damaged(path, error) from None


def _read_profile(path: Path) -> Profile:
    document = _read_json(path)
    try:
        if (version := document["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path} is in format {version}, which needs a later release of rprof."
            )
        return Profile.from_document(document)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> InputError:
    cause = f"{error} is missing" if isinstance(error, KeyError) else error
    return InputError(f"{path} is damaged ({cause}). Run rprof generate again.")


def _belong_together(saved: Path, r_model: Path) -> bool:
    """rprof saves R's model uncompressed, with the profile's id first. R need not start."""
    _read_profile(saved)  # a damaged profile is an error, not a reason to use something else
    with r_model.open("rb") as file:
        return str(_read_json(saved).get("id")).encode() in file.read(1024)
