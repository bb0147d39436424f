"""The comparison, in the report."""

from rprof.commands.compare import summary
from rprof.project import files
from rprof.sections import Chart, Section, Shown, polyline
from rprof.settings.evaluation import HEADLINE_RATE

RIVALS_A_CHART = 5  # more lines than that, with the baseline's, cannot be told apart


def section(result: Shown) -> Section:
    table, curves, candidates = map(
        result.table, (files.COMPARISON, files.GAIN_CURVES, files.CANDIDATES)
    )
    text = (
        "Each model was trained on the training data and tried on the test data. Is its "
        f"difference from Algorithm 1 (glmer) real, at {HEADLINE_RATE:.0%} screened?"
    )
    advice = result.record.remarks["recommendation"]
    section = Section("Would another model catch more?", "model_comparison.csv", [advice, text])
    described = dict(zip(candidates["model"], candidates["description"], strict=True))
    findings = summary.findings(table).items()
    section.points = [f"{name} ({described[name]}). {finding}" for name, finding in findings]
    section.points += [f"Not compared. {refusal}" for refusal in summary.refusals(candidates)]
    section.points += result.record.notes
    baseline, *rivals = curves["model"].unique()
    for proxy, rows in table.groupby("proxy", sort=False):
        caption, section_table = summary.proxy_table(str(proxy), rows)
        section.tables[caption] = section_table
        own = curves[curves["proxy"] == proxy].groupby("model", sort=False)
        lines = {str(x): polyline(curve["screen_rate"], curve["captured"]) for x, curve in own}
        for first in range(0, max(len(rivals), 1), RIVALS_A_CHART):
            names = baseline, *rivals[first : first + RIVALS_A_CHART]
            title = f"By {proxy}" + ", continued" * bool(first)
            section.charts.append(Chart(title, {name: lines[name] for name in names}))
    if files.PROFILE_COMPARISON.as_posix() in result.record.outputs:
        profiles = result.table(files.PROFILE_COMPARISON)
        section.points.insert(0, summary.draft_finding(profiles))
        section.tables |= summary.profile_tables(profiles)
    return section
