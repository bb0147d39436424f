"""The report's Tables 3.5, 3.7, 3.8 and 6.1 and Figure 3.2, for one port's training window."""

from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.prepare.port import PreparedPort
from rprof.io.channels import CHANNELS, EXIT
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP

MANUAL = CHANNELS.index("Manual")


def _share(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _rate(finds: float, passengers: float) -> float:
    return finds / passengers if passengers >= SMALLEST_GROUP else np.nan


def port_summaries(port: PreparedPort, survey: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`survey` is the port's surveyed passengers in the training window."""
    return {
        "route_changes": port.route_changes.assign(port=port.port)[["port", *port.route_changes]],
        "channel_summary": pd.DataFrame([_channels(port)]).astype({"non_compliant": "Int64"}),
        "survey_summary": pd.DataFrame([_survey(port.port, survey)]),
        "sparsity_summary": pd.DataFrame([_sparsity(port)]),
        "survey_bias": _survey_bias(port),
    }


def _channels(port: PreparedPort) -> dict[str, Any]:
    """Tables 3.5 and 3.7. Inspected is the manual channel; screened is X-ray and dogs."""
    volume = port.channel_volumes.groupby("Channel")["Volume"].sum()
    volume = volume.reindex(pathway().channels, fill_value=0).set_axis(CHANNELS)
    counts = {
        "unscreened": volume["Exit"],
        "screened": volume["X-Ray"] + volume["Detector Dogs"],
        "inspected": volume["Manual"],
    }
    passengers, finds = sum(counts.values()), port.train_data["szrscrn"].sum()
    hidden = min(passengers, port.train_data["total"].sum()) < SMALLEST_GROUP
    return (
        {"port": port.port, "passengers": passengers, **counts, "other": volume["Other"]}
        | {"non_compliant": None if hidden else finds}
        | {f"{name}_share": _share(count, passengers) for name, count in counts.items()}
        | {"inspected_ncr": np.nan if hidden else _rate(finds, counts["inspected"])}
    )


def _survey(port: str, survey: pd.DataFrame) -> dict[str, Any]:
    """Table 3.8. An extract that never uses the O suffix has only Manual to mark inspection."""
    exited = survey["channel"] >= EXIT
    only = survey["only"] if survey["only"].any() else survey["channel"] != MANUAL
    groups = {"unscreened": exited, "screened": ~exited & only, "inspected": ~exited & ~only}
    return (
        {"port": port, "surveys": len(survey)}
        | {f"{name}_share": _share(rows.sum(), len(survey)) for name, rows in groups.items()}
        | {f"{x}_ncr": _rate(survey["found"][rows].sum(), rows.sum()) for x, rows in groups.items()}
    )


def _sparsity(port: PreparedPort) -> dict[str, Any]:
    """Table 6.1."""
    cohorts, surveys = int((port.train_data["total"] > 0).sum()), port.train_data["svy"].sum()
    counts = {"port": port.port, "cohorts": cohorts, "surveys": surveys}
    return counts | {"surveys_per_cohort": _share(surveys, cohorts)}


def _survey_bias(port: PreparedPort) -> pd.DataFrame:
    """Figure 3.2: each citizenship's share of the survey, beside its share of the passengers."""
    by = pathway().watched[-1]
    sums = port.train_data.groupby(by)[["total", "svy"]].sum()
    table = pd.DataFrame({"passengers": sums["total"], "surveys": sums["svy"]})
    table[["passenger_share", "survey_share"]] = table / table.sum()
    return table.reset_index().astype({by: "str"}).assign(port=port.port)[["port", by, *table]]
