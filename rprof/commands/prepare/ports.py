"""Which ports a run covers, and whether another name in the extracts could be one of them."""

import re

import numpy as np
import pandas as pd

from rprof.commands.prepare.ledger import Extract, Fate
from rprof.commands.prepare.settings import NEEDED, PrepareSettings
from rprof.errors import InputError, listed
from rprof.io.codes import canonical
from rprof.months import Window, month_runs
from rprof.names import header_key
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP

AIRPORT_CODE = re.compile("[A-Z]{3}")


def choose_ports(extracts: dict[str, Extract], settings: PrepareSettings) -> list[str]:
    """The ports to prepare. Every other port's rows are set aside."""
    if empty := [extracts[name] for name in NEEDED if extracts[name].frame.empty]:
        raise InputError(f"{listed(empty[0].files)}: there are no rows below the header.")
    held = {name: _ports_in(extract["port"]) for name, extract in extracts.items()}
    others = {canonical("port", port) for port in settings.other_ports}
    chosen = _chosen(extracts["volumes"], held["volumes"], others, settings)
    everywhere = set.intersection(*(held[name] for name in NEEDED))
    if settings.all_ports and everywhere.intersection(chosen):
        # A slip in a few rows of the volumes does not make a port.
        ports = extracts["volumes"]["port"]
        chosen = [x for x in chosen if x in everywhere or (ports == x).sum() >= SMALLEST_GROUP]
    for spelling in sorted(set().union(*held.values()) - everywhere - others - set(chosen)):
        having = [extracts[name] for name in extracts if spelling in held[name]]
        if port := _mistaken_for(spelling, having, extracts["volumes"], chosen):
            lacking = next(name for name in NEEDED if spelling not in held[name])
            _reject_or_refuse(spelling, port, having, lacking)
    for name in NEEDED:
        if missing := [port for port in chosen if port not in held[name]]:
            raise InputError(
                f"{listed(extracts[name].files)}: there are no rows for {listed(missing)}. If the "
                f'port goes by another name there, give --port-names "NAME={missing[0]}".'
                + " To leave a port out, give --other-ports."
                * settings.all_ports
            )
    # The spare entry at the end is for a missing port, which is a fault and not another port.
    elsewhere = np.append(~extracts["volumes"]["port"].categories.isin(chosen), False)
    for extract in extracts.values() if elsewhere.any() else ():
        extract.settle(elsewhere[extract["port"].codes], Fate("outside", "another port"))
    return chosen


def _ports_in(ports: pd.Categorical) -> set[str]:
    present = np.zeros(len(ports.categories) + 1, dtype=bool)
    present[ports.codes] = True
    return set(ports.categories[present[:-1]])


def _chosen(
    volumes: Extract, held: set[str], others: set[str], settings: PrepareSettings
) -> list[str]:
    train, present, when = settings.windows["train"], held, ""
    if isinstance(train, Window):
        present, when = _ports_in(volumes["port"][train.holds(volumes["month"])]), f" in {train}"
    chosen = sorted({canonical("port", port) for port in settings.port} or present - others)
    if (missing := [port for port in chosen if port not in present]) or not chosen:
        months = month_runs(m for m in np.unique(volumes["month"]) if m >= 0)
        raise InputError(
            f"The volumes have no rows{f' for {listed(missing)}' if chosen else ''}{when}. "
            f"They cover {listed(sorted(held), 20)}, in {months or 'no month'}."
        )
    if unsafe := [port for port in chosen if not re.fullmatch(r"\w[\w -]*", port)]:
        raise InputError(f"The port {unsafe[0]!r} cannot name a folder. Mend it in the volumes.")
    return chosen


def _mistaken_for(
    spelling: str, having: list[Extract], volumes: Extract, chosen: list[str]
) -> str | None:
    """The chosen port that a name may stand for, where not every extract has that name.

    A national extract has ports that a port's own volumes lack. Their flights tell them apart.
    """
    for port in chosen:
        shorter, longer = sorted((header_key(port), header_key(spelling)), key=len)
        if len(shorter) >= 3 and shorter in longer:
            return port
    if any(extract is volumes for extract in having):
        return None
    coded = all(map(AIRPORT_CODE.fullmatch, [spelling, *chosen]))
    lead = pathway().watched[0]
    if not (flown := next((extract for extract in having if lead in extract.frame), None)):
        return None if coded else chosen[0]
    # Two airports can share a flight, so one code is taken for another only on its passengers.
    keys, enough = (["month", *pathway().kinds], 0.9) if coded else ([lead], 0.5)
    if not set(keys) <= set(flown.frame):
        return None
    rows = flown.frame.loc[flown["port"] == spelling, keys].dropna()
    rows = rows.iloc[:: len(rows) // 200 + 1]
    alike = np.flatnonzero(volumes.frame[lead].isin(rows[lead]))
    known = volumes.frame[["port", *keys]].take(alike)
    matched = rows.reset_index().merge(known, on=keys).groupby("port")["index"].nunique()
    if matched.empty or matched.max() < enough * len(rows):
        return None
    return best if (best := str(matched.idxmax())) in chosen else None


def _reject_or_refuse(spelling: str, port: str, having: list[Extract], lacking: str) -> None:
    """A few such rows are slips, like any bad cell, and may hold anything: they are not shown."""
    for extract in having:
        rows = np.flatnonzero(extract["port"] == spelling)
        if len(rows) < SMALLEST_GROUP and 20 * len(rows) <= (extract["port"] == port).sum():
            extract.settle(rows, Fate("rejected", f"the port has no {lacking}", fault=True))
            continue
        raise InputError(
            f"{extract.place(rows[0])}: the port {spelling!r} has {len(rows):,} rows of "
            f"{extract.name}, but no {lacking}. If it is {port}, give --port-names "
            f'"{spelling}={port}". If it is another port, give --other-ports "{spelling}".'
        )
