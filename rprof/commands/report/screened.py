"""The section on whom the profile screens."""

import pandas as pd

from rprof.commands.report.decisions import leading
from rprof.names import label
from rprof.profiling.outlook import Outlook
from rprof.sections import Section


def who_is_screened(outlook: Outlook) -> Section:
    section = Section("Who is screened", "profiles.csv")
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
