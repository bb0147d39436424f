"""How to treat a flight or citizenship that the profile has not seen (§4.6)."""

from typing import Any

from pydantic.dataclasses import dataclass

from rprof.settings.checked import Checked, setting
from rprof.settings.values import Positive, Text


@dataclass(frozen=True)
class UnseenSettings(Checked):
    unseen: Text = setting(
        "neutral",
        "How to treat an unseen flight or citizenship.",
        choices=("neutral", "averse", "screen"),
    )
    averse_sd: Positive = setting(1.0, "Standard deviations that averse adds.")

    SECTION = "score"

    @property
    def added_sds(self) -> float:
        return self.averse_sd if self.unseen == "averse" else 0.0


def take_unseen(keywords: dict[str, Any]) -> dict[str, Any]:
    """Remove these from a function's keywords. Those left out stay as the profile has them."""
    return {name: keywords.pop(name) for name in UnseenSettings.names() if name in keywords}
