"""A study, in the report."""

import pandas as pd

from rprof.project import files
from rprof.sections import Section, Shown

TITLES = {
    "uncertainty": "How sure is the profile?",
    "survey-size": "Would a smaller survey do?",
    "ageing": "Does a profile age?",
}


def section(result: Shown) -> Section:
    record, experiment = result.record, result.record.name.split()[-1]
    tables = {record.remarks["caption"]: pd.DataFrame(record.remarks["shown"])}
    source = files.study_table(experiment).name
    return Section(TITLES[experiment], source, points=record.notes, tables=tables)
