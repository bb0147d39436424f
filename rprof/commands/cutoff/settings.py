"""The settings of `rprof cutoff`."""

from typing import Any

from pydantic.dataclasses import dataclass

from rprof.settings.checked import Checked, setting
from rprof.settings.generate import port_setting
from rprof.settings.values import Fraction, Fractions, Positive, Switch, Text

REPORT_RATES = (0.1, 0.25, 0.4)  # Figure 5.2


def estimate_setting() -> Any:
    text = "Estimate the passengers of scheduled flights and months that the volumes lack."
    return setting(None, text, example=True, shown_default="with --schedules")


@dataclass(frozen=True)
class CutoffSettings(Checked):
    screen_rate: Fractions = setting(
        (), "A share of passengers.", example=REPORT_RATES, shown_default="0.1, 0.25, 0.4"
    )
    capacity_per_hour: Positive | None = setting(
        None, "Find the highest rate whose busiest hour fits.", example=300
    )
    capture: Fraction | None = setting(
        None, "Find the rate expected to catch this share: 0.62.", example=0.62
    )
    estimate: Switch | None = estimate_setting()
    port: Text | None = port_setting()

    SECTION = "cutoff"
    SHARED = ("screen_rate", "port")
    EITHER = ("screen_rate", "capacity_per_hour", "capture")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.screen_rate or self.searching):
            self._set("screen_rate", REPORT_RATES)

    @property
    def searching(self) -> bool:
        return bool(self.capacity_per_hour or self.capture)
