"""A folder of simulated extracts and settings, taken through `rprof run`."""

from collections.abc import Iterator

from rprof.command import Job
from rprof.commands.infestation.simulated_records import simulate_consignments
from rprof.commands.run import job as run_job
from rprof.commands.simulate.job import extract_tables, write_simulated
from rprof.errors import OutputError
from rprof.project import files
from rprof.synthetic.extracts import simulate_extracts

SETTINGS = """\
# The demo's settings. Change one, then run rprof run again. rprof init lists them all.
screen_rate = 0.1

[prepare]
port = "SIM"
train = "2015-07:2018-06"
test = "2018-07:2019-06"

[study]
experiments = ["survey-size", "ageing", "uncertainty"]
replicates = 20
"""


def compute(job: Job) -> run_job.Run:
    """The busiest flight grows riskier in the test year, to give the alerts something to find."""
    size, seed, overwrite = (job.options[name] for name in ("size", "seed", "overwrite"))
    job.progress("Simulating four years of a port")
    folder, project = job.folder, job.project
    train_data = folder / files.TRAIN_DATA
    foreign = train_data.exists() and not project.record("prepare")
    if not overwrite and (kept := [train_data] if foreign else project.edited_inputs()):
        raise OutputError(
            f"{kept[0]} already holds other data. Choose another folder with -C, "
            "or replace it with --overwrite."
        )
    extracts = simulate_extracts(size, seed=seed, ports=["SIM"], drift=True)
    consignments = simulate_consignments(seed, pathways=12)
    contents = extract_tables(extracts) | {files.CONSIGNMENTS: consignments}
    write_simulated({**contents, files.SETTINGS: SETTINGS}, folder, overwrite=overwrite)
    return run_job.compute(job.of("run", {"force": overwrite}))


def tell(job: Job, result: run_job.Run) -> Iterator[str]:
    told = run_job.tell(job, result)
    yield next(told)
    yield "All of this is simulated. The codes stand for no real flight or country."
    yield from sorted(told, key=lambda line: line.startswith("Open"))
