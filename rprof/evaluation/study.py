"""What each of `rprof study`'s experiments returns."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, repr=False)
class Study:
    experiment: str
    table: pd.DataFrame  # the results
    curves: pd.DataFrame  # the numbers in the figure
    replicates: pd.DataFrame | None  # each one's status, where there are any
    text: str

    def __repr__(self) -> str:
        return f"<Study: {self.experiment}>"

    def summary(self) -> str:
        """The findings, as the command prints them."""
        return self.text
