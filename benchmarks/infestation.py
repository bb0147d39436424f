"""`rprof infestation` beside plain R loops.

    python3 run.py python benchmarks/infestation.py
    python3 run.py python benchmarks/infestation.py FILE --columns group_id k n

The records are simulated, 62 pathways of about 140 consignments, unless you name a CSV file. The
large case has ten times the pathways. There the R loop is stopped after --r-seconds, so the
speed-up is a lower bound. It takes about four minutes, and exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import HERE, SEED, machine, measure, show, verdict

from rprof.infestation import simulate_consignments

COLUMNS = ["pathway", "infested", "sampled"]
API = """
import time, pandas
from rprof import infestation
infestation.estimate(infestation.simulate_consignments(pathways=1))
started = time.perf_counter()
infestation.{call}
print(f"{{time.perf_counter() - started:.2f}} s, with R already started")
"""
TOLERANCE = 0.01
LARGEST_SIGMA = 4.0  # beyond it, the 100 points that the R loop relies on are too few


def show_api(call: str, folder: Path) -> None:
    timing = measure([sys.executable, "-P", "-c", API.format(call=call)], folder)
    print("  Python API:", timing.output.strip(), flush=True)


def time_experiment(folder: Path, replicates: int) -> tuple[float, bool]:
    print(f"The experiment: 32 simulated pathways, {replicates:,} replicates")
    in_r = measure(["Rscript", HERE / "infestation_experiment.R", replicates], folder)
    ours = measure(["rprof", "infestation", "simulate", "--replicates", replicates], folder, 5)
    show("R loop over glm", in_r)
    show("rprof infestation simulate", ours, in_r)
    show_api(f"simulate(replicates={replicates})", folder)
    theirs = pd.read_csv(folder / "experiment_in_r.csv")
    mine = pd.read_csv(folder / "output_data/infestation_simulation.csv")
    # The two draw their own random numbers.
    gap = ((mine["p_censored"] - theirs["p_censored"]) / theirs["std_error"] / 2**0.5).abs().max()
    print(f"  The means differ by at most {gap:.1f} standard errors")
    return in_r.seconds / ours.seconds, gap < 4


def time_estimate(records: pd.DataFrame, folder: Path, r_seconds: float) -> tuple[float, bool]:
    pathways = records["pathway"].nunique()
    print(f"Estimates: {pathways:,} pathways, {len(records):,} consignments")
    records.to_csv(folder / "records.csv", index=False)
    in_r = measure(["Rscript", HERE / "infestation_estimate.R", "records.csv", r_seconds], folder)
    command = ["rprof", "infestation", "estimate", "records.csv"]
    ours = measure(command, folder, 3 if pathways < 100 else 1)
    theirs = pd.read_csv(folder / "estimates_in_r.csv", dtype={"pathway": str})
    theirs = theirs.pivot(index="pathway", columns="name", values="value").rename(str.upper)
    show(f"R loop, {len(theirs):,} of the pathways", in_r)
    show("rprof infestation estimate", ours, in_r)
    show_api("estimate(pandas.read_csv('records.csv'))", folder)
    mine = pd.read_csv(folder / "output_data/infestation.csv", dtype={"pathway": str})
    return in_r.seconds / ours.seconds, agree(mine.set_index("pathway").loc[theirs.index], theirs)


def agree(mine: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    """Compare every figure that both give. Sigma is compared absolutely where it is under 1."""
    gaps = (mine[theirs.columns] - theirs).abs() / pd.DataFrame(
        {name: x if name.startswith("p_") else np.maximum(x, 1) for name, x in theirs.items()}
    )
    wide = ~(mine["sigma_high"] <= LARGEST_SIGMA)
    gaps.loc[wide, ~gaps.columns.str.match("p_censored|p_pooled")] = np.nan
    limits = gaps.columns.str.endswith(("_low", "_high"))
    worst = [gaps.loc[:, columns].max(axis=None) for columns in (~limits, limits)]
    print(
        f"  {gaps.count().sum():,} figures agree: estimates to {worst[0]:.2%}, limits to "
        f"{worst[1]:.2%}. Equation 5 is not compared on the {wide.sum()} pathways whose sigma "
        f"could be over {LARGEST_SIGMA:g}."
    )
    return bool(all(gap < TOLERANCE for gap in worst))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--columns", nargs=3, default=COLUMNS, metavar=tuple(COLUMNS))
    parser.add_argument("--r-seconds", type=float, default=100, help="inf lets the loop finish")
    parser.add_argument("--replicates", type=int, default=1000)
    parser.add_argument("--pathways", type=int, default=62, help="if the records are simulated")
    given = parser.parse_args()
    if given.file:
        small = pd.read_csv(given.file)[given.columns].set_axis(COLUMNS, axis="columns")
        large = pd.concat(
            small.assign(pathway=f"{copy} " + small["pathway"].astype(str)) for copy in range(10)
        )
    else:
        small, large = (simulate_consignments(SEED, given.pathways * x)[COLUMNS] for x in (1, 10))

    print(machine())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = [time_experiment(folder, given.replicates)]
        runs += [time_estimate(records, folder, given.r_seconds) for records in (small, large)]
    (experiment, _, estimate), agreed = zip(*runs, strict=True)
    met = [
        verdict("simulate, speed-up", experiment, "20", experiment >= 20),
        verdict("estimate at ten times the size, speed-up", estimate, "2", estimate >= 2),
        verdict("comparisons that agree with R", sum(agreed), "3", all(agreed)),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
