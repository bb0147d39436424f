"""The one thing to do next in a port's folder."""

from datetime import date
from pathlib import Path

from rprof.errors import RprofError, listed
from rprof.months import month_name
from rprof.profiling.profile import Profile
from rprof.project.project import Project
from rprof.project.request import Request


def next_step(project: Project) -> str:
    live = Request(project, {})
    try:
        draft = Request(project, {"draft": True}).profile
    except RprofError:
        draft = None
    if (waiting := live.history.in_force(date.max)) and waiting != live.adoption:
        return f"On {waiting.start}, when {waiting.id} comes into force, run: rprof run"
    return _advice(project, live.profile if live.adoption else None, draft)


def _advice(project: Project, in_force: Profile | None, draft: Profile | None) -> str:
    where = "" if project.folder.resolve() == Path.cwd() else f" -C {project.folder}"
    adopt = f"rprof adopt{where} --by NAME"
    if in_force is None:
        if draft is None:
            return f"Make a profile. Set screen_rate in rprof.toml, and run: rprof run{where}"
        return f"No profile is in force. Read the report, then approve the draft: {adopt}"
    if used := project.forbidden(term.name for term in in_force.terms):
        return f"The profile in force uses {listed(used)}, which is forbidden. Replace it: {adopt}"
    if draft and [str(x) for x in draft.policy.rows] != [str(x) for x in in_force.policy.rows]:
        return f"The policy has changed, and is not yet in force. Approve the draft: {adopt}"
    if alarms := _standing_alarms(project, in_force):
        since, trained = min(alarms.values()), draft and draft.months
        alarm = f"The risk has changed for {listed(alarms, 3)} since {since}."
        if draft and draft.id != in_force.id and (not trained or month_name(trained.last) >= since):
            return f"{alarm} The draft is trained on later data. Approve it: {adopt}"
        return (
            f"{alarm} The draft's training data ends before that. Move or shorten the test window "
            f"in rprof.toml so that it takes in those months, and run: rprof run{where}. "
            f"If the change has passed, use rprof dismiss."
        )
    if draft and (changed := _settings_changed(in_force, draft)):
        return f"The draft has a new {listed(changed)}, not yet in force. Approve it: {adopt}"
    return f"Nothing, until the next extracts arrive. Then: rprof run{where}"


def _standing_alarms(project: Project, profile: Profile) -> dict[str, str]:
    """The month in which each change began. An alarm stands until the alerts say otherwise."""
    record = project.record("alerts")
    if record is None or record.recipe.settings.get("profile") != profile.id:
        return {}
    return dict(record.remarks.get("alarms", {}))


def _settings_changed(old: Profile, new: Profile) -> list[str]:
    before, after = (x.built_with.changed() | x.unseen.changed() for x in (old, new))
    return [x for x in {**after, **before} if x != "years" and before.get(x) != after.get(x)]
