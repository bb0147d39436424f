"""Which ports and months a run covers, and which rows its settings leave out."""

import re
from dataclasses import dataclass

import numpy as np

from rprof.arrays import Mask, SmallInts
from rprof.commands.prepare.ledger import Extract, Fate
from rprof.commands.prepare.settings import PrepareSettings
from rprof.errors import InputError, listed
from rprof.io.channels import EXIT, OTHER
from rprof.io.codes import canonical
from rprof.months import Window, month_runs

LOAD_ONLY = Fate("outside", "outside the windows, but in vol_data.csv")


@dataclass(frozen=True)
class PortScope:
    port: str
    rows: dict[str, SmallInts]  # the usable rows of each extract
    months: dict[str, list[int]]  # each window's months that have volumes
    latest: Window  # the last 12 months of volumes
    notes: list[str]


def choose_ports(extracts: dict[str, Extract], settings: PrepareSettings) -> list[str]:
    """The ports to prepare. Every other port's rows are set aside."""
    volumes, train = extracts["volumes"], settings.windows["train"]
    ports = volumes["port"]
    in_training = ports.codes[train.holds(volumes["month"])]
    present = [port for i, port in enumerate(ports.categories) if (in_training == i).any()]
    chosen = sorted({canonical("port", port) for port in settings.port}) or present
    if (missing := [port for port in chosen if port not in present]) or not chosen:
        months = month_runs(m for m in np.unique(volumes["month"]) if m >= 0)
        raise InputError(
            f"The volumes have no rows{f' for {listed(missing)}' if chosen else ''} in {train}. "
            f"They cover {listed(ports.categories, 20)}, in {months or 'no month'}."
        )
    if unsafe := [port for port in chosen if not re.fullmatch(r"\w[\w -]*", port)]:
        raise InputError(f"The port {unsafe[0]!r} cannot name a folder. Mend it in the volumes.")
    # The spare entry at the end is for a missing port, which is a fault and not another port.
    elsewhere = np.append(~ports.categories.isin(chosen), False)
    for extract in extracts.values() if elsewhere.any() else ():
        extract.settle(elsewhere[extract["port"].codes], Fate("outside", "another port"))
    return chosen


def scope_ports(
    extracts: dict[str, Extract], ports: list[str], settings: PrepareSettings
) -> list[PortScope]:
    """Settle every row that lies outside the windows, is faulty, or is left out by a setting."""
    scopes = [_scope_port(extracts, port, settings) for port in ports]
    for extract in extracts.values():
        extract.reject_bad_cells()
        _apply_filters(extract, settings)
        undecided = extract.undecided
        for scope in scopes:
            rows = scope.rows[extract.name]
            scope.rows[extract.name] = rows[undecided[rows]]
    return scopes


def _scope_port(extracts: dict[str, Extract], port: str, settings: PrepareSettings) -> PortScope:
    number = extracts["volumes"]["port"].categories.get_loc(port)
    rows: dict[str, SmallInts] = {
        name: np.flatnonzero(extract["port"].codes == number).astype(np.int32)
        for name, extract in extracts.items()
    }
    months = {name: extracts[name]["month"][rows[name]] for name in extracts}
    present = {name: _present(month) for name, month in months.items()}
    last = int(np.flatnonzero(present["volumes"][:-1])[-1])
    latest, wanted, notes = Window(last - 11, last), _present(np.array([], np.int16)), []
    for window in settings.windows.values():
        wanted[window.months] = True

    if not wanted[last]:
        notes.append(f"{port}: vol_data.csv holds the latest 12 months of volumes, {latest}.")
    for name, extract in extracts.items():
        if len(lacking := np.flatnonzero(wanted & ~present[name])):
            notes.append(f"{port}: the {name} extract has no rows for {month_runs(lacking)}.")
        kept = wanted.copy()
        kept[latest.months] |= name in ("volumes", "schedules")
        kept[-1] = True  # an unreadable month is a fault
        extract.settle(rows[name][~kept[months[name]]], Fate("outside", "outside the windows"))
        # Without the passengers, that month's finds and channel counts would skew every rate.
        if (
            name in ("channels", "interceptions")
            and (unmatched := wanted & ~present["volumes"]).any()
        ):
            extract.settle(
                rows[name][unmatched[months[name]]], Fate("outside", "a month with no volumes")
            )
        notes += _overlaps(extract, rows[name], months[name], wanted, port)
    covered = {
        name: [month for month in window.months if present["volumes"][month]]
        for name, window in settings.windows.items()
    }
    return PortScope(port, rows, covered, latest, notes)


def _present(months: SmallInts) -> Mask:
    """A flag for every possible month number. The last one stands for -1, an unreadable month."""
    flags = np.zeros(2**15, dtype=bool)
    flags[months] = True
    return flags


def _overlaps(
    extract: Extract, rows: SmallInts, months: SmallInts, wanted: Mask, port: str
) -> list[str]:
    if len(extract.checkers) == 1:
        return []
    by_file = np.split(months, np.searchsorted(rows, extract.starts[1:-1]))
    twice = np.flatnonzero(wanted & (np.sum([_present(part) for part in by_file], axis=0) > 1))
    note = (
        f"{port}: more than one {extract.name} file has {month_runs(twice)}. Their rows are added."
    )
    return [note] if len(twice) else []


def _apply_filters(extract: Extract, settings: PrepareSettings) -> None:
    def leave_out(rows: Mask, reason: str) -> None:
        extract.settle(rows, Fate("rejected", reason))

    if extract.name == "interceptions":
        leave_out(extract["Risk"] == 0, "not high-risk")
        leave_out(extract["Declaration"] == 0, "declared")
        unscreened = [EXIT] if settings.other_channel == "screened" else [EXIT, OTHER]
        leave_out(np.isin(extract["channel"], unscreened), "not found in a screening channel")
    if extract.name == "survey" and settings.other_channel == "ignore":
        leave_out(extract["channel"] == OTHER, "surveyed after the Other channel")
    if "age" in extract.frame:
        youngest, oldest = settings.age_range
        ages = extract["age"]
        leave_out((ages < youngest) | (ages > oldest), f"age is outside {youngest} to {oldest}")
