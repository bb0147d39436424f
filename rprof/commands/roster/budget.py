"""Placing a budget of lane-hours where they catch most, in one port or several."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rprof.arrays import Floats, Ints
from rprof.commands.roster.demand import Ladder
from rprof.errors import SettingsError

MOST_WORK = 5e9


class Placed(NamedTuple):
    lanes: Ints  # in each cell
    budgets: Ints  # from the least that would do, to twice the budget or all that is of use
    caught: Floats  # at each


def place_lanes(
    cells: Sequence[Ladder], budget: int, room_of: Callable[[Any], Any], *, overfill: bool
) -> Placed:
    """`room_of` gives the load that a number of lanes may take.

    Each lane to the best cell would do if a cell's catch were concave in its lanes. Whole cohorts
    and a limit on overflow both bend it, so this is a knapsack, solved exactly.
    """
    rooms = next(
        rooms
        for most in (2**power for power in count())
        if (rooms := room_of(np.arange(most + 1)))[-1] >= max(x.needed[-1] for x in cells)
        or most > 2 * budget
    )
    least = np.searchsorted(rooms * (1 + 1e-12), [x.needed[0] * (not overfill) for x in cells])
    if (spare := budget - int(least.sum())) < 0:
        raise SettingsError(
            f"Those who are always screened need at least {least.sum():,} lane-hours, which is "
            f"{-spare:,} too many. Narrow the always rows of the policy, or give --allow-overfill."
        )
    gains = []
    for cell, first in zip(cells, least, strict=True):
        caught = cell.caught[cell.fitting(rooms[first:])]
        gains.append(caught[: caught.argmax() + 1])
    useful = sum(len(gain) - 1 for gain in gains)
    top = min(spare + budget, useful)
    if top * useful > MOST_WORK:
        raise SettingsError("That is too many lanes to place. Is --per-lane a whole lane's hour?")

    best, choices = np.zeros(top + 1), []  # the most that the cells so far catch, at each budget
    for gain in gains:
        without, best, choice = best, best + gain[0], np.zeros(top + 1, np.int32)
        for lanes in range(1, min(len(gain), top + 1)):
            better = (trial := without[:-lanes] + gain[lanes]) > best[lanes:]
            best[lanes:][better], choice[lanes:][better] = trial[better], lanes
        choices.append(choice)
    placed, left = least.copy(), min(spare, top)
    for number in reversed(range(len(cells))):
        placed[number] += choices[number][left]
        left -= choices[number][left]
    return Placed(placed, least.sum() + np.arange(top + 1), best)
