"""`rprof prepare` beside plain data.table and pandas scripts, on simulated extracts.

    python3 run.py python benchmarks/prepare.py

It takes about four minutes and 5 GB of disk, and exits with 1 if a target is missed.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import HERE, SEED, machine, measure, show, verdict

EXTRACTS = ["volumes", "channels", "interceptions", "survey", "schedules"]
PREPARE = ["rprof", "prepare", "--train", "2015-07:2018-06", "--test", "2018-07:2019-06"]
PREPARE += [f"--{name}=raw_data/{name}.csv" for name in EXTRACTS]
OTHERS = {
    "data.table script": ["Rscript", HERE / "prepare_data_table.R"],
    "pandas script": [sys.executable, HERE / "prepare_pandas.py"],
}
API = f"""
import time, rprof
prepare, started = rprof.prepare, time.perf_counter()
prepare(*(f"raw_data/{{name}}.csv" for name in {EXTRACTS}), all_ports=True,
        train="2015-07:2018-06", test="2018-07:2019-06")
print(time.perf_counter() - started)
"""


def sydney_totals(folder: Path) -> list[int]:
    table = pd.read_csv(folder / "SYD/input_data/train_data.csv")
    return table[["total", "szrscrn", "svyscrn", "lkgexit"]].sum().tolist()


def main() -> int:
    print(machine())
    for size in ("small", "national"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            simulate = ["rprof", "simulate", "--raw", "--size", size, "--seed", SEED]
            print(measure(simulate, folder).output.splitlines()[0])
            ours = measure([*PREPARE, "--all-ports"], folder, 3)
            show("rprof prepare, every port", ours)
            show("rprof prepare, one port", measure([*PREPARE, "--port", "SYD"], folder))
            api = float(measure([sys.executable, "-c", API], folder).output)
            print(f"  Python API, every port, writing nothing: {api:.2f} s")
            best = float("inf")
            for label, command in OTHERS.items():
                show(label, other := measure(command, folder, 1 if "pandas" in label else 3))
                best = min(best, other.seconds)
                if sydney_totals(folder / "other") != sydney_totals(folder):
                    raise SystemExit(f"The {label} gives different totals.")
                shutil.rmtree(folder / "other")
    met = [
        verdict("national, seconds", ours.seconds, "60", ours.seconds < 60),
        verdict("national, GB", ours.gigabytes, "4", ours.gigabytes < 4),
        verdict("national, speed-up", best / ours.seconds, "2", best >= 2 * ours.seconds),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
