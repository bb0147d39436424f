"""The settings of `rprof alerts`. The charts' defaults are the report's (chapter 7, §8.4)."""

from dataclasses import dataclass

from rprof.errors import SettingsError
from rprof.settings.checked import Checked, positive, whole_number


@dataclass(frozen=True)
class AlertSettings(Checked):
    false_alarm_rate: float = 0.05  # of any `retrain` at a stable port, in a year of monthly runs
    cusum_k: float = 0.25
    cusum_limit: float = 3.0
    top: int = 50
    p_sigma: float = 5.0
    min_np: float = 5.0
    several: int = 3
    port: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("false_alarm_rate", "cusum_k", "cusum_limit", "p_sigma", "min_np"):
            value = getattr(self, name)
            off = name in ("cusum_k", "min_np") and value == 0
            self._set(name, 0.0 if off else positive(name, value))
        for name in ("top", "several"):
            self._set(name, whole_number(name, getattr(self, name), 1, 10_000))
        if self.false_alarm_rate > 0.5:
            raise SettingsError(
                "false_alarm_rate is a fraction up to 0.5, such as 0.05 for 5%, "
                f"not {self.false_alarm_rate:g}."
            )
