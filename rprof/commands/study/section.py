"""A study, in the report."""

import pandas as pd

from rprof.project import files
from rprof.sections import AUDITOR, INTERVAL, Section, Shown

READER = AUDITOR
TITLES = {
    "uncertainty": (
        "How sure is the profile?",
        "The profile was fitted many times over, to data that chance could as well have given.",
    ),
    "survey-size": (
        "Would a smaller survey do?",
        "The profile was fitted again with only part of the survey, and tried on the test data.",
    ),
    "ageing": (
        "Does a profile age?",
        "Profiles were fitted to earlier months, and tried on the months that followed.",
    ),
}
TERMS = {"Replicate": "One of those fits."} | INTERVAL


def section(result: Shown) -> Section:
    record, experiment = result.record, result.record.name.split()[-1]
    tables = {record.remarks["caption"]: pd.DataFrame(record.remarks["shown"])}
    source = files.study_table(experiment).name
    title, lead = TITLES[experiment]
    return Section(title, source, [lead], record.notes, tables=tables, terms=TERMS)
