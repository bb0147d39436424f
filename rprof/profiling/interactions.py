"""The parts of an adaptive profile's log-odds that depend on two characteristics at once.

Every command reads a profile, so NumPy and pandas load only when one is applied.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from rprof.arrays import Floats


@dataclass(frozen=True)
class ExtraSlopes:
    """For some levels of a category, a further slope on a number, which adds 0 at `centre`."""

    first: str
    second: str
    centre: float
    slopes: dict[str, float]
    kind: str = "slopes"

    def on(self, category: "pd.Categorical", number: "Floats") -> "Floats":
        import numpy as np

        # A blank's code is -1, which picks the last entry.
        slopes = np.array([*(self.slopes.get(level, 0.0) for level in category.categories), 0.0])
        return slopes.take(category.codes) * (number - self.centre)


@dataclass(frozen=True)
class PairEffects:
    """An effect for some pairs of levels, and 0 for any other. It holds no counts."""

    first: str
    second: str
    effects: dict[str, dict[str, float]] = field(repr=False)
    kind: str = "pairs"

    @cached_property
    def _table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.effects, dtype=float).T.fillna(0.0)

    def on(self, first: "pd.Categorical", second: "pd.Categorical") -> "Floats":
        import numpy as np

        # A level that is not listed, or is blank, is at -1: a last row and column of zeros.
        rows, columns = (
            np.append(listed.get_indexer(column.categories), -1).take(column.codes)
            for listed, column in zip(self._table.axes, (first, second), strict=True)
        )
        return np.asarray(np.pad(self._table.to_numpy(), (0, 1))[rows, columns])


Interaction = ExtraSlopes | PairEffects


def interaction_from(
    saved: Mapping[str, Any], categories: set[str], numbers: set[str]
) -> Interaction:
    """Raises ValueError, KeyError, TypeError or AttributeError if it is damaged."""
    found: Interaction
    if saved["kind"] == "slopes":
        found, seconds = ExtraSlopes(**saved), numbers
        values = [found.centre, *found.slopes.values()]
    elif saved["kind"] == "pairs":
        found, seconds = PairEffects(**saved), categories
        values = [effect for row in found.effects.values() for effect in row.values()]
    else:
        raise ValueError("an interaction is of no known kind")
    if found.first not in categories or found.second not in seconds:
        raise ValueError("an interaction names a characteristic that the profile lacks")
    if not all(map(math.isfinite, values)):
        raise ValueError("an interaction holds something that is not a number")
    return found
