"""Raw extracts of simulated mail: a simulated port's counts, under mail's names."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.io.codes import canonical
from rprof.names import COUNTS, SUMS
from rprof.pathway import CHANNELS, MAIL
from rprof.synthetic.extracts import SimulatedExtracts

# The simulated risk rises with age, so bands of it make classes of rising risk.
CLASSES, CLASS_ENDS = ("LETTER", "SMALL PACKET", "EXPRESS", "PARCEL"), (25, 40, 60)
HEADERS = {
    "Flt": "Declared contents",
    "Flightnumber": "Declared contents",
    "Citizenship": "Country",
    "Age": "Class",
    "Total": "Articles",
    "Port": "Gateway",
    "Airport": "Gateway",
}


def as_mail(air: SimulatedExtracts) -> SimulatedExtracts:
    flights = sorted(air.truth["flt"].unique())
    items = {flight: f"GOODS {number:02}" for number, flight in enumerate(flights, 1)}

    def relabelled(table: pd.DataFrame) -> pd.DataFrame:
        table = table.drop(columns=["Gender", "gender"], errors="ignore")
        for name in table.columns.intersection(["Flt", "Flightnumber", "flt"]):
            spellings = {
                x: items.get(canonical("flt", x), "UNLISTED") for x in table[name].unique()
            }
            table[name] = table[name].astype("str").map(spellings)
        for name in table.columns.intersection(["Age", "age"]):
            ages = pd.to_numeric(table[name], errors="coerce")
            table[name] = np.where(ages.isna(), "", np.take(CLASSES, np.digitize(ages, CLASS_ENDS)))
        if "Channel" in table:
            table["Channel"] = table["Channel"].replace(
                dict(zip(CHANNELS, MAIL.channels, strict=True))
            )
        return table.rename(columns=HEADERS | {"flt": "contents", "age": "mail_class"})

    def summed(table: pd.DataFrame, counts: list[str]) -> pd.DataFrame:
        return table.groupby([x for x in table if x not in counts], as_index=False).sum()

    return replace(
        air,
        volumes=summed(relabelled(air.volumes[air.volumes["Age"] > 0]), ["Articles"]),
        channels=relabelled(air.channels),
        interceptions=relabelled(air.interceptions),
        survey=relabelled(air.survey),
        schedules=None,
        truth=summed(relabelled(air.truth), [*COUNTS, *SUMS]),
    )
