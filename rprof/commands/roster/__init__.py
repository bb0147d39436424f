from pathlib import Path
from typing import Any

import click

from rprof.command import STEP_BY_STEP, Command, Job, Options
from rprof.commands.roster.settings import RosterSettings
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.plans import read_plan
from rprof.project.project import Project
from rprof.project.resolver import still_standing
from rprof.settings.reading import ReadingSettings
from rprof.settings.unseen import UnseenSettings

CAPACITY = {*RosterSettings.EITHER, "roster"}
KEPT = (*RosterSettings.names(), "roster", "schedules", "volumes", "airports")
TRIALS = {"version", "as_of", "profile", *UnseenSettings.names()}


class Roster(Command):
    """Give each hour of the week the threshold that fills its lanes.

    The plan becomes part of the draft, and rprof adopt puts it in force. Once a profile is in
    force, this only reports on it, unless you give --draft. From the folder above several ports,
    --lane-hours shares one budget among them.

    \b
      rprof roster                    # the lanes in input_data/roster.csv
      rprof roster --draft --capacity-per-hour 40 --overflow 0.1
      rprof roster --lane-hours 300 --per-lane 40
    """

    name = "roster"
    heading = STEP_BY_STEP
    settings = (RosterSettings, ReadingSettings)
    section = "score"
    extras = (
        click.Option(["--remove"], is_flag=True, default=None, help="Take the plan off the draft."),
    )
    needs = (files.VOLUMES, files.SCHEDULE)
    may_read = (files.ROSTER, files.AIRPORTS)
    applies_profile = draws = is_step = True
    python = ("roster",)
    saves = "Roster"
    in_report = "The roster's plan"

    def completed(self, project: Project, options: Options) -> Options:
        """With no lanes to go by, it starts from the options of the draft's plan."""
        if options.keys() & {"remove", *CAPACITY} or _files_give_lanes(project):
            return options
        return {**kept_options(project), **options}

    def steps(self, project: Project, options: Options) -> list[Options]:
        if not (_files_give_lanes(project) or (project.folder / files.PLAN).exists()):
            return []
        (own,) = super().steps(project, options)
        return [{**kept_options(project), **own, "draft": True}]

    def obstacle(self, job: Job) -> str | None:
        if not job.pathway.has_flights:
            return "there is no timetable"
        if not (job.settings(RosterSettings).has_capacity or job.optional(files.ROSTER)):
            return "its roster.csv is gone. rprof roster --remove drops the plan"
        return super().obstacle(job)

    def inputs(self, job: Job) -> list[Path]:
        """Another season's schedule is compared with the usual one. A parent reads its ports'."""
        within = [] if job.has_profile else [*self.needs, files.PROFILE, files.HISTORY_LOG]
        ports = [path for usual in within for path in sorted(job.folder.glob(f"*/{usual}"))]
        return [*super().inputs(job), job.project.find(files.SCHEDULE), *ports]

    def profile_of(self, job: Job) -> Profile | None:
        """The draft's id is about to change, so the heading does not give it."""
        return None if "remove" in job.options or plans_draft(job) else super().profile_of(job)

    def deciding(self, job: Job) -> dict[str, Any]:
        """The plan is not among what decides the plan."""
        values = {x: v for x, v in super().deciding(job).items() if x != "profile"}
        if "remove" in job.options or not job.has_profile:
            return values
        profile = job.profile
        holding = list(map(profile.policy.holding_on, profile.policy.turning_days(profile.day)))
        standing = {"draft": plans_draft(job), "estimating": "schedules" in job.options}
        return values | standing | {"model": profile.unplanned.id, "policy": holding}

    def options_behind(self, result: Any) -> Options:
        return dict(result.settings.changed()) | {"draft": result.profile.is_draft or None}


def plans_draft(job: Job) -> bool:
    return not (job.options.keys() & TRIALS or job.adoption)


def _toml_gives_lanes(project: Project) -> bool:
    return bool(project.said([RosterSettings]).keys() & CAPACITY)


def _files_give_lanes(project: Project) -> bool:
    return project.find(files.ROSTER).exists() or _toml_gives_lanes(project)


def kept_options(project: Project) -> dict[str, Any]:
    """Those of the draft's plan that `run` keeps. Lanes in a file are the truth."""
    if _toml_gives_lanes(project) or (stored := read_plan(project.folder)) is None:
        return {}
    said = project.said([RosterSettings])
    kept = still_standing(stored.options, stored.saved, said, [RosterSettings])
    dropped = CAPACITY if _files_give_lanes(project) else set()
    return {name: value for name, value in kept.items() if name not in dropped}


COMMANDS = [Roster()]
