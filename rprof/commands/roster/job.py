"""Fit the profile to the lanes, and keep the plan with the draft."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rprof.command import Job
from rprof.commands.cutoff.sources import Sources
from rprof.commands.roster import KEPT, kept_options, plans_draft, summary
from rprof.commands.roster.lanes import read_roster
from rprof.commands.roster.planning import Planner
from rprof.commands.roster.ports import port_jobs, share_budget
from rprof.commands.roster.result import Roster, SharedBudget
from rprof.commands.roster.settings import RosterSettings
from rprof.errors import SettingsError, listed
from rprof.figures.artist import arrays_of, draw
from rprof.io.reading import Source
from rprof.options import flag_of
from rprof.profiling.profile import DRAFT, Profile, as_profile
from rprof.project import files
from rprof.project.plans import write_plan
from rprof.project.records import record_path
from rprof.project.staging import Staging
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings
from rprof.settings.unseen import take_unseen
from rprof.text import titled_table, wrapped

FLIGHTS, GAIN, BUDGET, LANES, NEW_FLIGHTS, PORTS = (
    files.OUTPUTS / f"roster_{name}.csv"
    for name in ("flights", "gain", "budget", "lanes", "new_flights", "ports")
)
PLOT, BUDGET_PLOT = files.PLOTS / "roster_plan.pdf", files.PLOTS / "roster_budget.pdf"
OUTPUTS = (files.ROSTER_PLAN, FLIGHTS, GAIN, BUDGET, LANES, NEW_FLIGHTS, PORTS, PLOT, BUDGET_PLOT)
NO_LANES = (
    "There are no lanes to plan for. Put them in input_data/roster.csv (weekday, hour, capacity), "
    "or give --capacity-per-hour, or --lane-hours with --per-lane."
)


class Planned(NamedTuple):
    """A plan, with what the folder keeps of how it was made, if it is the draft's."""

    roster: Roster
    kept: tuple[dict[str, Any], dict[str, Any]] | None

    @property
    def profile(self) -> Profile:
        return self.roster.profile


class Removed(NamedTuple):
    had_plan: bool


@takes_pathway
@takes_reading_settings
def roster(
    profile: Any,
    vol_data: pd.DataFrame,
    schedule: pd.DataFrame,
    roster: pd.DataFrame | None = None,
    *,
    airports: pd.DataFrame | None = None,
    past_schedule: pd.DataFrame | None = None,
    **settings: Any,
) -> Roster:
    """A threshold for each hour of the week. The result serves as a profile, with that plan.

    The lanes are `roster`, or `capacity_per_hour`, or `lane_hours` with `per_lane`. The other
    settings are the command's. Where `schedule` is next season's, `past_schedule` is the one for
    `vol_data`.
    """
    profile = as_profile(profile, take_unseen(settings))
    sources = Sources(vol_data, schedule, airports, past_schedule, past_schedule is not None)
    return _plan(profile, sources, roster, RosterSettings.of(settings))


def _plan(
    profile: Profile, sources: Sources, lanes: Source | None, settings: RosterSettings
) -> Roster:
    if (lanes is not None) == settings.has_capacity:
        both = "Give a roster, or --capacity-per-hour or --lane-hours, but only one of them."
        raise SettingsError(NO_LANES if lanes is None else both)
    season = sources.season(profile, settings.port, settings.estimate)
    given = None if lanes is None else read_roster(lanes, season.arrivals.port)
    standing = DRAFT if profile.is_draft else f"a trial based on {profile.id}"
    return Planner(replace(profile, standing=standing), season, settings).roster(given)


def compute(job: Job) -> Planned | SharedBudget | Removed:
    if "remove" in job.options:
        return Removed((job.folder / files.PLAN).exists())
    if not job.words.has_flights:
        raise SettingsError(f"A roster needs a timetable, and {job.words.name} has no flights.")
    if ports := port_jobs(job):
        return share_budget(job, ports)
    settings, lanes = job.settings(RosterSettings), job.optional(files.ROSTER)
    if "roster" in job.options and not job.options.keys() & RosterSettings.EITHER:
        settings = replace(settings, capacity_per_hour=None, lane_hours=None)
    elif settings.has_capacity and "roster" not in job.options:
        lanes = None
    job.progress("Planning each hour")
    result = _plan(job.profile, Sources.of(job), lanes, settings)
    options = {name: value for name, value in job.options.items() if name in KEPT}
    kept = options, job.project.said([RosterSettings])
    return Planned(result, kept if plans_draft(job) else None)


