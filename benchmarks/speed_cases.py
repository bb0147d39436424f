"""What speed.py times, and the simulated folders that it times them in."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import HERE, R_SCRIPTS, SEED, measure
from openpyxl import Workbook

import rprof
from rprof.commands.prepare.settings import EXTRACTS
from rprof.commands.simulate.job import extract_tables, write_simulated
from rprof.synthetic.extracts import SimulatedExtracts
from rprof.synthetic.surveys import Scenario, simulate_surveys


class Case(NamedTuple):
    name: str
    arguments: str
    api: tuple[str, str] | None = None  # code that is not timed, then code that is
    in_r: list[object] | None = None
    folder: str = "port"
    at_ten_times: bool = True
    from_r: tuple[str, str] | None = None  # the same pair, for rprof.R
    released: bool = True  # whether release 0.2 can do it
    new_month: bool = False  # whether the month that was held back arrives just before


API = """
import time, pandas, rprof
read = lambda path: pandas.read_csv(path, keep_default_na=False)
inputs = lambda *names: [read(f"input_data/{{name}}.csv") for name in names]
SPLIT = "train_data", "MAPS_totals", "test_data"
rprof.save, rprof.compare, rprof.generate  # imports are left out of the time
{}
started = time.perf_counter()
{}
print(time.perf_counter() - started)
"""
FROM_R = """
source("{}/rprof.R")
{}
cat("\\n", system.time(suppressMessages({}))[["elapsed"]])
"""
ROLLING = '--port SYD --train "36 months" --test "11 months" --screen-rate 0.1'
FIXED = "--port SYD --train 2015-07:2018-06 --test 2018-07:2019-05 --screen-rate 0.1"
LANES = "--draft --capacity-per-hour 40"
WINDOWS = "--train 2015-07:2018-06 --test 2018-07:2019-06"
PREPARE_PANDAS = [sys.executable, HERE / "prepare_pandas.py"]
STOCK = [R_SCRIPTS / "profile_generation.R", "legacy=TRUE", "screen.rate=0.1"]
SPLIT, PROFILE = "tables = inputs(*SPLIT)", "profile = rprof.load_profile()"
PASSENGER = {"flt": "ZA101", "origin": "XAB", "gender": "F", "age": 34}
_CASES = [
    Case(
        "prepare",
        f"prepare --all-ports {WINDOWS}",
        (
            "",
            f"rprof.prepare(*(f'raw_data/{{x}}.csv' for x in {EXTRACTS}), all_ports=True, "
            "train='2015-07:2018-06', test='2018-07:2019-06')",
        ),
        [HERE / "prepare_data_table.R"],
        "raw",
    ),
    Case(
        "generate",
        "generate --screen-rate 0.1",
        (SPLIT, "rprof.generate(*tables[:2], screen_rate=0.1)"),
        STOCK,
        from_r=("", "rprof_generate(screen_rate = 0.1)"),
    ),
    *(
        Case(
            f"generate, from {form}",
            f"generate --screen-rate 0.1 --train-data train_data.{form}",
            at_ten_times=False,
        )
        for form in ("xlsx", "parquet")
    ),
    Case(
        "generate --model adaptive",
        "generate --screen-rate 0.1 --model adaptive",
        released=False,
        at_ten_times=False,
    ),
    Case("generate --legacy", "generate --screen-rate 0.1 --legacy", None, STOCK),
    Case(
        "cutoff",
        "cutoff",
        (f"{PROFILE}; tables = inputs('vol_data', 'sad_all')", "rprof.cutoff(profile, *tables)"),
        [R_SCRIPTS / "determine_cutoff.R", "screenrate=0.1,0.25,0.4"],
        from_r=("", "rprof_cutoff()"),
    ),
    Case(
        "score",
        "score arrivals.csv",
        (f"{PROFILE}; table = read('arrivals.csv')", "rprof.score(profile, table)"),
        [HERE / "score_in_r.R"],
        from_r=('table <- read.csv("arrivals.csv")', "rprof_score(table)"),
    ),
    Case("score, from parquet", "score arrivals.parquet"),
    Case(
        "explain",
        "explain " + " ".join(f"--{name}={value}" for name, value in PASSENGER.items()),
        (PROFILE, f"rprof.explain(profile, {PASSENGER})"),
    ),
    Case("rules", "rules", (PROFILE, "rprof.rules(profile)")),
    Case(
        "compare",
        "compare --model survey",
        (SPLIT, "rprof.compare(*tables, models='survey')"),
        [R_SCRIPTS / "compare_models.R", "models=glmer,survey", "legacy=TRUE"],
        from_r=("", 'rprof_compare(model = "survey")'),
    ),
    Case("audit", "audit", (f"{PROFILE}; {SPLIT}", "rprof.audit(profile, *tables)")),
    Case(
        "study survey-size",
        "study survey-size --replicates 2 --no-legacy",
        (SPLIT, "rprof.study('survey-size', *tables, replicates=2)"),
    ),
    Case(
        "study uncertainty",
        "study uncertainty --replicates 2 --no-legacy",
        (SPLIT, "rprof.study('uncertainty', *tables, replicates=2, screen_rate=0.1)"),
    ),
    Case(
        "study ageing",
        "study ageing --no-legacy",
        ("tables = inputs('monthly_data', 'monthly_channels')", "rprof.study('ageing', *tables)"),
    ),
    Case(
        "alerts",
        "alerts",
        ("tables = inputs('train_survey', 'test_survey')", "rprof.alerts(*tables)"),
        [R_SCRIPTS / "update_alerts.R"],
        "surveys",
        from_r=("", "rprof_alerts()"),
    ),
    Case("report", "report", ("", "rprof.report()")),
    Case(
        "run",
        "run --force --screen-rate 0.1",
        ("", "rprof.run(force=True, screen_rate=0.1)"),
        at_ten_times=False,
        from_r=("", "rprof_run(force = TRUE, screen_rate = 0.1)"),
    ),
    Case(
        "roster",
        f"roster {LANES}",
        (
            f"{PROFILE}; tables = inputs('vol_data', 'sad_all')",
            "rprof.roster(profile, *tables, capacity_per_hour=40)",
        ),
        from_r=("", "rprof_roster(draft = TRUE, capacity_per_hour = 40)"),
        released=False,
    ),
    Case("roster --per-flight", f"roster {LANES} --per-flight", released=False),
    Case("run, from raw extracts", f"run --force {FIXED}", folder="year", at_ten_times=False),
    Case("run, with nothing to do", f"run {FIXED}", folder="year", at_ten_times=False),
    Case(
        "run, with a new month", f"run {FIXED}", folder="year", at_ten_times=False, new_month=True
    ),
    *(
        Case(name, arguments, api, folder="year", at_ten_times=False, released=False)
        for name, arguments, api in [
            ("run, as windows roll", f"run --force {ROLLING}", None),
            ("review", "review", ("", "rprof.review()")),
            ("adopt", "adopt --by Benchmark", None),
        ]
    ),
]
CASES = {case.name: case for case in _CASES}
# These do not depend on a port's size.
STARTING = [
    Case("--help", "--help", folder=""),
    Case("doctor", "doctor", ("", "rprof.doctor()"), folder=""),
    Case("demo", "demo", folder=""),
    Case(
        "infestation sample-size",
        "infestation sample-size --alpha -6.9 --sigma 2",
        ("", "rprof.infestation.leakage(-6.9, 2)"),
        folder="",
    ),
]
FOUR_YEARS = Scenario(season=0.2, flight_noise=0.2, citizenships_a_flight=6)
SURVEYS = {
    "small": replace(FOUR_YEARS, surveys_a_month=200),
    "sydney": FOUR_YEARS,
    "sydney-x10": replace(FOUR_YEARS, citizenships_a_flight=50, surveys_a_month=50_000),
}
ARRIVALS = {"small": 1_000, "sydney": 1_000_000, "sydney-x10": 10_000_000}


def api_command(code: tuple[str, str]) -> list[object]:
    return [sys.executable, "-P", "-c", API.format(*code)]


def r_command(code: tuple[str, str]) -> list[object]:
    return ["Rscript", "-e", FROM_R.format(R_SCRIPTS.as_posix(), *code)]


def set_up(size: str, root: Path, *, raw: bool = True) -> None:
    """Runs in a process of its own, so that its memory is given back."""
    made = measure(["rprof", "simulate", "-q", "-C", "port", "--size", size, "--seed", SEED], root)
    print(f"{made.output.strip()} It took {made.seconds:.1f} s and {made.gigabytes:.2f} GB.")
    if raw:
        print(measure([sys.executable, __file__, size], root).output)


def _write_the_rest(size: str) -> None:
    inputs = Path("port/input_data")
    train, test, channels = (
        pd.read_csv(inputs / f"{x}.csv", engine="pyarrow")
        for x in ("train_data", "test_data", "MAPS_totals")
    )
    chosen = train.sample(ARRIVALS[size], replace=True, weights="total", random_state=SEED)
    identifiers = "P" + pd.Series(np.arange(len(chosen)), index=chosen.index).astype("str")
    tables = {Path("port/arrivals.csv"): chosen[list(PASSENGER)].assign(id=identifiers)}
    # For the ageing study, the training and test data stand as two years of one month each.
    for name, pair in {
        "monthly_data": (train, test),
        "monthly_channels": (channels, channels),
    }.items():
        years = (table.assign(year=2018 + i, month=1) for i, table in enumerate(pair))
        tables[inputs / f"{name}.csv"] = pd.concat(years, ignore_index=True)
    surveys = simulate_surveys(SURVEYS[size], SEED)._asdict()
    tables |= {Path(f"surveys/input_data/{name}.csv"): table for name, table in surveys.items()}
    other = rprof.simulate("brisbane" if size == "sydney" else "tiny", seed=SEED + 1)
    tables[Path("other/input_data/train_data.csv")] = other.train_data
    tables[Path("other/input_data/MAPS_totals.csv")] = other.channel_volumes
    write_simulated(tables, Path(), overwrite=True)
    tables[Path("port/arrivals.csv")].to_parquet("port/arrivals.parquet", index=False)
    if size != "sydney-x10":  # which is past a sheet's last row
        train.to_parquet("port/train_data.parquet", index=False)
        _write_workbook(train, "port/train_data.xlsx")
    del train, test, chosen, tables

    extracts = rprof.simulate_extracts(
        "national" if size == "sydney-x10" else size, seed=SEED, ports=["SYD"]
    )
    write_simulated(extract_tables(extracts), Path("raw"), overwrite=True)
    if size != "sydney-x10":
        write_simulated(dict(_without_last_month(extracts)), Path("year"), overwrite=True)
    rows = sum(map(len, surveys.values()))
    print(
        f"{len(extracts.volumes):,} raw rows of volumes, {ARRIVALS[size]:,} arrivals, "
        f"{rows:,} survey rows"
    )


def _write_workbook(table: pd.DataFrame, path: str) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in chain([tuple(table)], table.itertuples(index=False, name=None)):
        sheet.append(row)
    book.save(path)


def _without_last_month(extracts: SimulatedExtracts) -> Iterator[tuple[Path, pd.DataFrame]]:
    """June 2019 waits in later/."""
    for place, table in extract_tables(extracts).items():
        if place.stem in EXTRACTS:
            year, month = (table.filter(regex=x).iloc[:, 0] for x in ("^Y(ea)?r$", "^M(on)?th$"))
            last = (year == 2019) & month.isin([6, "Jun"])
            yield place, table[~last]
            yield Path("later", f"{place.stem}_2019-06.csv"), table[last]


if __name__ == "__main__":
    _write_the_rest(sys.argv[1])
