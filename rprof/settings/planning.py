"""The settings of the commands that apply a profile."""

from collections.abc import Sequence
from dataclasses import dataclass

from rprof.settings.checked import Checked, fraction, fractions, positive

REPORT_RATES = (0.1, 0.25, 0.4)  # Figure 5.2


@dataclass(frozen=True)
class Policy(Checked):
    """How to treat a flight or citizenship that the profile has not seen (§4.6)."""

    unseen: str = "neutral"
    averse_sd: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("averse_sd", positive("averse_sd", self.averse_sd))

    @property
    def added_sds(self) -> float:
        return self.averse_sd if self.unseen == "averse" else 0.0


@dataclass(frozen=True)
class CutoffSettings(Checked):
    screen_rate: Sequence[float] = ()
    capacity_per_hour: float | None = None
    capture: float | None = None
    port: str | None = None
    date_order: str | None = None

    EITHER = ("screen_rate", "capacity_per_hour", "capture")

    def __post_init__(self) -> None:
        super().__post_init__()
        rates = fractions("screen_rate", self.screen_rate)
        self._set("capacity_per_hour", positive("capacity_per_hour", self.capacity_per_hour))
        if self.capture is not None:
            self._set("capture", fraction("capture", self.capture))
        self._set("screen_rate", rates if rates or self.searching else REPORT_RATES)

    @property
    def searching(self) -> bool:
        return bool(self.capacity_per_hour or self.capture)
