"""Consignment inspections: counts or pass/fail for each consignment, or totals for a pathway."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.infestation.settings import InfestationSettings
from rprof.errors import InputError, SettingsError
from rprof.io.checks import COUNT, Checker, choice, number
from rprof.io.codes import ungrouped, unguarded
from rprof.io.layout import ColumnType, Layout, its_columns
from rprof.io.raw import RawTable, as_text
from rprof.io.reading import Source, load
from rprof.names import header_key

MOST_ROWS = 2_000_000
ALIASES = {
    "pathway": ("group_id", "pathway_id", "pathway_name"),
    "infested": ("infested_units", "units_infested", "k"),
    "sampled": ("sample_size", "sampled_units", "units_sampled", "n"),
    "result": ("outcome", "inspection_result"),
    "failed": ("failures", "failed_consignments", "consignments_failed"),
    "inspected": ("consignments", "inspections", "consignments_inspected"),
}
OUTCOMES = ("infested", "result", "failed")
PASSES = ("pass", "passed", "p", "compliant", "clean", "negative", "accepted")
FAILS = ("fail", "failed", "f", "noncompliant", "notcompliant", "infested", "positive", "rejected")
RESULTS = dict.fromkeys(PASSES, 0) | dict.fromkeys(FAILS, 1)
ANSWERS = RESULTS | {"no": 0, "n": 0, "false": 0, "yes": 1, "y": 1, "true": 1, "t": 1}
del ANSWERS["f"]  # fail, or false


@dataclass(frozen=True)
class Consignments:
    # pathway, sampled, infested (NaN if not counted), failed, how many such consignments, and the
    # units in each (NaN if not given).
    samples: pd.DataFrame
    source: str
    columns: dict[str, str]  # the table's own name for each column that was read
    groups: pd.Series  # of each pathway: all "" unless a column gives them


def read_consignments(
    source: Source, settings: InfestationSettings, units: str | None = None
) -> Consignments:
    """`units` names the column of consignments' sizes, if they are wanted."""
    table = _load(source, settings, units)
    checker = Checker(table)
    pathway = checker.read("pathway")
    if settings.sample_size:
        sampled = np.full(len(table), float(settings.sample_size))
    else:
        sampled = checker.read("sampled")
        checker.flag(sampled == 0, "the sample has no units", "sampled")
    totals = "inspected" in table.cells
    outcomes = _totals(checker) if totals else _single_consignments(checker, sampled)
    sizes = np.full(len(table), np.nan)
    if units:
        sizes = checker.read("units")
        checker.flag(sizes < sampled, "the consignment is smaller than its sample", "units")
    groups = read_groups(checker, pathway)
    checker.raise_problems()
    rows = outcomes.index.to_numpy() % len(table)
    samples = outcomes.assign(pathway=pathway.take(rows), sampled=sampled[rows], units=sizes[rows])
    if (samples["sampled"] * samples["consignments"]).sum() > 1e15:
        raise InputError(f"{table.source}: past the limit of 1e15 sampled units in all.")
    return Consignments(samples[samples["consignments"] > 0], table.source, table.headers, groups)


def read_names(checker: Checker, column: str) -> pd.Categorical:
    """Spellings that differ only in case or spacing are one name, and the commonest is kept."""
    codes, (index, values) = checker.codes(column), checker.table.cells[column]
    texts = (
        x if isinstance(x, str) else text for x, text in zip(values, as_text(values), strict=True)
    )
    spellings = np.array([" ".join(unguarded(text).split()) for text in texts], object)
    seen = pd.DataFrame({"code": codes, "spelling": spellings[index]}).dropna()
    counts = seen.groupby(["code", "spelling"], sort=False).size()
    commonest = counts.sort_values(ascending=False, kind="stable").reset_index()
    return codes.rename_categories(commonest.groupby("code")["spelling"].first().to_dict())


def read_groups(checker: Checker, pathway: pd.Categorical) -> pd.Series:
    if "group" not in checker.table.cells:
        return pd.Series("", index=pathway.categories)
    group = pd.Series(checker.read("group")).astype("str")
    grouped = group.groupby(pd.Series(pathway))
    first = grouped.transform("first")
    other = ((group != first) & group.notna() & first.notna()).to_numpy()
    checker.flag(other, "an earlier row puts this pathway in another group", "pathway", "group")
    return grouped.first().set_axis(pathway.categories)


