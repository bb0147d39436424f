"""`rprof demo`: a folder of simulated extracts and settings, ready for `rprof run`."""

from pathlib import Path

from rprof.commands.infestation.simulated_records import simulate_consignments
from rprof.commands.simulate.job import extract_tables, write_simulated
from rprof.errors import OutputError
from rprof.project import files
from rprof.project.records import edited_inputs, read_record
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


def write_demo(folder: Path, size: str, seed: int, *, overwrite: bool) -> None:
    """The busiest flight grows riskier in the test year, to give the alerts something to find."""
    train_data = folder / files.TRAIN_DATA
    foreign = train_data.exists() and not read_record(folder, "prepare")
    if not overwrite and (kept := [train_data] if foreign else edited_inputs(folder)):
        raise OutputError(
            f"{kept[0]} already holds other data. Choose another folder with -C, "
            "or replace it with --overwrite."
        )
    extracts = simulate_extracts(size, seed=seed, ports=["SIM"], drift=True)
    consignments = simulate_consignments(seed, pathways=12)
    contents = extract_tables(extracts) | {files.CONSIGNMENTS: consignments}
    write_simulated({**contents, files.SETTINGS: SETTINGS}, folder, overwrite=overwrite)
