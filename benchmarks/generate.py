"""`rprof generate` beside the stock R script, as whole commands on simulated ports.

    python3 run.py python benchmarks/generate.py [--without-r] [SIZE ...]

With every size it takes about a quarter of an hour. It exits with 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import HERE, R_SCRIPTS, SEED, Measurement, machine, measure, show, verdict

MODES = {"default": "--no-legacy", "legacy": "--legacy"}
SPEED_UPS = {"adelaide": 5, "sydney": 50}
GENERATE = ["rprof", "generate", "--screen-rate", "0.1"]
API = f"""
import sys, time, rprof
port = rprof.simulate(sys.argv[1], seed={SEED})
for _ in range(2):
    started = time.perf_counter()
    rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)
    print(time.perf_counter() - started)
"""


def show_where_the_time_goes(folder: Path) -> None:
    record = json.loads((folder / "output_data/run.json").read_text())
    for stage, seconds in record["timings"].items():
        print(f"    {stage:<36}{seconds:6.2f} s")
    for name, fit in record["models"].items():
        times = f"search {fit['search_seconds']:.2f} s, R {fit['r_seconds']:.2f} s"
        print(f"    {name:<12} {times} ({fit['route']})")


def time_port(size: str, folder: Path, with_r: bool) -> dict[str, Measurement]:
    print(measure(["rprof", "simulate", "--size", size, "--seed", SEED], folder).output.strip())
    runs, stock, repeats = {}, None, 1 if size == "sydney-x10" else 5
    if with_r:
        script = R_SCRIPTS / "profile_generation.R"
        stock = runs["stock"] = measure(
            ["Rscript", script, "legacy=TRUE", "screen.rate=0.1"], folder
        )
        show("stock R script", stock)
        parity = measure(["rprof", "parity", "."], folder)
        show("rprof parity", parity)
        print(
            "".join(line for line in parity.output.splitlines(True) if " risk " in line[:14]),
            end="",
        )
    for mode, flag in reversed(MODES.items()):
        runs[mode] = measure([*GENERATE, flag], folder, repeats)
        show(f"rprof generate, {mode}", runs[mode], stock)
    show_where_the_time_goes(folder)
    first, second = map(float, measure([sys.executable, "-c", API, size], folder).output.split())
    print(f"  Python API: {first:.2f} s with R's start-up, then {second:.2f} s")
    if with_r:
        fits = measure(["Rscript", HERE / "glmmtmb_fits.R"], folder)
        show(
            "glmmTMB, the five fits alone",
            fits._replace(seconds=float(fits.output.split()[-1])),
            stock,
        )
    return runs


def time_added_characteristic(folder: Path) -> bool:
    simulate = ["rprof", "simulate", "--size", "sydney", "--seed", SEED, "--visa", "--overwrite"]
    print(measure(simulate, folder).output.strip())
    slow_fits = 0
    for option in ("--add-fixed", "--add-random"):
        for flag in MODES.values():
            show(f"{option} visa {flag}", measure([*GENERATE, flag, option, "visa"], folder, 3))
            fits = json.loads((folder / "output_data/run.json").read_text())["models"].values()
            slow_fits += sum(not fit["route"].startswith("search") for fit in fits)
    return verdict("fits off the fast path", slow_fits, "0", slow_fits == 0)


def check_targets(runs: dict[str, dict[str, Measurement]]) -> list[bool]:
    met = []
    for mode in MODES:
        for size, least in SPEED_UPS.items():
            if "stock" in runs.get(size, {}):
                ratio = runs[size]["stock"].seconds / runs[size][mode].seconds
                met.append(verdict(f"{size}, {mode}, speed-up", ratio, f"{least}", ratio >= least))
        if "sydney" in runs:
            sydney = runs["sydney"][mode]
            met.append(verdict(f"sydney, {mode}, GB", sydney.gigabytes, "2", sydney.gigabytes < 2))
            for quantity in ("seconds", "gigabytes") if "sydney-x10" in runs else ():
                growth = getattr(runs["sydney-x10"][mode], quantity) / getattr(sydney, quantity)
                met.append(
                    verdict(f"x10, {mode}, growth in {quantity}", growth, "12", growth <= 12)
                )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["adelaide", "sydney", "sydney-x10"])
    parser.add_argument("--without-r", action="store_true", help="time rprof alone")
    arguments = parser.parse_args()
    print(machine())
    runs, met = {}, []
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            with_r = size != "sydney-x10" and not arguments.without_r
            runs[size] = time_port(size, Path(folder), with_r)
            if size == "sydney":
                met.append(time_added_characteristic(Path(folder)))
    return 0 if all([*met, *check_targets(runs)]) else 1


if __name__ == "__main__":
    sys.exit(main())
