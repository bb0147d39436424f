"""The settings of `rprof alerts`. The charts' defaults are the report's (chapter 7, §8.4)."""

from typing import Annotated

from annotated_types import Interval
from pydantic.dataclasses import dataclass

from rprof.settings.checked import Checked, setting
from rprof.settings.generate import port_setting
from rprof.settings.values import Between, NotNegative, Positive, Text, must_be

Chance = Annotated[Positive, Interval(le=0.5), must_be("a fraction up to 0.5, such as 0.05 for 5%")]
Count = Annotated[int, Between(1, 10_000)]


@dataclass(frozen=True)
class AlertSettings(Checked):
    false_alarm_rate: Chance = setting(0.05, "The yearly chance of any false retrain.")
    cusum_k: NotNegative = setting(0.25, "The CUSUM's slack, in standard deviations.")
    cusum_limit: Positive = setting(3.0, "The CUSUM's limits, in standard deviations.")
    top: Count = setting(50, "How many flights, and citizenships, get a CUSUM.")
    p_sigma: Positive = setting(5.0, "The p chart's limits, in standard errors.")
    min_np: NotNegative = setting(5.0, "A p chart needs more finds a month than this.")
    several: Count = setting(3, "How many red months count as several.")
    port: Text | None = port_setting()

    SECTION = "alerts"
    SHARED = ("port",)
