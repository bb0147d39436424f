"""How many units to sample on each pathway, for the least leakage from a budget (§4.2.3)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints
from rprof.commands.infestation.backtest import EQUAL, VOLUMES, backtest
from rprof.commands.infestation.consignments import read_consignments
from rprof.commands.infestation.filters import apply_filters
from rprof.commands.infestation.optimiser import Lots, Queue, alike, at
from rprof.commands.infestation.plan import (
    AS_EQUAL,
    AS_TODAY,
    NOT_ARRIVING,
    PLANNED,
    TODAY,
    Allocation,
)
from rprof.commands.infestation.pooling import pool
from rprof.commands.infestation.result import WITHOUT_COUNTS
from rprof.commands.infestation.settings import USUAL_UNITS, AllocationSettings, InfestationSettings
from rprof.commands.infestation.trade import Trade, lots_of, read_trade
from rprof.errors import SettingsError, listed
from rprof.io.reading import Source
from rprof.settings.checked import refuse_unknown
from rprof.settings.reading import takes_reading_settings

POINTS = 60  # on the curve of leakage against budget


@takes_reading_settings
def allocate(consignments: Source, arrivals: Source | None = None, **settings: Any) -> Allocation:
    """Share a budget of inspected units among pathways. A table is a DataFrame or a Path.

    The settings are the options of `rprof infestation allocate`, with underscores:

        allocate(table, mean_sample=150, backtest=True)
        allocate(table, arrivals, budget=500_000, weight={"Rosa": 3}, fixed={"Citrus": 600})
    """
    refuse_unknown(settings, [*InfestationSettings.names(), *AllocationSettings.names()])
    reading = InfestationSettings.take(settings)
    return allocate_records(consignments, arrivals, reading, AllocationSettings.of(settings))


def allocate_records(
    consignments: Source,
    arrivals: Source | None,
    reading: InfestationSettings,
    settings: AllocationSettings,
    progress: Callable[[str], None] = lambda _: None,
) -> Allocation:
    if not (settings.budget or settings.mean_sample):
        raise SettingsError("Give the units to share out, as --mean-sample 150 or as a --budget.")
    if settings.by_size and arrivals is None and not settings.units:
        raise SettingsError("--by-size needs consignments' sizes. Give --units or --arrivals.")
    records = read_consignments(consignments, reading, settings.units)
    samples, dropped = apply_filters(records, reading)
    trade = read_trade(records, samples, arrivals, settings)
    lots, _ = lots_of(trade.arrivals, trade.pathways, by_size=settings.by_size)
    budget = _budget(lots, settings)

    progress("Pooling the pathways, and sharing out the units")
    pooled = pool(trade.samples, trade.pathways["group"], reading.expected_sigma)
    rates = pooled.leak_rates(lots.sizes)
    leaks = lots.leaks(rates)
    queue, blind = Queue(lots, leaks), Queue(lots, lots.leaks(alike(rates)))
    sizes = queue.sizes(budget, use_remainder=not settings.by_size)
    equal, today = lots.equal(budget), _todays_sizes(trade, lots)
    leaks_today = pooled.leak_rate_of(lots.pathway, today) * (lots.units - today)

    def outcome(chosen: Ints | Floats) -> tuple[float, float]:
        return lots.cost(chosen), lots.harm(at(leaks, chosen))

    outcomes = {
        PLANNED: outcome(sizes),
        EQUAL: outcome(equal),
        VOLUMES: outcome(blind.sizes(budget, use_remainder=not settings.by_size)),
        TODAY: (lots.cost(today), lots.harm(leaks_today)),
    }
    for name, other in ((AS_EQUAL, EQUAL), (AS_TODAY, TODAY)):
        if (enough := queue.budget_for(outcomes[other][1], leaks)) is not None:
            outcomes[name] = outcome(queue.sizes(enough))
    arriving = lots.consignments.sum()
    totals = pd.DataFrame(outcomes, ["units", "leaked"]).T.rename_axis("plan").reset_index()
    totals.insert(2, "mean_sample", totals["units"] / arriving)
    totals["ratio"] = totals["leaked"] / outcomes[EQUAL][1]

    # Closest together near the floors, where the curve bends most.
    budgets = np.linspace(lots.cost(lots.least) ** 0.5, lots.cost(lots.most) ** 0.5, POINTS) ** 2
    frontier = pd.DataFrame({"units": budgets, "mean_sample": budgets / arriving})
    frontier["leaked"] = [outcome(queue.sizes(units))[1] for units in budgets]
    frontier["leaked_if_uniform"] = [outcome(lots.equal(units))[1] for units in budgets]
    frontier["leaked_if_volumes"] = [outcome(blind.sizes(units))[1] for units in budgets]

    own = trade.pathways.join(pooled.table).iloc[lots.pathway].reset_index(drop=True)
    table = pd.DataFrame(
        {
            "pathway": own["pathway"],
            **lots.table.filter(["units_from"]),
            "consignments": lots.consignments,
            "sample_size": sizes,
            "leaked": lots.consignments * at(leaks, sizes),
            "leaked_if_uniform": lots.consignments * at(leaks, equal),
            "sample_if_uniform": equal,
            "leaked_today": lots.consignments * leaks_today,
            "sample_today": today,
            "limit": _limits(lots, own, sizes),
            "units": lots.units,
            **own[["weight", "group", "records", "p_shrunk", "p_shrunk_lower", "p_shrunk_upper"]],
        }
    )
    if not settings.by_size:
        table = table.sort_values(["sample_size", "leaked"], ascending=False, ignore_index=True)
    tested = None
    if settings.backtest:
        tested = backtest(trade, budget / arriving, reading.expected_sigma, settings, progress)
    notes = _notes(trade, lots, budget, from_records=arrivals is None)
    absent = trade.pathways.drop(index=lots.pathway.tolist()).rename(
        columns={"records": "consignments"}
    )
    absent = absent[["pathway", "consignments"]].assign(reason=NOT_ARRIVING)
    left_out = pd.concat([dropped.drop(columns="failed"), absent], ignore_index=True)
    return Allocation(
        table, totals, frontier, tested, left_out, notes, records.columns, reading, settings
    )


def _budget(lots: Lots, settings: AllocationSettings) -> float:
    arriving, least = lots.consignments.sum(), lots.cost(lots.least)
    budget = settings.budget or (settings.mean_sample or 0) * arriving
    if budget * (1 + 1e-12) < least:
        fixed = " and the fixed samples" if settings.fixed else ""
        raise SettingsError(
            f"{budget:,.0f} units are too few for a floor of {settings.floor:,}{fixed}. The least "
            f"that would do is --budget {math.ceil(least)}, or --mean-sample "
            f"{math.ceil(round(100 * least / arriving, 6)) / 100:g}."
        )
    return float(budget)


def _todays_sizes(trade: Trade, lots: Lots) -> Floats:
    """Each pathway's mean sample in the records. A new one gets the middle one of those."""
    samples = trade.samples
    units = (samples["sampled"] * samples["consignments"]).groupby(samples["pathway"]).sum()
    usual = units / trade.pathways["records"]
    return np.asarray(np.minimum(usual.fillna(usual.median()).to_numpy()[lots.pathway], lots.units))


