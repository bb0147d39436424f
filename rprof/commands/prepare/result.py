"""What `prepare` gives back, and the same in words."""

from dataclasses import dataclass, field

import pandas as pd

from rprof.commands.prepare.ledger import in_scope
from rprof.commands.prepare.port import PreparedPort
from rprof.errors import listed
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.text import bullets, table_lines

CHANGES_SHOWN = 8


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
    faults: pd.DataFrame  # port, extract, and its faulty and sound rows
    notes: tuple[str, ...]
    pathway: Pathway = field(default_factory=pathway)

    def __repr__(self) -> str:
        return f"<Preparation of {listed(self.channel_summary['port'])}>"

    @in_its_own_words
    def summary(self) -> str:
        """The reconciliation and the summary tables, as the command prints them."""
        return _summarise(self)


def _summarise(result: Preparation) -> str:
    ledger = result.reconciliation.drop(columns="fault")
    ledger["extract"] = ledger["extract"].mask(ledger["extract"].duplicated(), "")
    ledger["reason"] = ledger["reason"].str.partition(". ")[0]
    channels = ["port", "passengers", "unscreened_share", "screened_share", "inspected_share"]
    tables = {
        "Every row, accounted for": ledger,
        "Channels, in the training window": result.channel_summary[[*channels, "non_compliant"]],
        "Survey: the share from each channel, and its non-compliance": result.survey_summary,
        "Sparsity": result.sparsity_summary,
    }
    blocks = ["\n".join([title, *table_lines(_shown(table))]) for title, table in tables.items()]
    changes = [
        f"{c.port}: {c.flt} flew {c.old_route} until {c.last_month}, and now flies {c.new_route}. "
        + ("Its history is kept." if c.old_flt == c.flt else f"Its history is now {c.old_flt}.")
        for c in result.route_changes.head(CHANGES_SHOWN).itertuples()
    ]
    if len(result.route_changes) > CHANGES_SHOWN:
        changes.append(f"route_changes.csv lists all {len(result.route_changes):,}.")
    return "\n\n".join(
        [*blocks, *bullets("Route changes", changes), *bullets("Notes", result.notes)]
    )


def problems(result: Preparation, port: str | None = None) -> list[str]:
    """What a reader of the results should know about the extracts, or about one port's part."""
    ledger, changes, notes = result.reconciliation, result.route_changes, list(result.notes)
    counted = in_scope(ledger).groupby("extract")["rows"].sum()
    faulty = ledger[ledger["fault"]].groupby("extract", sort=False)["rows"].sum()
    if port:
        own = result.faults[result.faults["port"] == port].set_index("extract")
        faulty, counted = own["faulty"], own["faulty"] + own["sound"]
        changes = changes[changes["port"] == port]
        others = tuple(f"{x}: " for x in result.faults["port"] if x != port)
        notes = [note for note in notes if not note.startswith(others)]
    lines = [
        f"{faults:,} faulty rows of {name} ({faults / counted[str(name)]:.2%}) were set aside: "
        "see rejects.csv."
        for name, faults in faulty.items()
        if faults
    ]
    if count := len(changes):
        lines.append(
            f"A flight changed route {count:,} time{'s' * (count > 1)}: see route_changes.csv."
        )
    return [*lines, *notes]


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    rates = [name for name in table.columns if name.endswith(("_share", "_ncr"))]
    percentages = {name: table[name].map("{:.1%}".format).replace("nan%", "") for name in rates}
    if "non_compliant" in table:  # blank where it is withheld
        percentages["non_compliant"] = pd.Series(
            ["" if pd.isna(finds) else f"{finds:,}" for finds in table["non_compliant"]]
        )
    return table.assign(**percentages).rename(
        columns=lambda name: name.removesuffix("_share").replace("passengers", pathway().units)
    )
