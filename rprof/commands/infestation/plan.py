"""An allocation of inspections, and its summary."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rprof.commands.infestation.backtest import EQUAL, VOLUMES
from rprof.commands.infestation.formats import amount, percent
from rprof.commands.infestation.result import SHOWN, filtered, read_as
from rprof.commands.infestation.settings import AllocationSettings, InfestationSettings
from rprof.text import bullets, titled_table, wrapped

PLANNED, TODAY = "this plan", "today's samples"
AS_EQUAL, AS_TODAY = "planned to match equal samples", "planned to match today"
NOT_ARRIVING = "not among the arrivals"


@dataclass(frozen=True, eq=False)
class Allocation:
    """`pathways` is infestation_allocation.csv."""

    pathways: pd.DataFrame
    totals: pd.DataFrame  # this plan beside the others
    frontier: pd.DataFrame  # leakage against budget
    backtest: pd.DataFrame | None
    left_out: pd.DataFrame  # records that the filters dropped, and pathways that do not arrive
    notes: list[str]
    columns: dict[str, str]
    reading: InfestationSettings
    settings: AllocationSettings

    def summary(self) -> str:
        table, shown = self.pathways, tables(self.pathways, self.totals, self.backtest)
        each = table.drop_duplicates("pathway")
        lead = (
            f"Pathways: {len(each):,}, with {each['records'].sum():,} records. Consignments to "
            f"come: {amount(table['consignments'].sum())}. Read: {read_as(self.columns)}."
        )
        blocks = [
            wrapped(lead),
            *filtered(self.left_out[self.left_out["reason"] != NOT_ARRIVING], table["pathway"]),
            *map(wrapped, findings(table, self.totals, self.backtest)),
            *(titled_table(f"{title}:", rows) for title, rows in shown.items()),
            *bullets("Notes:", self.notes),
        ]
        return "\n\n".join(blocks)


def findings(table: pd.DataFrame, totals: pd.DataFrame, backtest: pd.DataFrame | None) -> list[str]:
    """What the console and the report both say."""
    plans = totals.set_index("plan").to_dict("index")
    ours, today = plans[PLANNED], plans[TODAY]
    what = "infested units" + ", weighted by consequence" * bool((table["weight"] != 1).any())
    said = (
        f"With {ours['units']:,.0f} units, or {amount(ours['mean_sample'])} a consignment, this "
        f"plan is expected to leak {amount(ours['leaked'])} {what}."
    )
    if plans[EQUAL]["leaked"]:
        said += (
            f" That is {ours['ratio']:.0%} of what equal samples would, and a plan from volumes "
            f"alone gives {plans[VOLUMES]['ratio']:.0%}."
        )
    if match := plans.get(AS_TODAY):
        matching = f"A plan could match that leakage with {match['units']:,.0f}."
    else:
        matching = "No plan within the limits leaks as little. Raise --ceiling to find one."
    todays = (
        f"Today's samples would take {today['units']:,.0f} units and leak "
        f"{amount(today['leaked'])}. {matching}"
    )
    return [said, todays, *([] if backtest is None else [_verdict(backtest)])]


def _verdict(backtest: pd.DataFrame) -> str:
    row = backtest.iloc[0]
    if row["ratio_upper"] < 1:
        verdict = "The records bear the plan out."
    elif row["ratio_lower"] > 1:
        verdict = "The records say that equal samples are better."
    else:
        verdict = "The records cannot tell whether the plan beats equal samples."
    return (
        f"Planned on one part of the records and scored on about {row['scored']:,.0f} others, with "
        f"no model, it leaks {row['ratio']:.0%} of what equal samples do. {verdict}"
    )


def tables(
    table: pd.DataFrame, totals: pd.DataFrame, backtest: pd.DataFrame | None
) -> dict[str, pd.DataFrame]:
    """What the console and the report both show, by title."""
    spent = table["consignments"] * table["sample_size"]
    top = table.loc[spent[table["consignments"] > 0].nlargest(SHOWN).index]
    title = "Sample sizes" + f" (the {len(top)} of {len(table):,} that take most units)" * (
        len(top) < len(table)
    )
    shown: dict[str, dict[str, Any]] = {
        title: {
            "pathway": top["pathway"],
            **top.filter(["units_from"]).map(amount),
            "rate": top["p_shrunk"].map(percent),
            **top[["consignments", "sample_size", "leaked"]].map(amount),
            "if equal": top["leaked_if_uniform"].map(amount),
            "limit": top["limit"].fillna(""),
        },
        "What the model expects": {
            "plan": totals["plan"],
            **totals[["units", "mean_sample", "leaked"]].map(amount),
        },
    }
    if backtest is not None:
        limits = backtest[["ratio_lower", "ratio_upper"]].to_numpy()
        shown[f"Held-out leakage against equal samples, over {backtest['splits'][0]} splits"] = {
            "plan": backtest["plan"],
            "ratio": backtest["ratio"].map("{:.2f}".format),
            "95% interval": [f"{low:.2f} to {high:.2f}" for low, high in limits],
            "splits better": backtest["splits_better"],
        }
    return {
        title: pd.DataFrame(columns).rename(columns=lambda name: name.replace("_", " "))
        for title, columns in shown.items()
    }
