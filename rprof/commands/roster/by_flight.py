"""One threshold for each flight. Flights share hours, so this is a linear programme.

Each flight takes a mixture of its ladder's steps. There are too many steps to list, so the
programme starts with a few, and takes in each flight's best at the prices of the hours, until
none would help. Those prices also bound what any plan could catch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, linprog, milp
from scipy.sparse import csc_array

from rprof.arrays import Floats, Ints
from rprof.commands.roster.demand import Ladder
from rprof.errors import RprofError

CLOSE_ENOUGH = 1e-5  # of the bound
MOST_ROUNDS = 100
FEW_STEPS = 300  # so few that the best whole steps can be found outright
SLACK = 1 + 1e-12


class Flight(NamedTuple):
    ladder: Ladder
    cases: Ints  # the constraint that each of its loads counts toward


def best_steps(flights: Sequence[Flight], room: Floats) -> tuple[Ints, float]:
    """Each flight's step, and the most that any plan could catch. Step 0 must fit the room."""
    flights = [_up_to(flight, _last_within(flight, room[flight.cases])) for flight in flights]
    columns = [(n, k) for n, x in enumerate(flights) for k in {0, len(x.ladder.caught) - 1}]
    bound = np.inf
    for _ in range(MOST_ROUNDS):
        caught, loads, one_each = _programme(flights, columns, len(room))
        solved = linprog(-caught, loads, room * SLACK, one_each, np.ones(len(flights)))
        if not solved.success:
            raise RprofError(f"No plan by flight was found ({solved.message}). Plan by the hour.")
        mixture, prices = list(zip(columns, solved.x, strict=True)), -solved.ineqlin.marginals
        profits = [x.ladder.caught - x.ladder.load @ prices[x.cases] for x in flights]
        bound = min(bound, prices @ room + sum(profit.max() for profit in profits))
        better = {(n, int(profit.argmax())) for n, profit in enumerate(profits)} - set(columns)
        if not better or bound + solved.fun <= CLOSE_ENOUGH * bound:
            break
        columns += sorted(better)

    # Rounding down: no flight takes more room, in any hour, than its mixture did.
    taken = [np.zeros(len(flight.cases)) for flight in flights]
    for (n, step), weight in mixture:
        taken[n] += weight * flights[n].ladder.load[step]
    steps = np.array([_last_within(x, load) for x, load in zip(flights, taken, strict=True)])
    if sum(len(x.ladder.caught) for x in flights) <= FEW_STEPS:
        steps = _exactly(flights, room)
    return _filled(flights, steps, room), float(bound)


def _up_to(flight: Flight, step: int) -> Flight:
    log_odds, load, caught = flight.ladder.log_odds, flight.ladder.load, flight.ladder.caught
    shorter = Ladder(log_odds[:step], load[: step + 1], caught[: step + 1], flight.ladder.floor)
    return flight._replace(ladder=shorter)


def _last_within(flight: Flight, room: Floats) -> int:
    return max(int((flight.ladder.load <= room * SLACK).all(axis=1).sum()) - 1, 0)


def _programme(
    flights: Sequence[Flight], columns: Sequence[tuple[int, int]], cases: int
) -> tuple[Floats, csc_array, csc_array]:
    """For each flight and step: its catch, its loads, and which flight it is."""
    caught = np.array([flights[n].ladder.caught[step] for n, step in columns])
    rows = [flights[n].cases for n, _ in columns]
    values = np.concatenate([flights[n].ladder.load[step] for n, step in columns])
    starts = np.cumsum([0, *map(len, rows)])
    loads = csc_array((values, np.concatenate(rows), starts), (cases, len(columns)))
    owners = [n for n, _ in columns], range(len(columns))
    return caught, loads, csc_array((np.ones(len(columns)), owners))


def _exactly(flights: Sequence[Flight], room: Floats) -> Ints:
    columns = [(n, k) for n, x in enumerate(flights) for k in range(len(x.ladder.caught))]
    caught, loads, one_each = _programme(flights, columns, len(room))
    limits = LinearConstraint(loads, ub=room * SLACK), LinearConstraint(one_each, 1, 1)
    options = {"mip_rel_gap": 0, "node_limit": 2000}
    solved = milp(-caught, constraints=limits, integrality=np.ones(len(caught)), options=options)
    return np.array([columns[chosen][1] for chosen in np.flatnonzero(solved.x > 0.5)])


def _filled(flights: Sequence[Flight], steps: Ints, room: Floats) -> Ints:
    """Gives what room is left to the flights whose next passengers are the riskiest.

    It also steps back any flight that the solver's tolerance let past the room.
    """
    used = np.zeros_like(room)
    for flight, step in zip(flights, steps, strict=True):
        used[flight.cases] += flight.ladder.load[step]
    waiting = [np.r_[x.ladder.log_odds, -np.inf][k] for x, k in zip(flights, steps, strict=True)]
    for n in np.argsort(waiting, kind="stable")[::-1]:
        load, cases = flights[n].ladder.load, flights[n].cases
        used[cases] -= load[steps[n]]
        steps[n] = _last_within(flights[n], room[cases] * SLACK - used[cases])
        used[cases] += load[steps[n]]
    return steps
