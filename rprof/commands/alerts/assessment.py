"""The whole of `rprof alerts`, from two survey tables to its result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.commands.alerts.charts import Chart, chart_table, control_charts
from rprof.commands.alerts.counts import Counts, quotient, tabulate
from rprof.commands.alerts.criteria import report_criteria
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.alerts.stopped import has_stopped, last_surveyed
from rprof.commands.alerts.summary import notes_on, summarise
from rprof.commands.alerts.surveys import load_survey
from rprof.commands.alerts.verdicts import VERDICTS, Judgement, judge
from rprof.commands.alerts.windows import Baseline
from rprof.io.reading import Source
from rprof.months import month_name


@dataclass(frozen=True, repr=False)
class Alerts:
    alerts: pd.DataFrame  # alerts.csv, most urgent first
    control_charts: pd.DataFrame  # control_charts.csv
    notes: tuple[str, ...]
    settings: AlertSettings
    counts: Counts
    charts: dict[str, Chart]

    @property
    def retrain(self) -> bool:
        return bool((self.alerts["verdict"] == "retrain").any())

    def summary(self) -> str:
        return summarise(self.alerts, self.counts, self.notes, self.settings.false_alarm_rate)

    def __repr__(self) -> str:
        tally = self.alerts["verdict"].value_counts()
        return f"<Alerts: {', '.join(f'{tally[x]} {x}' for x in VERDICTS if x in tally)}>"


def load_counts(train_survey: Source, test_survey: Source, settings: AlertSettings) -> Counts:
    train = load_survey(train_survey, "train_survey", settings)
    return tabulate(train, load_survey(test_survey, "test_survey", settings))


def assess_surveys(train_survey: Source, test_survey: Source, settings: AlertSettings) -> Alerts:
    counts = load_counts(train_survey, test_survey, settings)
    charts, baseline = control_charts(counts, settings), Baseline.of(counts)
    judgement = judge(counts, baseline, settings.false_alarm_rate)
    criteria = pd.DataFrame(report_criteria(counts, charts, settings.several)).convert_dtypes()
    # The report charts neither the port nor anything new, so its criteria do not apply to them.
    criteria.loc[(baseline.months == 0) | (counts.characteristic == "port")] = pd.NA
    table = _verdict_table(counts, baseline, judgement).join(criteria)
    urgency = table["verdict"].map(VERDICTS.index)
    order = np.lexsort((-table["test_surveys"], table["p_adjusted"].fillna(1), urgency))
    return Alerts(
        table.iloc[order].reset_index(drop=True),
        chart_table(counts, charts, settings),
        tuple(notes_on(counts, baseline)),
        settings,
        counts,
        charts,
    )


def _verdict_table(counts: Counts, baseline: Baseline, judgement: Judgement) -> pd.DataFrame:
    windows, starts = judgement.windows, judgement.starts()
    chosen = np.arange(len(starts)), starts
    names = np.array([month_name(month) for month in counts.months])
    # A rise from no finds at all has no finite ratio.
    ratio, low, high = (np.where(np.isinf(x), np.nan, x)[chosen] for x in windows.ratios())
    tested, excess = windows.variance[chosen] > 0, windows.excess[chosen]
    totals: dict[str, np.ndarray] = {}
    for period, months in (("train", counts.train), ("test", counts.test)):
        surveys, finds = (x[:, months].sum(axis=(1, 2)) for x in (counts.surveys, counts.finds))
        totals[f"{period}_surveys"] = surveys.astype(np.int64)
        totals[f"{period}_finds"] = finds.astype(np.int64)
        totals[f"{period}_rate"] = quotient(finds, surveys, np.nan)
    direction = pd.Series(np.where(excess > 0, "up", "down"))
    return pd.DataFrame(
        {
            "characteristic": counts.characteristic,
            "level": counts.level,
            "verdict": judgement.verdict,
            "reason": judgement.reason,
            "direction": direction.where(tested & (np.abs(excess) > 1e-9)),
            "ratio": ratio,
            "ratio_lower": low,
            "ratio_upper": high,
            "since": pd.Series(names[counts.test][starts]).where(judgement.flagged),
            "finds": pd.Series(windows.finds[chosen]).where(tested).astype("Int64"),
            "expected": np.where(tested, windows.usual[chosen].clip(0), np.nan),
            "p_value": np.where(tested, judgement.p_value, np.nan),
            "p_adjusted": np.where(tested, judgement.p_adjusted, np.nan),
            "dispersion": np.where(tested, baseline.dispersion.factor, np.nan),
            **totals,
            "stopped": has_stopped(counts, baseline),
            "last_surveyed": names[last_surveyed(counts)],
        }
    )
