"""A sample size, or what each size stops and lets through on a pathway."""

from collections.abc import Iterator, Sequence
from math import isnan
from pathlib import Path

import click
import pandas as pd

from rprof.command import Job
from rprof.commands.infestation.consignments import read_names
from rprof.commands.infestation.formats import interval
from rprof.commands.infestation.names import position_of
from rprof.commands.infestation.sampling import (
    USUAL_SIZES,
    Leakage,
    SamplePlan,
    leakage,
    sample_size,
)
from rprof.errors import InputError
from rprof.figures.artist import arrays_of, draw
from rprof.io.checks import Checker, number
from rprof.io.layout import Layout
from rprof.io.reading import read_table
from rprof.project import files
from rprof.project.staging import Staging

LEAKAGE = files.OUTPUTS / "infestation_leakage.csv"
POOLED = ("alpha_shrunk", "sigma_shrunk", "p_shrunk_lower", "p_shrunk_upper")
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
    sizes = sampled or USUAL_SIZES
    if pathway is not None and alpha is None and sigma is None:
        return of_pathways(job.folder, pathway, sizes)
    if pathway is not None or alpha is None or sigma is None:
        raise click.UsageError("Give both --alpha and --sigma, or else --pathway.")
    return leakage(alpha, sigma, sizes)


def of_pathways(folder: Path, wanted: Sequence[str], sizes: Sequence[int]) -> Leakage:
    """At the alpha and sigma that `estimate` found: a pathway's own, or else the pooled ones."""
    path = folder / files.INFESTATION
    if not path.exists():
        raise InputError(f"{path}: no such file. Run rprof infestation estimate first.")
    estimate = number(blank_ok=True)
    required = {"pathway": read_names, "alpha": estimate, "sigma": estimate}
    checker = Checker(read_table(path, Layout(required, dict.fromkeys(POOLED, estimate))))
    names = list(checker.read("pathway"))
    numbers = {x: checker.read(x) for x in checker.table.cells if x != "pathway"}
    checker.raise_problems()
    tables, notes = [], []
    for place in dict.fromkeys(position_of(name, names, path) for name in wanted):
        row, name = {x: float(values[place]) for x, values in numbers.items()}, names[place]
        alpha, sigma = row["alpha"], row["sigma"]
        if not sigma > 0 and row.keys() >= set(POOLED):
            alpha, sigma, low, high = (row[x] for x in POOLED)
            notes.append(
                f"The records of {name} show too little of how its consignments differ, so these "
                f"figures are from pooling. Its mean may be anywhere from {interval(low, high)}."
            )
        elif isnan(sigma):
            raise InputError(f"{path}: {name} has no sigma. Run rprof infestation estimate again.")
        tables.append(leakage(alpha, sigma, sizes).sizes.assign(pathway=name))
    table = pd.concat(tables, ignore_index=True)
    return Leakage(table["alpha"][0], table["sigma"][0], table, notes)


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
