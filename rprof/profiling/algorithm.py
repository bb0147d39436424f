"""Algorithm 1 of the report: smooth, rake, smooth again."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from rprof.arrays import Floats
from rprof.io.channels import ChannelVolumes
from rprof.io.cohorts import CohortTable
from rprof.models.design import Response
from rprof.models.fit import Fitter, fit_rate, require_within_size_limit
from rprof.models.fitted import FittedModel
from rprof.models.rbridge import session
from rprof.names import STEP_OF
from rprof.profiling.leakage import fit_leakage, with_link
from rprof.profiling.metrics import approach_and_hit_rates
from rprof.profiling.raking import rake, require_rakeable
from rprof.profiling.result import Generation
from rprof.profiling.threshold import cut
from rprof.settings.generate import Settings

Progress = Callable[[str], None]
OnFit = Callable[[str, FittedModel], None]


class Worksheet:
    """The columns and models that the steps produce, and the inputs that they hand on."""

    def __init__(
        self, given: Mapping[str, Floats] | None = None, on_fit: OnFit | None = None
    ) -> None:
        self.columns: dict[str, Floats] = {}
        self.models: dict[str, FittedModel] = {}
        self._given, self._on_fit = given or {}, on_fit

    def enter(self, name: str, values: Floats) -> Floats:
        self.columns[name] = values
        return self._given.get(name, values)

    def predict(self, name: str, model: FittedModel, cohorts: pd.DataFrame) -> Floats:
        self.models[name] = model
        if self._on_fit:
            self._on_fit(name, model)
        return self.enter(name, expit(model.log_odds(cohorts)))


def run_algorithm(
    table: CohortTable,
    volumes: ChannelVolumes,
    settings: Settings,
    progress: Progress = lambda _: None,
    given: Mapping[str, Floats] | None = None,
    on_fit: OnFit | None = None,
) -> Generation:
    """Steps 2 to 10, on cohorts that step 1 has summed.

    Later steps use a column in `given` in place of the one computed here. That lets a parity
    check run each step on R's own inputs. `on_fit` hears of each model as soon as it is ready.
    """
    cohorts = table.frame
    settings.require_capacity()
    require_within_size_limit(cohorts, settings)
    # One BLAS thread leaves a core for R, and gives the same sums on any machine size.
    with session.interruptible(), threadpool_limits(1):
        sheet = fit_rates(cohorts, volumes, settings, fit_rate, progress, Worksheet(given, on_fit))

    progress("Step 10: ranking and cutoff")
    log_odds = sheet.models["risk"].log_odds(cohorts)
    cutoff = cut(log_odds, cohorts["total"].to_numpy(dtype=float), settings)
    columns = sheet.columns | {"screen": cutoff.screen.astype(np.int8)}
    return Generation(
        cohorts=pd.DataFrame({**cohorts, **{name: columns[name] for name in STEP_OF}}, copy=False),
        models=sheet.models,
        cutoff=cutoff,
        settings=settings,
        input_notes=table.notes + volumes.notes,
        r_versions=session.current().versions(),
    )


def fit_rates(
    cohorts: pd.DataFrame,
    volumes: ChannelVolumes,
    settings: Settings,
    fit: Fitter,
    progress: Progress = lambda _: None,
    sheet: Worksheet | None = None,
) -> Worksheet:
    """Steps 2 to 9. Every variant of Algorithm 1 is this, with other settings or another `fit`."""
    sheet = sheet or Worksheet()
    total, finds = (cohorts[name].to_numpy(dtype=float) for name in ("total", "szrscrn"))

    def model(name: str, title: str, response: Response) -> Floats:
        fitted = fit(title, cohorts, response, settings, sheet.models.get("ncr"))
        return sheet.predict(name, fitted, cohorts)

    # Step 2: scale the channel volumes to the cohort volumes.
    screened_volume = total.sum() * volumes.screened_share
    require_rakeable(finds.sum(), screened_volume, total.sum(), volumes.source)

    progress("Step 3: screening model")
    surveyed = Response.of_counts("svyscrn / svy", cohorts["svyscrn"], "svy", cohorts["svy"])
    p_screen = model("p_screen", "Screening model", surveyed)

    progress("Steps 4 and 5: raking")
    seed = np.maximum(total * p_screen, finds)
    raked = rake(seed, total, finds, screened_volume, legacy=settings.legacy, source=volumes.source)
    screened = sheet.enter("screened", raked)
    exited = sheet.enter("exited", total - raked)

    progress("Step 6: non-compliance model")
    caught = Response.of_counts("szrscrn / screened", finds, "screened", screened)
    ncr = model("ncr", "Non-compliance model", caught)

    progress("Step 7: leakage models")
    linked = settings.model == "linked"
    rows, terms = (
        with_link(cohorts, settings, sheet.models["ncr"]) if linked else (cohorts, settings)
    )
    leaks = [sheet.predict(x, fitted, rows) for x, fitted in fit_leakage(rows, terms, fit).items()]

    progress("Step 8: metrics")
    found = ncr * screened if settings.found == "fitted" else finds
    approach_rate, hit_rate = approach_and_hit_rates(total, screened, exited, found, *leaks)
    metric = {
        "approach_rate": sheet.enter("approach_rate", approach_rate),
        "hit_rate": sheet.enter("hit_rate", hit_rate),
        "ncr": ncr,
    }[settings.metric]

    progress("Step 9: final model")
    model("risk", "Final model", Response(settings.metric, metric, "total", total))
    return sheet
