"""Read the consignment records, and write the estimates."""

from collections.abc import Iterator

from rprof.command import Job
from rprof.commands.infestation.consignments import read_consignments
from rprof.commands.infestation.estimation import estimate_records
from rprof.commands.infestation.result import Estimates
from rprof.commands.infestation.settings import InfestationSettings
from rprof.figures.artist import arrays_of, draw
from rprof.project import files
from rprof.project.staging import Staging

RATES_PLOT = files.PLOTS / "infestation.pdf"
BIAS_PLOT = files.PLOTS / "infestation_bias.pdf"


def compute(job: Job) -> Estimates:
    (source,), settings = job.command.inputs(job), job.settings(InfestationSettings)
    job.progress(f"Reading {source}")
    return estimate_records(read_consignments(source, settings), settings, job.progress)


def write(result: Estimates, out: Staging) -> None:
    drawing = draw("infestation.figures.draw_estimates", arrays_of(result.pathways))
    out.write_tables(
        {
            files.INFESTATION: result.pathways,
            files.OUTPUTS / "infestation_assumed_sigma.csv": result.assumed_sigma,
            files.OUTPUTS / "infestation_rank_changes.csv": result.rank_changes,
            files.OUTPUTS / "infestation_dropped.csv": result.dropped,
        }
    )
    out.write_figures(drawing.result())
    if BIAS_PLOT not in out.written:
        out.remove(BIAS_PLOT)
    out.remarks |= {"columns": result.columns, "versions": result.versions}


def tell(job: Job, result: Estimates) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield f"Every pathway is in {job.folder / files.INFESTATION}"
    yield f"The rates are drawn in {job.folder / RATES_PLOT}"


def brief(result: Estimates) -> str:
    return f"{len(result.pathways):,} pathways"
