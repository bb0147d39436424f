"""Chapter 6: what a smaller endpoint survey would cost."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.compare.candidates import Port, Trainer
from rprof.commands.compare.comparison import require_finds
from rprof.commands.compare.gain import CURVE_RATES, Gain
from rprof.commands.compare.settings import HEADLINE_RATE
from rprof.commands.compare.split import Split
from rprof.commands.study.replicates import run_replicates
from rprof.commands.study.result import Study, failures
from rprof.commands.study.settings import StudySettings
from rprof.io.cohorts import with_sums
from rprof.models.rate_model import RateModel
from rprof.profiling.algorithm import Progress
from rprof.settings.generate import Settings

REPLICATES = 50
HEADLINE = int(np.searchsorted(CURVE_RATES, HEADLINE_RATE))


class Fitted(NamedTuple):
    curves: dict[str, Floats]
    areas: dict[str, float]
    pooled: bool  # whether a leakage survey was too thin for a model


def study_survey_size(
    split: Split, settings: Settings, study: StudySettings, progress: Progress
) -> Study:
    require_finds(split)
    cohorts, count = split.port.cohorts, study.replicates or REPLICATES
    runs = pd.MultiIndex.from_product(
        [study.survey_share, range(1, count + 1)], names=["survey_share", "replicate"]
    ).to_frame(index=False)
    runs["surveys"] = (runs["survey_share"] * cohorts["svy"].sum()).round().astype(int)
    jobs = [partial(_replicate, split, settings, size) for size in runs["surveys"]]
    outcomes = list(run_replicates(jobs, len(cohorts), study, progress))
    fitted = {row: x for row, x in enumerate(outcomes) if isinstance(x, Fitted)}
    runs["status"] = [
        "failed" if isinstance(x, str) else "pooled leakage" if x.pooled else "fitted"
        for x in outcomes
    ]
    runs["reason"] = [x if isinstance(x, str) else "" for x in outcomes]

    rows, bands = [], []
    for proxy in Gain.proxies_in(split.test):
        curves = np.full((len(runs), len(CURVE_RATES)), np.nan)
        for row, outcome in fitted.items():
            curves[row] = outcome.curves[proxy]
        runs[f"captured_{proxy}"] = curves[:, HEADLINE]
        runs[f"auc_{proxy}"] = pd.Series(
            {row: x.areas[proxy] for row, x in fitted.items()}, dtype=float
        )
        for share, own in runs.groupby("survey_share"):
            labels = {"survey_share": share, "proxy": proxy}
            band = _spread(pd.DataFrame(curves[own.index]), "captured")
            bands.append(pd.DataFrame(labels | {"screen_rate": CURVE_RATES} | band))
            tally = {
                "surveys": own["surveys"].iloc[0],
                "replicates": len(own),
                "failed": (own["status"] == "failed").sum(),
                "pooled_leakage": (own["status"] == "pooled leakage").sum(),
                "screen_rate": HEADLINE_RATE,
            }
            headline = {name: values[HEADLINE] for name, values in band.items()}
            areas = {x: v[0] for x, v in _spread(own[[f"auc_{proxy}"]], "auc").items()}
            rows.append(labels | tally | headline | areas)
    table = pd.DataFrame(rows)
    curve_table = pd.concat(bands, ignore_index=True)
    return Study("survey-size", table, curve_table, runs, *_findings(table), failures(runs))


def resample_survey(cohorts: pd.DataFrame, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """The cohorts, with a survey of `size` records drawn with replacement from their own."""
    leaks = cohorts[["lkgscrn", "lkgexit"]].to_numpy().T
    kinds = np.concatenate([leaks, cohorts[["svyscrn", "svyexit"]].to_numpy().T - leaks]).ravel()
    drawn, present = np.zeros_like(kinds), np.flatnonzero(kinds)
    if len(present):
        drawn[present] = rng.multinomial(size, kinds[present] / kinds.sum())
    lkgscrn, lkgexit, clean_screened, clean_exited = drawn.reshape(4, -1)
    counts = {"lkgscrn": lkgscrn, "svyscrn": lkgscrn + clean_screened}
    counts |= {"lkgexit": lkgexit, "svyexit": lkgexit + clean_exited}
    return cohorts.assign(**with_sums(counts))


def _replicate(split: Split, settings: Settings, size: int, rng: np.random.Generator) -> Fitted:
    port = Port(resample_survey(split.port.cohorts, size, rng), split.port.volumes)
    trainer = Trainer(port, split.test, settings, RateModel.for_replicates)
    ranks, models = trainer.algorithm(settings)
    gains = Gain.by_proxy(ranks, split.test)
    return Fitted(
        {proxy: gain.curve() for proxy, gain in gains.items()},
        {proxy: gain.area for proxy, gain in gains.items()},
        any(model.record.route == "pooled rate" for model in models),
    )


def _spread(replicates: pd.DataFrame, name: str) -> dict[str, Floats]:
    """Each column's mean, and the range that holds 95% of the replicates that were fitted."""
    lower, upper = replicates.quantile([0.025, 0.975]).to_numpy()
    return {name: replicates.mean().to_numpy(), f"{name}_lower": lower, f"{name}_upper": upper}


def _findings(table: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    counts = ["surveys", "replicates", "failed", "pooled_leakage"]
    shown = table.drop_duplicates("survey_share").set_index("survey_share")[counts]
    for proxy, rows in table.groupby("proxy"):
        spans = rows[["captured", "captured_lower", "captured_upper"]].to_numpy()
        shown[f"by {proxy}"] = [
            "-" if np.isnan(span[0]) else "{:.1%} ({:.0%} to {:.0%})".format(*span)
            for span in spans
        ]
    shown = shown.rename(index=lambda share: f"{100 * share:g}%", columns={counts[-1]: "pooled"})
    title = (
        f"Capture at {HEADLINE_RATE:.0%} screened with a smaller survey: the mean over the "
        "replicates that could be fitted, and the range that holds 95% of them. In a pooled one, "
        "a channel had too few finds for a leakage model, so the profile leans on the "
        "interceptions. That can score well, but it copies whatever screening missed. The alerts "
        "need the survey too."
    )
    return title, shown.rename_axis("size").reset_index()
