"""Every command's time and peak memory, through the CLI and the Python API, beside R.

    python3 run.py python benchmarks/speed.py [PART ...] [--without-r] [--consignments FILE]

The parts are small, sydney, sydney-x10, adelaide, brisbane and infestation. All of them take about
three quarters of an hour, 12 GB of memory and 10 GB of disk. It exits with 1 if a target is missed.
"""

import argparse
import ast
import sys
import tempfile
from pathlib import Path

import pandas as pd
import speed_infestation
from measure import HERE, Measurement, machine, measure, show, verdict
from speed_cases import CASES, PREPARE_PANDAS, STARTING, Case, api_command, set_up

from rprof.settings.evaluation import CANDIDATES

SIZES = ("small", "sydney", "sydney-x10")
PARTS = (*SIZES, "adelaide", "brisbane", "infestation")
# For each part, the least speed-up over R that a case should have.
TARGETS = {
    "sydney": {
        "generate": 100,
        "generate --legacy": 100,
        "cutoff": 5,
        "score": 5,
        "prepare": 2,
        "alerts": 2,
    },
    "sydney-x10": {"prepare": 2, "cutoff": 2, "score": 2, "alerts": 2},
    "adelaide": {"generate": 5, "generate --legacy": 5, "study survey-size, in full": 0.2},
    "brisbane": {"compare": 20},
}
# The stock fits take over an hour at ten times Sydney. The comparison's are timed at Brisbane.
TOO_SLOW_IN_R = {"sydney": ("compare",), "sydney-x10": ("generate", "generate --legacy", "compare")}
SURVEY_STUDY = Case(
    "study survey-size, in full", "study survey-size --no-legacy", None, CASES["generate"].in_r
)
QUICK = 6  # seconds: a command under this is run three times
Times = dict[str, dict[str, float]]


