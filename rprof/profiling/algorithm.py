"""Algorithm 1 of the report: smooth, rake, smooth again.

Its five models are binomial, with a logit link and, unless the settings change the terms,

    response ~ gender + age + (1|flt) + (1|origin)

     1  Sum the counts by cohort (done as the table is read)
     2  Scale the channel volumes to the cohort volumes
     3  Screening model: svyscrn / svy                            p_screen
     4  Seed each cohort's number screened
     5  Rake the seed to both sets of volumes                     screened, exited
     6  Non-compliance model: szrscrn / screened                  ncr
     7  Leakage models: lkgscrn / svyscrn, lkgexit / svyexit      leak_screen, leak_exit
     8  The metrics                                               approach_rate, hit_rate
     9  Final model: the chosen metric                            risk
    10  Rank by risk, and cut                                     screen
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from rprof.arrays import Floats
from rprof.io.channels import ChannelVolumes
from rprof.io.cohorts import CohortTable, columns_of
from rprof.models.fitted import FittedModel
from rprof.models.rate_model import Rate, RateModel
from rprof.models.rbridge import session
from rprof.models.registry import model_named
from rprof.models.remembered import remembered
from rprof.models.response import Response
from rprof.models.spec import Spec
from rprof.names import STEP_OF
from rprof.profiling.leakage import fit_leakage
from rprof.profiling.metrics import approach_and_hit_rates
from rprof.profiling.policy import Policy
from rprof.profiling.policy_effects import overrides_from_today
from rprof.profiling.raking import rake, require_believable_totals, require_rakeable
from rprof.profiling.result import Generation
from rprof.profiling.screening import fit_if_all_or_nothing, sharpened
from rprof.profiling.threshold import cut
from rprof.settings.generate import Settings

Progress = Callable[[str], None]


class Worksheet:
    """The columns and models that the steps produce, and the inputs that they hand on."""

    def __init__(self, given: Mapping[str, Floats] | None = None) -> None:
        self.columns: dict[str, Floats] = {}
        self.models: dict[str, FittedModel] = {}
        self._given = given or {}

    def enter(self, name: str, values: Floats) -> Floats:
        self.columns[name] = values
        return self._given.get(name, values)

    def predict(self, name: str, model: FittedModel, cohorts: pd.DataFrame) -> Floats:
        self.models[name] = model
        return self.enter(name, expit(model.log_odds(cohorts)))


def model_of(settings: Settings) -> RateModel:
    return model_named(settings.model, legacy=settings.legacy, optimizer=settings.optimizer)


def run_algorithm(
    table: CohortTable,
    volumes: ChannelVolumes,
    settings: Settings,
    progress: Progress = lambda _: None,
    given: Mapping[str, Floats] | None = None,
    policy: Policy | None = None,
) -> Generation:
    """Steps 2 to 10, on cohorts that step 1 has summed.

    Later steps use a column in `given` in place of the one computed here. That lets a parity
    check run each step on R's own inputs.
    """
    cohorts = table.frame
    settings.require_capacity()
    sheet = Worksheet(given)
    # One BLAS thread leaves a core for R, and gives the same sums on any machine size.
    with session.interruptible(), threadpool_limits(1):
        model = remembered(model_of(settings))
        fit_rates(cohorts, volumes, settings, model, progress=progress, sheet=sheet)

    progress("Step 10: ranking and cutoff")
    log_odds = sheet.models["risk"].log_odds(cohorts)
    policy, named = (
        policy or Policy(),
        columns_of(cohorts, (c.name for c in settings.characteristics)),
    )
    overrides = overrides_from_today(policy, named, len(cohorts))
    cutoff = cut(log_odds, cohorts["total"].to_numpy(dtype=float), settings, overrides)
    columns = sheet.columns | {"screen": cutoff.screen.astype(np.int8)}
    return Generation(
        cohorts=pd.DataFrame({**cohorts, **{name: columns[name] for name in STEP_OF}}, copy=False),
        models=sheet.models,
        cutoff=cutoff,
        settings=settings,
        policy=policy,
        port=volumes.port,
        input_notes=table.notes + volumes.notes,
        r_versions=session.current().versions(),
    )


def fit_rates(
    cohorts: pd.DataFrame,
    volumes: ChannelVolumes,
    settings: Settings,
    model: RateModel,
    spec: Spec | None = None,
    progress: Progress = lambda _: None,
    sheet: Worksheet | None = None,
) -> Worksheet:
    """Steps 2 to 9. Every variant of Algorithm 1 is this, with another `model` or `spec`."""
    sheet, spec = sheet or Worksheet(), spec or Spec.of(settings.characteristics)
    total, finds = (cohorts[name].to_numpy(dtype=float) for name in ("total", "szrscrn"))

    def rate(name: str, response: Response) -> Rate:
        return Rate(name, response, cohorts, spec, sheet.models, progress)

    def fit(name: str, response: Response) -> FittedModel:
        return model.fit(rate(name, response))

    def smooth(name: str, response: Response) -> Floats:
        return sheet.predict(name, fit(name, response), cohorts)

    # Step 2: scale the channel volumes to the cohort volumes.
    require_believable_totals(cohorts, spec.names())
    screened_volume = total.sum() * volumes.screened_share
    require_rakeable(finds.sum(), screened_volume, total.sum(), volumes.source)

    progress("Step 3: screening model")
    counts = "svyscrn / svy", cohorts["svyscrn"], "svy", cohorts["svy"]
    surveyed = Response.of_counts("Screening model", *counts)
    seen: Floats | float = 1.0  # how far a cohort's finds are a record of its screening
    if bounded := fit_if_all_or_nothing(rate("p_screen", surveyed), model):
        p_screen = seen = sharpened(sheet.predict("p_screen", bounded, cohorts))
    else:
        p_screen = smooth("p_screen", surveyed)

    progress("Steps 4 and 5: raking")
    seed = np.maximum(total * p_screen, finds)
    raked = rake(seed, total, finds, screened_volume, legacy=settings.legacy, source=volumes.source)
    screened = sheet.enter("screened", raked)
    exited = sheet.enter("exited", total - raked)

    progress("Step 6: non-compliance model")
    caught = "szrscrn / screened", seen * finds, "screened", seen * screened
    ncr = smooth("ncr", Response.of_counts("Non-compliance model", *caught))

    progress("Step 7: leakage models")
    leaks = [sheet.predict(x, fitted, cohorts) for x, fitted in fit_leakage(cohorts, fit).items()]

    progress("Step 8: metrics")
    found = ncr * screened
    if settings.found == "observed":
        found = np.maximum(finds, (1 - seen) * found)
    approach_rate, hit_rate = approach_and_hit_rates(total, screened, exited, found, *leaks)
    metric = {
        "approach_rate": sheet.enter("approach_rate", approach_rate),
        "hit_rate": sheet.enter("hit_rate", hit_rate),
        "ncr": ncr,
    }[settings.metric]

    progress("Step 9: final model")
    smooth("risk", Response("Final model", settings.metric, metric, "total", total))
    for name in sheet.models.keys() - {"risk"}:  # R need keep only the model that is saved
        sheet.models[name] = replace(sheet.models[name], r_object=None)
    return sheet
