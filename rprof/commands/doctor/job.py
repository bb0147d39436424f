"""Prove that R works by fitting something, or say how to mend it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.command import Job
from rprof.errors import RprofError
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.rbridge import session
from rprof.models.rbridge.environment import bundled_r_home
from rprof.models.response import Response
from rprof.models.spec import Numeric, Random, Spec

MEND_BUNDLED = "Delete the .rprof-env folder and run `python3 run.py rprof doctor` to rebuild it."
MEND_OWN = (
    "If Matrix or R was upgraded, lme4 must be rebuilt. In R, run "
    'install.packages("lme4", type = "source").'
)


@dataclass(frozen=True)
class Diagnosis:
    passed: tuple[str, ...]
    problem: str | None = None
    remedy: str | None = None

    @property
    def ok(self) -> bool:
        return self.problem is None


def doctor() -> Diagnosis:
    """Start R, and fit one small model by the fast route and by lme4's own optimiser."""
    passed = []
    try:
        with session.interruptible():
            versions = session.current().versions()
            passed.append(f"R {versions['R']} starts, from {versions['home']}")
            passed.append(f"lme4 {versions['lme4']} loads, with Matrix {versions['Matrix']}")
            passed.append(_check_fits())
    except RprofError as error:
        own = MEND_OWN if passed or "lme4 did not load" in str(error) else ""
        return Diagnosis(tuple(passed), str(error), MEND_BUNDLED if bundled_r_home() else own)
    return Diagnosis(tuple(passed))


def compute(job: Job) -> Diagnosis:
    job.progress("Starting R, and fitting a small model")
    return doctor()


def tell(job: Job, diagnosis: Diagnosis) -> Iterator[str]:
    yield from (f"ok  {check}" for check in diagnosis.passed)
    if not diagnosis.ok:
        raise RprofError(f"{diagnosis.problem}\n{diagnosis.remedy}".strip())
    yield "rprof is ready."


def _check_fits() -> str:
    rng = np.random.default_rng(1)
    flight, age = np.divmod(np.arange(800), 80)
    flights = pd.Categorical([f"ZZ{number}" for number in flight])
    cohorts = pd.DataFrame({"flt": flights, "age": age, "total": 20})
    finds = rng.binomial(20, 1 / (1 + np.exp(2 - rng.normal(0, 0.6, 10)[flight])))
    response = Response.of_counts("Test model", "rate", finds, "total", cohorts["total"])
    rate = Rate("ncr", response, cohorts, Spec((Numeric("age"), Random("flt"))))
    fast, own = (Glmer(optimizer=way).fit(rate) for way in ("auto", "lme4"))
    gap = np.abs(fast.log_odds(cohorts) - own.log_odds(cohorts)).max()
    if fast.notes or not gap < 1e-4:
        raise RprofError(f"The two routes disagree, by {gap:.2g}. {' '.join(fast.notes)}")
    return f"A mixed model fits, and rprof's search agrees with lme4's optimiser to {gap:.0e}"
