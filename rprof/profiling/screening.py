"""Step 3, when officers follow a profile so closely that screening is 0 or 1 by cohort.

The usual model's optimum is then at infinity. That is success, not bad data.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.models.fitted import FittedModel
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate, RateModel
from rprof.models.spec import Fixed, Random, Spec
from rprof.models.thin_levels import MIN_EVENTS

MOST_MIXING = 0.1  # of what chance would give. Officers who use their judgement leave about 0.9.
MOST_MISPLACED = 0.25  # surveys that the fit puts in the wrong channel, for each in the smaller one
AMPLE = 10.0  # mixing by chance, from which its absence is proof, however poor the fit
SLIP = 0.03  # the share of surveys that the bounded fit counts in the other channel
NOTE = (
    "Cohorts were screened all or nothing, as when officers follow a profile, so a bounded mixed "
    "model stands in for this one. The finds speak only for the cohorts that were screened, and "
    "the survey alone for the rest."
)


def fit_if_all_or_nothing(rate: Rate, model: RateModel) -> FittedModel | None:
    """A bounded fit, by glmer in both modes and for every model, or None if none is needed.

    Rounding would undo the slip. Every category is a random term, because a fixed level that was
    never screened would count as thin, and be joined to one that always was.
    """
    cohorts = rate.cohorts
    smaller = min(cohorts["svyscrn"].sum(), cohorts["svyexit"].sum())
    mixed, by_chance = _mixing(cohorts)
    if smaller < MIN_EVENTS or mixed > MOST_MIXING * by_chance:
        return None
    response = replace(rate.response, rate=SLIP + (1 - 2 * SLIP) * rate.response.rate)
    terms = model.bent(replace(rate, response=response)).terms
    spec = Spec(tuple(Random(t.name) if isinstance(t, Fixed) else t for t in terms))
    bounded = Glmer(optimizer=model.optimizer).fit(replace(rate, response=response, spec=spec))
    misplaced = np.where(bounded.log_odds(cohorts) > 0, cohorts["svyexit"], cohorts["svyscrn"])
    certain = by_chance >= AMPLE or misplaced.sum() < MOST_MISPLACED * smaller
    return bounded.with_note(NOTE) if certain else None


def _mixing(cohorts: pd.DataFrame) -> tuple[float, float]:
    """How often one cohort's surveys came through different channels, and would by chance."""
    repeated = np.flatnonzero(cohorts["svy"].to_numpy() > 1)
    screened, exited = (
        cohorts[x].to_numpy()[repeated].astype(float) for x in ("svyscrn", "svyexit")
    )
    mixed = (screened * exited / (screened + exited - 1)).sum()
    by_chance = screened.sum() * exited.sum() / max(screened.sum() + exited.sum(), 1)
    return float(mixed), float(by_chance)


def sharpened(p_screen: Floats) -> Floats:
    """With the odds squared, which takes the slip back out: 3% becomes 0.1%.

    Otherwise a flight that was never screened would seem to have been screened a little, in vain.
    """
    return p_screen**2 / (p_screen**2 + (1 - p_screen) ** 2)
