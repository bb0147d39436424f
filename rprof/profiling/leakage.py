"""Step 7: the two leakage models, and what stands in for one when its survey is too thin."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.models.design import Response
from rprof.models.fit import Fitter
from rprof.models.fitted import FitRecord, FittedModel, coefficient_table
from rprof.models.thin_levels import MIN_EVENTS, is_thin
from rprof.settings.generate import Settings

# Output column: title, finds, surveys.
CHANNELS = {
    "leak_screen": ("Leakage after screening", "lkgscrn", "svyscrn"),
    "leak_exit": ("Leakage at the exit", "lkgexit", "svyexit"),
}
LINK = "(ncr effects)"
LEAST_LINK_SD = 0.01


def with_link(
    cohorts: pd.DataFrame, settings: Settings, ncr: FittedModel
) -> tuple[pd.DataFrame, Settings]:
    """The linked model's extra fixed effect: the summed random effects of step 6, standardised.

    Where those hardly vary it is a constant, so the fit leaves it out and says so.
    """
    effects = ncr.random_effects_on(cohorts)
    sd = effects.std()
    link = (effects - effects.mean()) / sd if sd >= LEAST_LINK_SD else np.zeros_like(effects)
    linked = cohorts.assign(**{LINK: link})
    return linked, replace(settings, add_numeric=(*settings.add_numeric, LINK))


def fit_leakage(cohorts: pd.DataFrame, settings: Settings, fit: Fitter) -> dict[str, FittedModel]:
    surveyed = [name for name, (*_, surveys) in CHANNELS.items() if cohorts[surveys].any()]
    models = {name: _fit_channel(name, cohorts, settings, fit) for name in surveyed}
    for name in CHANNELS.keys() - surveyed:
        models[name] = replace(
            models[surveyed[0]],
            title=CHANNELS[name][0],
            record=FitRecord("other channel's rate", rows=0),
            notes=("There are no surveys in this channel, so it takes the other's rate.",),
        )
    return {name: models[name] for name in CHANNELS}


def _fit_channel(name: str, cohorts: pd.DataFrame, settings: Settings, fit: Fitter) -> FittedModel:
    title, finds_name, surveys_name = CHANNELS[name]
    finds, surveys = int(cohorts[finds_name].sum()), int(cohorts[surveys_name].sum())
    if not is_thin(finds, surveys):
        counts = Response.of_counts(name, cohorts[finds_name], surveys_name, cohorts[surveys_name])
        return fit(title, cohorts, counts, settings)
    rate = (finds + 0.5) / (surveys + 1)
    note = (
        f"{finds:,} finds in {surveys:,} surveys is too thin for a model, which needs "
        f"{MIN_EVENTS} finds and {MIN_EVENTS} clean passengers. "
        f"Every cohort gets the pooled rate, {rate:.3%}."
    )
    return FittedModel(
        title,
        intercept=math.log(rate / (1 - rate)),
        record=FitRecord("pooled rate", rows=int((cohorts[surveys_name] > 0).sum())),
        fixed_effects=coefficient_table([], [], []),
        notes=(note,),
    )
