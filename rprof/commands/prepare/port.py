"""Join one port's passengers, finds and surveys into the tables that the other commands read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Ints, Mask, SmallInts
from rprof.commands.prepare.harmonise import PEOPLE
from rprof.commands.prepare.ledger import LOAD_ONLY, WATCH_ONLY, Extract, Fate
from rprof.commands.prepare.routes import (
    ROUTE_COLUMNS,
    find_route_changes,
    route_report,
    separate_old_routes,
)
from rprof.commands.prepare.scope import PortScope
from rprof.commands.prepare.settings import PrepareSettings
from rprof.io.channels import EXIT, OTHER
from rprof.io.cohorts import with_sums
from rprof.io.grouping import combinations
from rprof.io.schedules import schedule_table
from rprof.months import month_name, year_and_month
from rprof.names import COUNTS
from rprof.pathway import AIR, pathway

AS_IN_TABLE_3_2 = {"Flt": "flt", "Citizenship": "origin", "Age": "age", "Gender": "gender"}
SURVEY_COUNTS = ["svy", "svylkg", "svyscrn", "lkgscrn", "svyexit", "lkgexit"]


@dataclass(frozen=True, repr=False)
class PreparedPort:
    """One port's input_data folder. A table is None where its window or extract was not given."""

    port: str
    periods: dict[str, Any]
    train_data: pd.DataFrame
    test_data: pd.DataFrame | None
    channel_volumes: pd.DataFrame
    vol_data: pd.DataFrame
    schedule: pd.DataFrame | None
    train_survey: pd.DataFrame
    test_survey: pd.DataFrame | None
    monthly_survey: pd.DataFrame
    monthly_data: pd.DataFrame
    monthly_channels: pd.DataFrame
    test_monthly: pd.DataFrame | None
    test_by_channel: pd.DataFrame | None
    route_changes: pd.DataFrame

    def __repr__(self) -> str:
        return f"<PreparedPort {self.port}: {len(self.train_data):,} training cohorts>"


class CohortMonths:
    """The port's counts, with a row for each cohort and month, sorted in that order."""

    def __init__(
        self, frames: dict[str, pd.DataFrame], characteristics: list[str], months: dict[str, Mask]
    ) -> None:
        stacked = pd.concat(
            [frames[name][[*characteristics, "month"]] for name in PEOPLE], ignore_index=True
        )
        numbers, examples = combinations(_codes(stacked), len(stacked))
        ends = np.cumsum([len(frames[name]) for name in PEOPLE])[:-1]
        self.row_of = dict(zip(PEOPLE, np.split(numbers, ends), strict=True))
        self.keys = _rows(stacked[characteristics], examples)
        self.month = stacked["month"].to_numpy()[examples]
        self.within = {window: chosen[self.month] for window, chosen in months.items()}
        first = np.zeros(len(examples), dtype=bool)
        first[:1] = True
        for codes in _codes(self.keys):
            first[1:] |= codes[1:] != codes[:-1]
        self.starts = np.flatnonzero(first)  # of each cohort
        self.total = np.zeros(len(examples), np.int32)
        volumes = frames["volumes"]["passengers"].to_numpy(np.int32)
        np.add.at(self.total, self.row_of["volumes"], volumes)
        self.passengers = {
            window: np.add.reduceat(self.total * rows, self.starts, dtype=np.intp)
            for window, rows in self.within.items()
        }
        # The other counts are nearly all 0, so each is held as the row of each passenger counted.
        self.counted: dict[str, Ints] = {}

    def cohort_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def having(self, *names: str) -> Mask:
        rows = np.zeros(len(self.total), dtype=bool)
        for name in names:
            rows[self.counted[name]] = True
        return rows

    def window_table(self, window: str) -> pd.DataFrame:
        within = self.within[window]
        counts = _counts(self.passengers[window], self._counted_in(within), self.cohort_of)
        cohorts = _rows(self.keys, self.starts).assign(**counts)
        return _rows(cohorts, counts["total"] + counts["svy"] > 0)

    def monthly_table(self, rows: Mask) -> pd.DataFrame:
        year, month = year_and_month(self.month[rows])
        counts = _counts(
            self.total[rows], self._counted_in(rows), np.flatnonzero(rows).searchsorted
        )
        columns = {"year": year, "month": month, **_rows(self.keys, rows), **counts}
        return pd.DataFrame(columns, copy=False)

    def _counted_in(self, wanted: Mask) -> dict[str, Ints]:
        return {name: np.sort(rows[wanted[rows]]) for name, rows in self.counted.items()}


