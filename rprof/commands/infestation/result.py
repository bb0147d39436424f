"""The estimates, and their summary."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rprof.commands.infestation.formats import interval, percent, rate_or_bound
from rprof.commands.infestation.settings import USUAL_SIGMA, InfestationSettings
from rprof.errors import listed
from rprof.text import bullets, table_lines, wrapped

SHOWN = 10
WITHOUT_COUNTS = (
    "No count shows how consignments differ, so this rests on an assumed sigma: about "
    f"{USUAL_SIGMA:g}, unless you give one --sigma."
)
COLUMNS = [
    *("pathway", "data", "consignments", "failed", "sampled", "infested", "mean_sample"),
    *("group", "too_few", "p_shrunk", "p_shrunk_lower", "p_shrunk_upper", "p_equation2"),
    *(
        name + end
        for name in ("p_censored", "p_pooled", "sigma", "p_median", "p_mean")
        for end in ("", "_lower", "_upper")
    ),
    *("p_mean_b1", "overdispersion_lr", "overdispersion_p"),
    *("censored_ratio", "rank_censored", "rank_pooled", "rank_change"),
    *("p_censored_b1", "p_censored_refit"),
    *("alpha", "alpha_censored", "alpha_censored_se", "alpha_pooled", "alpha_pooled_se"),
    *("alpha_shrunk", "sigma_shrunk", "note"),
]


@dataclass(frozen=True, eq=False)
class Estimates:
    """`pathways` is infestation.csv, with the highest `p_shrunk` first."""

    pathways: pd.DataFrame
    assumed_sigma: pd.DataFrame  # the mean that pass/fail results imply, at each assumed sigma
    dropped: pd.DataFrame  # by the filters
    columns: dict[str, str]  # which of the table's columns was read as what
    settings: InfestationSettings
    versions: dict[str, str]

    @property
    def rank_changes(self) -> pd.DataFrame:
        """The pathways that pass/fail results would misplace, the furthest first (§4.2.2)."""
        names = ["pathway", "p_censored", "p_pooled", "sigma", "rank_censored", "rank_pooled"]
        moved = self.pathways.loc[
            self.pathways["rank_change"].fillna(0) != 0, [*names, "rank_change"]
        ]
        moved = moved.sort_values("rank_change", key=abs, ascending=False, kind="stable")
        return moved.reset_index(drop=True)

    def summary(self) -> str:
        table = self.pathways
        counted = table["data"] == "counts"
        blocks = [
            wrapped(
                f"Pathways: {len(table):,}. Consignments: {table['consignments'].sum():,}, of "
                f"which {table['failed'].sum():,} failed. Read: {read_as(self.columns)}."
            ),
            *filtered(self.dropped, table["pathway"]),
            "\n".join([_title("Infestation rates", len(table)), *table_lines(highest(table))]),
            wrapped(explanation(table)),
            *(self._counts(table[counted]) if counted.any() else ()),
            *(self._pass_fail(table[~counted]) if not counted.all() else ()),
            *self._notes(),
        ]
        return "\n\n".join(blocks)

    def _counts(self, table: pd.DataFrame) -> list[str]:
        findings = []
        if len(tests := table["overdispersion_p"].dropna()):
            findings.append(
                f"Overdispersed: {(tests < 0.05).sum():,} of {len(tests):,} pathways, by a "
                "likelihood-ratio test at 5%. There the pooled rate's interval is too narrow, so "
                "quote the shrunken rate's or the mean's."
            )
        if len(ratios := table["censored_ratio"].dropna()):
            findings.append(
                f"The pass/fail estimate is a lower bound. On average it is {ratios.mean():.3f} of "
                f"the pooled rate, and it is lower on {(ratios < 1).sum():,} of {len(ratios):,}."
            )
        if len(moved := self.rank_changes):
            moves = (
                f"{name} from {full} to {censored}"
                for name, full, censored in moved[
                    ["pathway", "rank_pooled", "rank_censored"]
                ].values
            )
            findings.append(
                f"Pass/fail results alone would change the rank of {len(moved):,} of "
                f"{len(table):,} pathways: {listed(moves, 4)}."
            )
        return bullets("What the counts show:", findings)

    def _pass_fail(self, table: pd.DataFrame) -> list[str]:
        top = table.head(SHOWN)
        shown = {
            "pathway": top["pathway"],
            "failed": _failed(top),
            "sigma 0": _rates(top, "p_censored"),
        }
        for sigma, rows in self.assumed_sigma.groupby("assumed_sigma"):
            shown[f"sigma {sigma:g}"] = _rates(rows[rows["pathway"].isin(top["pathway"])], "p_mean")
        title = _title("The mean from pass/fail alone, at each assumed sigma", len(table), "first")
        caution = (
            "The usual estimate, at sigma 0, is a lower bound on the mean: it is right only if "
            "all consignments are alike. These records cannot show sigma, so each "
            "other column is an assumption. To do better, record the number of infested units."
        )
        return [_titled(title, shown), wrapped(caution)]

    def _notes(self) -> list[str]:
        noted = self.pathways[self.pathways["note"] != ""]
        items = [f"{listed(rows['pathway'], 5)}: {note}" for note, rows in noted.groupby("note")]
        more = ["The note column has the rest."] if len(items) > SHOWN else []
        return bullets("Notes:", items[:SHOWN] + more)


def highest(pathways: pd.DataFrame) -> pd.DataFrame:
    """The head of the table, as the console and the report show it."""
    top = pathways.head(SHOWN)
    shown = {
        "pathway": top["pathway"],
        "failed": _failed(top),
        "shrunken": top["p_shrunk"].map(percent),
        "95% interval": list(map(interval, top["p_shrunk_lower"], top["p_shrunk_upper"])),
        "own mean": top["p_mean"].map(percent).mask(top["too_few"], "too few"),
        "sigma": [f"{sigma:.2f}".replace("nan", "-") for sigma in top["sigma"]],
        "pooled": _rates(top, "p_pooled"),
        "pass/fail": _rates(top, "p_censored"),
    }
    return pd.DataFrame(shown)


def explanation(pathways: pd.DataFrame) -> str:
    others = "the others of its group" if pathways["group"].nunique() > 1 else "the other pathways"
    text = (
        "The shrunken rate is the mean share of units that are infested, from a pathway's own "
        f"records and {others if len(pathways) > 1 else 'a broad assumption'}."
    )
    if few := pathways["too_few"].sum():
        text += (
            f" For {few:,} of {len(pathways):,} the records are too few to stand alone: read the "
            "interval, not the rate."
        )
    if not pathways["infested"].any():
        text += f" {WITHOUT_COUNTS}"
    return text


def read_as(columns: dict[str, str]) -> str:
    return ", ".join(f"{role} from {name!r}" for role, name in columns.items())


def filtered(dropped: pd.DataFrame, kept: pd.Series) -> list[str]:
    items = [
        f"{rows['consignments'].sum():,} for {reason}, from {listed(rows['pathway'], 5)}"
        for reason, rows in dropped.groupby("reason")
    ]
    if gone := sorted(set(dropped["pathway"]) - set(kept)):
        items.append(f"No longer reported: {listed(gone)}")
    return bullets(f"The filters dropped {dropped['consignments'].sum():,} more:", items)


def _title(text: str, pathways: int, end: str = "highest") -> str:
    return f"{text} (the {end} {SHOWN} of {pathways:,}):" if pathways > SHOWN else f"{text}:"


def _titled(title: str, columns: dict[str, Any]) -> str:
    table = pd.DataFrame({name: list(values) for name, values in columns.items()})
    return "\n".join([title, *table_lines(table)])


def _failed(table: pd.DataFrame) -> list[str]:
    return [f"{failed:,}/{total:,}" for failed, total in table[["failed", "consignments"]].values]


def _rates(table: pd.DataFrame, name: str) -> list[str]:
    return list(map(rate_or_bound, table[name], table[f"{name}_lower"], table[f"{name}_upper"]))
