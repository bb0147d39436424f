"""Write a simulated port's inputs, and the truth behind them."""

import filecmp
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.prepare.settings import EXTRACTS
from rprof.errors import OutputError
from rprof.io.writing import write_csv
from rprof.pathway import AIR, PATHWAYS
from rprof.project import files
from rprof.project.staging import staged
from rprof.settings.checked import choice
from rprof.synthetic import extracts as air
from rprof.synthetic.extracts import SimulatedExtracts
from rprof.synthetic.mail import as_mail
from rprof.synthetic.port import SimulatedPort, simulate
from rprof.synthetic.sizes import YEARS


def simulate_extracts(
    size: str = "small", *, pathway: str = "air", **how: Any
) -> SimulatedExtracts:
    """Raw extracts of air passengers or of mail, with the blemishes of real ones, and the truth.

    There are three ports of one size from July 2015 to June 2019, or for "national" nine over five
    years. It takes `seed`, `visa`, `ports`, and `drift`, which trebles one rate in the last year.
    """
    is_mail = choice("pathway", pathway, list(PATHWAYS)) == "mail"
    extracts = air.simulate_extracts(size, **how)
    return as_mail(extracts) if is_mail else extracts


def compute(job: Job) -> SimulatedPort | SimulatedExtracts:
    job.progress("Simulating")
    size, how = job.options["size"], {name: job.options[name] for name in ("seed", "visa")}
    if job.options["raw"] or size == "national" or job.pathway != AIR:
        extracts = simulate_extracts(size, pathway=job.pathway.name, **how)
        write_simulated(extract_tables(extracts), job.folder, overwrite=job.options["overwrite"])
        return extracts
    port = simulate(size, **how)
    write_simulated(port_tables(port), job.folder, overwrite=job.options["overwrite"])
    return port


def tell(job: Job, result: SimulatedPort | SimulatedExtracts) -> Iterator[str]:
    if isinstance(result, SimulatedExtracts):
        tables = list(extract_tables(result).items())[:-1]
        sizes = ", ".join(f"{len(table):,} rows of {place.stem}" for place, table in tables)
        yield f"Simulated {sizes}."
        which = "" if job.pathway == AIR else f" --pathway {job.pathway.name}"
        windows = "--train 2015-07:2018-06 --test 2018-07:2019-06"
        yield f"Next: rprof prepare -C {job.folder} --port SYD {windows}{which}"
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
    tables = {place: table for place, table in tables.items() if table is not None}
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
