"""What `rprof infestation allocate` gains on real inspections that its plan has not seen.

    python3 run.py python benchmarks/infestation_allocation.py PATH

PATH is the table of 8,625 inspections (data_type, group_id, k, n, N) that R. Trouvé and A. Robinson
publish on GitHub, in raphtael/biosecurity_and_overdispersion. It states no licence, so it is not
copied here. Only its 33 fresh-produce pathways give consignments' sizes. This takes two minutes.
"""

import sys
import time

import pandas as pd

from rprof import infestation

SPLITS, SEED = 200, 2020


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

    for copies in (1, 10, 100):
        renamed = (every.assign(group_id=every["group_id"] + f"-{i}") for i in range(copies))
        table, start = pd.concat(renamed, ignore_index=True), time.process_time()
        infestation.allocate(table, mean_sample=150)
        print(f"{62 * copies:,} pathways: {time.process_time() - start:.2f} s of processor time")


if __name__ == "__main__":
    main(sys.argv[1])
