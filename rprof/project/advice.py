"""The one thing to do next in a port's folder."""

import os
from pathlib import Path
from typing import Any

from rprof.errors import RprofError, listed
from rprof.months import Window, month_name
from rprof.profiling.profile import Profile
from rprof.project.plans import REMEDY, plan_is_behind
from rprof.project.project import Project
from rprof.project.request import Request


def next_step(project: Project, *, name_folders: bool = True) -> str:
    """The report is passed on, so it names no folder."""
    live = Request(project, {})
    try:
        draft = Request(project, {"draft": True}).profile
    except RprofError:
        draft = None
    # Where several ports share their extracts, only a run in the folder above reads them.
    is_shared = (prepared := project.preparation) and prepared[0] is not project
    home = Path(os.path.normpath(project.folder / "..")) if is_shared else project.folder
    here, above = (_where(folder) * name_folders for folder in (project.folder, home))
    run, adopt = f"rprof run{above}", f"rprof adopt{here} --by NAME"
    for waiting in live.history.waiting():
        return f"On {waiting.start}, when {waiting.id} comes into force, run: {run}"
    if not live.adoption:
        if draft is None:
            return f"Make a profile. Set screen_rate in rprof.toml, and run: {run}"
        return f"No profile is in force. Read the report, then approve the draft: {adopt}"
    in_force = live.profile
    replace = f"Approve the draft: {adopt}" if draft else f"Make a new draft: {run}"
    if used := project.forbidden(term.name for term in in_force.terms):
        return f"The profile in force uses {listed(used)}, which is forbidden. {replace}"
    if draft and [str(x) for x in draft.policy.rows] != [str(x) for x in in_force.policy.rows]:
        return f"The policy has changed, and is not yet in force. {replace}"
    if draft and plan_is_behind(draft, project.folder):
        return f"The roster's plan was made for an earlier draft. {REMEDY}"
    watched = _watched(project, in_force)
    if alarms := watched.get("alarms"):
        since = min(alarms.values())
        retraining = _retraining(in_force, draft, since, watched.get("through"), run)
        return (
            f"The risk has changed for {listed(alarms, 3)} since {since}. If that has passed, use "
            f"rprof dismiss. {retraining or replace}"
        )
    if moved := _moved(project, in_force):
        retraining = _retraining(in_force, draft, max(moved.values()), watched.get("through"), run)
        return (
            f"The route of {listed(moved, 3)} has changed, and the profile in force knows only the "
            f"old one. {retraining or replace}"
        )
    if draft and _lanes(draft) != _lanes(in_force):
        change = "The roster's plan has changed" if draft.plan else "The draft has no roster plan"
        return f"{change}, and that is not yet in force. {replace}"
    if draft and (changed := _settings_changed(in_force, draft)):
        return f"The draft has a new {listed(changed)}, not yet in force. {replace}"
    return f"Nothing, until the next extracts arrive. Then: {run}"


def _where(folder: Path) -> str:
    if folder.resolve() == Path.cwd():
        return ""
    return f' -C "{folder}"' if " " in str(folder) else f" -C {folder}"


def _retraining(
    in_force: Profile, draft: Profile | None, since: str, latest: int | None, run: str
) -> str | None:
    """How to get a draft that has learnt a change, unless this one has."""
    if not (draft and draft.months):
        is_same = draft and draft.id == in_force.id
        return f"Otherwise put those months in train_data.csv, and run: {run}" if is_same else None
    # The test window hides the latest months from the draft, and they are the ones that changed.
    last = draft.months.last
    if month_name(last) >= since and last + 1 >= (latest or last):
        return None
    shorter = f'{run} --train "{len(draft.months.months)} months" --test "1 month"'
    if latest and month_name(latest) <= since:
        return f"Once next month's extracts are here, train on the change: {shorter}"
    return f"The draft's training ends in {month_name(last)}. To take in later months: {shorter}"


def _lanes(profile: Profile) -> tuple[str, str] | None:
    """Each month's draft is planned afresh, but only other lanes or flights make that news."""
    return (str(profile.plan), profile.plan.made_from) if profile.plan else None


def _watched(project: Project, profile: Profile) -> dict[str, Any]:
    """What `alerts` last said of it: the month in which each change began, and the last seen."""
    record = project.record("alerts")
    return record.remarks if record and record.recipe.settings.get("profile") == profile.id else {}


def _moved(project: Project, profile: Profile) -> dict[str, str]:
    """Its flights that have changed route since its training, each with the month of the change."""
    if not (profile.months and (prepared := project.preparation)):
        return {}
    known, moved = {level for term in profile.categories for level in term.levels}, {}
    for port, flight, old_name, last in prepared[1].remarks.get("old_routes", ()):
        month = Window.parse("last_month", last).last + 1
        is_news = port == profile.port and month > profile.months.last
        if is_news and flight in known and old_name not in known:
            moved[flight] = month_name(month)
    return moved


def _settings_changed(old: Profile, new: Profile) -> list[str]:
    before, after = (x.built_with.changed() | x.unseen.changed() for x in (old, new))
    return [x for x in {**after, **before} if x != "years" and before.get(x) != after.get(x)]
