"""How many are screened, of passengers who are counted by the month or with no date at all.

Under a plan the same cohort is screened on one day and not on another, so the answer is a share.
"""

from typing import Any

import numpy as np

from rprof.arrays import Floats, Ints
from rprof.io.volumes import Arrivals, MonthlyArrivals
from rprof.profiling.matching import When, flight_numbers, locate
from rprof.profiling.plan import Plan
from rprof.profiling.scoring import Scores, bars_of
from rprof.profiling.timetable import Timetable

NO_CHANGE = 1e-9  # two shares this close differ only by rounding


def screened_share(scores: Scores, arrivals: Arrivals | None = None) -> Floats:
    """The expected share of each row that is screened. Without a plan it is 0 or 1.

    A flight's passengers are spread over its arrivals in that month, where `arrivals` come with a
    schedule that has them, and otherwise as they were when the plan was made.
    """
    if (plan := scores.profile.plan) is None:
        return scores.screen.astype(float)
    bars = bars_of(scores.profile)
    share = _share_below(scores.log_odds, bars, *_as_planned(scores, plan))
    if isinstance(arrivals, MonthlyArrivals) and arrivals.schedule is not None:
        table = Timetable(arrivals, arrivals.schedule)
        slots = table.service_of_row, table.slot_service, table.slot_share
        scheduled = _share_below(scores.log_odds, bars[_landings(plan, table)], *slots)
        share = np.where(table.scheduled[table.service_of_row], scheduled, share)
    return np.where(scores.override == 0, share, scores.override > 0)


def threshold_met(scores: Scores) -> Floats:
    """For each row, the mean threshold of the arrivals on which its risk gets it screened."""
    single = np.full(len(scores.log_odds), scores.profile.threshold or 0.0)
    if (plan := scores.profile.plan) is None:
        return single
    spread = scores.log_odds, bars_of(scores.profile), *_as_planned(scores, plan)
    share = _share_below(*spread)
    summed = _share_below(*spread, np.append(plan.thresholds, single[:1]))
    return np.asarray(np.divide(summed, share, out=single, where=share > 0))


def screened_by_slot(scores: Scores, total: Floats, table: Timetable) -> Floats:
    """The same passengers, by the timetable's slots, on an average such weekday."""
    if (plan := scores.profile.plan) is None:
        return table.by_slot(table.by_service(total * scores.screen))
    bars, own = np.unique(bars_of(scores.profile)[_landings(plan, table)], return_inverse=True)
    cleared = np.searchsorted(bars, scores.log_odds)
    cleared = np.where(scores.override == 0, cleared, len(bars) * (scores.override > 0))
    within = table.by_service_up_to(total, len(bars) - cleared, len(bars))[::-1]
    return np.asarray(within[own, table.slot_service] * table.daily_share)


def _as_planned(scores: Scores, plan: Plan) -> tuple[Any, Ints, Floats]:
    """Each row's flight, and each bar's flight and weight. The last is for the unplanned."""
    others = len(plan.flights)
    shares = np.append([landing.share for landing in plan.landings], 1)
    owner = np.append([plan.flights[landing.flt] for landing in plan.landings], others)
    if scores.flights is None:  # the table has no flights, so any of them may be the one
        return np.zeros(1, np.intp), (owner == others).astype(np.intp), shares
    return flight_numbers(plan, scores.flights) % (others + 1), owner, shares


def _landings(plan: Plan, table: Timetable) -> Any:
    slots = table.slots
    when = When(slots["weekday"].to_numpy(), slots["hour"].to_numpy())
    return locate(plan, slots["flt"].astype("category").array, when)[0]


def _share_below(
    log_odds: Floats, bars: Floats, group: Any, owner: Ints, weight: Floats, value: Any = 1
) -> Floats:
    """For each row, the weighted share of its group's bars that it is above, each times `value`."""
    distinct, position = np.unique(bars, return_inverse=True)
    table = np.zeros((2, max(group.max(), owner.max(initial=0)) + 1, len(distinct) + 1))
    np.add.at(table[0], (owner, position + 1), weight * value)
    np.add.at(table[1], (owner, position + 1), weight)
    part, whole = table.cumsum(axis=2)
    part /= np.where(whole[:, -1:] > 0, whole[:, -1:], 1)
    return np.asarray(part[group, np.searchsorted(distinct, log_odds)])
