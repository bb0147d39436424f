"""The draft as it is stored: profile.json, unless R has since saved a model of its own."""

import json
from dataclasses import replace
from pathlib import Path

from rprof.errors import InputError, SettingsError
from rprof.profiling.profile import FORMAT_VERSION, Category, Profile
from rprof.project import files
from rprof.project.lock import settled
from rprof.project.records import sha256
from rprof.settings.generate import Settings

DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)


def has_model(folder: Path) -> bool:
    settled(folder)
    return (folder / files.PROFILE).is_file() or (folder / files.R_MODEL).is_file()


def load_model(place: Path, capacity: Settings | None = None, *, override: bool = False) -> Profile:
    """`place` is a port's folder, or a model file itself.

    `capacity` sets the threshold of a model that holds none, or with `override`, of any.
    """
    settled(place)
    saved, r_model = place / files.PROFILE, place / files.R_MODEL
    if place.is_file():
        saved, r_model = (place, r_model) if place.suffix.lower() == ".json" else (saved, place)
    if saved.is_file():
        # A damaged profile is an error, not a reason to use something else.
        profile = read_profile(saved)
        if not r_model.is_file() or _is_ours(r_model):
            if override:
                raise has_its_threshold(str(saved))
            return profile
    if not r_model.is_file():
        raise InputError(f"There is no model in {saved.parent}. Run rprof generate first.")
    return _import(r_model, capacity, override)


def has_its_threshold(name: str) -> SettingsError:
    return SettingsError(f"{name} has its threshold. To change the capacity, run rprof generate.")


def read_profile(path: Path) -> Profile:
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
        if (version := document["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path} is in format {version}, which needs a later release of rprof."
            )
        profile = Profile.from_document(document)
        return _without_small_groups(profile) if version == 1 else profile
    except (*DAMAGE, SettingsError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged ({cause}). Run rprof generate again.") from None


def _without_small_groups(profile: Profile) -> Profile:
    """Format 1 held their finds."""
    from rprof.profiling.export import without_small_groups

    terms = (
        replace(term, levels=without_small_groups(term.levels))
        if isinstance(term, Category)
        else term
        for term in profile.terms
    )
    return replace(profile, terms=tuple(terms))


def _import(path: Path, capacity: Settings | None, override: bool) -> Profile:
    from rprof.profiling.r_model import import_r_model
    from rprof.profiling.threshold import cut

    profile, log_odds, passengers = import_r_model(path)
    profile = replace(profile, inputs={path.name: sha256(path)})
    if capacity and capacity.has_capacity and (override or profile.threshold is None):
        return replace(profile, threshold=cut(log_odds, passengers, capacity).threshold)
    return profile


def _is_ours(r_model: Path) -> bool:
    """rprof saves R's model uncompressed, with this name first. R need not start."""
    with r_model.open("rb") as file:
        return b"rprof.profile.id" in file.read(128)
