"""Many one-dimensional searches at once, each stopping when it has settled."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rprof.arrays import Floats, Ints

MOST_STEPS = 200
FLAT = 1e-12


def settle(
    step_from: Callable[[Floats, Ints], Floats],
    start: Floats,
    reach: ArrayLike,
    tolerance: ArrayLike,
    within: tuple[float, float] = (-np.inf, np.inf),
) -> Floats:
    """Follow `step_from(places, which)` until the steps are small. NaN where they never are.

    No step is longer than `reach`, and a reversal halves it, so a search cannot run off or cycle.
    """
    places, last = np.clip(start, *within), np.zeros(len(start))
    longest, small = (np.broadcast_to(x, len(start)).astype(float) for x in (reach, tolerance))
    which = np.flatnonzero(np.isfinite(places))
    for _ in range(MOST_STEPS):
        if not len(which):
            break
        step = step_from(places[which], which)
        turned = which[step * last[which] < 0]
        longest[turned] = np.abs(last[turned]) / 2
        wanted = np.clip(places[which] + step, *within) - places[which]
        last[which] = np.clip(wanted, -longest[which], longest[which])
        places[which] += last[which]
        which = which[np.minimum(np.abs(wanted), 100 * longest[which]) > small[which]]
    places[which] = np.nan
    return places


def step_to_peak(slope: Floats, bend: Floats) -> Floats:
    return slope / np.maximum(-bend, FLAT)


def step_to_level(above: Floats, slope: Floats, bend: Floats, side: ArrayLike) -> Floats:
    """To where a parabola has fallen by `above`, left (-1) or right (1) of its peak.

    If the parabola never reaches that level, the step is to its peak.
    """
    outward, curve = np.multiply(side, slope), np.maximum(-bend, FLAT)
    square = outward**2 + 2 * curve * above
    root = np.sqrt(np.maximum(square, 0))
    # Two forms of one root, each free of cancellation on its own side.
    descending = 2 * above / np.maximum(root - outward, FLAT)
    step = np.where((outward < 0) & (square > 0), descending, (outward + root) / curve)
    return np.asarray(np.multiply(side, step))
