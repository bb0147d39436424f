"""The screening load at each rate (chapter 5), and the rate that suits a capacity or a goal."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.cutoff.settings import CutoffSettings
from rprof.commands.cutoff.summary import summarise_load
from rprof.errors import SettingsError, listed
from rprof.io.airports import countries_of
from rprof.io.volumes import Arrivals, MonthlyArrivals
from rprof.months import month_runs
from rprof.profiling.plan import HOURS
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import Scores, score_columns
from rprof.profiling.season import require_scheduled
from rprof.profiling.shares import screened_by_slot, screened_share
from rprof.profiling.threshold import Ranking
from rprof.profiling.timetable import Timetable
from rprof.settings.generate import Settings


class ListLoad(NamedTuple):
    """Who is on the list as it stands, in tables like those for each rate."""

    totals: pd.DataFrame  # one row
    screening_load: pd.DataFrame
    flight_load: pd.DataFrame


@dataclass(frozen=True, repr=False)
class ScreeningLoad:
    cutoffs: pd.DataFrame  # one row for each screening rate
    screening_load: pd.DataFrame
    flight_load: pd.DataFrame
    capture_curve: pd.DataFrame
    unscheduled: pd.DataFrame
    notes: tuple[str, ...]
    profile: Profile
    listed: ListLoad | None  # under the profile's own threshold and plan, if it has one
    new_flights: pd.DataFrame = field(default_factory=pd.DataFrame)  # that were estimated

    def __repr__(self) -> str:
        return f"<ScreeningLoad at {len(self.cutoffs)} rates>"

    def summary(self) -> str:
        """The load at each rate, as the command prints it."""
        notes = list(self.notes)
        if plan := self.profile.plan:
            notes.append(f"The list follows a roster's plan, {plan}. The other rates do not.")
        totals = self.listed and self.listed.totals
        return summarise_load(totals, self.cutoffs, self.flight_load, notes)


def plan_load(
    profile: Profile,
    arrivals: MonthlyArrivals,
    schedule: pd.DataFrame,
    settings: CutoffSettings,
    countries: dict[str, str],
    training: Callable[[], Arrivals | None] = lambda: None,
    *,
    skip_unfit: bool = False,
) -> ScreeningLoad:
    """`training` is asked for only after a search, to put its answer in `generate`'s terms.

    `skip_unfit` passes over a rate too low to screen anyone, where that would be an error.
    """
    total, timetable = arrivals.total, Timetable(arrivals, schedule)
    require_scheduled(timetable, arrivals)
    scores = score_columns(profile, arrivals.columns, len(total))
    ranking, expected = scores.ranking(total), total * scores.risk
    capture, share = ranking.share_above(expected), ranking.passengers / total.sum()

    def busiest_at(cut: int) -> float:
        screened = timetable.by_slot(timetable.by_service(total * ranking.screen(cut)))
        return float(timetable.cells(screened).max())

    rates = [x for x in settings.screen_rate if not skip_unfit or x * (1 + 1e-12) >= share[0]]
    chosen = [
        ("screen_rate", x, ranking.fitting(Settings(screen_rate=x)))
        for x in rates or [1] * skip_unfit
    ]
    if limit := settings.capacity_per_hour:
        cut = _highest_that_fits(busiest_at, limit, len(share))
        chosen.append(("capacity_per_hour", share[cut], cut))
    if settings.capture:
        if (cut := int(np.searchsorted(capture, settings.capture * (1 - 1e-12)))) == len(capture):
            raise SettingsError(
                f"At most {capture[-1]:.1%} can be captured: the rest are never screened."
            )
        chosen.append(("capture", share[cut], cut))
    searched = len(chosen) > len(settings.screen_rate)
    trained = _training_ranking(profile, training()) if searched else None

    everyone = timetable.by_service(total)
    landing = timetable.by_slot(everyone)

    def totals(heat_map: pd.DataFrame, screened: Floats, caught: Any) -> dict[str, Any]:
        busiest = heat_map.loc[heat_map["screened"].idxmax()]
        return {
            "screened_share": screened.sum() / total.sum(),
            "screened_per_day": screened.sum() / arrivals.days,
            "expected_capture": caught,
            **{f"busiest_{name}": busiest[name] for name in ("weekday", "hour", "screened")},
            "passengers": int(total.sum()),
            "unscheduled_passengers": int(everyone[~timetable.scheduled].sum()),
            "unscheduled_screened": int(screened[~timetable.scheduled].sum()),
        }

    cutoffs, maps, flights = [], {}, {}
    flights_at = _flight_tables(timetable, landing)
    cuts = np.unique([cut for *_, cut in chosen])
    within = timetable.by_service_up_to(total, ranking.first_to_take(cuts), len(cuts))
    for goal, rate, cut in chosen:
        screened = within[np.searchsorted(cuts, cut)]
        by_slot = timetable.by_slot(screened)
        maps[rate] = _heat_map(timetable, rate, landing, by_slot)
        flights[rate] = flights_at(rate, by_slot)
        cutoffs.append(
            {
                "screen_rate": rate,
                "chosen_by": goal,
                "threshold": ranking.threshold(cut),
                **totals(maps[rate], screened, capture[cut]),
                "generate_screen_rate": _rate_for_generate(goal, rate, ranking, cut, trained),
                "made_by": "rprof",
                "profile": profile.id,
            }
        )

    names = countries_of(timetable.slots["airport"].astype("str").fillna("").unique(), countries)

    def with_countries(table: pd.DataFrame) -> pd.DataFrame:
        table.insert(5, "origin_country", table["origin_airport"].map(names))
        return table

    own = None
    if profile.threshold is not None:
        screen = screened_share(scores, replace(arrivals, schedule=schedule))
        screened = timetable.by_service(total * screen)
        by_slot = screened_by_slot(scores, total, timetable)
        rate = screened.sum() / total.sum()
        heat_map = _heat_map(timetable, rate, landing, by_slot)
        row = totals(heat_map, screened, expected @ screen / expected.sum())
        own = ListLoad(
            pd.DataFrame([{"threshold": profile.threshold, **row, "profile": profile.id}]),
            heat_map,
            with_countries(flights_at(rate, by_slot)),
        )
    flight_load = with_countries(pd.concat(flights.values(), ignore_index=True))
    grid = np.linspace(0, 1, 201)
    curve = np.interp(grid, np.r_[0, share], np.r_[0, capture])
    unscheduled = _unscheduled(arrivals, timetable)
    notes = _notes(arrivals, timetable, scores, unscheduled, searched and trained is None)
    return ScreeningLoad(
        pd.DataFrame(cutoffs).sort_values("screen_rate", ignore_index=True),
        pd.concat([maps[rate] for rate in sorted(maps)], ignore_index=True),
        flight_load,
        pd.DataFrame({"screen_rate": grid, "expected_capture": curve}),
        unscheduled,
        tuple(notes),
        profile,
        own,
    )


def _training_ranking(profile: Profile, data: Arrivals | None) -> Ranking | None:
    if data is None:
        return None
    return score_columns(profile, data.columns, len(data.total)).ranking(data.total)


def _highest_that_fits(busiest: Callable[[int], float], limit: float, cuts: int) -> int:
    fitting = bisect_left(range(cuts), True, key=lambda cut: busiest(cut) > limit * (1 + 1e-12))
    if not fitting:
        raise SettingsError(
            f"Nobody can be screened within {limit:g} an hour: the highest risk alone brings "
            f"{busiest(0):.3g} in its busiest hour."
        )
    return fitting - 1


def _rate_for_generate(
    goal: str, rate: float, ranking: Ranking, cut: int, trained: Ranking | None
) -> float:
    """`generate` cuts the training data, where the same threshold takes a different share."""
    if goal == "screen_rate":
        return np.nan
    if trained is None:
        return ranking.shortest_rate(cut)
    # Err on the side that keeps the promise: within the capacity, or up to the capture.
    first_out, last_in = ranking.bounds(cut)
    thresholds = np.mean(trained.bounds(np.arange(len(trained.ends))), axis=0)
    if goal == "capacity_per_hour":
        return trained.shortest_rate(max(int((thresholds >= first_out).sum()) - 1, 0))
    return trained.shortest_rate(int((thresholds >= last_in).sum()))


def _heat_map(
    timetable: Timetable, rate: float, everyone: Floats, screened: Floats
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "screen_rate": rate,
            "weekday": np.repeat(timetable.columns, HOURS),
            "hour": np.tile(np.arange(HOURS), len(timetable.columns)),
            "passengers": timetable.cells(everyone).ravel(),
            "screened": timetable.cells(screened).ravel(),
        }
    )


def _flight_tables(
    timetable: Timetable, everyone: Floats
) -> Callable[[float, Floats], pd.DataFrame]:
    """Table 5.1 at any rate, with the heaviest load first. The slots are grouped only once."""
    slots, flown = timetable.slots, everyone > 0
    table = pd.DataFrame(
        {
            "weekday": np.array(timetable.columns)[slots["column"]],
            "hour": slots["hour"],
            "flt": slots["flt"].astype("str"),
            "origin_airport": slots["airport"].astype("str").fillna(""),
            "passengers": everyone,
        }
    )
    groups = table[flown].groupby(list(table)[:4], as_index=False)
    arrivals, group = groups.sum(), groups.ngroup().to_numpy()

    def at(rate: float, screened: Floats) -> pd.DataFrame:
        sums = arrivals.assign(screened=pd.Series(screened[flown]).groupby(group).sum())
        sums.insert(0, "screen_rate", rate)
        sums["screened_share"] = sums["screened"] / sums["passengers"]
        return sums.sort_values("screened", ascending=False, kind="stable")

    return at


def _unscheduled(arrivals: MonthlyArrivals, timetable: Timetable) -> pd.DataFrame:
    missed = (timetable.by_service(arrivals.total) * ~timetable.scheduled).reshape(
        -1, len(arrivals.months)
    )
    flights = arrivals.columns["flt"].categories
    rows = [
        (flights[i], int(missed[i].sum()), month_runs(np.array(arrivals.months)[missed[i] > 0]))
        for i in np.flatnonzero(missed.any(axis=1))
    ]
    table = pd.DataFrame(rows, columns=["flt", "passengers", "months"])
    return table.sort_values("passengers", ascending=False, kind="stable", ignore_index=True)


def _notes(
    arrivals: MonthlyArrivals,
    timetable: Timetable,
    scores: Scores,
    unscheduled: pd.DataFrame,
    untrained: bool,
) -> list[str]:
    def some(count: float) -> str:
        return f"{count:,.0f} passengers ({count / arrivals.total.sum():.2%})"

    notes = [
        f"The load is for {arrivals.total.sum():,.0f} passengers in {month_runs(arrivals.months)}."
    ]
    if len(unscheduled):
        notes.append(
            f"{some(unscheduled['passengers'].sum())} came on flights that the schedule lacks "
            f"in that month: {listed(unscheduled['flt'], 3)}. They count toward each "
            "rate, but are in no heat map. See unscheduled_flights.csv."
        )
    if not timetable.has_weekdays:
        notes.append(
            "The schedule has no weekday, date or days of operation, so there is one average day."
        )
    elif count := timetable.rows_without_weekday:
        notes.append(f"{count:,} rows of the schedule have no weekday, and are taken as daily.")
    for name, part in scores.parts.items():
        if count := int(arrivals.total[part.state > 0].sum()):
            notes.append(f"{some(count)} have a {name} that the profile has not seen.")
    if untrained:
        notes.append(
            "With no training data here, the setting for generate assumes the same passengers."
        )
    return notes
