"""Every command's time and peak memory, by the CLI, the Python API and rprof.R, beside R.

    python3 run.py python benchmarks/speed.py [PART ...] [--release PROGRAM] [--only CASE]

The parts are small, sydney, sydney-x10, adelaide, brisbane and infestation. All of them take about
an hour, 12 GB of memory and 10 GB of disk. It exits with 1 if a target is missed.
"""

import argparse
import ast
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
import speed_infestation
from measure import HERE, Measurement, machine, measure, show, verdict
from speed_cases import CASES, PREPARE_PANDAS, STARTING, Case, api_command, r_command, set_up

SIZES = ("small", "sydney", "sydney-x10")
PARTS = (*SIZES, "adelaide", "brisbane", "infestation")
# For each part and figure, the least or the most that each case should have.
LEAST = {
    ("small", "over R"): {"cutoff": 2, "score": 2},
    ("small", "over the release"): {"prepare": 2},
    ("sydney", "over R"): {"generate": 150, "cutoff": 5, "score": 8, "prepare": 2, "alerts": 2},
    ("sydney", "over the release"): {"run": 2},
    ("sydney-x10", "over R"): {"prepare": 2, "cutoff": 2, "score": 2, "alerts": 2},
    ("adelaide", "over R"): {"generate": 20, "study survey-size, in full": 0.2},
    ("brisbane", "over R"): {"compare": 20},
}
MOST = {
    ("small", "seconds"): {"--help": 0.3, "demo": 60}
    | dict.fromkeys(["cutoff", "score", "rules", "explain"], 0.6),
    ("sydney", "seconds"): {
        "run, with nothing to do": 0.4,
        "roster": 2,
        "roster --per-flight": 10,
        "review": 3,
        "generate --model adaptive": 10,
    },
    ("sydney", "GB"): {"generate": 2, "roster --per-flight": 2, "generate --model adaptive": 3},
    ("sydney", "of a full run"): {"run, with a new month": 0.25},
    ("sydney-x10", "GB"): {"prepare": 4, "audit": 6, "study uncertainty": 6},
}
MOST_GROWTH = 12  # in time and in memory, at ten times the size
# The stock fits take over an hour at ten times Sydney. The comparison's are timed at Brisbane.
TOO_SLOW_IN_R = {"sydney": ("compare",), "sydney-x10": ("generate", "generate --legacy", "compare")}
SURVEY_STUDY = Case(
    "study survey-size, in full", "study survey-size --no-legacy", None, CASES["generate"].in_r
)
QUICK = 5  # seconds: a command under this is run three times
Figures = dict[str, dict[str, float]]


