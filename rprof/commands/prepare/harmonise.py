"""Reading the five extracts (the report's Tables 3.2 to 3.9) into the same names and codes."""

import filecmp
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.prepare.ledger import RECORD_ID, Extract
from rprof.commands.prepare.settings import PrepareSettings
from rprof.errors import InputError
from rprof.io.channels import CHANNEL, read_channels
from rprof.io.checks import CODE, CODE_OR_BLANK, Checker, choice, one_of
from rprof.io.codes import canonical
from rprof.io.cohorts import read_flights
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.grouping import stacked
from rprof.io.layout import Layout
from rprof.io.raw import RawTable
from rprof.io.reading import Source, load
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.names import ALIASES, RESERVED, header_key
from rprof.pathway import pathway

YES_NO = {"1": 1, "TRUE": 1, "YES": 1, "Y": 1, "0": 0, "FALSE": 0, "NO": 0, "N": 0}
HIGH_RISK = {"highrisk": 1, "high": 1, "risk": 0, "lowrisk": 0, "low": 0}
UNDECLARED = {"undeclared": 1, "declaredprompted": 1, "declaredwhenprompted": 1, "prompted": 1}
UNDECLARED |= {"declared": 0}
FILTERS = {
    "Risk": one_of(HIGH_RISK, "high-risk or risk"),
    "Declaration": one_of(UNDECLARED, "undeclared, declared prompted or declared"),
}
FOUND = choice(lambda text: YES_NO.get(canonical("NC", text)), "is not 0 or 1")
AGE = partial(Checker.integers, high=9999)
# The characteristics that have types of their own.
TYPES = {"flt": read_flights, "age": AGE}
PORT = {"port": CODE}
OPTIONAL = DATE_COLUMNS | {"carrier": CODE_OR_BLANK}
NAMES = ALIASES | {
    "NC": ("Non-compliant", "Non-compliance"),
    "Risk": ("Risk level", "Risk category"),
    "Declaration": ("Declared", "Declaration status", "Declaration type"),
}
# A bare ID or No is as likely to be a row's number or a passenger's, so it has to be named.
RECORD_IDS = {
    "interceptions": ("InspectionID", "InterceptionID", "SeizureID", "FindID", "RecordID"),
    "survey": ("SurveyID", "SurveyNo", "SurveyNumber", "InspectionID", "RecordID"),
}
PEOPLE = ("volumes", "interceptions", "survey")
LAYOUTS = {
    "volumes": Layout(PORT | {"total": Checker.integers}, OPTIONAL, NAMES),
    "channels": Layout(
        {"port": CODE, "Channel": CHANNEL, "Volume": Checker.integers}, DATE_COLUMNS, NAMES
    ),
    "interceptions": Layout(PORT, OPTIONAL | {"Channel": CHANNEL} | FILTERS, NAMES),
    "survey": Layout(PORT | {"Channel": CHANNEL, "NC": FOUND}, OPTIONAL, NAMES),
    "schedules": SCHEDULE_LAYOUT.adding({"port": CODE}),
}
BLANK = "(BLANK)"


def read_extracts(
    sources: Mapping[str, Sequence[Source]],
    settings: PrepareSettings,
    progress: Callable[[str], None],
) -> dict[str, Extract]:
    """Only the columns that rprof needs, and those that a setting names, are read at all."""
    tables: dict[str, list[RawTable]] = {name: [] for name in sources}
    for name, given in sources.items():
        for number, source in enumerate(given, 1):
            label = name if len(given) == 1 else f"{name} {number}"
            progress(f"Reading {source if isinstance(source, Path) else label}")
            tables[name].append(load(source, _layout(name, settings), label))
        _refuse_repeats(name, [x for x, t in zip(given, tables[name], strict=True) if len(t)])
    ids = {header_key(t.headers.get(RECORD_ID, "")) for x in RECORD_IDS for t in tables[x]}
    if absent := [x for x in settings.record_id if header_key(x) not in {*ids, "none"}]:
        raise InputError(f"Neither the survey nor the interceptions has a column {absent[0]!r}.")

    progress("Harmonising the codes")
    extracts = {name: _extract(name, tables[name], settings) for name in sources}
    coded = [name for name in (*pathway().kinds, *settings.carried) if name != "age"]
    _share_levels(list(extracts.values()), ["port", *coded])
    return extracts