def _load(source: Source, settings: InfestationSettings, units: str | None) -> RawTable:
    """The table, with each column under its role. A named column has no stand-in."""
    if units in settings.named_columns.values():
        raise SettingsError(f"units cannot share the column {units!r} with another setting.")
    named = settings.named_columns | ({"units": units} if units else {})
    # Naming one outcome sets the others aside, whatever else the table holds.
    ignored = set(OUTCOMES) if named.keys() & OUTCOMES else set()
    ignored |= {"inspected"} if named.keys() & {"infested", "result"} else set()
    usual = [role for role in ALIASES if role not in {*named, *named.values(), *ignored}]
    aliases = {role: ALIASES[role] for role in usual}
    # Statisticians' N and n are two columns, though they differ only in case.
    mapped = {"sampled": "n"} if "N" in named.values() else {}
    table = load(source, Layout(list(named.values()), usual, aliases, mapped), "consignments")
    roles = {role: role for role in usual} | {name: role for role, name in named.items()}
    table = replace(
        table,
        layout=Layout((), _types({roles[name] for name in table.cells})),
        cells={roles[name]: cells for name, cells in table.cells.items()},
        headers={roles[name]: header for name, header in table.headers.items()},
    )
    if fault := _fault(table, settings):
        header = [*table.headers.values(), *table.unused]
        columns = its_columns(header, max(len(table.headers), 1))
        raise InputError(f"{table.source}: {fault} {columns}")
    if len(table) > MOST_ROWS:
        raise InputError(f"{table.source}: past the limit of {MOST_ROWS:,} rows of consignments.")
    return table


def _types(roles: set[str]) -> dict[str, ColumnType]:
    verdict = "is not pass or fail. If 1 or yes means a failure, name the column with --failed"
    answer = "is not 1, 0, yes or no. For totals, name the column of consignments --inspected"
    return {
        "pathway": read_names,
        "group": read_names,
        "sampled": COUNT,
        "inspected": COUNT,
        "units": number(0, 1e12, blank_ok=True),
        "result": choice(lambda text: RESULTS.get(header_key(text)), verdict),
        "failed": COUNT if "inspected" in roles else choice(_answer, answer),
        # Beside a result, a blank is a count that nobody recorded.
        "infested": number(0, blank_ok=bool(roles & {"result", "failed"})),
    }


def _fault(table: RawTable, settings: InfestationSettings) -> str:
    """Why these columns cannot be read as they are, if they cannot."""
    has = table.headers
    if "pathway" not in has:
        return "no column named pathway. Name it with --pathway."
    if not has.keys() & OUTCOMES:
        return (
            "no column says what the inspections found. Name it with --infested for counts, "
            "--result for pass or fail, or --failed."
        )
    if "sampled" in has and settings.sample_size:
        return f"{has['sampled']!r} gives the sample sizes, so leave out --sample-size."
    if "sampled" not in has and not settings.sample_size:
        return "no column of sample sizes. Name it with --sampled, or give --sample-size 600."
    if has.get("sampled") == "N" and not settings.sampled:
        return "N could be the size of the sample or of the lot. Name the first with --sampled."
    if "inspected" in has and has.keys() & OUTCOMES != {"failed"}:
        return (
            f"{has['inspected']!r} suggests totals, but another column suggests single "
            "consignments. Use --failed with --inspected, or else --infested or --result."
        )
    return ""


def _totals(checker: Checker) -> pd.DataFrame:
    """The rows' failures, then their passes."""
    failed, inspected = checker.read("failed"), checker.read("inspected")
    checker.flag(inspected == 0, "no consignments were inspected", "inspected")
    checker.flag(failed > inspected, "more failed than were inspected", "failed", "inspected")
    return pd.DataFrame(
        {
            "infested": np.nan,
            "failed": np.repeat([True, False], len(failed)),
            "consignments": np.concatenate([failed, inspected - failed]),
        }
    )


def _single_consignments(checker: Checker, sampled: Floats) -> pd.DataFrame:
    has = checker.table.cells
    verdicts = {role: checker.read(role) for role in ("result", "failed") if role in has}
    infested = np.full(len(sampled), np.nan)
    if "infested" in has:
        infested = checker.read("infested")
        header, shown = checker.table.headers["infested"], {"infested", "sampled"} & has.keys()
        checker.flag(infested % 1 > 0, f"{header} is not a whole number", "infested")
        too_many = (infested > sampled) & (sampled > 0)
        checker.flag(too_many, "more units are infested than were sampled", *sorted(shown))
        verdicts["infested"] = np.where(np.isnan(infested), -1, infested > 0)
    said = np.array(list(verdicts.values()))
    failed = (said == 1).any(axis=0)
    checker.flag(failed & (said == 0).any(axis=0), "the columns disagree", *verdicts)
    if "infested" in has:
        infested = np.where(failed, infested, 0)
    return pd.DataFrame({"infested": infested, "failed": failed, "consignments": 1.0})


def _answer(text: str) -> int | None:
    return {"0": 0, "1": 1}.get(ungrouped(text), ANSWERS.get(header_key(text)))
