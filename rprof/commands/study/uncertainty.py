"""An interval for each risk, by a parametric bootstrap through all five models (chapter 10).

Each replicate invents a port like this one, with flights and citizenships of its own, and counts
how far the whole of Algorithm 1 lands from that port's true rates. Resampling the counts alone
would miss the error that shrinkage makes.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit
from threadpoolctl import threadpool_limits

from rprof.arrays import Floats
from rprof.commands.compare.candidates import Port
from rprof.commands.study.replicates import run_replicates
from rprof.commands.study.result import Study, failures
from rprof.commands.study.settings import StudySettings
from rprof.errors import FitError
from rprof.io.cohorts import CohortTable, with_sums
from rprof.models.adaptive import Adaptive
from rprof.models.linked import Link, Linked
from rprof.models.rbridge import session
from rprof.models.spec import Term
from rprof.pathway import pathway
from rprof.profiling.algorithm import Progress, fit_rates, model_of, run_algorithm
from rprof.profiling.leakage import CHANNELS
from rprof.profiling.metrics import approach_and_hit_rates
from rprof.profiling.raking import rates_expecting
from rprof.profiling.threshold import Ranking
from rprof.settings.generate import Settings

REPLICATES = 100
NEARLY_ALWAYS = 0.9
RANK_STEPS = 200


@dataclass(frozen=True)
class SimulatedTwin:
    """Draws ports from a model that knows how far leakage and finds go together.

    That is the linked model, or the adaptive one where that is being studied.
    """

    port: Port
    settings: Settings
    fixed: dict[str, Floats]  # each model's log-odds, without its own or others' random effects
    sds: dict[str, dict[Term, float]]
    link_slopes: dict[str, dict[str, float]]  # for each unit of an earlier model's random effects

    @classmethod
    def of(cls, port: Port, settings: Settings) -> "SimulatedTwin":
        source = (Adaptive() if settings.model == "adaptive" else Linked()).for_replicates()
        models = fit_rates(*port, replace(settings, legacy=False), source).models
        del models["risk"]
        effects = {x: model.random_part().log_odds(port.cohorts) for x, model in models.items()}
        twin = cls(port, settings, {}, {}, {})
        for name, model in models.items():
            sds, terms = model.standard_deviations, model.spec.terms
            links = (term for term in terms if isinstance(term, Link) and term.effects.mixed)
            slopes = twin.link_slopes[name] = {x.source: model.slopes[x.name] / x.sd for x in links}
            borrowed = sum(slope * effects[x] for x, slope in slopes.items())
            twin.fixed[name] = model.log_odds(port.cohorts) - effects[name] - borrowed
            twin.sds[name] = {term: sds[term.name] for term in terms if term.name in sds}
        return twin

    def error(self, rng: np.random.Generator) -> Floats:
        """For one invented port, each cohort's estimated log-odds less its true ones."""
        cohorts, truth = self._draw(rng)
        model = model_of(self.settings).for_replicates()
        sheet = fit_rates(cohorts, self.port.volumes, self.settings, model)
        return np.asarray(sheet.models["risk"].log_odds(cohorts) - logit(truth))

    def _draw(self, rng: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
        cohorts = self.port.cohorts
        effects = {name: self._effects(sds, rng) for name, sds in self.sds.items()}

        def rates(name: str, count: float, trials: Floats) -> Floats:
            """Scaled to expect the real port's count, so that the data is as thin as it is."""
            borrowed = sum(slope * effects[x] for x, slope in self.link_slopes[name].items())
            log_odds = self.fixed[name] + effects[name] + borrowed
            if not 0 < count < trials.sum():
                return np.asarray(expit(log_odds))
            return rates_expecting(count, trials, log_odds)

        total, surveys = cohorts["total"].to_numpy(), cohorts["svy"].to_numpy()
        share = rates("p_screen", total.sum() * self.port.volumes.screened_share, total)
        ncr = rates("ncr", cohorts["szrscrn"].sum(), total * share)
        counts = {"szrscrn": rng.binomial(total, share * ncr)}
        counts["svyscrn"] = rng.binomial(
            surveys, rates("p_screen", cohorts["svyscrn"].sum(), surveys)
        )
        counts["svyexit"] = surveys - counts["svyscrn"]
        leaks = []
        for name, (_, finds, among) in CHANNELS.items():
            leaks.append(rates(name, cohorts[finds].sum(), counts[among]))
            counts[finds] = rng.binomial(counts[among], leaks[-1])
        approach_rate, hit_rate = approach_and_hit_rates(
            np.ones(len(total)), share, 1 - share, ncr * share, *leaks
        )
        truth = {"approach_rate": approach_rate, "hit_rate": hit_rate, "ncr": ncr}
        return cohorts.assign(**with_sums(counts)), np.clip(
            truth[self.settings.metric], 1e-12, 1 - 1e-12
        )

    def _effects(self, sds: dict[Term, float], rng: np.random.Generator) -> Floats:
        total = np.zeros(len(self.port.cohorts))
        for term, sd in sds.items():
            column = term.column(self.port.cohorts)
            total += rng.normal(0, sd, len(column.categories))[column.codes]
        return total


def study_uncertainty(
    port: Port, settings: Settings, study: StudySettings, progress: Progress
) -> Study:
    progress("Fitting the profile")
    profile, log_odds, capacity = _profile_of(port, settings)
    session.collect()
    with threadpool_limits(1):
        source = SimulatedTwin.of(port, settings)
    total = port.cohorts["total"].to_numpy(float)
    squares, screened, reasons = np.zeros(len(total)), np.zeros(len(total)), []
    jobs = [source.error] * (study.replicates or REPLICATES)
    for error in run_replicates(jobs, len(total), study, progress):
        reasons.append(error if isinstance(error, str) else "")
        if not isinstance(error, str):
            squares += error**2
            screened += _screened_if(log_odds - error, total, capacity)
    if (fitted := reasons.count("")) < 2:
        raise FitError(f"Only {fitted} of {len(jobs)} replicates could be fitted. {max(reasons)}")

    reach = stdtrit(fitted, 0.975) * np.sqrt(squares / fitted)
    table = profile.drop(columns="screen").assign(
        risk_lower=expit(log_odds - reach),
        risk_upper=expit(log_odds + reach),
        screen=profile["screen"],
        screen_frequency=screened / fitted,
    )
    table = table.sort_values("risk", ascending=False, kind="stable", ignore_index=True)
    runs = pd.DataFrame({"replicate": np.arange(len(jobs)) + 1, "reason": reasons})
    runs.insert(1, "status", np.where(runs["reason"] == "", "fitted", "failed"))
    return Study(
        "uncertainty",
        table,
        _along_ranking(table),
        runs,
        *_findings(table, runs),
        failures(runs),
    )


def _profile_of(port: Port, settings: Settings) -> tuple[pd.DataFrame, Floats, int]:
    """Its cohorts, their log-odds and its capacity. The replicates need the rest's memory."""
    result = run_algorithm(CohortTable(port.cohorts), port.volumes, settings)
    cohorts = result.cohorts[[*result.characteristics, "total", "risk", "screen"]]
    return cohorts, result.models["risk"].log_odds(port.cohorts), result.cutoff.capacity


def _screened_if(log_odds: Floats, total: Floats, capacity: int) -> Floats:
    """Who would be screened if these were the risks."""
    ranking = Ranking(log_odds, total)
    fitting = int(np.searchsorted(ranking.passengers, capacity, side="right"))
    return ranking.screen(fitting - 1).astype(float) if fitting else np.zeros_like(total)


def _along_ranking(table: pd.DataFrame) -> pd.DataFrame:
    """Passenger-weighted means, in equal steps from the highest risk down."""
    total = table["total"]
    step = ((total.cumsum() - total / 2) / total.sum() * RANK_STEPS).astype(int)
    names = ["risk", "risk_lower", "risk_upper", "screen", "screen_frequency"]
    means = (
        table[names].mul(total, axis=0).groupby(step).sum().div(total.groupby(step).sum(), axis=0)
    )
    means.insert(0, "screen_rate", (means.index + 0.5) / RANK_STEPS)
    return means.dropna().reset_index(drop=True)


def _findings(table: pd.DataFrame, runs: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    weights, frequency = table["total"], table["screen_frequency"]
    factor = np.exp(np.average(np.log(table["risk_upper"] / table["risk"]), weights=weights))
    kinds = np.select([frequency >= NEARLY_ALWAYS, frequency <= 1 - NEARLY_ALWAYS], [0, 2], 1)
    names = ["nearly always", "sometimes", "hardly ever"]
    shown = pd.DataFrame({"screened in the replicates": names})
    for label, flag in (("of those screened now", 1), ("of the rest", 0)):
        passengers = np.bincount(kinds, weights * (table["screen"] == flag), 3)
        shown[label] = [f"{x:.1%}" for x in passengers / max(passengers.sum(), 1)]
    failed, share = (runs["status"] == "failed").sum(), np.average(table["screen"], weights=weights)
    text = (
        f"A typical {pathway().unit}'s 95% interval runs from the risk ÷ {factor:.2f} to the risk "
        f"× {factor:.2f}, by {len(runs)} replicates, of which {failed} failed. The profile "
        f"screens {share:.1%} of {pathway().units}. How firm that choice is:"
    )
    return text, shown