def left_out_columns(extracts: dict[str, Extract]) -> list[str]:
    """The headers of the columns that could have been carried, and were not."""
    tables = [checker.table for name in PEOPLE for checker in extracts[name].checkers]
    keys = [set(map(header_key, table.unused)) for table in tables]
    common = set.intersection(*keys) - {"", "x", "unnamed0", *map(header_key, RESERVED)}
    return [name for name in tables[0].unused if header_key(name) in common]


def _layout(name: str, settings: PrepareSettings) -> Layout:
    layout = LAYOUTS[name]
    if name in PEOPLE:
        layout = layout.adding({x: TYPES.get(x, CODE) for x in pathway().kinds})
        layout = layout.adding(dict.fromkeys(settings.carried, CODE_OR_BLANK))
    if name in RECORD_IDS and "none" not in settings.record_id:
        named = {**NAMES, RECORD_ID: settings.record_id or RECORD_IDS[name]}
        layout = replace(layout.adding(optional=[RECORD_ID]), aliases=named)
    return layout


def _refuse_repeats(name: str, sources: Sequence[Source]) -> None:
    paths = [source for source in sources if isinstance(source, Path) and source.is_file()]
    for first, second in combinations(paths, 2):
        if filecmp.cmp(first, second, shallow=False):
            raise InputError(f"{first} and {second} are the same, and would double the {name}.")


def _extract(name: str, tables: list[RawTable], settings: PrepareSettings) -> Extract:
    checkers, parts = [Checker(table) for table in tables], []
    for checker in checkers:
        parts.append(_columns(name, checker, settings))
        checker.raise_ambiguities()
    frame = stacked([pd.DataFrame(part, copy=False) for part in parts], sort=True)
    if any(RECORD_ID in table.cells for table in tables):
        frame[RECORD_ID] = _numbered_ids(tables)
    return Extract(name, frame, checkers)


def _numbered_ids(tables: list[RawTable]) -> Any:
    """A number for each id, and -1 for a blank. Excel turns 007 into 7, so those are one."""
    texts = [
        table.cells[RECORD_ID].texts() if RECORD_ID in table.cells else pd.Series([""] * len(table))
        for table in tables
    ]
    ids = pd.concat(texts).astype("str").str.replace(r"^0+(.)", r"\1", regex=True)
    return pd.factorize(ids.mask(ids.isin(["", "NA", "N/A", "NULL", "-"])))[0]


def _ports(checker: Checker, settings: PrepareSettings) -> pd.Categorical:
    ports: pd.Categorical = checker.read("port")
    meant = {canonical("port", name): canonical("port", port) for name, port in settings.spellings}
    if not ports.categories.isin(list(meant)).any():
        return ports
    renamed = pd.Categorical(pd.Series([meant.get(x, x) for x in ports.categories], dtype="str"))
    return renamed.take(ports.codes, allow_fill=True)


def _columns(name: str, checker: Checker, settings: PrepareSettings) -> dict[str, Any]:
    cells, ones = checker.table.cells, np.ones(len(checker.table), np.int8)
    columns: dict[str, Any] = {"port": _ports(checker, settings), "passengers": ones}
    if name == "schedules":
        return columns | read_schedule(checker) | {"passengers": 0 * ones}
    columns["month"] = read_dates(checker).month
    if name != "channels":
        columns |= {x: checker.read(x) for x in pathway().kinds}
        for extra in settings.carried:
            columns[_carried(extra)] = _with_blanks(checker.read(extra))
    if name in ("volumes", "channels"):
        columns["passengers"] = checker.read("total" if name == "volumes" else "Volume")
    if name != "volumes":
        # With no Channel column, every interception was made at screening.
        given = "Channel" in cells
        columns["channel"], columns["only"] = (
            read_channels(checker) if given else (0 * ones, ones < 0)
        )
    if name == "survey":
        columns["found"] = checker.read("NC")
    if name == "interceptions":
        for column in FILTERS:
            wanted = column in cells and settings.finds == "high_risk"
            columns[column] = checker.read(column) if wanted else ones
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
