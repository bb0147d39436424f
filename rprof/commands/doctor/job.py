"""Prove that R works by fitting something, or say how to mend it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import pandas as pd

from rprof.command import Job
from rprof.commands.doctor.report import report
from rprof.errors import RprofError
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.rbridge import session
from rprof.models.rbridge.environment import Choice
from rprof.models.response import Response
from rprof.models.spec import Numeric, Random, Spec
from rprof.project.staging import replacing

MEND_BUNDLED = "Delete the .rprof-env folder and run `python3 run.py rprof doctor` to rebuild it."
MEND_OWN = (
    "If Matrix or R was upgraded, lme4 must be rebuilt. In R, run "
    'install.packages("lme4", type = "source").'
)
MEND_RENV = "Packages come first from {}. In R, in that project, run renv::restore(rebuild = TRUE)."
ASK = "To ask for help, send the file that this writes: rprof doctor --report doctor.txt"


@dataclass(frozen=True)
class Diagnosis:
    passed: tuple[str, ...]
    problem: str | None = None
    remedy: str | None = None
    notes: tuple[str, ...] = ()
    r_log: str = ""

    @property
    def ok(self) -> bool:
        return self.problem is None

    def lines(self) -> list[str]:
        return [*(f"ok  {x}" for x in self.passed), *(f"note  {x}" for x in self.notes)]


def doctor() -> Diagnosis:
    """Start R, and fit one small model by the fast route and by lme4's own optimiser."""
    r, passed = session.current(), []
    try:
        with session.interruptible():
            found = r.versions()
            passed.append(f"R {found['R']} starts, from {found['home']}, because {r.choice.why}")
            (lme4,) = session.reply_to(r.submit("find.package", package="lme4")).value
            passed.append(
                f"lme4 {found['lme4']} loads, with Matrix {found['Matrix']}, from {lme4}, "
                f"because {_why_there(Path(lme4), Path(found['home']), r.choice)}"
            )
            passed.append(_check_fits())
    except RprofError as error:
        if passed or "lme4 did not load" in str(error):
            remedy = MEND_BUNDLED if r.choice.bundled else MEND_OWN
            remedy = MEND_RENV.format(r.choice.renv) if r.choice.renv else remedy
        else:
            remedy = MEND_BUNDLED if r.choice.bundled else ""
        return Diagnosis(tuple(passed), str(error), remedy, _left_out(r.choice), r.log())
    return Diagnosis(tuple(passed), notes=_left_out(r.choice), r_log=r.log())


def compute(job: Job) -> Diagnosis:
    if (path := job.options.get("report")) and path.suffix.lower() != ".txt":
        raise click.BadParameter("it must be a .txt file.", param_hint="--report")
    job.progress("Starting R, and fitting a small model")
    diagnosis = doctor()
    if path:
        with replacing(path) as new:
            findings = [*diagnosis.lines(), diagnosis.problem or "No problem was found."]
            new.write_text(report(findings, diagnosis.r_log), encoding="utf-8")
    return diagnosis


def tell(job: Job, diagnosis: Diagnosis) -> Iterator[str]:
    yield from diagnosis.lines()
    if path := job.options.get("report"):
        yield f"The report is in {path}"
    if not diagnosis.ok:
        advice = [diagnosis.problem, diagnosis.remedy, "" if path else ASK]
        raise RprofError("\n".join(filter(None, advice)))
    yield "rprof is ready."


def _why_there(lme4: Path, home: Path, choice: Choice) -> str:
    if choice.renv and any(x.resolve() == lme4.resolve() for x in _renv_copies(choice.renv)):
        return f"{choice.renv} is the project's renv library"
    if lme4.resolve().is_relative_to(home.resolve()):
        why = "that is R's own library"
    else:
        why = "that is the first of R's libraries to have it (R_LIBS, the user's, the site's)"
    return f"{why}, and {choice.renv} has none for this R" if choice.renv else why


def _renv_copies(library: Path) -> list[Path]:
    """Each is usually a link to renv's cache."""
    return [*library.glob("R-*/*/lme4"), *library.glob("*/R-*/*/lme4")]


def _left_out(choice: Choice) -> tuple[str, ...]:
    """Where a user might expect packages to come from, and they do not."""
    named = [x for x in ("R_LIBS", "R_LIBS_USER") if choice.sealed and os.environ.get(x)]
    notes = [f"{x} is not used, since its packages may be built for another R" for x in named]
    advice = "" if choice.sealed else ". Name any library that it sets in R_LIBS"
    places = dict.fromkeys([Path.cwd(), Path.home()])
    files = (place / name for place in places for name in (".Rprofile", ".Renviron"))
    notes += [
        f"{x} is not read, so that it cannot change results{advice}" for x in files if x.exists()
    ]
    return tuple(notes)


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
