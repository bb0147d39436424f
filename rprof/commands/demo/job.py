"""A simulated port's year: a draft, a roster, an adoption, and then a review and an alarm."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.infestation.simulated_records import simulate_consignments
from rprof.commands.run import job as run_job
from rprof.commands.simulate.job import extract_tables, write_simulated
from rprof.errors import OutputError
from rprof.io.times import WEEKDAYS
from rprof.project import files
from rprof.synthetic.extracts import simulate_extracts
from rprof.text import wrapped

SETTINGS = """\
# The demo's settings. Change one, then run rprof run again. rprof init lists them all.
screen_rate = 0.1

[prepare]
port = "SIM"
train = "2015-07:2018-06"
test = "2018-07:2019-06"

[roster]
per_lane = {places}

[study]
experiments = ["survey-size", "ageing", "uncertainty"]
replicates = 20
"""
POLICY = """\
action,age_from,age_to,reason
never,0,11,Children go with the adult who is responsible for them
"""
ADOPTION = {"by": "A. Analyst", "start": "2018-07-01", "note": "Simulated", "dry_run": False}
DAYS = [day.partition("-")[2] for day in WEEKDAYS]
LANES_SHARE = 0.011  # the places in a lane-hour, as a share of a day's passengers


def compute(job: Job) -> run_job.Run:
    """A profile is adopted as the test year begins. Then the busiest flight grows riskier."""
    overwrite = job.options["overwrite"]
    train_data = job.folder / files.TRAIN_DATA
    foreign = train_data.exists() and not job.project.record("prepare")
    if not overwrite and (kept := [train_data] if foreign else job.project.edited_inputs()):
        raise OutputError(
            f"{kept[0]} already holds other data. Choose another folder with -C, "
            "or replace it with --overwrite."
        )
    job.progress("Simulating four years of a port")
    write_simulated(
        port_files(job.options["size"], job.options["seed"]), job.folder, overwrite=overwrite
    )

    def step(name: str, **options: Any) -> Job:
        """In a new Project, since this job's has already read the folder without its settings."""
        command, project = job.of(name).command, job.project.at(job.folder)
        return Job(command, project, options, job.progress)

    is_first = not job.history.adoptions  # a history that is here may be real, so it is left alone
    if is_first:
        for name, options in (("prepare", {}), ("generate", {}), ("roster", {"draft": True})):
            step(name, **options).execute()
        step("adopt", **ADOPTION).execute()
    result: run_job.Run = step("run", force=overwrite and not is_first).execute()
    return result


def port_files(size: str, seed: int) -> dict[Path, pd.DataFrame | str]:
    extracts = simulate_extracts(size, seed=seed, ports=["SIM"], drift=True)
    places = math.ceil(LANES_SHARE * extracts.truth["total"].sum() / (4 * 365))
    return {
        **extract_tables(extracts),
        files.CONSIGNMENTS: simulate_consignments(seed, pathways=12),
        files.ROSTER: pd.DataFrame(
            [(day, hour, places * (1 + (6 <= hour < 12))) for day in DAYS for hour in range(25)],
            columns=["weekday", "hour", "capacity"],
        ),
        files.POLICY: POLICY,
        files.SETTINGS: SETTINGS.format(places=places),
    }


def tell(job: Job, result: run_job.Run) -> Iterator[str]:
    told = run_job.tell(job, result)
    story = (
        "A profile was trained on three years, fitted to the lanes, and adopted from July 2018. "
        "Then a year's extracts arrived, and rprof run did this:"
    )
    yield f"\n{wrapped(story)}\n{next(told)}"
    yield wrapped(
        "All of this is simulated. The codes stand for no real flight or country, and the "
        "simulated officers did not follow the list."
    )
    yield from sorted(told, key=lambda line: line.startswith("Open"))
