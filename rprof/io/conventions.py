"""Which of two conventions a column follows: 1.125 or 1,125; 05/02 or 02/05.

One cell never decides how others are read. Cells that fit only one convention settle those that
fit both if they agree, and are too many to be slips.
"""

from typing import NamedTuple

import numpy as np

from rprof.arrays import Floats, Ints, Mask

FEWEST_WITNESSES = 2
FEWEST_FOR_EACH_DOUBT = 0.05


class Verdict(NamedTuple):
    values: Floats  # NaN where there is no reading
    suspect: Mask  # the cells to name: odd ones out, or else all that could be either
    unsettled: bool = False  # whether the doubt reaches beyond those cells


def enough(witnesses: int, doubtful: int, share: float = FEWEST_FOR_EACH_DOUBT) -> bool:
    return witnesses >= max(FEWEST_WITNESSES, share * doubtful)


def settle(first: Floats, second: Floats, rows: Ints, *, presumed: bool = False) -> Verdict:
    """From each distinct value's two readings, and how many rows hold it.

    If the first is `presumed`, it needs no witnesses, and the second needs a majority.
    """
    readings, fits = (first, second), (~np.isnan(first), ~np.isnan(second))
    only = fits[0] & ~fits[1], fits[1] & ~fits[0]
    doubtful = fits[0] & fits[1] & (first != second)
    witnesses, doubts = [int(rows[x].sum()) for x in only], int(rows[doubtful].sum())
    lead = int(witnesses[1] > witnesses[0])
    share = 1 if presumed else FEWEST_FOR_EACH_DOUBT
    if not doubts or (presumed and not lead) or enough(witnesses[lead], doubts, share):
        return Verdict(readings[lead], only[1 - lead], bool(doubts and witnesses[1 - lead]))
    suspect = only[0] | only[1] if any(witnesses) else doubtful
    return Verdict(np.where(doubtful | suspect, np.nan, first), suspect, unsettled=True)
