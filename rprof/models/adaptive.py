"""glmer, bending where the finds support it, with the survey left to correct the result.

p_screen     gender + curve(age) + gender × age + (1|flt) + (1|origin) + (1|flt:origin)
ncr          the same, with its own choice of bends
risk         the terms of ncr
leak_screen  ncr's log-odds + (1|flt) + (1|origin)
leak_exit    ncr's fixed part + ncr's effects + p_screen's effects + (1|flt) + (1|origin)

docs/method.md gives the reasons.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from rprof.errors import InputError
from rprof.models.bends import supported_bends
from rprof.models.fitted import FittedModel
from rprof.models.glmer import Glmer
from rprof.models.linked import LINK, Link
from rprof.models.rate_model import Rate
from rprof.models.response import Response
from rprof.models.spec import Numeric, Random, Spec
from rprof.models.terms import Stretch, pairs

FINDS_TO_POOL = 40  # in the exit survey: ten for each of the pooled model's slopes
SCREENED = "(screened survey)"
MOST_WORTH = 4.0  # of one screened survey, in exit surveys


class Adaptive(Glmer):
    def bent(self, rate: Rate) -> Spec:
        spec = rate.spec
        if spec.plain(Numeric):
            spec = supported_bends(rate, Glmer().for_replicates().fit(rate))
        return spec.plus(*_paired(rate)[0].terms)

    def spec_for(self, rate: Rate) -> Spec:
        # Once such a profile is in force, screening bends too, and must not be mistaken for risk.
        if rate.name in ("p_screen", "ncr"):
            return self.bent(rate)
        if rate.name == "risk":
            added = [term for term in rate.earlier["ncr"].spec.terms if term.inputs]
            curved = (term.number for term in added if isinstance(term, Stretch))
            return rate.spec.without(*curved).plus(*added)
        if rate.name not in ("leak_screen", "leak_exit"):
            return rate.spec
        ncr, usual = rate.earlier["ncr"], rate.spec.plain(Random)
        links = [("(ncr log-odds)", "ncr", ncr)]
        if _pools(rate):
            # What screening misses varies by flight and citizenship, so these need their own slope.
            links = [
                ("(ncr fixed part)", "ncr", ncr.without(*ncr.standard_deviations)),
                (LINK, "ncr", ncr.random_part()),
                ("(p_screen effects)", "p_screen", rate.earlier["p_screen"].random_part()),
            ]
        return Spec((*map(Random, usual), *(Link.to(*link, rate.cohorts) for link in links)))

    def fit(self, rate: Rate) -> FittedModel:
        plain, own = Glmer(**vars(self)), replace(rate, spec=self.spec_for(rate))
        if _pools(rate):
            return plain.fit(_both_surveys(own)).without(SCREENED)
        fitted = plain.fit(own)
        left_out = rate.name == "ncr" and len(rate.spec.plain(Random)) > 2 and _paired(rate)[1]
        return fitted.with_note(left_out) if left_out else fitted


def _paired(rate: Rate) -> tuple[Spec, str]:
    """The term for pairs, or a note on why there cannot be one."""
    try:
        return Spec(tuple(pairs(rate.cohorts, rate.spec))), ""
    except InputError as error:
        return Spec(), f"Pairs are left out, because {error}"


def _pools(rate: Rate) -> bool:
    if rate.name != "leak_exit":
        return False
    return bool(rate.response.weight @ rate.response.rate > FINDS_TO_POOL - 0.5)


def _both_surveys(rate: Rate) -> Rate:
    """The exit survey's cohorts, and below them the screened survey's.

    The screened survey's finds, with what screening had already found among as many passengers,
    also measure the approach rate. Only the first part is noisy, so each counts for more than
    one exit survey. They get their own intercept, as officers may pick the riskier of a cohort.
    """
    exited, screened = (rate.cohorts[rate.cohorts[name] > 0] for name in ("svyexit", "svyscrn"))
    surveys, missed = (screened[name].to_numpy(dtype=float) for name in ("svyscrn", "lkgscrn"))
    found = surveys * expit(rate.earlier["ncr"].log_odds(screened))
    worth = min(1 + found.sum() / max(missed.sum(), 1), MOST_WORTH)
    carriers = np.r_[exited["lkgexit"], worth * np.minimum(found + missed, surveys)]
    trials = np.r_[exited["svyexit"], worth * surveys]
    return replace(
        rate,
        response=Response.of_counts(rate.response.title, "carriers / n", carriers, "n", trials),
        cohorts=pd.concat([exited.assign(**{SCREENED: 0}), screened.assign(**{SCREENED: 1})]),
        spec=rate.spec.plus(Numeric(SCREENED)),
    )
