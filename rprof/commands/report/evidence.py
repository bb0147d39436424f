"""The body of the report: each command's results as sentences, tables and curves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from rprof.commands.alerts.summary import changed, series_name
from rprof.commands.audit import summary as audit_summary
from rprof.commands.compare import summary as comparison_summary
from rprof.commands.infestation.result import explanation, highest
from rprof.commands.report.decisions import leading
from rprof.commands.report.findings import Findings
from rprof.errors import listed
from rprof.names import label
from rprof.settings.evaluation import HEADLINE_RATE

ROWS_SHOWN, CURVES_SHOWN = 10, 6
STUDIES = {
    "uncertainty": "How sure is the profile?",
    "survey-size": "Would a smaller survey do?",
    "ageing": "Does a profile age?",
}


class Chart(NamedTuple):
    title: str
    lines: dict[str, str]  # each curve as an SVG polyline, in percent


@dataclass
class Section:
    title: str
    source: str
    paragraphs: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by caption


def sections(findings: Findings) -> Iterator[Section]:
    tables = findings.tables
    if findings.outlook:
        yield _who(findings)
    if "alerts" in tables:
        yield _alerts(tables["alerts"])
    if "model_comparison" in tables:
        yield _comparison(
            tables["model_comparison"], tables["gain_curves"], tables["model_candidates"]
        )
    if "audit_groups" in tables:
        yield _audit(tables["audit_groups"], tables["audit_characteristics"])
    for experiment, title in STUDIES.items():
        if record := findings.records.get(f"study {experiment}"):
            shown = {record["caption"]: pd.DataFrame(record["shown"])}
            source = f"study_{experiment.replace('-', '_')}.csv"
            yield Section(title, source, points=record["notes"], tables=shown)
    if "infestation" in tables:
        yield _infestation(tables["infestation"])


def polyline(x: pd.Series, y: pd.Series) -> str:
    return " ".join(f"{100 * a:.1f},{100 - 100 * b:.1f}" for a, b in zip(x, y, strict=True))


def _who(findings: Findings) -> Section:
    outlook, section = findings.outlook, Section("Who is screened", "profiles.csv")
    assert outlook
    for name in outlook.levels["characteristic"].unique():
        if len(rows := leading(outlook, name, 6)):
            section.tables[f"By {label(name)}"] = pd.DataFrame(
                {
                    label(name): rows["level"],
                    "of all who are screened": (rows["screened"] / outlook.screened).map(
                        "{:.0%}".format
                    ),
                    "of this group, screened": (rows["screened"] / rows["passengers"]).map(
                        "{:.0%}".format
                    ),
                }
            )
    section.paragraphs = [
        f"The mean {label(name)} of those screened is {screened:.3g}, "
        f"against {everyone:.3g} for all."
        for name, (screened, everyone) in outlook.means.items()
    ]
    return section


def _alerts(alerts: pd.DataFrame) -> Section:
    counts = alerts["verdict"].value_counts(sort=False)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    moved = alerts[alerts["verdict"].isin(["retrain", "watch"])].head(ROWS_SHOWN)
    points = [f"{str(row.verdict).capitalize()}: {changed(row)}" for row in moved.itertuples()]
    for title, rows in (
        ("New to the survey", alerts["verdict"] == "new"),
        ("Stopped", alerts["stopped"] == 1),
    ):
        # One rare citizenship can be one person, so those are counted and not named.
        flights = alerts[rows & (alerts["characteristic"] == "flt")]
        parts = [listed(map(series_name, flights.itertuples()))] * (len(flights) > 0)
        others = int(rows.sum()) - len(flights)
        parts += [f"{others} citizenship{'s' * (others > 1)}"] * (others > 0)
        points += [f"{title}: {', and '.join(parts)}."] * bool(parts)
    text = (
        "Each flight's and citizenship's survey rate is tested against the same months of the "
        f"training years. The verdicts: {tally}."
    )
    return Section("Has the risk changed?", "alerts.csv", [text], points)


def _comparison(table: pd.DataFrame, curves: pd.DataFrame, candidates: pd.DataFrame) -> Section:
    text = (
        "Each model was trained on the training data and tried on the test data. Is its "
        f"difference from Algorithm 1 (glmer) real, at {HEADLINE_RATE:.0%} screened?"
    )
    section = Section("Would another model catch more?", "model_comparison.csv", [text])
    described = dict(zip(candidates["model"], candidates["description"], strict=True))
    findings = comparison_summary.findings(table).items()
    section.points = [f"{name} ({described[name]}). {finding}" for name, finding in findings]
    shown = curves[curves["model"].isin(curves["model"].unique()[:CURVES_SHOWN])]
    for proxy, rows in table.groupby("proxy", sort=False):
        caption, section_table = comparison_summary.proxy_table(str(proxy), rows)
        section.tables[caption] = section_table
        lines = shown[shown["proxy"] == proxy].groupby("model", sort=False)
        section.charts.append(
            Chart(
                f"By {proxy}", {str(x): polyline(c["screen_rate"], c["captured"]) for x, c in lines}
            )
        )
    return section


def _audit(groups: pd.DataFrame, characteristics: pd.DataFrame) -> Section:
    tables = {
        audit_summary.targeted_caption(groups): audit_summary.targeted(groups),
        audit_summary.LOSSES: audit_summary.losses(characteristics),
    }
    tables = {caption: table for caption, table in tables.items() if len(table)}
    text = audit_summary.headline(groups)
    return Section("Does the evidence support it?", "audit_groups.csv", [text], tables=tables)


def _infestation(pathways: pd.DataFrame) -> Section:
    if "p_shrunk" not in pathways:
        text = "An earlier release made these estimates. Run rprof infestation estimate again."
        return Section("Import pathways", "infestation.csv", [text])
    shown = highest(pathways)
    caption = f"The {len(shown)} most infested of {len(pathways):,} pathways"
    text = explanation(pathways)
    return Section("Import pathways", "infestation.csv", [text], tables={caption: shown})