def _counts(
    total: SmallInts, counted: dict[str, Ints], place: Callable[[Ints], Ints]
) -> dict[str, Any]:
    """A table's counts, given the `place` in it of each row of CohortMonths."""
    counts = {name: total if name == "total" else np.zeros_like(total) for name in COUNTS}
    for name, rows in counted.items():
        np.add.at(counts[name], place(rows), total.dtype.type(1))
    return with_sums(counts)


def prepare_port(
    extracts: dict[str, Extract], scope: PortScope, settings: PrepareSettings
) -> PreparedPort:
    frames = {
        name: _rows(extract.frame.drop(columns="port"), scope.rows[name])
        for name, extract in extracts.items()
    }
    carried, changes = settings.carried, pd.DataFrame(columns=ROUTE_COLUMNS)
    if scope.flown is not None:
        changes = find_route_changes(_rows(extracts["schedules"].frame, scope.flown))
        for name in (*PEOPLE, "schedules") if settings.old_routes == "separate" else ():
            frames[name] = separate_old_routes(frames[name], changes)

    table = CohortMonths(frames, [*pathway().kinds, *carried], scope.months)
    matched = _match(table, extracts, scope, frames["survey"], settings)
    in_windows = np.logical_or.reduce(list(table.within.values()))
    if not in_windows.all():
        for name, fate in (("volumes", LOAD_ONLY), ("survey", WATCH_ONLY)):
            extracts[name].settle(scope.rows[name][~in_windows[table.row_of[name]]], fate)

    surveyed = table.having("svyscrn", "svyexit")
    anything = surveyed | (table.total > 0) | table.having("szrscrn")
    data = {window: table.window_table(window) for window in scope.windows}
    surveys = {
        window: _survey_table(table.monthly_table(surveyed & within))
        for window, within in table.within.items()
    }
    first = min(int(scope.load.argmax()), *(window.first for window in scope.windows.values()))
    channels, tested = frames["channels"], table.within.get("test")
    by_channel = None
    if tested is not None and all(
        "Channel" in checker.table.cells for checker in extracts["interceptions"].checkers
    ):
        by_channel = _by_channel(table, frames, matched, tested)
    return PreparedPort(
        port=scope.port,
        periods=_periods(scope, settings),
        train_data=data["train"],
        test_data=data.get("test"),
        channel_volumes=_channel_table(channels[scope.months["train"][channels["month"]]], scope),
        vol_data=_volume_table(table, scope, carried),
        schedule=schedule_table(frames["schedules"], scope.port) if "schedules" in frames else None,
        train_survey=surveys["train"],
        test_survey=surveys.get("test"),
        monthly_survey=_survey_table(
            table.monthly_table(surveyed & (table.month <= scope.complete))
        ),
        monthly_data=table.monthly_table(in_windows & anything),
        monthly_channels=_channel_table(channels, scope),
        test_monthly=None if tested is None else table.monthly_table(tested & anything),
        test_by_channel=by_channel,
        route_changes=route_report(changes, first, separated=settings.old_routes == "separate"),
    )


def _match(
    table: CohortMonths,
    extracts: dict[str, Extract],
    scope: PortScope,
    survey: pd.DataFrame,
    settings: PrepareSettings,
) -> Mask:
    """Add the finds and surveys, and say which finds were kept.

    Each is matched to its cohort's passengers in its own window.
    """
    finds, surveys = table.row_of["interceptions"], table.row_of["survey"]
    kept = np.ones(len(finds), dtype=bool)
    for window, months in table.within.items():
        passengers = table.passengers[window]

        these = np.flatnonzero(months[finds])
        cohorts = table.cohort_of(finds[these])
        earlier_finds = pd.Series(cohorts).groupby(cohorts).cumcount().to_numpy()
        for reason, bad in (
            (f"no {pathway().unit} matches this find", passengers[cohorts] == 0),
            (
                f"more finds than {pathway().units} in the cohort",
                earlier_finds >= passengers[cohorts],
            ),
        ):
            kept[these[bad]] = False
            rows = scope.rows["interceptions"][these[bad]]
            extracts["interceptions"].settle(rows, Fate("rejected", reason, fault=True))

        # A survey is evidence by itself, so it stays, in a cohort with a total of 0.
        alone = months[surveys] & (passengers[table.cohort_of(surveys)] == 0)
        extracts["survey"].settle(
            scope.rows["survey"][alone], Fate("used", f"no {pathway().unit} matches")
        )

    table.counted["szrscrn"] = finds[kept]
    exits = [EXIT, OTHER] if settings.other_channel == "exit" else [EXIT]
    exited, found = survey["channel"].isin(exits).to_numpy(), survey["found"].to_numpy()
    for side, rows in (("scrn", ~exited), ("exit", exited)):
        table.counted[f"svy{side}"] = surveys[rows]
        table.counted[f"lkg{side}"] = surveys[rows & (found == 1)]
    return kept


