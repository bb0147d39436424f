"""Which of a port's months have arrived whole, in each extract."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Mask, SmallInts
from rprof.commands.prepare.ledger import Extract
from rprof.commands.prepare.month_flags import MONTH_NUMBERS, flags
from rprof.commands.prepare.settings import NEEDED, PrepareSettings

# Empty months in a row are a gap if this many rows were to be expected in them. It takes fewer
# at the end, where an extract is often late.
GAP, LATE = 10, 3
STRAYS = 0.1  # a month with under this share of its rows has only a few that were misdated
HISTORY = 6  # the months that it takes to know what is usual


@dataclass(frozen=True)
class Coverage:
    """Flags, with one for every month number."""

    present: dict[str, Mask]  # has any row
    lacking: dict[str, Mask]
    partial: dict[str, Mask]

    def whole(self, name: str) -> Mask:
        return ~self.lacking[name] & ~self.partial[name]

    @property
    def usable(self) -> Mask:
        """Finds are rates of the passengers, but a survey is its own sample: it can have gaps."""
        return self.whole("volumes") & self.whole("channels") & self.whole("interceptions")

    @property
    def complete(self) -> Mask:
        return self.usable & self.whole("survey")


def port_coverage(
    extracts: dict[str, Extract], rows: dict[str, SmallInts], settings: PrepareSettings
) -> Coverage:
    counts = {name: extracts[name].by_month(rows[name]) for name in NEEDED}
    passengers, interceptions = counts["volumes"], extracts["interceptions"]
    # A passenger may have many lesser finds, so those say little of how many rows to expect.
    counted = (interceptions["Risk"] == 1) & (interceptions["Declaration"] == 1)
    own = rows["interceptions"]
    finds = interceptions.by_month(own[counted[own]])
    # A tiny port's month is not merely quiet if every other port's finds are missing too.
    national = interceptions.by_month(slice(None)), interceptions.by_month(counted)
    lacking = {
        "volumes": passengers == 0,
        "channels": counts["channels"] == 0,
        "interceptions": _gaps(counts["interceptions"], finds, passengers)
        | (_gaps(*national, passengers) & (counts["interceptions"] == 0)),
        "survey": _gaps(counts["survey"], counts["survey"], passengers),
    }
    partial = {
        "volumes": _short(passengers, counts["channels"]) | _cut_off(passengers),
        "channels": _short(counts["channels"], passengers),
        "interceptions": _short(finds * ~lacking["interceptions"], passengers),
        # The survey's effort varies, so only its last month can be told to be unfinished.
        "survey": _short(counts["survey"] * ~lacking["survey"], passengers, share=0),
    }
    doubted = ~flags(month for window in settings.vouched_for for month in window.months)
    for name in NEEDED:
        partial[name] &= doubted
    for name in ("interceptions", "survey"):
        lacking[name] &= doubted
    return Coverage({name: counts[name] > 0 for name in NEEDED}, lacking, partial)


def _gaps(rows: Floats, events: Floats, passengers: Floats) -> Mask:
    """The months that are too empty for chance, if `events` are Poisson in the passengers."""
    months = np.flatnonzero(passengers)
    expected = _rate(events[months], passengers[months]) * passengers[months]
    empty = rows[months] <= STRAYS * expected
    run = np.cumsum(~empty)
    in_run = np.bincount(run, expected * empty)[run]
    gaps = in_run >= np.where(run == run.max(initial=0), LATE, GAP)
    # Scattered months may each pass for quiet, and yet be far too many. Halving the rate allows
    # for finds that come in bunches.
    if left := (empty & ~gaps).sum():
        from scipy.special import pdtrc  # slow to load, and seldom needed

        gaps |= pdtrc(left - 1, np.exp(-expected / 2).sum()) < 1e-4
    return flags(months[empty & gaps])


def _rate(events: Floats, passengers: Floats) -> float:
    """Events a passenger, from the months that have any: a zero-truncated Poisson's estimate."""
    if not (seen := events > 0).any():
        return 0
    rate = events.sum() / passengers[seen].sum()
    for _ in range(200):
        rate = events.sum() / (passengers[seen] / -np.expm1(-rate * passengers[seen])).sum()
    return float(rate)


def _short(counts: Floats, basis: Floats, share: float = 0.5) -> Mask:
    """The months with under `share` of the count that is usual for their `basis`, or less
    where that varies widely.

    An extract's last month is the likeliest to be unfinished, and is held to its usual range.
    """
    if len(months := np.flatnonzero(counts * basis)) < HISTORY:
        return flags([])
    ratio = pd.Series(counts[months] / basis[months])
    usual = ratio.rolling(25, min_periods=1, center=True).median()
    expected = usual.to_numpy() * basis[months]
    spread = 1.48 * (ratio / usual - 1).abs().median()  # a robust standard deviation
    shares = np.full(len(months), min(share, np.exp(-4 * spread)), dtype=float)
    if counts[months[-1] + 1 :].sum() < STRAYS * expected[-1]:
        shares[-1] = np.clip(1 - 3 * spread, 0.5, 0.9)
    least = np.minimum(shares * expected, expected - 3.5 * np.sqrt(expected))
    return flags(months[counts[months] < least])


def _cut_off(passengers: Floats) -> Mask:
    """Extracts all taken in mid-month agree with each other, but not with earlier months."""
    months, short = np.flatnonzero(passengers), np.zeros(MONTH_NUMBERS, dtype=bool)
    while len(months) >= HISTORY:
        last, months = months[-1], months[:-1]
        earlier = [months[-1], last - 12] if passengers[last - 12] else months[-3:]
        short[last] = passengers[last] < 0.75 * passengers[earlier].min()
        if not short[last] or months[-1] == last - 1:  # else it was a stray date, past the end
            break
    return short
