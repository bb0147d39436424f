"""`cutoff`, `score`, `explain` and `rules` beside R, on simulated ports.

    python3 run.py python benchmarks/planning.py

It takes about two minutes, and exits with 1 if a target is missed.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import HERE, R_SCRIPTS, SEED, machine, measure, show, verdict

RATES = ["0.1", "0.25", "0.4"]
API = """
import time, pandas, rprof
profile = rprof.load_profile()
files = ["arrivals.csv", "input_data/vol_data.csv", "input_data/sad_all.csv"]
arrivals, volumes, schedule = (pandas.read_csv(file, keep_default_na=False) for file in files)
for name, arguments in [("score", [arrivals]), ("cutoff", [volumes, schedule]), ("rules", [])]:
    started = time.perf_counter()
    getattr(rprof, name)(profile, *arguments)
    print(f"{name} {time.perf_counter() - started:.2f} s", end="; ")
"""


def write_arrivals(folder: Path, rows: int) -> None:
    """A passenger list in no order, with an identifier that has to be carried through."""
    cohorts = pd.read_csv(folder / "input_data/train_data.csv")
    chosen = cohorts.sample(rows, replace=True, weights="total", random_state=SEED)
    identifiers = "P" + pd.Series(np.arange(rows), index=chosen.index).astype(str)
    table = chosen[["flt", "origin", "gender", "age"]].assign(id=identifiers)
    table.to_csv(folder / "arrivals.csv", index=False)


def time_port(size: str, rows: int, folder: Path) -> dict[str, float]:
    print(measure(["rprof", "simulate", "--size", size, "--seed", SEED], folder).output.strip())
    measure(["rprof", "generate", "--screen-rate", "0.1"], folder)
    write_arrivals(folder, rows)
    pairs = {
        "cutoff": (
            ["Rscript", R_SCRIPTS / "determine_cutoff.R", f"screenrate={','.join(RATES)}"],
            ["rprof", "cutoff", *(f"--screen-rate={rate}" for rate in RATES)],
        ),
        "score": (["Rscript", HERE / "score_in_r.R"], ["rprof", "score", "arrivals.csv"]),
    }
    figures = {}
    for name, (r_command, command) in pairs.items():
        show(f"{name} in R", in_r := measure(r_command, folder, 3))
        show(f"rprof {name}", ours := measure(command, folder, 5), in_r)
        figures[name] = in_r.seconds / ours.seconds
    passenger = ["--flt=ZA101", "--origin=XAB", "--gender=F", "--age=34"]
    show("rprof explain", explain := measure(["rprof", "explain", *passenger], folder, 5))
    show("rprof rules", measure(["rprof", "rules"], folder, 3))
    show(
        "rprof cutoff --capacity-per-hour",
        measure(["rprof", "cutoff", "--capacity-per-hour=500"], folder, 3),
    )
    print("  Python API:", measure([sys.executable, "-c", API], folder).output)
    return figures | {"explain": explain.seconds}


def main() -> int:
    print(machine())
    for size, rows in (("small", 1_000), ("sydney", 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            figures = time_port(size, rows, Path(folder))
    met = [verdict(f"{x}, speed-up", figures[x], "5", figures[x] >= 5) for x in ("cutoff", "score")]
    met.append(verdict("explain, seconds", figures["explain"], "1", figures["explain"] < 1))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
