"""The one thing to do next in a port's folder."""

from datetime import date
from pathlib import Path

from rprof.errors import RprofError, listed
from rprof.months import month_name
from rprof.profiling.profile import Profile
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
    home = prepared[0] if (prepared := project.preparation) else project
    here, above = (_where(x.folder) * name_folders for x in (project, home))
    run, adopt = f"rprof run{above}", f"rprof adopt{here} --by NAME"
    if (waiting := live.history.in_force(date.max)) and waiting != live.adoption:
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
    if alarms := _standing_alarms(project, in_force):
        since = min(alarms.values())
        return (
            f"The risk has changed for {listed(alarms, 3)} since {since}. If that has passed, use "
            f"rprof dismiss. {_retraining(project, in_force, draft, since, run) or replace}"
        )
    if draft and (changed := _settings_changed(in_force, draft)):
        return f"The draft has a new {listed(changed)}, not yet in force. {replace}"
    return f"Nothing, until the next extracts arrive. Then: {run}"


def _where(folder: Path) -> str:
    if folder.resolve() == Path.cwd():
        return ""
    return f' -C "{folder}"' if " " in str(folder) else f" -C {folder}"


def _retraining(
    project: Project, in_force: Profile, draft: Profile | None, since: str, run: str
) -> str | None:
    """How to get a draft that has learnt the change, unless this one has."""
    periods = project.periods
    if not (draft and draft.months and periods):
        is_same = draft and draft.id == in_force.id
        return f"Otherwise put those months in train_data.csv, and run: {run}" if is_same else None
    # The test window hides the latest months from the draft, and they are the ones that changed.
    last, latest = draft.months.last, (periods.test or periods.train).last
    if month_name(last) >= since and last >= latest - 1:
        return None
    shorter = f'{run} --train "{len(draft.months.months)} months" --test "1 month"'
    if month_name(latest) <= since:
        return f"Otherwise wait for next month's extracts, and then train on the change: {shorter}"
    return f"The draft's training ends in {month_name(last)}. To take in later months: {shorter}"


def _standing_alarms(project: Project, profile: Profile) -> dict[str, str]:
    """The month in which each change began. An alarm stands until the alerts say otherwise."""
    record = project.record("alerts")
    if record is None or record.recipe.settings.get("profile") != profile.id:
        return {}
    return dict(record.remarks.get("alarms", {}))


def _settings_changed(old: Profile, new: Profile) -> list[str]:
    before, after = (x.built_with.changed() | x.unseen.changed() for x in (old, new))
    return [x for x in {**after, **before} if x != "years" and before.get(x) != after.get(x)]
