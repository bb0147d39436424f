"""Filling in the page. The templates escape all text, and the scripts set only text."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from rprof import __version__
from rprof.commands.report.decisions import decisions, standing
from rprof.commands.report.failures import shareable
from rprof.commands.report.findings import Findings
from rprof.commands.report.national import side_by_side
from rprof.commands.report.slider import slider_data
from rprof.commands.report.trail import PROBLEMS
from rprof.pathway import pathway
from rprof.sections import INTERVAL, Chart, Intervals, Section, polyline
from rprof.text import holds_figures

LONG = 22


def render(findings: Findings) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"shareable": shareable, "bars": _bars, "step": _reason_and_command}
    templates.tests["figures"] = lambda column: holds_figures(map(str, column))
    # Only such a word may be broken in two, or a narrow column would break ordinary ones.
    templates.tests["long"] = lambda text: any(len(word) >= LONG for word in str(text).split())
    templates.globals |= {"words": pathway(), "PROBLEMS": PROBLEMS, "INTERVAL": INTERVAL}
    slider = curve = None
    if load := findings.load:
        slider = slider_data(load, findings.lanes)
        line = polyline(load.capture_curve["screen_rate"], load.capture_curve["expected_capture"])
        curve = Chart("Expected capture", {"with one threshold": line})
    parts: dict[str, list[Section]] = {}
    for reader, section in sorted(findings.sections, key=lambda pair: pair[1].decision is None):
        parts.setdefault(reader, []).append(section)
    return templates.get_template("national.html" if findings.ports else "port.html").render(
        findings=findings,
        standing=standing(findings),
        decisions=decisions(findings),
        parts=parts,
        slider=slider,
        curve=curve,
        ports_compared=side_by_side(findings.ports),
        today=date.today(),
        version=__version__,
    )


def _reason_and_command(step: str) -> tuple[str, str]:
    reason, found, command = step.rpartition(": rprof ")
    return (f"{reason}:", f"rprof {command}") if found else (step, "")


def _bars(figure: Intervals) -> Iterator[dict[str, Any]]:
    """Each row's numbers as text, and as places along a bar that starts at nought."""
    numbers = figure.rows[["expected", "observed", "lower", "upper"]].astype(float)
    places = (98 * numbers / (numbers.max().max() or 1) + 1).round(1)
    for name, (_, row), (_, at) in zip(
        figure.rows["label"], numbers.iterrows(), places.iterrows(), strict=True
    ):
        text = {x: "" if pd.isna(value) else format(value, figure.form) for x, value in row.items()}
        if row["expected"] < row["lower"] or row["expected"] > row["upper"]:
            miss = "higher" if row["expected"] < row["lower"] else "lower"
        else:
            miss = "" if row.isna().any() else "within chance"
        yield {"label": name, "text": text, "at": at.dropna().to_dict(), "verdict": miss}
