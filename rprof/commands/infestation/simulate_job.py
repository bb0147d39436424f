"""Repeat the paper's experiment, and write its tables and figures."""

from collections.abc import Iterator

from rprof.command import Job
from rprof.commands.infestation.experiment import Experiment, run_experiment
from rprof.commands.infestation.settings import ExperimentSettings
from rprof.figures.artist import arrays_of, draw
from rprof.project import files
from rprof.project.staging import Staging

SIMULATION = files.OUTPUTS / "infestation_simulation.csv"


def compute(job: Job) -> Experiment:
    job.progress("Simulating")
    return run_experiment(job.settings(ExperimentSettings))


def write(result: Experiment, out: Staging) -> None:
    tables = {
        SIMULATION: result.pathways,
        files.OUTPUTS / "infestation_jensen.csv": result.jensen,
        files.OUTPUTS / "infestation_correction.csv": result.correction,
    }
    drawing = draw(
        "infestation.experiment_figures.draw_experiment", *map(arrays_of, tables.values())
    )
    out.write_tables(tables)
    out.write_figures(drawing.result())


def tell(job: Job, result: Experiment) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield f"The numbers are in {job.folder / SIMULATION}"
    yield f"The figures are in {job.folder / files.PLOTS}"
