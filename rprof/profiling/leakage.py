"""Step 7: the two leakage models, and what stands in for one when its survey is too thin."""

import math
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from rprof.models.fitted import FitRecord, FittedModel
from rprof.models.response import Response
from rprof.models.thin_levels import MIN_EVENTS, is_thin
from rprof.pathway import pathway

Fit = Callable[[str, Response], FittedModel]
# Output column: title, finds, surveys.
CHANNELS = {
    "leak_screen": ("Leakage after screening", "lkgscrn", "svyscrn"),
    "leak_exit": ("Leakage at the exit", "lkgexit", "svyexit"),
}


def fit_leakage(cohorts: pd.DataFrame, fit: Fit) -> dict[str, FittedModel]:
    surveyed = [name for name, (*_, surveys) in CHANNELS.items() if cohorts[surveys].any()]
    models = {name: _fit_channel(name, cohorts, fit) for name in surveyed}
    for name in CHANNELS.keys() - surveyed:
        models[name] = replace(
            models[surveyed[0]],
            title=CHANNELS[name][0],
            record=FitRecord("other channel's rate", rows=0),
            notes=("There are no surveys in this channel, so it takes the other's rate.",),
        )
    return {name: models[name] for name in CHANNELS}


def _fit_channel(name: str, cohorts: pd.DataFrame, fit: Fit) -> FittedModel:
    title, finds_name, surveys_name = CHANNELS[name]
    finds, surveys = int(cohorts[finds_name].sum()), int(cohorts[surveys_name].sum())
    if not is_thin(finds, surveys):
        counts = cohorts[finds_name], surveys_name, cohorts[surveys_name]
        return fit(name, Response.of_counts(title, name, *counts))
    rate = (finds + 0.5) / (surveys + 1)
    note = (
        f"{finds:,} finds in {surveys:,} surveys is too thin for a model, which needs "
        f"{MIN_EVENTS} finds and {MIN_EVENTS} clean {pathway().units}. "
        f"Every cohort gets the pooled rate, {rate:.3%}."
    )
    return FittedModel(
        title,
        intercept=math.log(rate / (1 - rate)),
        record=FitRecord("pooled rate", rows=int((cohorts[surveys_name] > 0).sum())),
        notes=(note,),
    )
