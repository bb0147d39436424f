"""What each of `rprof study`'s experiments returns."""

from dataclasses import dataclass, field

import pandas as pd

from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.text import bullets, titled_table


@dataclass(frozen=True, repr=False)
class Study:
    experiment: str
    table: pd.DataFrame  # the results
    curves: pd.DataFrame  # the numbers in the figure
    replicates: pd.DataFrame | None  # each one's status, where there are any
    caption: str
    shown: pd.DataFrame  # the findings, as text
    notes: list[str]
    pathway: Pathway = field(default_factory=pathway)

    def __repr__(self) -> str:
        return f"<Study: {self.experiment}>"

    @in_its_own_words
    def summary(self) -> str:
        """The findings, as the command prints them."""
        return "\n\n".join([titled_table(self.caption, self.shown), *bullets("Notes", self.notes)])


def failures(replicates: pd.DataFrame) -> list[str]:
    reasons = replicates.loc[replicates["status"] == "failed", "reason"].value_counts()
    return [f"{count} failed. {reason}" for reason, count in reasons.items()]
