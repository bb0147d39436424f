"""Levels of a fixed effect with too little data for a coefficient of their own."""

import numpy as np

from rprof.arrays import Floats, Mask

MIN_EVENTS = 5
POOL = "(pooled)"  # lower case, so no code can be mistaken for it


def is_thin(successes: float, trials: float) -> bool:
    # Counts rebuilt as rate × weight can fall a hair short of a whole number.
    return min(successes, trials - successes) < MIN_EVENTS - 1e-9


def group_levels(
    levels: list[str], successes: Floats, trials: Floats, *, pool: bool, legacy: bool
) -> dict[str, str]:
    """For each level, the group that it is fitted in: itself, another level, or the pool."""

    def thin_together(members: Mask) -> bool:
        return is_thin(successes[members].sum(), trials[members].sum())

    def moved(members: Mask, group: str) -> dict[str, str]:
        return {x: group if move else x for x, move in zip(levels, members, strict=True)}

    largest = int(np.argmax(trials))
    if legacy and not pool:
        return moved(trials == 0, levels[largest])
    thin = np.array([is_thin(*counts) for counts in zip(successes, trials, strict=True)])
    if pool and not thin_together(thin):
        return moved(thin, POOL)
    thin[largest] = True
    # The largest level can itself be thin, and joining it would then mend nothing.
    if thin_together(thin) and not thin.all():
        largest = int(np.argmax(np.where(thin, -1, trials)))
    return moved(thin, levels[largest])
