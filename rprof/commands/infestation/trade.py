"""What is to arrive on each pathway, and the limits that a plan must keep to."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.arrays import Ints
from rprof.commands.infestation.consignments import Consignments, read_groups, read_names
from rprof.commands.infestation.names import position_of, positions
from rprof.commands.infestation.optimiser import Lots
from rprof.commands.infestation.settings import USUAL_UNITS, AllocationSettings
from rprof.errors import InputError, SettingsError
from rprof.io.checks import Checker, number
from rprof.io.layout import Layout
from rprof.io.reading import Source, load

# Where each band of consignment sizes starts.
BANDS = np.append(1, np.outer(10 ** np.arange(2, 13), [1, 2, 5]))
MOST_CHOICES = 20_000_000  # lots, times the largest sample


@dataclass(frozen=True)
class Trade:
    """In `samples` and `arrivals`, a pathway is a position in `pathways`."""

    pathways: pd.DataFrame  # pathway, group, records, weight, fixed, least, most
    samples: pd.DataFrame  # the records
    arrivals: pd.DataFrame  # pathway, consignments, units


def read_trade(
    records: Consignments,
    samples: pd.DataFrame,
    arrivals: Source | None,
    settings: AllocationSettings,
) -> Trade:
    """`samples` are those of the records that passed the filters."""
    known = samples["pathway"].cat.remove_unused_categories()
    samples = samples.assign(pathway=known.cat.codes.astype(np.intp))
    groups = records.groups[known.cat.categories]
    if arrivals is None:
        coming = samples[["pathway", "consignments"]].assign(units=sizes_of(samples, USUAL_UNITS))
    else:
        coming, groups = _read_arrivals(arrivals, groups, records.columns)
    names = list(groups.index)
    fixed = _for_each(names, settings, "fixed")
    pathways = {
        "pathway": names,
        "group": groups.to_numpy(),
        "records": np.bincount(samples["pathway"], samples["consignments"], len(names)).astype(int),
        "weight": _for_each(names, settings, "weight").fillna(1),
        "fixed": fixed.notna(),
        "least": fixed.fillna(settings.floor),
        "most": fixed.fillna(settings.ceiling),
    }
    return Trade(pd.DataFrame(pathways), samples, coming)


def sizes_of(samples: pd.DataFrame, otherwise: "float | pd.Series") -> pd.Series:
    """Each record's units. A blank takes its pathway's mean, if there is one."""
    units = samples["units"]
    return units.fillna(units.groupby(samples["pathway"]).transform("mean")).fillna(otherwise)


def lots_of(arrivals: pd.DataFrame, pathways: pd.DataFrame, *, by_size: bool) -> tuple[Lots, Ints]:
    """A lot for each pathway, or for each band of sizes in each. And which lot each arrival is in.

    A band in which nothing is expected is a lot too, since it may need a sample size one day.
    """
    band = np.searchsorted(BANDS, arrivals["units"], "right") - 1
    bands = np.arange(band.min(), band.max() + 1) if by_size else np.zeros(1, int)
    arriving, position = np.unique(arrivals["pathway"], return_inverse=True)
    lot = position * len(bands) + (band - band.min()) * by_size
    pathway, band = np.repeat(arriving, len(bands)), np.tile(bands, len(arriving))
    count = np.bincount(lot, arrivals["consignments"], len(pathway))
    total = np.bincount(lot, arrivals["consignments"] * arrivals["units"], len(pathway))
    units = np.divide(total, count, out=(BANDS[band] + BANDS[band + 1]) / 2, where=count > 0)
    rules = pathways.iloc[pathway]
    table = pd.DataFrame(
        {
            "pathway": pathway,
            "consignments": count,
            "units": units,
            "weight": rules["weight"].to_numpy(),
            **{end: np.minimum(rules[end].to_numpy(), units + 1e-6) for end in ("least", "most")},
        }
    )
    if by_size:
        table["units_from"] = np.where(band == bands[0], 1, BANDS[band])
    if len(table) * table["most"].max() > MOST_CHOICES:
        raise SettingsError(
            f"{len(table):,} sample sizes of up to {table['most'].max():,.0f} units are past the "
            f"limit of {MOST_CHOICES:,} choices. Lower the ceiling."
        )
    return Lots(table), lot


def _read_arrivals(
    source: Source, groups: pd.Series, columns: Mapping[str, str]
) -> tuple[pd.DataFrame, pd.Series]:
    """The arrivals, and `groups` with the pathways that have no records added."""
    mapped = {role: columns[role] for role in ("pathway", "group") if role in columns}
    optional = {"group": read_names} if "group" in columns else {}
    required = {"pathway": read_names, "consignments": number(0, 1e9), "units": number(1, 1e12)}
    layout = Layout(required, optional, mapped=mapped)
    checker = Checker(table := load(source, layout, "arrivals"))
    pathway = checker.read("pathway")
    rows = pd.DataFrame(
        {
            "pathway": pathway.codes,
            "consignments": checker.read("consignments"),
            "units": checker.read("units"),
        }
    )
    twice = (rows.duplicated(["pathway", "units"]) & rows["units"].notna()).to_numpy()
    cause = "an earlier row has this pathway and size. Add them up, or delete one"
    checker.flag(twice, cause, "pathway", "units")
    theirs = read_groups(checker, pathway)
    checker.raise_problems()
    if not rows["consignments"].any():
        raise InputError(f"{table.source}: no consignments arrive.")
    new = theirs[positions(theirs.index, groups.index) < 0]
    if optional and len(new) and "group" not in table.cells:
        raise InputError(
            f"{table.source}: {new.index[0]} has no records to give its group. Add a column "
            f"named {columns['group']}."
        )
    usual = groups.unique()
    spelled = [usual[i] if i >= 0 else x for x, i in zip(new, positions(new, usual), strict=True)]
    groups = pd.concat([groups, pd.Series(spelled, new.index, "str")])
    rows["pathway"] = positions(theirs.index, groups.index)[rows["pathway"]]
    return rows[rows["consignments"] > 0], groups


def _for_each(names: list[str], settings: AllocationSettings, setting: str) -> pd.Series:
    """A setting's value for each pathway that it names, and NaN for the rest."""
    values = np.full(len(names), np.nan)
    for name, value in settings.by_pathway(setting):
        if not np.isnan(values[position := position_of(name, names, setting)]):
            raise SettingsError(f"{setting} names {names[position]} twice.")
        values[position] = value
    return pd.Series(values)
