"""A plan and what it is expected to do, for one port or for several that share a budget."""

from dataclasses import dataclass

import pandas as pd

from rprof.commands.roster import summary
from rprof.commands.roster.settings import RosterSettings
from rprof.profiling.profile import Profile


@dataclass(frozen=True, repr=False)
class Roster:
    plan: pd.DataFrame  # roster_plan.csv
    flights: pd.DataFrame  # roster_flights.csv
    gain: pd.DataFrame  # roster_gain.csv
    budget: pd.DataFrame | None  # roster_budget.csv
    new_flights: pd.DataFrame
    notes: tuple[str, ...]
    profile: Profile  # with the plan
    settings: RosterSettings

    def __repr__(self) -> str:
        return f"<Roster: {summary.brief(self.gain)}>"

    @property
    def lanes(self) -> pd.DataFrame:
        """The open hours, in the form of roster.csv."""
        lanes = self.plan.loc[self.plan["capacity"] > 0, ["weekday", "hour", "capacity"]]
        per_lane = self.settings.per_lane
        return lanes.assign(lanes=lanes["capacity"] / per_lane) if per_lane else lanes

    def summary(self) -> str:
        """The gain, the busy hours and where lanes matter most, as the command prints them."""
        return summary.summarise(self.plan, self.gain, self.settings, self.notes)


@dataclass(frozen=True)
class SharedBudget:
    ports: pd.DataFrame  # roster_ports.csv
    plan: pd.DataFrame  # every port's roster_plan.csv
    budget: pd.DataFrame
    lane_hours: int
    drafted: list[str]  # the ports whose drafts took their plans