def _by_channel(
    table: CohortMonths, frames: dict[str, pd.DataFrame], matched: Mask, wanted: Mask
) -> pd.DataFrame:
    """Each screening channel's finds and surveys, for the cohorts and months that have any."""
    finds, survey = frames["interceptions"], frames["survey"]
    people = pd.concat(
        [
            finds[["channel"]].assign(row=table.row_of["interceptions"], szrscrn=1)[matched],
            survey[["channel"]].assign(
                row=table.row_of["survey"], svyscrn=1, lkgscrn=survey["found"].astype(int)
            ),
        ]
    )
    people = people[wanted[people["row"]] & (people["channel"] < EXIT)]
    sums = people.groupby(["row", "channel"], as_index=False).sum().astype(int)
    rows = sums.pop("row").to_numpy()
    year, month = year_and_month(table.month[rows])
    sums["channel"] = np.array(pathway().channels)[sums["channel"]]
    return pd.DataFrame({"year": year, "month": month, **_rows(table.keys, rows), **sums})


def _codes(frame: pd.DataFrame) -> list[Any]:
    return [
        column.array.codes if isinstance(column.array, pd.Categorical) else column.to_numpy()
        for _, column in frame.items()
    ]


def _rows(frame: pd.DataFrame, rows: SmallInts | Mask) -> pd.DataFrame:
    return pd.DataFrame({name: column.array[rows] for name, column in frame.items()}, copy=False)


def _survey_table(monthly: pd.DataFrame) -> pd.DataFrame:
    return monthly.groupby(["year", "month", *pathway().watched])[SURVEY_COUNTS].sum().reset_index()


def _volume_table(table: CohortMonths, scope: PortScope, carried: list[str]) -> pd.DataFrame:
    rows = scope.load[table.month] & (table.total > 0)
    keys = _rows(table.keys, rows)
    year, month = year_and_month(table.month[rows])
    names = AS_IN_TABLE_3_2 if pathway() == AIR else {name: name for name in pathway().kinds}
    columns = {theirs: keys[ours] for theirs, ours in names.items()} | {x: keys[x] for x in carried}
    port = pd.Categorical.from_codes(np.zeros(len(keys), np.int8), pd.Index([scope.port]))
    return pd.DataFrame(
        {"Yr": year, "Mth": month, "Port": port, **columns, "Total": table.total[rows]},
        copy=False,
    )


def _channel_table(channels: pd.DataFrame, scope: PortScope) -> pd.DataFrame:
    sums = (
        channels.astype({"passengers": int})
        .groupby(["month", "channel"], as_index=False)["passengers"]
        .sum()
    )
    year, month = year_and_month(sums["month"])
    names = np.array(pathway().channels)[sums["channel"].to_numpy(dtype=int)]
    place = "Airport" if pathway().has_flights else "Port"
    columns = {"Month": month, "Year": year, place: scope.port, "Volume": sums["passengers"]}
    return pd.DataFrame(columns | {"Channel": names})


def _periods(scope: PortScope, settings: PrepareSettings) -> dict[str, Any]:
    """The years count only the usable months, so that a gap does not inflate the capacity."""
    spans = {
        name: {
            "first": month_name(window.first),
            "last": month_name(window.last),
            "years": int(scope.months[name].sum()) / 12,
            "set_aside": [month_name(x) for x in window.months if not scope.months[name][x]],
        }
        for name, window in scope.windows.items()
    }
    return {
        "format": "rprof periods",
        "format_version": 1,
        "port": scope.port,
        "pathway": settings.pathway,
        "other_channel": settings.other_channel,
        "ages": list(settings.age_range),
        "latest_complete": month_name(scope.complete),
        "test": None,
    } | spans
