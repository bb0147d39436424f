"""Write a simulated port's inputs, and the truth behind them."""

import filecmp
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from rprof.command import Job
from rprof.commands.prepare.settings import EXTRACTS
from rprof.errors import OutputError
from rprof.io.writing import write_csv
from rprof.project import files
from rprof.project.staging import staged
from rprof.synthetic.extracts import SimulatedExtracts, simulate_extracts
from rprof.synthetic.port import SimulatedPort, simulate
from rprof.synthetic.sizes import YEARS


def compute(job: Job) -> SimulatedPort | SimulatedExtracts:
    job.progress("Simulating")
    size, how = job.options["size"], {name: job.options[name] for name in ("seed", "visa")}
    if job.options["raw"] or size == "national":
        extracts = simulate_extracts(size, **how)
        write_simulated(extract_tables(extracts), job.folder, overwrite=job.options["overwrite"])
        return extracts
    port = simulate(size, **how)
    write_simulated(port_tables(port), job.folder, overwrite=job.options["overwrite"])
    return port


def tell(job: Job, result: SimulatedPort | SimulatedExtracts) -> Iterator[str]:
    if isinstance(result, SimulatedExtracts):
        sizes = ", ".join(f"{len(getattr(result, name)):,} rows of {name}" for name in EXTRACTS)
        yield f"Simulated {sizes}."
        windows = "--train 2015-07:2018-06 --test 2018-07:2019-06"
        yield f"Next: rprof prepare -C {job.folder} --port SYD {windows}"
        return
    data = result.train_data
    yield (
        f"Simulated {YEARS} years in {(job.folder / files.TRAIN_DATA).parent}: "
        f"{data['total'].sum():,} passengers, {len(data):,} cohorts, "
        f"{data['szrscrn'].sum():,} finds, {data['svy'].sum():,} surveys."
    )


def port_tables(port: SimulatedPort) -> dict[Path, pd.DataFrame]:
    return {
        files.TRAIN_DATA: port.train_data,
        files.TEST_DATA: port.test_data,
        files.CHANNEL_VOLUMES: port.channel_volumes,
        files.VOLUMES: port.vol_data,
        files.SCHEDULE: port.schedule,
        files.TRUTH: port.truth,
    }


def extract_tables(extracts: SimulatedExtracts) -> dict[Path, pd.DataFrame]:
    tables = {files.RAW / f"{name}.csv": getattr(extracts, name) for name in EXTRACTS}
    return tables | {files.RAW / files.TRUTH.name: extracts.truth}


def write_simulated(
    contents: Mapping[Path, pd.DataFrame | str], folder: Path, *, overwrite: bool
) -> None:
    with staged(folder) as staging:
        for name, content in contents.items():
            if isinstance(content, str):
                (new := staging.path(name)).write_text(content, encoding="utf-8")
            else:
                write_csv(content, new := staging.path(name))
            # What is there may be real data.
            old = folder / name
            if old.exists() and not overwrite and not filecmp.cmp(old, new, shallow=False):
                raise OutputError(
                    f"{old} already holds other data. Choose another folder with -C, "
                    "or replace it with --overwrite."
                )
