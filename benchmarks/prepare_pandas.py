"""The joins that rprof prepare does, as a plain pandas script.

It checks nothing, and makes no reconciliation, summaries or route changes.
"""

from pathlib import Path

import numpy as np
import pandas as pd

CHARACTERISTICS = ["flt", "origin", "gender", "age"]
KEYS = ["port", *CHARACTERISTICS, "year", "month"]
THEIRS = ["Port", "Flightnumber", "Citizenship", "Gender", "Age", "Year", "Month"]


def raw(name: str) -> pd.DataFrame:
    return pd.read_csv(f"raw_data/{name}.csv", engine="pyarrow")


def window_of(year: pd.Series, month: pd.Series) -> np.ndarray:
    return np.searchsorted(12 * np.array([2015, 2018, 2019]) + 7, 12 * year + month, side="right")


def kept(table: pd.DataFrame) -> pd.DataFrame:
    in_windows = np.isin(window_of(table["year"], table["month"]), [1, 2])
    return table[table["age"].between(1, 100) & in_windows]


def people(name: str) -> pd.DataFrame:
    table = raw(name).rename(columns=dict(zip(THEIRS, KEYS, strict=True)))
    table["flt"] = table["flt"].str.upper().str.replace(r"^(..) ?0*", r"\1", regex=True)
    table["gender"] = table["gender"].str[0]
    table["age"] = pd.to_numeric(table["age"], errors="coerce")
    return kept(table).dropna(subset="origin").astype({"age": int})


volumes = raw("volumes")
volumes.columns = ["year", "month", "port", "flt", "origin", "age", "gender", "total"]
volumes = kept(volumes)
finds = people("interceptions").query("Risk == 'High-Risk' and Declaration != 'Declared'")
finds = finds.loc[finds["flt"].isin(volumes["flt"].unique()), KEYS].assign(szrscrn=1)
survey = people("survey")
exits, leaks = (survey["Channel"] == "Exit").astype(int), survey["NC"]
survey = survey[KEYS].assign(
    svyscrn=1 - exits, lkgscrn=leaks * (1 - exits), svyexit=exits, lkgexit=leaks * exits
)
channels = raw("channels")
channels["Month"] = pd.to_datetime(channels["Month"], format="%b").dt.month
channel_window = window_of(channels["Year"], channels["Month"])

for port, rows in pd.concat([volumes, finds, survey]).groupby("port"):
    monthly = rows.drop(columns="port").groupby(KEYS[1:]).sum().astype(int).reset_index()
    monthly = monthly.eval("svy = svyscrn + svyexit").eval("svylkg = lkgscrn + lkgexit")
    counts, window = list(monthly.columns[6:]), window_of(monthly["year"], monthly["month"])
    here = channels["Airport"] == port
    tables = {
        "monthly_data": monthly,
        "vol_data": monthly.loc[window == 2, [*KEYS[1:], "total"]].assign(port=port),
        "MAPS_totals": channels[here & (channel_window == 1)],
        "monthly_channels": channels[here & (channel_window > 0)],
    }
    for number, name in enumerate(["train", "test"], 1):
        part = monthly[window == number]
        tables[f"{name}_data"] = part.groupby(CHARACTERISTICS, as_index=False)[counts].sum()
        by = ["year", "month", "flt", "origin"]
        tables[f"{name}_survey"] = (
            part[part["svy"] > 0].groupby(by, as_index=False)[counts[2:]].sum()
        )
    (folder := Path("other", str(port), "input_data")).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
