"""What `rprof infestation allocate` gains on real inspections that its plan has not seen.

    python3 run.py python benchmarks/infestation_allocation.py PATH

PATH is the table of 8,625 inspections (data_type, group_id, k, n, N) that R. Trouvé and A. Robinson
publish on GitHub, in raphtael/biosecurity_and_overdispersion. It states no licence, so it is not
copied here. Only its 33 fresh-produce pathways give consignments' sizes. This takes three minutes.
"""

import sys
import time

import numpy as np
import pandas as pd

from rprof import infestation
from rprof.commands.infestation.backtest import leak_rate

SPLITS, SEED = 200, 2020


def from_pass_fail(produce: pd.DataFrame) -> float:
    """The plan sees only which consignments failed. The held-out counts still score it."""
    rng, leaked = np.random.default_rng(SEED), np.zeros(2)
    for _ in range(SPLITS):
        known = produce.groupby("group_id").sample(frac=0.5, random_state=rng)
        held = produce.drop(known.index)
        results = known[["group_id", "n"]].assign(failed=known["k"] > 0)
        coming = held.groupby("group_id")["N"].agg(consignments="size", units="mean").reset_index()
        plan = infestation.allocate(results, coming, mean_sample=150, ceiling=599).pathways
        sizes = held["group_id"].map(plan.set_index("pathway")["sample_size"])
        leaked += [leak_rate(held["k"], held["n"], m) @ (held["N"] - m) for m in (sizes, 150)]
    return leaked[0] / leaked[1]


def main(path: str) -> None:
    every = pd.read_csv(path)
    produce = every[every["data_type"] == "fresh_produce"]
    settings = {"mean_sample": 150, "backtest": True, "splits": SPLITS, "seed": SEED}
    cases = {
        "All of the other half": {},
        "10": {"backtest_records": 10},
        "3": {"backtest_records": 3},
    }
    print("| Records a pathway | Volumes alone | By pathway | By pathway and size |")
    print("|---|--:|--:|--:|")
    for name, limit in cases.items():
        tested = infestation.allocate(
            produce, units="N", by_size=True, **settings, **limit
        ).backtest
        ratios = tested[["ratio", "ratio_lower", "ratio_upper"]].to_numpy()[::-1]
        cells = ("{:.3f} ({:.2f} to {:.2f})".format(*row) for row in ratios)
        print("|", name, "|", " | ".join(cells), "|", flush=True)
    print("\nWith 10,000 units in every consignment:")
    print(infestation.allocate(produce, **settings).backtest.round(3).to_string(index=False))
    print(f"\nBy pathway, from pass/fail results alone: {from_pass_fail(produce):.3f}\n")

    for copies in (1, 10, 100):
        renamed = (every.assign(group_id=every["group_id"] + f"-{i}") for i in range(copies))
        table, start = pd.concat(renamed, ignore_index=True), time.process_time()
        infestation.allocate(table, mean_sample=150)
        print(f"{62 * copies:,} pathways: {time.process_time() - start:.2f} s of processor time")


if __name__ == "__main__":
    main(sys.argv[1])
