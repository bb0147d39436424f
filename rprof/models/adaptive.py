"""glmer, bending where the finds support it, with the survey left to correct the result.

    p_screen     gender + age + (1|flt) + (1|origin)
    ncr, risk    gender + curve(age) + gender × age + (1|flt) + (1|origin) + (1|flt:origin)
    leak_screen  ncr's log-odds + (1|flt) + (1|origin)
    leak_exit    ncr's fixed part + ncr's effects + p_screen's effects + (1|flt) + (1|origin)
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from rprof.arrays import Floats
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
MOST_WEIGHT = 4.0


@dataclass(frozen=True)
class Given(Numeric):
    """A slope on values that only the training cohorts have."""

    values: Floats = field(compare=False, repr=False)

    def column(self, cohorts: pd.DataFrame) -> Floats:
        return self.values


class Adaptive(Glmer):
    def spec_for(self, rate: Rate) -> Spec:
        if rate.name == "ncr":
            return _bent(rate).plus(*_paired(rate)[0].terms)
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
        plain, spec = Glmer(**vars(self)), self.spec_for(rate)
        if _pools(rate):
            response, screened = _both_surveys(rate)
            pooled = replace(rate, response=response, spec=spec.plus(Given(SCREENED, screened)))
            return plain.fit(pooled).without(SCREENED)
        fitted = plain.fit(replace(rate, spec=spec))
        left_out = rate.name == "ncr" and len(rate.spec.plain(Random)) > 2 and _paired(rate)[1]
        return fitted.with_note(left_out) if left_out else fitted


def _bent(rate: Rate) -> Spec:
    if not rate.spec.plain(Numeric):
        return rate.spec
    return supported_bends(rate, Glmer().for_replicates().fit(rate))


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


def _both_surveys(rate: Rate) -> tuple[Response, Floats]:
    """The exit survey with the screened one added, and each cohort's share from the latter.

    The screened survey's finds, with what screening had already found among as many passengers,
    also measure the approach rate. Only the first part is noisy, so each counts for more than
    one exit survey. The share gets a slope, because officers may pick the riskier of a cohort.
    """
    cohorts, own = rate.cohorts, rate.response
    surveys, missed = (cohorts[name].to_numpy(dtype=float) for name in ("svyscrn", "lkgscrn"))
    found = surveys * expit(rate.earlier["ncr"].log_odds(cohorts))
    worth = min(1 + found.sum() / max(missed.sum(), 1), MOST_WEIGHT)
    trials = own.weight + worth * surveys
    finds = own.weight * own.rate + worth * np.minimum(found + missed, surveys)
    share = np.divide(worth * surveys, trials, np.zeros_like(trials), where=trials > 0)
    return Response.of_counts(own.title, "carriers / surveys", finds, "surveys", trials), share
