"""Every decision that the profile can make, so that the page only has to look one up.

There is a table for each flight, or for each level of the first characteristic where there are no
flights. It has a cell for each combination of the other levels at each age. The cell holds how many
of that flight's thresholds the risk is above, or past those, what decided instead.
"""

import base64
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.commands.rules.static_list import AGES, Grid
from rprof.errors import SettingsError
from rprof.io.times import WEEKDAYS
from rprof.io.volumes import Arrivals
from rprof.names import label
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP
from rprof.profiling.policy import ALWAYS
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import bars_of, score_columns
from rprof.profiling.shares import screened_share

MOST_CELLS, MOST_BYTES = 250_000_000, 3_500_000
MOST_RANKED = 20_000
BLOCK = 500_000  # cells, so that the work stays in the processor's cache


class Steps(NamedTuple):
    """One flight's thresholds, from the lowest up. Step 1 is above the lowest alone."""

    bars: Floats
    arrivals: list[tuple[int, int, int]]  # each planned one's weekday, hour and step
    otherwise: int  # the step for any other arrival
    planned: bool  # whether the roster set that one too


def rules_data(profile: Profile, arrivals: Arrivals | None) -> dict[str, Any]:
    grid = Grid([profile])
    ages = len(AGES) if any(c.kind == "numeric" for c in profile.characteristics) else 1
    if not grid.levels or grid.size * ages > MOST_CELLS:
        raise _cannot_list(grid)
    # Flights go first, since each has a sheet of its own.
    grid.levels = dict(sorted(grid.levels.items(), key=lambda item: item[0] != "flt"))
    grid.shape = [len(levels) for levels in grid.levels.values()]
    first, keys = next(iter(grid.levels.items()))
    steps = [_steps(profile, key if first == "flt" else None) for key in keys]
    overriding = 1 + max(len(own.bars) for own in steps)
    overrides = [("unseen", True, "This profile screens every code that it has not seen.")]
    overrides += [
        ("policy", row.action == ALWAYS, f"From {row.source}: {row}") for row in profile.policy.rows
    ]
    kind = np.min_scalar_type(overriding + len(overrides)).newbyteorder("<")
    tables = list(_tables(profile, grid, ages, steps, overriding, kind))
    packed = [base64.b64encode(zlib.compress(table.tobytes(), 3)).decode() for table in tables]
    if sum(map(len, packed)) > MOST_BYTES:
        raise _cannot_list(grid)
    turning = profile.policy.turning_days(profile.day)[1:]
    return {
        "profile": str(profile),
        "unit": pathway().unit,
        "terms": [
            {"name": x, "label": label(x), "levels": list(v)} for x, v in grid.levels.items()
        ],
        "ages": ages,
        "bytes": kind.itemsize,
        "tables": packed,
        "steps": [own._asdict() | {"bars": _percentages(own.bars)} for own in steps],
        "weekdays": [day.partition("-")[2] for day in WEEKDAYS],
        "byDay": any(own.arrivals for own in steps),
        "firstOverride": overriding,
        "overrides": overrides,
        "until": str(turning[0]) if turning else None,
        "per": "a day" if arrivals and arrivals.days else "in all",
        "ranked": _ranked(profile, grid, arrivals, tables, steps) if arrivals else [],
    }


def _cannot_list(grid: Grid) -> SettingsError:
    return SettingsError(
        f"A page cannot list this profile's {grid.size:,} combinations. Use rprof explain for one "
        f"{pathway().unit}, and rprof score for a list of them."
    )


def _percentages(bars: Floats) -> list[str]:
    return [f"{risk:.3%}" for risk in 1 / (1 + np.exp(-bars))]


def _steps(profile: Profile, flight: str | None) -> Steps:
    plan, every = profile.plan, bars_of(profile)
    own = [n for n, x in enumerate(plan.landings) if x.flt == flight] if plan else []
    if plan is None or not own or plan.per_flight:
        return Steps(every[own[:1] or [-1]], [], 1, bool(own))
    bars, places = np.unique(every[[*own, -1]], return_inverse=True)
    *numbers, otherwise = (places + 1).tolist()
    landings = (plan.landings[n] for n in own)
    arrivals = sorted((x.weekday, x.hour, n) for x, n in zip(landings, numbers, strict=True))
    return Steps(bars, arrivals, otherwise, False)


def _tables(
    profile: Profile, grid: Grid, ages: int, steps: list[Steps], overriding: int, kind: Any
) -> Iterator[Ints]:
    """With a row for each combination, and a column for each age."""
    each = grid.size // len(steps)
    together = max(BLOCK // (each * ages), 1)
    for start in range(0, len(steps), together):
        block = steps[start : start + together]
        combinations = np.arange(start * each, (start + len(block)) * each)
        columns = {"age": AGES[:ages, np.newaxis], **grid.columns(combinations)}
        scores = score_columns(profile, columns, len(combinations))
        log_odds = np.broadcast_to(scores.log_odds, (ages, len(combinations)))
        cells = np.zeros(log_odds.shape, kind)
        for number, own in enumerate(block):
            part = slice(number * each, (number + 1) * each)
            for bar in own.bars:
                cells[:, part] += log_odds[:, part] > bar
        instead = scores.policy_row + (overriding + 1)  # so an unseen code, with no row, is first
        np.copyto(cells, instead, casting="unsafe", where=scores.override != 0)
        yield from np.ascontiguousarray(cells.T).reshape(len(block), each, ages)


def _ranked(
    profile: Profile, grid: Grid, arrivals: Arrivals, tables: list[Ints], steps: list[Steps]
) -> list[list[float]]:
    """Each rule's combination, first and last age, cell and load, with the largest first."""
    scores = score_columns(profile, arrivals.columns, len(arrivals.total))
    screened = arrivals.total * screened_share(scores, arrivals)
    rows, ages = np.flatnonzero(screened), tables[0].shape[1]
    if not len(rows):
        return []
    age = np.minimum(arrivals.columns["age"][rows], ages - 1).astype(int) if ages > 1 else 0
    combination = grid.locate(arrivals)[rows]
    cells = np.concatenate([_merged(*own) for own in zip(tables, steps, strict=True)])
    begins = np.ones(cells.shape, bool)
    np.not_equal(cells[:, 1:], cells[:, :-1], out=begins[:, 1:])
    starts = np.append(np.flatnonzero(begins), cells.size)
    run = np.searchsorted(starts, combination * ages + age, side="right") - 1
    load = pd.Series(screened[rows]).groupby(run).sum()
    load = load[(load >= SMALLEST_GROUP) & (cells.ravel()[starts[load.index]] > 0)]
    load = load.nlargest(MOST_RANKED)
    first, last = starts[load.index], starts[load.index + 1] - 1
    columns = first // ages, first % ages, last % ages, cells.ravel()[first]
    loads = (load / (arrivals.days or 1)).round(3)
    return [list(row) for row in zip(*(x.tolist() for x in (*columns, loads)), strict=True)]


def _merged(table: Ints, steps: Steps) -> Ints:
    """Without the step that only an unplanned arrival uses, which would split a rule in two."""
    if not steps.arrivals or any(step == steps.otherwise for *_, step in steps.arrivals):
        return table
    return np.asarray(table - (table == steps.otherwise))
