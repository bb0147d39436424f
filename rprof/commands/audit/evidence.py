"""What the finds and the survey say of any group's non-compliance, without a model.

The survey comes after screening, so it sees only what was left. A group's rate on arrival is the
share found at screening plus the surveyed rate (equation A.3).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from rprof.arrays import Floats, Ints
from rprof.privacy import too_small, withheld

# What a group's finds are counted among, the finds, and the other sums that go with them.
MEASURES = (
    ("total", ["szrscrn"], ["total"]),
    ("svy", ["svylkg", "leaked"], ["svy", "surveyed", "squares"]),
)

OVER, UNPROVEN, SUPPORTED, UNTARGETED = "over-screened", "unproven", "supported", "not targeted"


def evidence_rows(cohorts: pd.DataFrame, screened_share: float) -> pd.DataFrame:
    """The counts to sum by group. The survey is weighted to the port's mix of channels."""
    shares = {"scrn": screened_share, "exit": 1 - screened_share}
    surveys = cohorts["svy"].sum()
    weights = {x: share * surveys / max(cohorts[f"svy{x}"].sum(), 1) for x, share in shares.items()}

    def weighted(count: str, power: int = 1) -> Floats:
        return np.asarray(sum(w**power * cohorts[count + x] for x, w in weights.items()))

    return cohorts[["total", "szrscrn", "svy", "svylkg"]].assign(
        surveyed=weighted("svy"),
        squares=weighted("svy", 2),
        leaked=weighted("lkg"),
        surveyed_after_screening=weights["scrn"] * cohorts["svyscrn"],
    )


@dataclass(frozen=True)
class Evidence:
    """`evidence_rows`, summed for each group."""

    sums: pd.DataFrame

    @classmethod
    def by(cls, rows: pd.DataFrame, group: Ints, groups: int) -> "Evidence":
        return cls(pd.DataFrame({x: np.bincount(group, rows[x], groups) for x in rows}))

    def discreet(self) -> "Evidence":
        """With no finds for a group that is too small, for groups that make up a known whole.

        Where the whole less the rest would still give them, they join the next smallest group's.
        """
        sums, few = self.sums.copy(), too_small(self.sums["total"].to_numpy())
        for among, finds, sizes in MEASURES:
            small = few | too_small(self.sums[among].to_numpy())
            host = withheld(self.sums[among].to_numpy(), small) & ~small
            sums.loc[host, finds + sizes] += sums.loc[small, finds + sizes].sum()
            sums.loc[small, finds] = np.nan
        return Evidence(sums)

    def share(self, part: str, whole: str) -> Floats:
        return (self.sums[part] / self.sums[whole].where(self.sums[whole] > 0)).to_numpy()

    @property
    def found_rate(self) -> Floats:
        return (self.sums["szrscrn"] / self.sums["total"].clip(lower=1)).to_numpy()

    def surveyed(self, part: str = "leaked", tail: float = 0.025) -> tuple[Floats, Floats, Floats]:
        """A rate in the survey with its exact interval, at the size that the weights leave it."""
        rate = self.share(part, "surveyed")
        size = self.sums["surveyed"].to_numpy() * self.share("surveyed", "squares")
        hits, misses = rate * size, np.maximum(1 - rate, 0) * size
        lower = np.where(hits > 0, betaincinv(hits, misses + 1, tail), 0.0)
        return rate, lower, np.where(misses > 0, betaincinv(hits + 1, misses, 1 - tail), 1.0)

    def on_arrival(self, tail: float = 0.025) -> Sequence[Floats]:
        """The finds are a census of these passengers, so only the survey has sampling error."""
        return [np.minimum(self.found_rate + rate, 1) for rate in self.surveyed(tail=tail)]


def with_interval(name: str, values: Sequence[Floats]) -> dict[str, Floats]:
    """Where there is no estimate, there is no interval."""
    blanked = (np.where(np.isnan(values[0]), np.nan, x) for x in values)
    return dict(zip((name, f"{name}_lower", f"{name}_upper"), blanked, strict=True))
