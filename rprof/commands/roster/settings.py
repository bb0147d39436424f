"""The settings of `rprof roster`."""

from typing import Annotated

from pydantic.dataclasses import dataclass

from rprof.commands.cutoff.settings import estimate_setting
from rprof.errors import SettingsError
from rprof.settings.checked import Checked, setting
from rprof.settings.generate import port_setting
from rprof.settings.values import Between, Fraction, NotNegative, Positive, Switch, Text

LaneHours = Annotated[int, Between(0, 100_000)]


@dataclass(frozen=True)
class RosterSettings(Checked):
    capacity_per_hour: NotNegative | None = setting(
        None, "Places in every hour, in place of roster.csv.", example=40
    )
    lane_hours: LaneHours | None = setting(
        None, "Place this many lane-hours a week where they catch most.", example=300
    )
    per_lane: Positive | None = setting(None, "Passengers a lane screens in an hour.", example=40)
    per_flight: Switch = setting(False, "One threshold for each flight, whatever the day.")
    overflow: Fraction | None = setting(
        None, "Hold each hour's chance of overflow to this, in every month: 0.1.", example=0.1
    )
    floor: Fraction | None = setting(
        None, "Spare those whose risk is not above this, even where there is room.", example=0.005
    )
    allow_overfill: Switch = setting(
        False, "Go on where those who are always screened overfill an hour."
    )
    estimate: Switch | None = estimate_setting()
    port: Text | None = port_setting()

    SECTION = "roster"
    SHARED = ("port",)
    LOCAL = ("port", "lane_hours")  # a parent folder's budget is for all of its ports together
    EITHER = ("capacity_per_hour", "lane_hours")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lane_hours is not None and self.capacity_per_hour is not None:
            raise SettingsError("Give --capacity-per-hour or --lane-hours, not both.")
        if self.lane_hours is not None and not self.per_lane:
            raise SettingsError(
                "--lane-hours needs --per-lane: the passengers a lane takes an hour."
            )
        if self.lane_hours is not None and self.per_flight:
            raise SettingsError(
                "--lane-hours places lanes hour by hour. Do that first, then give the "
                "roster_lanes.csv that it writes to --roster, with --per-flight."
            )

    @property
    def has_capacity(self) -> bool:
        return self.capacity_per_hour is not None or self.lane_hours is not None
