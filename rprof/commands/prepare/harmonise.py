"""Reading the five extracts (the report's Tables 3.2 to 3.9) into the same names and codes."""

import filecmp
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from rprof.commands.prepare.ledger import Extract
from rprof.commands.prepare.settings import PrepareSettings
from rprof.errors import InputError
from rprof.io.channels import read_channels
from rprof.io.checks import Checker
from rprof.io.codes import canonical
from rprof.io.cohorts import read_flights
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.reading import Source, load
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.names import ALIASES, RESERVED, header_key

PASSENGER = ("port", "flt", "origin", "gender", "age")
OPTIONAL = (*DATE_COLUMNS, "carrier")
NAMES = ALIASES | {
    "Total": ("Passengers", "Movements"),
    "NC": ("Non-compliant", "Non-compliance"),
    "Risk": ("Risk level", "Risk category"),
    "Declaration": ("Declared", "Declaration status", "Declaration type"),
}
LAYOUTS = {
    "volumes": Layout([*PASSENGER, "Total"], OPTIONAL, NAMES),
    "channels": Layout(["port", "Channel", "Volume"], DATE_COLUMNS, NAMES),
    "interceptions": Layout(PASSENGER, [*OPTIONAL, "Channel", "Risk", "Declaration"], NAMES),
    "survey": Layout([*PASSENGER, "Channel", "NC"], OPTIONAL, NAMES),
    "schedules": replace(SCHEDULE_LAYOUT, required=["port", *SCHEDULE_LAYOUT.required]),
}
YES_NO = {"1": 1, "TRUE": 1, "YES": 1, "Y": 1, "0": 0, "FALSE": 0, "NO": 0, "N": 0}
HIGH_RISK = {"highrisk": 1, "high": 1, "risk": 0, "lowrisk": 0, "low": 0}
UNDECLARED = {"undeclared": 1, "declaredprompted": 1, "declaredwhenprompted": 1, "prompted": 1}
UNDECLARED |= {"declared": 0}
BLANK = "(BLANK)"


def read_extracts(
    sources: Mapping[str, Sequence[Source]],
    settings: PrepareSettings,
    progress: Callable[[str], None],
) -> tuple[dict[str, Extract], list[str]]:
    """The extracts, and the extra characteristics that they carry."""
    automatic = tuple(settings.carry) == ("auto",)
    carried = [name for name in settings.carry if name not in ("auto", "none")]

    def tables_of(name: str, layout: Layout) -> list[RawTable]:
        _refuse_repeats(name, sources[name])
        tables = []
        for number, source in enumerate(sources[name], 1):
            label = name if len(sources[name]) == 1 else f"{name} {number}"
            progress(f"Reading {source if isinstance(source, Path) else label}")
            tables.append(load(source, layout, label))
        return tables

    def with_carried(name: str) -> Layout:
        return replace(LAYOUTS[name], required=[*LAYOUTS[name].required, *carried])

    people = ("interceptions", "survey")
    tables = {name: tables_of(name, with_carried(name)) for name in people}
    shared = (
        _shared_columns([table for name in people for table in tables[name]]) if automatic else []
    )
    volumes = with_carried("volumes")
    tables["volumes"] = tables_of("volumes", replace(volumes, optional=[*OPTIONAL, *shared]))
    if found := [name for name in shared if all(name in t.cells for t in tables["volumes"])]:
        carried = found
        tables |= {name: tables_of(name, with_carried(name)) for name in people}
    for name in sources.keys() - tables.keys():
        tables[name] = tables_of(name, LAYOUTS[name])

    progress("Harmonising the codes")
    extracts = {name: _extract(name, tables[name], carried, settings) for name in sources}
    _share_levels(list(extracts.values()), ["port", "flt", "origin", "gender", *carried])
    return extracts, carried


