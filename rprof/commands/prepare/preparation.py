"""All of `prepare`: harmonise, choose, join, and account for every row."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from rprof.commands.prepare import report_tables as summaries
from rprof.commands.prepare.harmonise import left_out_columns, read_extracts
from rprof.commands.prepare.ledger import excess_of_faults
from rprof.commands.prepare.port import PreparedPort, prepare_port
from rprof.commands.prepare.result import Preparation
from rprof.commands.prepare.scope import scope_ports
from rprof.commands.prepare.settings import EXTRACTS, NEEDED, PrepareSettings
from rprof.errors import InputError, SettingsError, listed
from rprof.io.reading import Source
from rprof.pathway import pathway

NO_SCHEDULES = "No schedules were given, so route changes were not looked for."


def prepare_extracts(
    sources: Mapping[str, Sequence[Source]],
    settings: PrepareSettings,
    progress: Callable[[str], None] = lambda _: None,
    deliver: Callable[[PreparedPort], None] | None = None,
) -> Preparation:
    """With `deliver`, each port is handed over as soon as it is ready, and not kept in memory.

    That is before the limit on faults is checked, so the receiver must be able to discard it.
    """
    if missing := [f"--{name}" for name in NEEDED if not sources.get(name)]:
        raise SettingsError(f"Give the extracts: {listed(missing)}.")
    given = {name: sources[name] for name in EXTRACTS if sources.get(name)}
    if "schedules" in given and not pathway().has_flights:
        raise SettingsError(f"A schedule is for flights, which {pathway().name} does not have.")
    extracts = read_extracts(given, settings, progress)
    scopes, notes = scope_ports(extracts, settings)

    ports, parts = {}, {}
    # Largest first, so that its files can be written while the rest are joined.
    for scope in sorted(scopes, key=lambda scope: -len(scope.rows["volumes"])):
        progress(f"Joining {scope.port}")
        port = prepare_port(extracts, scope, settings)
        survey = extracts["survey"].frame.take(scope.rows["survey"])
        training = survey[scope.months["train"][survey["month"]]]
        parts[scope.port] = summaries.port_summaries(port, training)
        if deliver:
            deliver(port)
        else:
            ports[scope.port] = port

    progress("Reconciling")
    reconciliation = pd.concat([e.reconciliation() for e in extracts.values()], ignore_index=True)
    lists = [extract.rejects() for extract in extracts.values()]
    rejects = pd.concat([table for table in lists if len(table)] or lists, ignore_index=True)
    carried = [f"Carried through as characteristics: {listed(settings.carried)}."]
    carried *= bool(settings.carried)
    if excess := excess_of_faults(reconciliation, rejects, settings.max_rejected):
        advice = (
            f"That is past the limit of {settings.max_rejected:.1%}, so nothing was written. "
            "Mend the extracts, or raise --max-rejected to go on and get rejects.csv."
        )
        raise InputError("\n".join([*excess, *carried, advice]))

    notes += carried
    if "none" not in settings.carry and (left_out := left_out_columns(extracts)):
        notes.append(
            f"Left out, though the volumes, finds and survey all have them: {listed(left_out)}. "
            "To use one as a characteristic, give --carry."
        )
    notes += [] if "schedules" in given or not pathway().has_flights else [NO_SCHEDULES]
    tables: dict[str, Any] = {
        name: pd.concat([parts[scope.port][name] for scope in scopes], ignore_index=True)
        for name in parts[scopes[0].port]
    }
    faults = {name: extract.faults_by_port() for name, extract in extracts.items()}
    tables["faults"] = pd.DataFrame(
        [
            (x.port, name, faults[name].get(x.port, 0), len(rows))
            for x in scopes
            for name, rows in x.rows.items()
        ],
        columns=["port", "extract", "faulty", "sound"],
    )
    return Preparation(
        dict(sorted(ports.items())), reconciliation, rejects, notes=tuple(notes), **tables
    )
