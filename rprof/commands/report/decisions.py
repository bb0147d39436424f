"""The top of the report: each decision in a few words."""

from collections.abc import Iterator

import pandas as pd

from rprof.commands.cutoff.summary import when
from rprof.commands.report.findings import Findings
from rprof.errors import listed
from rprof.names import label
from rprof.pathway import pathway
from rprof.profiling.outlook import Outlook
from rprof.sections import Decision

NAMED = 3
NO_PASSENGERS = "There is a profile, but no vol_data.csv or train_data.csv to apply it to."


def decisions(findings: Findings) -> list[Decision]:
    return [*_screening(findings), *findings.decisions.values(), _data(findings.problems)]


def leading(outlook: Outlook, characteristic: str, most: int) -> pd.DataFrame:
    """The levels that send most people to screening. A handful of people is never singled out."""
    levels = outlook.levels[outlook.levels["characteristic"] == characteristic]
    return levels[levels["screened"] >= max(10, outlook.screened / 100)].nlargest(most, "screened")


def _screening(findings: Findings) -> Iterator[Decision]:
    profile, outlook = findings.profile, findings.outlook
    if profile is None or outlook is None:
        yield Decision(
            "Who to screen",
            "Not known",
            findings.absent.get("The profile", NO_PASSENGERS),
            "caution",
        )
        return
    mainly = [
        f"{label(term.name)} {listed(rows['level'])}"
        for term in profile.categories
        if term.kind == "random" and len(rows := leading(outlook, term.name, NAMED))
    ]
    most = f" The largest groups: {'; '.join(mainly)}." if mainly else ""
    detail = f"Those with a risk above {profile.threshold:.2%}.{most}"
    if profile.plan:
        detail = f"Those with a risk above their arrival's threshold in the roster's plan.{most}"
    yield Decision("Who to screen", f"{outlook.share:.1%} of {pathway().units}", detail)

    if outlook.per_day is None:
        yield Decision("Daily load", "Not known", "It needs vol_data.csv, or --years for generate.")
    else:
        answer = f"{outlook.per_day:,.{0 if outlook.per_day >= 100 else 1}f} a day"
        yield Decision("Daily load", answer, _busiest(findings))
    yield Decision(
        "Expected capture",
        f"{outlook.expected_capture:.1%}",
        f"Of all non-compliance, against {outlook.share:.1%} for screening at random. This is the "
        "model's estimate of the share sent to screening, which will not find all of it.",
    )


def _busiest(findings: Findings) -> str:
    if not (findings.load and findings.load.listed):
        return "On average."
    own = findings.load.listed.totals
    hour = when(own["busiest_weekday"], own["busiest_hour"]).iloc[0]
    return f"On average. The busiest hour is {hour}, with {own['busiest_screened'].iloc[0]:,.1f}."


def _data(problems: list[str]) -> Decision:
    if not problems:
        return Decision("Data problems", "None found", "", "calm")
    return Decision("Data problems", f"{len(problems)} to know about", "", "caution")