def _shared_columns(tables: list[RawTable]) -> list[str]:
    """The columns that every table has and that rprof has no other use for."""
    keys = [set(map(header_key, table.unused)) for table in tables]
    common = set.intersection(*keys) - {"", "x", "unnamed0", *map(header_key, RESERVED)}
    return [name for name in tables[0].unused if header_key(name) in common]


def _refuse_repeats(name: str, sources: Sequence[Source]) -> None:
    paths = [source for source in sources if isinstance(source, Path) and source.is_file()]
    for first, second in combinations(paths, 2):
        if filecmp.cmp(first, second, shallow=False):
            raise InputError(f"{first} and {second} are the same, and would double the {name}.")


def _extract(
    name: str, tables: list[RawTable], carried: list[str], settings: PrepareSettings
) -> Extract:
    checkers, parts = [Checker(table) for table in tables], []
    for checker in checkers:
        parts.append(_columns(name, checker, carried, settings))
        checker.raise_ambiguities()
    columns = {column: _stacked([part[column] for part in parts]) for column in parts[0]}
    return Extract(name, pd.DataFrame(columns, copy=False), checkers)


def _columns(
    name: str, checker: Checker, carried: list[str], settings: PrepareSettings
) -> dict[str, Any]:
    cells, ones = checker.table.cells, np.ones(len(checker.table), np.int8)
    columns: dict[str, Any] = {"port": checker.codes("port"), "passengers": ones}
    if name == "schedules":
        return columns | read_schedule(checker, settings.date_order) | {"passengers": 0 * ones}
    columns["month"] = read_dates(checker, settings.date_order).month
    if name != "channels":
        columns["flt"] = read_flights(checker)
        columns |= {code: checker.codes(code) for code in ("origin", "gender")}
        columns["age"] = checker.integers("age", 0, 9999)
        for extra in carried:
            columns[_carried(extra)] = _with_blanks(checker.codes(extra, blank_ok=True))
    if name in ("volumes", "channels"):
        columns["passengers"] = checker.integers("Total" if name == "volumes" else "Volume")
    if name != "volumes":
        # With no Channel column, every interception was made at screening.
        given = "Channel" in cells
        columns["channel"], columns["only"] = (
            read_channels(checker) if given else (0 * ones, ones < 0)
        )
    if name == "survey":
        columns["found"] = checker.parsed(
            "NC", lambda text: YES_NO.get(canonical("NC", text)), "is not 0 or 1"
        )
    if name == "interceptions":
        filters = {
            "Risk": (HIGH_RISK, "high-risk or risk"),
            "Declaration": (UNDECLARED, "undeclared, declared prompted or declared"),
        }
        for column, meanings in filters.items():
            wanted = column in cells and settings.finds == "high_risk"
            columns[column] = checker.choices(column, *meanings) if wanted else ones
    return columns


def _carried(name: str) -> str:
    if name in ("port", "month", "year", "passengers", "channel", "only", "found", *RESERVED):
        raise InputError(f"Cannot carry a column named {name!r}: rprof uses that name.")
    return name


def _with_blanks(codes: pd.Categorical) -> pd.Categorical:
    """A blank in an extra characteristic is a level, so that it costs no passengers."""
    if not codes.isna().any():
        return codes
    return pd.Categorical(
        pd.Series(codes.set_categories(codes.categories.union([BLANK]))).fillna(BLANK)
    )


def _stacked(parts: list[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], pd.Categorical):
        return union_categoricals(parts, sort_categories=True)
    return np.concatenate(parts)


def _share_levels(extracts: list[Extract], columns: list[str]) -> None:
    """Give a code the same number in every extract, so that joins are on integers."""
    for column in columns:
        having = [extract for extract in extracts if column in extract.frame]
        levels = sorted(set().union(*(extract[column].categories for extract in having)))
        for extract in having:
            if list(extract[column].categories) != levels:
                extract.frame[column] = extract[column].set_categories(
                    pd.Index(levels, dtype="str")
                )
