"""Read the records and any arrivals, and write the allocation."""

from collections.abc import Iterator

from rprof.command import Job
from rprof.commands.infestation.allocation import allocate_records
from rprof.commands.infestation.plan import AS_EQUAL, PLANNED, TODAY, Allocation
from rprof.commands.infestation.settings import AllocationSettings, InfestationSettings
from rprof.figures.artist import arrays_of, draw
from rprof.project import files
from rprof.project.staging import Staging

ALLOCATION = files.OUTPUTS / "infestation_allocation.csv"
PLANS = files.OUTPUTS / "infestation_plans.csv"
BACKTEST = files.OUTPUTS / "infestation_backtest.csv"
FRONTIER_PLOT = files.PLOTS / "infestation_frontier.pdf"


def compute(job: Job) -> Allocation:
    source, arrivals = job.command.inputs(job)[0], job.optional(files.ARRIVALS)
    job.progress(f"Reading {source}" + f" and {arrivals}" * bool(arrivals))
    settings = job.settings(InfestationSettings), job.settings(AllocationSettings)
    return allocate_records(source, arrivals, *settings, job.progress)


def write(result: Allocation, out: Staging) -> None:
    marks = result.totals.set_index("plan").loc[[PLANNED, TODAY, AS_EQUAL]].reset_index()
    drawn = map(arrays_of, (result.pathways, result.frontier, marks))
    drawing = draw("infestation.allocation_figures.draw_allocation", *drawn)
    out.write_tables(
        {
            ALLOCATION: result.pathways,
            PLANS: result.totals,
            files.OUTPUTS / "infestation_frontier.csv": result.frontier,
            files.OUTPUTS / "infestation_left_out.csv": result.left_out,
        }
    )
    if result.backtest is None:
        out.remove(BACKTEST)
    else:
        out.write_tables({BACKTEST: result.backtest})
    out.write_figures(drawing.result())
    out.remarks |= {"columns": result.columns, "notes": result.notes}


def tell(job: Job, result: Allocation) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield f"Every sample size is in {job.folder / ALLOCATION}"
    yield f"Leakage is drawn against budget in {job.folder / FRONTIER_PLOT}"


def brief(result: Allocation) -> str:
    return f"{result.totals['ratio'][0]:.0%} of the leakage of equal samples is expected"
