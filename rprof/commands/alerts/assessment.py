"""The whole of `rprof alerts`, from survey tables to its result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rprof.arrays import quotient
from rprof.commands.alerts.charts import Chart
from rprof.commands.alerts.counts import PORT, Counts, require_in_order, tabulate
from rprof.commands.alerts.criteria import report_criteria
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.alerts.standing import Dismissal, follow_alarms
from rprof.commands.alerts.stopped import has_stopped, last_surveyed
from rprof.commands.alerts.summary import notes_on, summarise, untrained, unused_dismissals
from rprof.commands.alerts.surveys import load_survey
from rprof.commands.alerts.verdicts import VERDICTS
from rprof.commands.alerts.windows import Baseline
from rprof.commands.alerts.withholding import Withholding
from rprof.io.reading import Source
from rprof.months import Window, month_name
from rprof.pathway import Pathway, in_its_own_words, pathway


@dataclass(frozen=True, repr=False)
class Alerts:
    alerts: pd.DataFrame  # alerts.csv, most urgent first
    control_charts: pd.DataFrame  # control_charts.csv
    notes: tuple[str, ...]
    settings: AlertSettings
    counts: Counts  # nothing is withheld from these
    charts: dict[str, Chart]  # as drawn
    dismissals: tuple[Dismissal, ...]  # those that ended an alarm
    alarms_stand: bool
    pathway: Pathway = field(default_factory=pathway)

    @property
    def standing(self) -> pd.DataFrame:
        """The rows of `alerts` whose verdict is retrain."""
        return self.alerts[self.alerts["verdict"] == "retrain"]

    @property
    def retrain(self) -> bool:
        return len(self.standing) > 0

    @property
    def latest_month(self) -> int | None:
        """The last month watched, or None if there is none yet."""
        return max(self.counts.watched, default=None)

    @in_its_own_words
    def summary(self) -> str:
        rate = self.settings.false_alarm_rate
        return summarise(
            self.alerts, self.counts, self.notes, self.dismissals, rate, stand=self.alarms_stand
        )

    def __repr__(self) -> str:
        tally = self.alerts["verdict"].value_counts()
        return f"<Alerts: {', '.join(f'{tally[x]} {x}' for x in VERDICTS if x in tally)}>"


def load_counts(train_survey: Source, test_survey: Source, settings: AlertSettings) -> Counts:
    train = load_survey(train_survey, "train_survey", settings)
    test = load_survey(test_survey, "test_survey", settings)
    require_in_order(train, test)
    return tabulate([train, test], Window(int(train.month.min()), int(train.month.max())))


def assess_surveys(train_survey: Source, test_survey: Source, settings: AlertSettings) -> Alerts:
    """One run, of all the test months against the training months."""
    return _assess(load_counts(train_survey, test_survey, settings), settings, stand=False)


def watch_profile(
    surveys: Sequence[Source],
    trained: Window | None,
    settings: AlertSettings,
    dismissals: Sequence[Dismissal] = (),
) -> Alerts:
    """Every month after a profile's training months, against them. A `retrain` stands."""
    tables = [load_survey(x, "monthly_survey", settings) for x in surveys]
    # A profile that does not know its months is taken to have been trained on the first table's.
    trained = trained or Window(int(tables[0].month.min()), int(tables[0].month.max()))
    counts = tabulate(tables, trained)
    # Those that end within the training months were for an earlier profile.
    current = [x for x in dismissals if x.through > trained.last]
    return _assess(counts, settings, current, untrained(counts, trained), stand=True)


def _assess(
    counts: Counts,
    settings: AlertSettings,
    dismissals: Sequence[Dismissal] = (),
    notes: Sequence[str] = (),
    *,
    stand: bool,
) -> Alerts:
    baseline, withholding = Baseline.of(counts), Withholding(counts, settings)
    runs = [*(counts.watched[:-1] if stand else []), int(counts.months[-1])]
    verdicts, used = follow_alarms(counts, baseline, settings.false_alarm_rate, runs, dismissals)
    criteria = report_criteria(withholding.open_counts, withholding.charts, settings.several)
    beside = pd.DataFrame(criteria).convert_dtypes()
    # The report charts neither the port nor anything new, so its criteria do not apply to them.
    beside.loc[baseline.months == 0] = beside.iloc[PORT] = pd.NA
    alarm = ["raised", "dismissed"]
    parts = verdicts.drop(columns=alarm), _totals(counts, baseline), beside, verdicts[alarm]
    table = withholding.verdict_table(pd.concat(parts, axis=1))
    urgency = table["verdict"].map(VERDICTS.index)
    order = np.lexsort((-table["test_surveys"], table["p_adjusted"].fillna(1), urgency))
    return Alerts(
        table.iloc[order].reset_index(drop=True),
        withholding.chart_table(),
        (*notes, *notes_on(counts, baseline), *unused_dismissals(dismissals, used)),
        settings,
        counts,
        withholding.charts,
        used,
        stand,
    )


def _totals(counts: Counts, baseline: Baseline) -> pd.DataFrame:
    totals: dict[str, np.ndarray] = {}
    for period, months in (("train", counts.train), ("test", counts.test)):
        surveys, finds = (x[:, months].sum(axis=(1, 2)) for x in (counts.surveys, counts.finds))
        totals[f"{period}_surveys"] = surveys.astype(np.int64)
        totals[f"{period}_finds"] = finds.astype(np.int64)
        totals[f"{period}_rate"] = quotient(finds, surveys, np.nan)
    return pd.DataFrame(totals).assign(
        stopped=has_stopped(counts, baseline),
        last_surveyed=[month_name(month) for month in counts.months[last_surveyed(counts)]],
    )
