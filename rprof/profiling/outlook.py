"""What a profile does as it stands: whom it screens, how many, and what that catches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.io.volumes import Arrivals
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import score_columns
from rprof.profiling.shares import screened_share


@dataclass(frozen=True)
class Outlook:
    passengers: int
    screened: int
    per_day: float | None
    expected_capture: float
    levels: pd.DataFrame  # characteristic, level, passengers, screened
    means: dict[str, tuple[float, float]]  # of each number, among the screened and among all

    @property
    def share(self) -> float:
        return self.screened / self.passengers


def outlook_on(profile: Profile, arrivals: Arrivals) -> Outlook:
    total = arrivals.total
    scores = score_columns(profile, arrivals.columns, len(total))
    screened, risk = total * screened_share(scores, arrivals), scores.risk
    levels = [pd.DataFrame(columns=["characteristic", "level", "passengers", "screened"])]
    for term in profile.categories:
        column = arrivals.columns[term.name]
        counts = {"passengers": total, "screened": screened}
        sums = {x: np.bincount(column.codes, n, len(column.categories)) for x, n in counts.items()}
        levels.append(
            pd.DataFrame({"characteristic": term.name, "level": column.categories} | sums)
        )
    means = {
        name: (float(values @ screened / screened.sum()), float(values @ total / total.sum()))
        for name, values in ((term.name, arrivals.columns[term.name]) for term in profile.slopes)
        if screened.any()
    }
    return Outlook(
        passengers=int(total.sum()),
        screened=round(screened.sum()),
        per_day=screened.sum() / arrivals.days if arrivals.days else None,
        expected_capture=float(risk @ screened / (risk @ total)),
        levels=pd.concat(levels[1:] or levels, ignore_index=True),
        means=means,
    )
