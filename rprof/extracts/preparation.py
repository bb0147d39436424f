"""All of `prepare`: harmonise, choose, join, and account for every row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from rprof.errors import InputError, SettingsError, listed
from rprof.extracts import summaries
from rprof.extracts.harmonise import Source, read_extracts
from rprof.extracts.ledger import excess_of_faults
from rprof.extracts.port import PreparedPort, prepare_port
from rprof.extracts.routes import route_report
from rprof.extracts.scope import choose_ports, scope_ports
from rprof.extracts.settings import EXTRACTS, PrepareSettings


@dataclass(frozen=True, repr=False)
class Preparation:
    ports: dict[str, PreparedPort]
    reconciliation: pd.DataFrame
    rejects: pd.DataFrame
    route_changes: pd.DataFrame
    channel_summary: pd.DataFrame
    survey_summary: pd.DataFrame
    sparsity_summary: pd.DataFrame
    survey_bias: pd.DataFrame
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Preparation of {listed(self.ports)}>"

    def summary(self) -> str:
        """The reconciliation and the summary tables, as the command prints them."""
        from rprof.extracts.wording import summarise

        return summarise(self)


def prepare_extracts(
    sources: Mapping[str, Sequence[Source]],
    settings: PrepareSettings,
    progress: Callable[[str], None] = lambda _: None,
    on_port: Callable[[PreparedPort], None] = lambda _: None,
) -> Preparation:
    """`on_port` hears of each port as soon as it is ready, before the limit on faults is checked."""
    if missing := [f"--{name}" for name in EXTRACTS[:-1] if not sources.get(name)]:
        raise SettingsError(f"Give the extracts: {listed(missing)}.")
    given = {name: sources[name] for name in EXTRACTS if sources.get(name)}
    extracts, carried = read_extracts(given, settings, progress)
    scopes = scope_ports(extracts, choose_ports(extracts, settings), settings)

    ports, surveys = {}, []
    for scope in scopes:
        progress(f"Joining {scope.port}")
        on_port(ports.setdefault(scope.port, prepare_port(extracts, scope, carried, settings)))
        survey = extracts["survey"].frame.take(scope.rows["survey"])
        training = survey[settings.windows["train"].holds(survey["month"])]
        surveys.append(summaries.survey_summary(scope.port, training))

    progress("Reconciling")
    reconciliation = pd.concat([e.reconciliation() for e in extracts.values()], ignore_index=True)
    rejects = pd.concat([e.rejects() for e in extracts.values()], ignore_index=True)
    notes = [f"Carried through as characteristics: {listed(carried)}."] if carried else []
    if excess := excess_of_faults(reconciliation, rejects, settings.max_rejected):
        advice = (
            f"That is past the limit of {settings.max_rejected:.1%}, so nothing was written. "
            "Mend the extracts, or raise --max-rejected to go on and get rejects.csv."
        )
        raise InputError("\n".join([*excess, *notes, advice]))

    notes += [note for scope in scopes for note in scope.notes]
    changes = pd.concat(
        {name: route_report(p.route_changes) for name, p in ports.items()}, names=["port"]
    )
    changes = changes.reset_index("port").reset_index(drop=True)
    return Preparation(
        ports=ports,
        reconciliation=reconciliation,
        rejects=rejects,
        route_changes=changes
        if settings.old_routes == "separate"
        else changes.assign(old_flt=changes["flt"]),
        channel_summary=pd.DataFrame(map(summaries.channel_summary, ports.values())),
        survey_summary=pd.DataFrame(surveys),
        sparsity_summary=pd.DataFrame(map(summaries.sparsity_summary, ports.values())),
        survey_bias=pd.concat(map(summaries.survey_bias, ports.values()), ignore_index=True),
        notes=(*notes, *([] if "schedules" in given else [NO_SCHEDULES])),
    )


NO_SCHEDULES = "No schedules were given, so route changes were not looked for."
