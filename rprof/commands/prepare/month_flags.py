"""A set of months as an array that a column of month numbers can index."""

from collections.abc import Iterable

import numpy as np

from rprof.arrays import Mask

MONTH_NUMBERS = 2**15  # more than any month's number


def flags(months: Iterable[int]) -> Mask:
    """A flag for every month number. The last one stands for -1, an unreadable month."""
    chosen = np.zeros(MONTH_NUMBERS, dtype=bool)
    chosen[np.fromiter(months, np.intp)] = True
    return chosen
