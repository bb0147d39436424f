"""What may be passed on shows no finds for a group so small that they could be one person's."""

import numpy as np

from rprof.arrays import Floats, Mask

SMALLEST_GROUP = 5


def too_small(sizes: Floats) -> Mask:
    """A group of nobody has nothing to hide."""
    return (sizes > 0) & (sizes < SMALLEST_GROUP)


def withheld(sizes: Floats, already: Mask | bool = False) -> Mask:
    """Of groups that add up to a known total, along the last axis, those whose finds are hidden.

    Where the hidden ones are too few even together, the total less the rest would give their
    finds. The next smallest group is then hidden with them.
    """
    hidden = too_small(sizes) | already
    others = np.where(hidden | (sizes == 0), np.inf, sizes)
    smallest = np.arange(sizes.shape[-1]) == others.argmin(axis=-1, keepdims=True)
    exposed = too_small((sizes * hidden).sum(axis=-1, keepdims=True))
    return np.asarray(hidden | (exposed & smallest & np.isfinite(others)))
