"""A sample size, or what each size stops and lets through on a pathway."""

from collections.abc import Iterator
from math import isnan
from pathlib import Path

import click

from rprof.command import Job
from rprof.commands.infestation.sampling import (
    USUAL_SIZES,
    Leakage,
    SamplePlan,
    leakage,
    sample_size,
)
from rprof.errors import InputError, listed
from rprof.figures.artist import arrays_of, draw
from rprof.io.checks import CODE, Checker, number
from rprof.io.codes import canonical
from rprof.io.layout import Layout
from rprof.io.reading import read_table
from rprof.project import files
from rprof.project.staging import Staging

LEAKAGE = files.OUTPUTS / "infestation_leakage.csv"
Answer = Leakage | list[SamplePlan]


def compute(job: Job) -> Answer:
    rate, sensitivity, sampled, alpha, sigma, pathway = map(
        job.options.get, ("rate", "sensitivity", "sampled", "alpha", "sigma", "pathway")
    )
    if alpha is None and sigma is None and pathway is None:
        return [
            sample_size(rate=rate, sampled=x, sensitivity=sensitivity) for x in sampled or [None]
        ]
    if rate is not None or sensitivity is not None:
        raise click.UsageError("--rate and --sensitivity do not apply to a whole pathway.")
    if pathway is not None and alpha is None and sigma is None:
        alpha, sigma = fitted_pathway(job.folder, pathway)
    elif pathway is not None or alpha is None or sigma is None:
        raise click.UsageError("Give both --alpha and --sigma, or else --pathway.")
    return leakage(alpha, sigma, sampled or USUAL_SIZES)


def fitted_pathway(folder: Path, name: str) -> tuple[float, float]:
    """The alpha and sigma that `estimate` found for a pathway."""
    path = folder / files.INFESTATION
    if not path.exists():
        raise InputError(f"{path}: no such file. Run rprof infestation estimate first.")
    layout = Layout({"pathway": CODE} | dict.fromkeys(["alpha", "sigma"], number(blank_ok=True)))
    checker = Checker(read_table(path, layout))
    names, code = list(checker.read("pathway")), canonical("pathway", name)
    alpha, sigma = (checker.read(column) for column in ("alpha", "sigma"))
    checker.raise_problems()
    if code not in names:
        raise InputError(f"{path}: no pathway {name!r}. It has {listed(sorted(names))}.")
    if isnan(sigma[row := names.index(code)]):
        raise InputError(
            f"{path}: the records of {code} give no sigma. Choose an --alpha and --sigma from "
            "infestation_assumed_sigma.csv."
        )
    return float(alpha[row]), float(sigma[row])


def write(result: Answer, out: Staging) -> None:
    if isinstance(result, Leakage):
        drawing = draw("infestation.figures.draw_leakage", arrays_of(result.sizes))
        out.write_tables({LEAKAGE: result.sizes})
        out.write_figures(drawing.result())


def tell(job: Job, result: Answer) -> Iterator[str]:
    if isinstance(result, Leakage):
        yield f"{result.summary()}\n\nThe numbers are in {job.folder / LEAKAGE}"
    else:
        yield from (plan.summary() for plan in result)
