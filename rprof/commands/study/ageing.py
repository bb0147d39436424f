"""Figure 7.1: how a profile fares in each later year, beside one retrained for that year."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rprof.commands.compare.bootstrap import gain_table
from rprof.commands.compare.candidates import Port, Trainer
from rprof.commands.compare.clustering import measure_clustering
from rprof.commands.compare.gain import Gain, Ranks, curve_table
from rprof.commands.compare.settings import CAPTURE_RATES, HEADLINE_RATE, CompareSettings
from rprof.commands.compare.summary import change
from rprof.commands.study.result import Study
from rprof.commands.study.settings import StudySettings
from rprof.errors import FitError, InputError
from rprof.io.monthly import MonthlyData
from rprof.models.rbridge import session
from rprof.months import Window, month_runs
from rprof.profiling.algorithm import Progress
from rprof.settings.generate import Settings

AGED, RETRAINED = "aged", "retrained"


def study_ageing(
    data: MonthlyData, settings: Settings, study: StudySettings, progress: Progress
) -> Study:
    first = Window(data.months[0], data.months[0] + 11)
    if study.first_window:
        first = Window.parse("first_window", study.first_window)
    starts = range(first.last + 1, data.months[-1] + 1, 12)
    years = [Window(start, min(start + 11, data.months[-1])) for start in starts]
    tests = {year: cohorts for year in years if Gain.proxies_in(cohorts := data.cohorts(year))}
    if not tests or not set(first.months) & set(data.months):
        raise InputError(
            f"{data.source} covers {month_runs(data.months)}. The study needs months within "
            f"{first} to train on, and later ones with finds. Choose others with --first-window."
        )

    def trained_on(window: Window) -> Trainer:
        progress(f"Training on {window}")
        port = Port(data.cohorts(window), data.volumes(window))
        return Trainer(port, port.cohorts, settings)

    tables, curves, notes = [], [], []
    with session.interruptible(), threadpool_limits(1):
        aged = trained_on(first).ranker(settings)
        for year, test in tests.items():
            # As many months as the first model had, ending just before this year.
            fresh = Window(year.first - len(first.months), year.first - 1)
            ranks: dict[str, Ranks] = {}
            try:
                if fresh != first:
                    ranks[RETRAINED] = trained_on(fresh).ranker(settings)(test)
            except (FitError, InputError) as error:
                notes.append(f"No profile could be trained on {fresh}. {error}")
            gains = {x: Gain.by_proxy(r, test) for x, r in (ranks | {AGED: aged(test)}).items()}
            # Against the latest months, so that the drift which is being studied is not noise.
            clustering = measure_clustering(data.cohorts(fresh), test, settings.characteristics)
            table = gain_table(
                gains, clustering, CAPTURE_RATES, CompareSettings.resamples, study.seed
            )
            table.insert(0, "tested", str(year))
            table.insert(2, "trained", np.where(table["model"] == AGED, str(first), str(fresh)))
            tables.append(table)
            curves.append(curve_table(gains[AGED], tested=str(year)))
    table = pd.concat(tables, ignore_index=True)
    drawn = pd.concat(curves, ignore_index=True)
    return Study("ageing", table, drawn, None, *_findings(table, first), notes)


def _findings(table: pd.DataFrame, first: Window) -> tuple[str, pd.DataFrame]:
    rows = table[(table["model"] == AGED) & (table["screen_rate"] == HEADLINE_RATE)]
    alone = (rows["verdict"] == "baseline").to_numpy()
    shown = rows[["tested", "proxy"]].assign(
        captured=rows["captured"].map("{:.1%}".format),
        points=np.where(alone, "", [change(x) for x in rows.itertuples()]),
        verdict=rows["verdict"].mask(alone, ""),
    )
    title = (
        f"A profile trained on {first}, at {HEADLINE_RATE:.0%} screened. Each later year is also "
        "scored by a profile retrained on the months just before it, with a 95% interval for the "
        "difference. Luck in each one's training data also moves it, so trust only a loss "
        "that grows from year to year."
    )
    return title, shown.rename(columns={"points": "points against retraining"})
