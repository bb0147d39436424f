"""One budget of lane-hours, shared among the ports within a folder."""

import pandas as pd

from rprof.command import Job
from rprof.commands.cutoff.sources import Sources
from rprof.commands.roster import plans_draft
from rprof.commands.roster.planning import Planner, curve_of, place
from rprof.commands.roster.result import SharedBudget
from rprof.commands.roster.settings import RosterSettings
from rprof.errors import RprofError, SettingsError, listed
from rprof.project import files

OF_ONE_PORT = ("version", "profile", "port", "roster", "schedules", "volumes")


def port_jobs(job: Job) -> list[Job]:
    """None, unless the folder holds ports and is not one itself."""
    homes = [x.parent for x in sorted(job.folder.glob(f"*/{files.VOLUMES.parent}"))]
    if not homes or job.has_profile:
        return []
    settings = job.settings(RosterSettings)
    if settings.lane_hours is None:
        raise SettingsError(
            f"This folder holds the ports {listed(x.name for x in homes)}. Choose one with -C, or "
            "share one budget among them with --lane-hours and --per-lane."
        )
    if given := [f"--{name}" for name in OF_ONE_PORT if name in job.options]:
        raise SettingsError(f"{listed(given)} is for one port. Choose it with -C.")
    # A lane-hour must mean the same in every port, so this folder's settings hold for all.
    shared = {**job.options, **settings.changed()}
    return [Job(job.command, job.project.at(home), shared, job.progress) for home in homes]


def share_budget(job: Job, ports: list[Job]) -> SharedBudget:
    """Each port is then planned with its own share, which it keeps until it is given another."""
    settings, planners = job.settings(RosterSettings), []
    for port in ports:
        job.progress(f"Reading {port.folder.name}")
        planners.append(_planner(port, settings))
    placed = place(planners, settings)
    shares = placed.lanes.reshape(len(ports), -1).sum(axis=1).tolist()
    rows, plans = [], {}
    for port, share in zip(ports, shares, strict=True):
        result = port.of("roster", {**port.options, "lane_hours": share}).execute().roster
        figures = ["screened_per_day", "expected_capture", "finds_per_year", "profile"]
        rows.append({"port": port.folder.name, "lane_hours": share, **result.gain.loc[0, figures]})
        plans[port.folder.name] = result.plan
    plan = pd.concat(plans, names=["port"]).reset_index("port")
    drafted = [port.folder.name for port in ports if plans_draft(port)]
    curve = curve_of(placed, planners)
    return SharedBudget(pd.DataFrame(rows), plan, curve, settings.lane_hours or 0, drafted)


def _planner(port: Job, shared: RosterSettings) -> Planner:
    try:
        own = port.settings(RosterSettings)
        if differing := [
            x for x in ("overflow", "allow_overfill") if getattr(own, x) != getattr(shared, x)
        ]:
            raise SettingsError(f"its {listed(differing)} must be set for all the ports alike.")
        with port.reading():
            season = Sources.of(port).season(port.profile, own.port, own.estimate)
        return Planner(port.profile, season, own)
    except RprofError as error:
        raise type(error)(f"{port.folder.name}: {error}") from None