def typical(command: list[object], folder: Path) -> Measurement:
    first = measure(command, folder)
    runs = [first, *(measure(command, folder) for _ in range(2 * (first.seconds < QUICK)))]
    return sorted(runs)[len(runs) // 2]._replace(gigabytes=max(run.gigabytes for run in runs))


def time_cases(part: str, cases: list[Case], root: Path, with_r: bool) -> Times:
    print("| Command | CLI | Python API | R | Speed-up |\n|---|--:|--:|--:|--:|")
    times, in_r = {}, {}
    for case in cases:
        folder, cells = root / case.folder, [f"`{case.name}`", "", "", "", ""]
        if with_r and case.in_r and case.name not in TOO_SLOW_IN_R.get(part, ()):
            if (key := str(case.in_r)) not in in_r:
                in_r[key] = typical(["Rscript", *case.in_r], folder)
                check_parity(case, folder)
            cells[3] = cell(theirs := in_r[key])
        ours = typical(["rprof", *case.arguments.split()], folder)
        cells[1], times[case.name] = cell(ours), {"seconds": ours.seconds, "GB": ours.gigabytes}
        if cells[3]:
            times[case.name]["speed-up"] = theirs.seconds / ours.seconds
            cells[4] = f"{theirs.seconds / ours.seconds:.1f}×"
        if case.api:
            called = measure(api_command(case.api), folder)
            cells[2] = cell(called._replace(seconds=float(called.output.split()[-1])))
        print(f"| {' | '.join(cells)} |", flush=True)
    return times


def cell(run: Measurement) -> str:
    return f"{run.seconds:.{2 if run.seconds < 10 else 1}f} s, {run.gigabytes:.2f} GB"


def check_parity(case: Case, folder: Path) -> None:
    """A fast answer counts only if it is R's answer. A failure stops the benchmark."""
    if case.name in ("generate", "compare", "alerts"):
        checked = measure(["rprof", "parity", "."], folder)
        risks = [line.split() for line in checked.output.splitlines() if " risk " in line[:16]]
        print(f"| `parity`, after R's `{case.name}` | {cell(checked)} | | | | {risks}")


def time_size(size: str, root: Path, with_r: bool) -> Times:
    set_up(size, root)
    cases = [case for case in CASES.values() if size != "sydney-x10" or case.at_ten_times]
    times = time_cases(size, cases, root, with_r)
    if with_r:
        show("prepare, as a pandas script", measure(PREPARE_PANDAS, root / "raw"))
        totals = [
            pd.read_csv(root / "raw" / x / "SYD/input_data/train_data.csv")["total"].sum()
            for x in ("", "other")
        ]
        if totals[0] != totals[1]:
            raise SystemExit("The scripts for prepare give different totals.")
    if size == "sydney":
        time_candidates(root / "port")
        if with_r:
            fits = measure(["Rscript", HERE / "glmmtmb_fits.R"], root / "port")
            show(
                "glmmTMB, generate's five fits alone",
                fits._replace(seconds=float(fits.output.split()[-1])),
            )
    return times


def time_candidates(folder: Path) -> None:
    files = ", ".join(f"read('../other/input_data/{x}.csv')" for x in ("train_data", "MAPS_totals"))
    code = f"print(rprof.compare(*tables, models='all', other_ports=[({files})]).seconds)"
    run = measure(api_command(("tables = inputs(*SPLIT)", code)), folder)
    seconds = ast.literal_eval(run.output.splitlines()[-2])
    for name in CANDIDATES:
        print(f"  {name:<14}" + (f"{seconds[name]:6.2f} s" if name in seconds else " refused"))
    show("every candidate in one call", run._replace(seconds=float(run.output.split()[-1])))


def time_named_port(size: str, root: Path, with_r: bool) -> Times:
    set_up(size, root, raw=False)
    generating = [CASES["generate"], CASES["generate --legacy"], SURVEY_STUDY]
    return time_cases(size, generating if size == "adelaide" else [CASES["compare"]], root, with_r)


def targets_met(times: dict[str, Times]) -> list[bool]:
    met = []
    for part, wanted in TARGETS.items():
        for name, least in wanted.items():
            if ratio := times.get(part, {}).get(name, {}).get("speed-up"):
                met.append(verdict(f"{part}, {name}, speed-up", ratio, str(least), ratio >= least))
    ceilings = [
        ("small", "--help", "seconds", 0.3),
        ("small", "demo", "seconds", 60),
        ("sydney", "explain", "seconds", 1),
        ("sydney", "generate", "GB", 2),
        ("sydney-x10", "prepare", "seconds", 60),
        ("sydney-x10", "prepare", "GB", 4),
    ]
    for part, name, unit, most in ceilings:
        if value := times.get(part, {}).get(name, {}).get(unit):
            met.append(verdict(f"{part}, {name}, {unit}", value, f"under {most}", value < most))
    for unit in ("seconds", "GB") if {"sydney", "sydney-x10"} <= times.keys() else ():
        growth = times["sydney-x10"]["generate"][unit] / times["sydney"]["generate"][unit]
        met.append(verdict(f"generate, growth in {unit} at ten times", growth, "12", growth <= 12))
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART")
    parser.add_argument("--without-r", action="store_true", help="time rprof alone")
    parser.add_argument("--consignments", type=Path, help="a CSV with group_id, k and n")
    given, times, met = parser.parse_args(), {}, []
    print(machine())
    for part in given.parts:
        print(f"\n## {part}\n", flush=True)
        with tempfile.TemporaryDirectory() as name:
            if part == "infestation":
                met += speed_infestation.run(given.consignments, Path(name))
            else:
                timer = time_size if part in SIZES else time_named_port
                times[part] = timer(part, Path(name), not given.without_r)
            if part == "small":
                times[part] |= time_cases(part, STARTING, Path(name), False)
    return 0 if all([*met, *targets_met(times)]) else 1


if __name__ == "__main__":
    sys.exit(main())
