"""How one R script's outputs compare with rprof's: a table of differences, and the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.text import titled_table


@dataclass(frozen=True, repr=False)
class Agreement:
    script: str
    subject: str  # a word for the name of its file
    title: str
    steps: pd.DataFrame  # what was compared, then difference, tolerance and within

    @classmethod
    def of(cls, script: str, subject: str, title: str, steps: pd.DataFrame) -> "Agreement":
        """A row with no tolerance is only reported."""
        within = (steps["difference"] <= steps["tolerance"]) | steps["tolerance"].isna()
        return cls(script, subject, title, steps.assign(within=within))

    def __repr__(self) -> str:
        return f"<Agreement with {self.script}: {'passed' if self.passed else 'failed'}>"

    @property
    def passed(self) -> bool:
        return bool(self.steps["within"].all())

    def summary(self) -> str:
        steps, binding = self.steps, self.steps["tolerance"].notna()
        names = steps.iloc[:, :-3]
        shown = names.assign(
            difference=steps["difference"].map("{:.1e}".format),
            tolerance=steps["tolerance"].map("{:g}".format).where(binding, ""),
            result=np.select([~binding, steps["within"]], ["", "ok"], "DIFFERS"),
        )
        if self.passed:
            outcome = f"PASS: rprof matches {self.script}."
        else:
            first = ": ".join(names[~steps["within"]].iloc[0])
            outcome = f"FAIL: the first thing that diverges is {first}."
        return f"{titled_table(self.title, shown)}\n\n{outcome}"