def _limits(lots: Lots, pathways: pd.DataFrame, sizes: Ints) -> list[str]:
    """What holds each sample where it is, if anything does."""
    reasons = {
        "fixed": pathways["fixed"],
        "whole consignment": sizes + 1 > lots.units,
        "ceiling": sizes == lots.most,
        "floor": sizes == lots.least,
    }
    return list(np.select(list(reasons.values()), list(reasons), ""))


def _notes(trade: Trade, lots: Lots, budget: float, *, from_records: bool) -> list[str]:
    """What the plan assumes, and whatever it leaves out."""
    pathways, samples = trade.pathways, trade.samples
    arriving = pathways.index.isin(lots.pathway)
    unsized = samples["units"].isna().groupby(samples["pathway"]).all()
    notes = []
    if from_records and unsized.all():
        notes.append(
            f"Consignments are taken to come as often as in the records, with {USUAL_UNITS:,} "
            "units each. Sizes matter greatly: give them with --units or --arrivals."
        )
    elif from_records:
        notes.append("Consignments are taken to come as often, and as large, as in the records.")
    named: dict[str, Any] = {
        f"No sizes are recorded, so {USUAL_UNITS:,} units each are assumed": (
            unsized.reindex(pathways.index, fill_value=False) & from_records & (not unsized.all())
        ),
        "No records, so planned as pathways of the usual kind": pathways["records"] == 0,
        "Not among the arrivals, so left out of the plan": ~arriving,
    }
    notes += [f"{text}: {listed(pathways['pathway'][x])}." for text, x in named.items() if x.any()]
    if not samples["infested"].any():
        notes.append(WITHOUT_COUNTS)
    if (spare := budget - lots.cost(lots.most)) >= 1:
        notes.append(
            f"Every sample is at its limit, with {spare:,.0f} units unspent. Raise --ceiling."
        )
    return notes
