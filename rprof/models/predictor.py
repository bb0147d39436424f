"""Log-odds from an intercept and one effect for each term. Fits and profiles both predict here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats


@dataclass(frozen=True)
class ByLevel:
    effects: Mapping[str, float]
    unseen: float = 0.0  # also for a blank

    def on(self, column: pd.Categorical) -> Floats:
        effects = [self.effects.get(level, self.unseen) for level in column.categories]
        # A blank's code is -1, which picks the last entry.
        return np.array([*effects, self.unseen]).take(column.codes)


@dataclass(frozen=True)
class BySlope:
    slope: float
    blank: float = np.nan  # the value that stands in for a blank
    # A curve to add: straight between these points, and flat beyond them.
    knots: Sequence[float] = ()
    heights: Sequence[float] = ()

    def filled(self, column: Floats) -> Floats:
        return np.where(np.isnan(column), self.blank, column)

    def on(self, column: Floats) -> Floats:
        values = self.filled(column)
        if not self.knots:
            return self.slope * values
        return np.asarray(self.slope * values + np.interp(values, self.knots, self.heights))


@dataclass(frozen=True)
class Predictor:
    intercept: float
    effects: Mapping[str, ByLevel | BySlope]

    def predict(self, columns: Mapping[str, Any], rows: int) -> tuple[Floats, dict[str, Floats]]:
        """Each row's log-odds, and what each term adds to them."""
        parts = {name: effect.on(columns[name]) for name, effect in self.effects.items()}
        log_odds = np.full(rows, self.intercept)
        # The columns broadcast, so the rules give all ages at once. Those come last, to save work.
        for name in sorted(parts, key=lambda name: isinstance(self.effects[name], BySlope)):
            log_odds = log_odds + parts[name]
        return log_odds, parts


def unseen_fixed_effect(
    effects: Mapping[str, float], passengers: Mapping[str, float], pooled: str | None
) -> float:
    """The effect of the pool, which holds the level `pooled`, or else of the average passenger."""
    if pooled is not None:
        return effects[pooled]
    return sum(effects[level] * passengers[level] for level in effects) / sum(passengers.values())
