"""Alarms that stand. Each monthly run is made again from the data, so no state is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.commands.alerts.counts import PORT, Counts
from rprof.commands.alerts.verdicts import Columns, judge, verdict_columns
from rprof.commands.alerts.windows import Baseline
from rprof.errors import SettingsError
from rprof.months import month_name
from rprof.pathway import pathway

FADED = "a sustained change, though less clear now"
DISMISSED = "dismissed, and not surveyed since"


@dataclass(frozen=True)
class Dismissal:
    """Ends a series' standing `retrain`. It is then judged on later months alone."""

    characteristic: str  # as in alerts.csv
    level: str  # not needed for the port
    through: int  # the last month that it covers
    by: str
    reason: str

    def __post_init__(self) -> None:
        if self.characteristic not in (*pathway().watched, "port"):
            raise SettingsError(
                f"An alarm is for {', '.join(pathway().watched)} or port, "
                f"not {self.characteristic!r}."
            )
        if not (self.by.strip() and self.reason.strip()):
            raise SettingsError("To dismiss an alarm, say who dismisses it and why.")


class Standing(NamedTuple):
    table: pd.DataFrame  # a row for each series; `first` and `last` are the months of its figures
    dismissals: tuple[Dismissal, ...]  # those that ended an alarm


def follow_alarms(
    counts: Counts,
    baseline: Baseline,
    false_alarm_rate: float,
    runs: Sequence[int],
    dismissals: Sequence[Dismissal] = (),
) -> Standing:
    """The last run's verdicts, but for any `retrain` that one raised and nobody dismissed.

    `runs` are the months after which a run is made. An alarm keeps the figures of the last run
    that showed it.
    """
    raised, covered = np.full((2, len(counts.level)), -1)
    standing, dismissed = np.zeros((2, len(counts.level)), dtype=bool)
    used: list[Dismissal] = []
    kept: Columns = {}
    for month, following in zip(runs, [*runs[1:], np.inf], strict=True):
        seen = counts.through(month - counts.months[counts.test.start] + 1)
        while True:
            seen = seen.without(_covered(seen, covered))
            judgement = judge(seen, baseline, false_alarm_rate)
            alarming = judgement.verdict == "retrain"
            if alarming.any() or month == runs[-1]:
                now = verdict_columns(seen, baseline, judgement)
                first = seen.months[seen.test][judgement.starts()]
                now |= {"first": np.maximum(first, covered + 1), "last": np.full_like(first, month)}
                stale = standing & ~alarming
                kept = {x: np.where(stale, kept.get(x, new), new) for x, new in now.items()}
                kept["reason"][stale] = FADED
            raised[alarming & ~standing] = month
            standing |= alarming
            due = [x for x in dismissals if month <= x.through < following]
            if not (ended := dict(_ending(due, counts, standing))):
                break
            # The run is made again, without the months that were dismissed.
            for row, dismissal in ended.items():
                standing[row], dismissed[row], covered[row] = False, True, dismissal.through
            used += ended.values()
    kept["reason"][dismissed & ~seen.surveys[:, seen.test].any(axis=(1, 2))] = DISMISSED
    table = pd.DataFrame(kept).astype({"direction": "str", "since": "str", "finds": "Int64"})
    table["raised"] = pd.Series(map(month_name, raised)).where(raised >= 0)
    return Standing(table.assign(dismissed=dismissed & ~standing), tuple(used))


def _covered(counts: Counts, through: np.ndarray) -> np.ndarray:
    tested = counts.months >= counts.months[counts.test.start]
    return np.asarray(tested & (counts.months <= through[:, np.newaxis]))


def _ending(
    dismissals: Sequence[Dismissal], counts: Counts, standing: np.ndarray
) -> Iterator[tuple[int, Dismissal]]:
    """Each dismissal whose series has an alarm standing, with that series."""
    for dismissal in sorted(dismissals, key=lambda x: x.through):
        for row in np.flatnonzero(standing & (counts.characteristic == dismissal.characteristic)):
            port = row == len(standing) + PORT
            if port or counts.level[row].upper() == dismissal.level.strip().upper():
                yield int(row), dismissal