def typical(command: list[object], folder: Path, *, once: bool = False) -> Measurement:
    first = measure(command, folder)
    again = 0 if once or first.seconds > QUICK else 2
    runs = [first, *(measure(command, folder) for _ in range(again))]
    return sorted(runs)[len(runs) // 2]._replace(gigabytes=max(run.gigabytes for run in runs))


def time_command(program: object, case: Case, folder: Path) -> Measurement:
    for extract in folder.glob("later/*") if case.new_month else ():
        shutil.move(extract, folder / "raw_data")
    once = case.new_month or case.name == "adopt"  # a second would have nothing to do
    return typical([program, *shlex.split(case.arguments)], folder, once=once)


def own_time(command: list[object], folder: Path) -> Measurement:
    """For a program whose last word is its own timing."""
    run = measure(command, folder)
    return run._replace(seconds=float(run.output.split()[-1]))


def time_cases(part: str, cases: list[Case], root: Path, given: argparse.Namespace) -> Figures:
    print("| Command | CLI | Python API | `rprof.R` | Release 0.2 | R | Over R |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    figures, in_r = {}, {}
    for case in (x for x in cases if x.name in (given.only or [x.name])):
        folder, runs = root / case.folder, {}
        if given.with_r and case.in_r and case.name not in TOO_SLOW_IN_R.get(part, ()):
            if (key := str(case.in_r)) not in in_r:
                in_r[key] = typical(["Rscript", *case.in_r], folder)
                check_parity(case, folder)
            runs["R"] = in_r[key]
        if given.release and case.released:
            runs["the release"] = time_command(given.release, case, root / "release" / case.folder)
        ours = time_command("rprof", case, folder)
        found = {f"over {name}": run.seconds / ours.seconds for name, run in runs.items()}
        if case.new_month and (full := figures.get("run, from raw extracts")):
            found["of a full run"] = ours.seconds / full["seconds"]
        figures[case.name] = found | {"seconds": ours.seconds, "GB": ours.gigabytes}
        cells = [
            f"`{case.name}`",
            cell(ours),
            seconds(case.api and own_time(api_command(case.api), folder)),
            seconds(case.from_r and own_time(r_command(case.from_r), folder)),
            cell(runs.get("the release")),
            cell(runs.get("R")),
            f"{found['over R']:.1f}×" if "R" in runs else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return figures


def seconds(run: Measurement | None) -> str:
    return f"{run.seconds:.{2 if run.seconds < 10 else 1}f} s" if run else ""


def cell(run: Measurement | None) -> str:
    return f"{seconds(run)}, {run.gigabytes:.2f} GB" if run else ""


def check_parity(case: Case, folder: Path) -> None:
    """A fast answer counts only if it is R's answer. A failure stops the benchmark."""
    if case.name in ("generate", "compare", "alerts"):
        checked = measure(["rprof", "parity", "."], folder)
        risks = [line.split() for line in checked.output.splitlines() if " risk " in line[:16]]
        print(f"| `parity`, after R's `{case.name}` | {cell(checked)} | {risks}")


def time_part(part: str, root: Path, given: argparse.Namespace) -> Figures:
    set_up(part, root, raw=part in SIZES)
    if given.release:  # it cannot read what this release writes
        for folder in list(root.iterdir()):
            shutil.copytree(folder, root / "release" / folder.name)
    cases = {
        "small": [*CASES.values(), *STARTING],
        "sydney": list(CASES.values()),
        "sydney-x10": [case for case in CASES.values() if case.at_ten_times],
        "adelaide": [CASES["generate"], SURVEY_STUDY],
        "brisbane": [CASES["compare"]],
    }
    figures = time_cases(part, cases[part], root, given)
    if given.alternatives and part in SIZES:
        time_alternatives(part, root)
    return figures


def time_alternatives(size: str, root: Path) -> None:
    show("prepare, as a pandas script", measure(PREPARE_PANDAS, root / "raw"))
    places = (root / "raw" / x / "SYD/input_data/train_data.csv" for x in ("", "other"))
    if len({pd.read_csv(place)["total"].sum() for place in places}) > 1:
        raise SystemExit("The scripts for prepare give different totals.")
    if size == "sydney":
        fits = own_time(["Rscript", HERE / "glmmtmb_fits.R"], root / "port")
        show("glmmTMB, generate's five fits alone", fits)
        other = ", ".join(
            f"read('../other/input_data/{x}.csv')" for x in ("train_data", "MAPS_totals")
        )
        code = f"print(rprof.compare(*tables, models='all', other_ports=[({other})]).seconds)"
        run = measure(api_command(("tables = inputs(*SPLIT)", code)), root / "port")
        for name, taken in ast.literal_eval(run.output.splitlines()[-2]).items():
            print(f"  compare's {name:<14}{taken:6.2f} s")


def targets_met(times: dict[str, Figures]) -> list[bool]:
    met = []
    for targets, bound in ((LEAST, "at least"), (MOST, "at most")):
        for (part, figure), limits in targets.items():
            for name, limit in limits.items():
                if value := times.get(part, {}).get(name, {}).get(figure):
                    within = value >= limit if targets is LEAST else value <= limit
                    met.append(
                        verdict(f"{part}, {name}, {figure}", value, f"{bound} {limit}", within)
                    )
    for name, large in times.get("sydney-x10", {}).items():
        if usual := times.get("sydney", {}).get(name):
            growth = max(large[unit] / usual[unit] for unit in ("seconds", "GB"))
            met.append(verdict(f"{name}, growth", growth, str(MOST_GROWTH), growth <= MOST_GROWTH))
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART")
    parser.add_argument("--release", type=Path, help="the rprof program of commit 6021998")
    parser.add_argument("--only", action="append", metavar="CASE", help="most need generate too")
    parser.add_argument("--without-r", dest="with_r", action="store_false", help="skip R's scripts")
    parser.add_argument(
        "--alternatives", action="store_true", help="pandas, glmmTMB, each candidate"
    )
    parser.add_argument("--consignments", type=Path, help="a CSV with group_id, k and n")
    given, times, met = parser.parse_args(), {}, []
    print(machine())
    for part in given.parts:
        print(f"\n## {part}\n", flush=True)
        with tempfile.TemporaryDirectory() as name:
            if part == "infestation":
                met += speed_infestation.run(given.consignments, Path(name))
            else:
                times[part] = time_part(part, Path(name), given)
    return 0 if all([*met, *targets_met(times)]) else 1


if __name__ == "__main__":
    sys.exit(main())
