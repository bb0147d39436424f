"""`rprof simulate`: write a simulated port's inputs, and the truth behind them."""

import filecmp
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from rprof.commands.prepare.settings import EXTRACTS
from rprof.errors import OutputError
from rprof.io.writing import write_csv
from rprof.project import files
from rprof.project.staging import staged
from rprof.synthetic.extracts import SimulatedExtracts
from rprof.synthetic.port import SimulatedPort


def write_port(port: SimulatedPort, folder: Path, *, overwrite: bool) -> None:
    tables = {
        files.TRAIN_DATA: port.train_data,
        files.TEST_DATA: port.test_data,
        files.CHANNEL_VOLUMES: port.channel_volumes,
        files.VOLUMES: port.vol_data,
        files.SCHEDULE: port.schedule,
        files.TRUTH: port.truth,
    }
    write_simulated(tables, folder, overwrite=overwrite)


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
