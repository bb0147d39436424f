"""The audit, in the report."""

import pandas as pd

from rprof.commands.audit import summary
from rprof.pathway import pathway
from rprof.project import files
from rprof.sections import AUDITOR, INTERVAL, POINTS, Intervals, Section, Shown

READER = AUDITOR


def section(result: Shown) -> Section:
    groups, calibration, characteristics = map(
        result.table, (files.AUDIT_GROUPS, files.AUDIT_CALIBRATION, files.AUDIT_CHARACTERISTICS)
    )
    section = Section("Does the evidence support it?", "audit_groups.csv")
    section.paragraphs.append(summary.headline(groups))
    if len(targeted := summary.targeted(groups)):
        section.tables[summary.targeted_caption(groups)] = targeted
    period = calibration["period"].iloc[-1]
    if len(bands := _bands(calibration[calibration["period"] == period])):
        data = "test data" if period == "test" else "training data, which flatters it"
        title = f"Calibration: what the profile predicts that the survey will find, in the {data}"
        headings = f"{pathway().units}, by risk", "predicted", "surveyed"
        section.intervals.append(Intervals(title, headings, bands, ".1%"))
        section.paragraphs.append(_misses(bands))
    if len(characteristics):
        section.details[summary.LOSSES] = summary.losses(characteristics)
    section.terms = {
        "Supported": "The group's rate on arrival is shown to be above the port's.",
        "Unproven": "The evidence is too thin to show that.",
        "Over-screened": "The rate of those screened is shown to be below the threshold.",
        "Share screened": "Here it is of the training and test data, so it can differ a little "
        "from the share at the top of the page.",
    }
    section.terms |= INTERVAL | POINTS
    return section


def _bands(calibration: pd.DataFrame) -> pd.DataFrame:
    rows = calibration.dropna(subset="predicted_survey_rate")
    return pd.DataFrame(
        {
            "label": [
                f"next {high - low:.0%}" if low else f"riskiest {high:.0%}"
                for low, high in zip(rows["rank_from"], rows["rank_to"], strict=True)
            ],
            "expected": rows["predicted_survey_rate"],
            "observed": rows["survey_rate"],
            "lower": rows["survey_rate_lower"],
            "upper": rows["survey_rate_upper"],
        }
    )


def _misses(bands: pd.DataFrame) -> str:
    low, high = (
        (bands["expected"] < bands["lower"]).sum(),
        (bands["expected"] > bands["upper"]).sum(),
    )
    if not (judged := bands["observed"].notna().sum()):
        return "Too few were surveyed to check the profile's predictions."
    if not low + high:
        return f"Its predictions are within chance of the survey in all {judged} bands of risk."
    return (
        f"Its predictions miss the survey in {low + high} of {judged} bands of risk: too low in "
        f"{low}, and too high in {high}."
    )
