"""The part of speed.py that times `rprof infestation` beside plain R loops.

The records are simulated, 62 pathways of about 140 consignments, unless a file is named. The large
case has ten times the pathways.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import HERE, SEED, measure, show, verdict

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
    allocating = ["rprof", "infestation", "allocate", "records.csv", "--mean-sample", 150]
    show("rprof infestation allocate", measure(allocating, folder))
    mine = pd.read_csv(folder / "output_data/infestation.csv", dtype={"pathway": str})
    return in_r.seconds / ours.seconds, agree(
        mine.set_index("pathway").rename(str.upper).loc[theirs.index], theirs
    )


def agree(mine: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    """Compare every figure that both give. Sigma is compared absolutely where it is under 1."""
    gaps = (mine[theirs.columns] - theirs).abs() / pd.DataFrame(
        {name: x if name.startswith("p_") else np.maximum(x, 1) for name, x in theirs.items()}
    )
    wide = ~(mine["sigma_upper"] <= LARGEST_SIGMA)
    gaps.loc[wide, ~gaps.columns.str.match("p_censored|p_pooled")] = np.nan
    limits = gaps.columns.str.endswith(("_lower", "_upper"))
    worst = [gaps.loc[:, columns].max(axis=None) for columns in (~limits, limits)]
    print(
        f"  {gaps.count().sum():,} figures agree: estimates to {worst[0]:.2%}, limits to "
        f"{worst[1]:.2%}. Equation 5 is not compared on the {wide.sum()} pathways whose sigma "
        f"could be over {LARGEST_SIGMA:g}."
    )
    return bool(all(gap < TOLERANCE for gap in worst))


def run(file: Path | None, folder: Path) -> list[bool]:
    if file:
        small = pd.read_csv(file)[["group_id", "k", "n"]].set_axis(COLUMNS, axis="columns")
        large = pd.concat(
            small.assign(pathway=f"{copy} " + small["pathway"].astype(str)) for copy in range(10)
        )
    else:
        small, large = (simulate_consignments(SEED, 62 * x)[COLUMNS] for x in (1, 10))
    runs = [time_experiment(folder, 1000)]
    runs += [time_estimate(records, folder, float("inf")) for records in (small, large)]
    (experiment, _, estimate), agreed = zip(*runs, strict=True)
    return [
        verdict("simulate, speed-up", experiment, "20", experiment >= 20),
        verdict("estimate at ten times the size, speed-up", estimate, "2", estimate >= 2),
        verdict("comparisons that agree with R", sum(agreed), "3", all(agreed)),
    ]