def write(result: Planned | Roster | SharedBudget | Removed, out: Staging) -> None:
    if isinstance(result, Roster):  # from rprof.save
        result = Planned(
            result, (result.settings.changed(), {}) if result.profile.is_draft else None
        )
    if isinstance(result, Planned):
        _write_plan(result, out)
    elif isinstance(result, SharedBudget):
        out.write_tables({PORTS: result.ports, files.ROSTER_PLAN: result.plan})
        _write_budget(result.budget, result.lane_hours, out)
    else:
        out.remove(files.PLAN)
        out.remove(record_path("roster"))
    for place in OUTPUTS:
        if place not in out.written:
            out.remove(place)


def _write_plan(planned: Planned, out: Staging) -> None:
    result = planned.roster
    drawing = draw("roster.figures.draw_plan", arrays_of(result.plan))
    tables = {files.ROSTER_PLAN: result.plan, FLIGHTS: result.flights, GAIN: result.gain}
    if len(result.new_flights):
        tables[NEW_FLIGHTS] = result.new_flights
    if result.budget is not None:
        tables[LANES] = result.lanes
        _write_budget(result.budget, result.settings.lane_hours or 0, out)
    out.write_tables(tables)
    out.remarks["notes"] = list(result.notes)
    if planned.kept:
        write_plan(out, result.profile, *planned.kept)
    out.write_figures({PLOT.name: drawing.result()})


def _write_budget(curve: pd.DataFrame, lane_hours: int, out: Staging) -> None:
    drawing = draw("roster.figures.draw_budget", arrays_of(curve), lane_hours)
    out.write_tables({BUDGET: curve})
    out.write_figures({BUDGET_PLOT.name: drawing.result()})


def tell(job: Job, result: Planned | SharedBudget | Removed) -> Iterator[str]:
    where = "" if job.folder.resolve() == Path.cwd() else f" -C {job.folder}"
    if isinstance(result, Removed):
        yield "The draft has no plan now." if result.had_plan else "The draft had no plan."
        if job.history.adoptions:
            yield f"What is in force stays until: rprof adopt{where} --by NAME"
        if job.command.steps(job.project, {}):
            yield "rprof run will plan again, while roster.csv or rprof.toml gives lanes."
    elif isinstance(result, SharedBudget):
        yield f"\n{titled_table(summary.SHARED, summary.by_port(result.ports))}\n"
        yield wrapped(summary.CAVEAT)
        yield f"The table is in {job.folder / PORTS}, and each port's folder has its own plan."
        if result.drafted:
            yield wrapped(f"It is part of the draft in {', '.join(result.drafted)}: adopt each.")
        if len(result.drafted) < len(result.ports):
            yield "Where a profile is in force this was a trial. Add --draft to plan the drafts."
    else:
        yield f"\n{result.roster.summary()}\n"
        yield f"The plan is in {job.folder / files.ROSTER_PLAN}, and drawn in {job.folder / PLOT}"
        yield from _standing(job, result, where)


def _standing(job: Job, result: Planned, where: str) -> Iterator[str]:
    adopt = f"rprof adopt{where} --by NAME"
    if (current := job.history.in_force()) and current.id == result.profile.id:
        yield f"This is the plan in force, in {current.id}."
    elif result.kept:
        yield f"It is part of the draft, now {result.profile.id}. To put it in force: {adopt}"
        if lost := [flag_of(x) for x in result.kept[0] if x not in kept_options(job.project)]:
            yield f"rprof run will plan again from the folder's files, without {listed(lost)}."
    else:
        yield "This was a trial: nothing in force or in the draft has changed."
        if job.profile.plan:
            yield "For the load under the plan that this profile already has, use rprof cutoff."
        yield f"To put such a plan in force, run this with --draft, and then: {adopt}"


def brief(result: Planned) -> str:
    return summary.brief(result.roster.gain)
