"""models/roster.json: the draft's plan, kept beside it so that generate's outputs stay intact."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rprof.errors import InputError
from rprof.profiling.plan import Plan
from rprof.profiling.profile import DRAFT, Profile
from rprof.project import files
from rprof.project.records import place_of
from rprof.project.saved_model import DAMAGE
from rprof.project.staging import Staging
from rprof.settings.unseen import UnseenSettings

FORMAT, FORMAT_VERSION = "rprof roster", 1
REMEDY = "Plan again with rprof run, or drop the plan with rprof roster --remove."


@dataclass(frozen=True)
class StoredPlan:
    plan: Plan
    made_for: str  # the draft's id, whatever its treatment of the unseen
    profile: str  # the id of the two together
    options: dict[str, Any]  # that it was made with
    saved: dict[str, Any]  # what rprof.toml said then


def read_plan(folder: Path) -> StoredPlan | None:
    if not (path := folder / files.PLAN).is_file():
        return None
    try:
        saved = json.loads(path.read_text(encoding="utf-8-sig"))
        if (saved["format"], saved["format_version"]) != (FORMAT, FORMAT_VERSION):
            raise ValueError("not a plan of this release")
        paths = {name: folder / place for name, place in saved["files"].items()}
        ids = saved["made_for"], saved["profile"]
        plan = Plan.from_document(saved["plan"])
        return StoredPlan(plan, *ids, dict(saved["options"]) | paths, dict(saved["saved"]))
    except DAMAGE as error:
        raise InputError(
            f"{path} is damaged ({error}). Run rprof roster --remove, and plan again."
        ) from None


def write_plan(
    out: Staging, profile: Profile, options: dict[str, Any], saved: dict[str, Any]
) -> None:
    assert profile.plan
    paths = {x: place_of(v, out.folder) for x, v in options.items() if isinstance(v, Path)}
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "made_for": _model_id(profile),
        "profile": profile.id,
        "options": {name: value for name, value in options.items() if name not in paths},
        "files": paths,
        "saved": saved,
        "plan": profile.plan.to_document(),
    }
    out.write_json(files.PLAN, document)


def with_plan(draft: Profile, folder: Path) -> Profile:
    """A plan for another draft would not fit the lanes, so it is left out, and that is said."""
    if (stored := read_plan(folder)) is None:
        return draft
    if stored.made_for == _model_id(draft):
        return replace(draft, plan=stored.plan)
    why = "WITHOUT its roster plan, which was made for an earlier draft (rprof run plans again)"
    return replace(draft, standing=f"{DRAFT}, {why}")


def plan_is_behind(draft: Profile, folder: Path) -> bool:
    stored = read_plan(folder)
    return stored is not None and stored.profile != draft.id


def _model_id(profile: Profile) -> str:
    return replace(profile, plan=None, unseen=UnseenSettings()).id
