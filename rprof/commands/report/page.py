"""Filling in the page. The template escapes all text, and the script sets only text."""

from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined

from rprof import __version__
from rprof.commands.report.decisions import decisions
from rprof.commands.report.findings import Findings
from rprof.commands.report.screened import who_is_screened
from rprof.commands.report.slider import slider_data
from rprof.pathway import pathway
from rprof.profiling.policy_effects import effect_in_words
from rprof.sections import Chart, Section, polyline
from rprof.text import holds_figures


def render(findings: Findings) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["file_name"] = lambda path: PurePosixPath(path).name
    templates.tests["figures"] = lambda column: holds_figures(map(str, column))
    slider = curve = None
    if (load := findings.load) and findings.outlook:
        slider = slider_data(load, findings.outlook.share)
        line = polyline(load.capture_curve["screen_rate"], load.capture_curve["expected_capture"])
        curve = Chart("Expected capture", {"by the profile": line})
    sections = [who_is_screened(findings.outlook)] if findings.outlook else []
    if len(findings.policy):
        rows = [effect_in_words(row) for row in findings.policy.itertuples()]
        sections.append(Section("Policy", "policy_effects.csv", points=rows))
    sections += sorted(findings.sections, key=lambda section: section.decision is None)
    return templates.get_template("report.html").render(
        findings=findings,
        decisions=decisions(findings),
        slider=slider,
        curve=curve,
        sections=sections,
        version=__version__,
        units=pathway().units,
    )
