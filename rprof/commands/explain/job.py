"""Explain one passenger, who is given as options or as a dictionary."""

from collections.abc import Iterator, Mapping
from typing import Any

from rprof.command import Job
from rprof.commands.explain.explanation import Explanation, explain_passenger
from rprof.profiling.profile import as_profile
from rprof.settings.pathways import takes_pathway


@takes_pathway
def explain(profile: Any, passenger: Mapping[str, Any], **settings: Any) -> Explanation:
    """Why a passenger such as {"flt": "QF8", "origin": "NZL", ...} is or is not screened."""
    return explain_passenger(as_profile(profile, settings), passenger)


def compute(job: Job) -> Explanation:
    names = ("flt", "origin", "gender", "age", "date", "weekday", "time")
    usual = {x: job.options[x] for x in names if x in job.options}
    return explain_passenger(job.profile, usual | job.options["others"])


def tell(job: Job, result: Explanation) -> Iterator[str]:
    yield result.summary()
