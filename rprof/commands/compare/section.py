"""The comparison, in the report."""

from rprof.commands.compare import summary
from rprof.project import files
from rprof.sections import Chart, Section, Shown, polyline
from rprof.settings.evaluation import HEADLINE_RATE

CURVES_SHOWN = 6


def section(result: Shown) -> Section:
    table, curves, candidates = map(
        result.table, (files.COMPARISON, files.GAIN_CURVES, files.CANDIDATES)
    )
    text = (
        "Each model was trained on the training data and tried on the test data. Is its "
        f"difference from Algorithm 1 (glmer) real, at {HEADLINE_RATE:.0%} screened?"
    )
    section = Section("Would another model catch more?", "model_comparison.csv", [text])
    described = dict(zip(candidates["model"], candidates["description"], strict=True))
    findings = summary.findings(table).items()
    section.points = [f"{name} ({described[name]}). {finding}" for name, finding in findings]
    shown = curves[curves["model"].isin(curves["model"].unique()[:CURVES_SHOWN])]
    for proxy, rows in table.groupby("proxy", sort=False):
        caption, section_table = summary.proxy_table(str(proxy), rows)
        section.tables[caption] = section_table
        lines = shown[shown["proxy"] == proxy].groupby("model", sort=False)
        section.charts.append(
            Chart(
                f"By {proxy}", {str(x): polyline(c["screen_rate"], c["captured"]) for x, c in lines}
            )
        )
    return section
