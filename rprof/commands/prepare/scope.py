"""Which months a run covers at each port, and which rows its settings leave out."""

from dataclasses import dataclass

import numpy as np

from rprof.arrays import Mask, SmallInts
from rprof.commands.prepare.coverage import Coverage, port_coverage
from rprof.commands.prepare.ledger import Extract, Fate
from rprof.commands.prepare.month_flags import flags
from rprof.commands.prepare.overlaps import settle_overlaps
from rprof.commands.prepare.ports import choose_ports
from rprof.commands.prepare.records import Records
from rprof.commands.prepare.settings import NEEDED, PrepareSettings
from rprof.commands.prepare.windows import place_windows
from rprof.errors import InputError
from rprof.io.channels import EXIT, OTHER
from rprof.months import Window, month_runs


@dataclass(frozen=True)
class PortScope:
    port: str
    rows: dict[str, SmallInts]  # the usable rows of each extract
    flown: SmallInts | None  # the schedule's rows, from as far back as it goes
    windows: dict[str, Window]
    months: dict[str, Mask]  # each window's usable months
    load: Mask  # the last 12 months of volumes
    complete: int  # the latest month that has arrived whole in every extract
    notes: list[str]


def scope_ports(
    extracts: dict[str, Extract], settings: PrepareSettings
) -> tuple[list[PortScope], list[str]]:
    """Settle every row that is not wanted, was sent again or is faulty. Also gives the notes."""
    ports, notes = choose_ports(extracts, settings), []
    records = {name: Records.of(extract) for name, extract in extracts.items()}
    for name, extract in extracts.items():
        notes += settle_overlaps(extract, records[name], settings)
    scopes = [_scope_port(extracts, port, settings) for port in ports]
    for name, extract in extracts.items():
        extract.reject_bad_cells()
        _apply_filters(extract, settings)
        # After the filters, so that an inspection counts if any one of its finds does.
        repeats = records[name].repeats(extract.undecided)
        extract.settle(repeats, Fate("outside", "another row of a record that is counted"))
        undecided = extract.undecided
        for scope in scopes:
            scope.rows[name] = scope.rows[name][undecided[scope.rows[name]]]
    return scopes, notes + [note for scope in scopes for note in scope.notes]


def _scope_port(extracts: dict[str, Extract], port: str, settings: PrepareSettings) -> PortScope:
    number = extracts["volumes"]["port"].categories.get_loc(port)
    rows: dict[str, SmallInts] = {
        name: np.flatnonzero((extract["port"].codes == number) & extract.undecided).astype(np.int32)
        for name, extract in extracts.items()
    }
    coverage = port_coverage(extracts, rows, settings)
    if not coverage.complete.any():
        raise InputError(f"{port}: no month is in every extract. {_covered(coverage)}")
    complete = int(np.flatnonzero(coverage.complete)[-1])
    windows, notes = place_windows(port, settings.windows, coverage.usable, complete)
    _require_training_months(port, windows["train"], coverage)
    months = {name: flags(window.months) & coverage.usable for name, window in windows.items()}
    wanted = flags(month for window in windows.values() for month in window.months)

    last = int(np.flatnonzero(coverage.whole("volumes"))[-1])
    if rolling := any(isinstance(window, int) for window in settings.windows.values()):
        last = complete
    latest = Window(last - 11, last)
    load = flags(latest.months) & coverage.whole("volumes")
    if not wanted[last]:
        notes.append(f"{port}: vol_data.csv holds the latest 12 months of volumes, {latest}.")
    later = np.logical_or.reduce(list(coverage.present.values())) & ~flags(range(complete + 1))
    notes += _shortfalls(port, coverage, wanted | (later & rolling))

    also = {
        "volumes": load,
        "schedules": wanted | flags(latest.months),
        "survey": flags(range(complete + 1)),
    }
    flown = None
    for name, extract in extracts.items():
        month = extract["month"][rows[name]]
        kept = (wanted & coverage.usable) | also.get(name, False)
        kept[-1] = True  # an unreadable month is a fault
        dropped = np.flatnonzero(~kept[month])
        aside = rows[name][dropped[wanted[month[dropped]]]]
        extract.settle(aside, Fate("outside", "a month that is not whole in every extract"))
        extract.settle(rows[name][dropped], Fate("outside", "outside the windows"))
        if name == "schedules":
            flown = rows[name][(month >= 0) & (month <= np.flatnonzero(also[name])[-1])]
            if (lacking := wanted & ~flags(month)).any():
                notes.append(f"{port}: the schedules extract has no rows for {_runs(lacking)}.")
    return PortScope(port, rows, flown, windows, months, load, complete, notes)


def _require_training_months(port: str, train: Window, coverage: Coverage) -> None:
    flown = flags(train.months) & coverage.present["volumes"]
    usable = flown & coverage.usable
    if 2 * usable.sum() < flown.sum():
        raise InputError(
            f"{port}: only {usable.sum()} of the {flown.sum()} months with volumes in {train} are "
            f"whole in every extract. Add the rest, or train on other months. {_covered(coverage)}"
        )
    if empty := [name for name in NEEDED if not (usable & coverage.present[name]).any()]:
        raise InputError(
            f"{port}: the {empty[0]} extract has no rows to train on in {train}. "
            + _covered(coverage)
        )


def _covered(coverage: Coverage) -> str:
    months = {name: _runs(has & coverage.whole(name)) for name, has in coverage.present.items()}
    return "\n".join(["The extracts cover:", *(f"  {x}: {months[x] or 'none'}" for x in months)])


def _shortfalls(port: str, coverage: Coverage, months: Mask) -> list[str]:
    notes = []
    for name in NEEDED:
        empty, short = ~coverage.present[name], ~coverage.whole(name)
        aside = "Those months are set aside in every extract."
        if name == "survey":
            aside = "That skews no rate, so a window can still hold those months."
        for chosen, what, outcome in (
            (empty & short, "no rows", aside),
            (~empty & short, "too few rows", f"{aside} If they are whole, give --complete."),
            (empty & ~short & coverage.usable, "no rows", "Few were to be expected."),
        ):
            if runs := _runs(chosen & months):
                notes.append(f"{port}: the {name} extract has {what} for {runs}. {outcome}")
    return notes


def _runs(months: Mask) -> str:
    return month_runs(np.flatnonzero(months))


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
