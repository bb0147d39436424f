"""What a roster's plan truly captures on simulated ports, beside one threshold.

    python benchmarks/roster_gain.py [SIZE ...]

A usual roster has places for the share of passengers that the port screened in its training
years. A tight one has half as many, and a loose one twice. A flat roster spreads them evenly over
the hours in which anyone lands. A shaped one follows the arrivals exactly, which leaves one
threshold the fewest idle places.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import rprof
from rprof.io.arrivals import load_schedule, load_volumes
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import score_columns
from rprof.profiling.shares import screened_share
from rprof.profiling.timetable import Timetable
from rprof.synthetic.sizes import SIZES

ROSTERS = {"tight": 0.5, "usual": 1, "loose": 2}
KEYS = ["flt", "origin", "gender", "age"]


def trials(size: str) -> Iterator[dict[str, str]]:
    port, usual = rprof.simulate(size, seed=1), SIZES[size].screened_share
    profile = rprof.generate(port.train_data, port.channel_volumes, screen_rate=usual).profile
    tables = profile, port.vol_data, port.schedule
    arrivals = load_volumes(port.vol_data, profile.characteristics)
    arrivals = replace(arrivals, schedule=load_schedule(port.schedule, arrivals.port))
    timetable = Timetable(arrivals, arrivals.schedule)
    rows = pd.DataFrame(arrivals.columns).merge(port.truth, "left", KEYS, validate="m:1")
    truth = arrivals.total * rows["true_approach_rate"].to_numpy()
    truth *= timetable.scheduled[timetable.service_of_row]

    def captured(profile: Profile) -> float:
        scores = score_columns(profile, arrivals.columns, len(truth))
        return float(truth @ screened_share(scores, arrivals) / truth.sum())

    cells = rprof.roster(*tables, capacity_per_hour=1).plan.query("passengers > 0")
    shapes = {"flat": cells["passengers"].mean(), "shaped": cells["passengers"]}
    for shape, passengers in shapes.items():
        for name, times in ROSTERS.items():
            lanes = cells[["weekday", "hour"]].assign(capacity=np.ceil(times * usual * passengers))
            plan, by_flight = (rprof.roster(*tables, lanes, per_flight=x) for x in (False, True))
            single, equal = (
                captured(replace(profile, threshold=x)) for x in plan.gain["threshold"][1:3]
            )
            planned, gain = captured(plan.profile), by_flight.gain.iloc[0]
            used = 7 * plan.gain["screened_per_day"] / lanes["capacity"].sum()
            yield {
                "port": size,
                "roster": f"{shape}, {name}",
                "one threshold": f"{single:.1%}",
                "plan": f"{planned:.1%}",
                "gain": f"{planned / single:.1f}x",
                "places used": f"{used[1]:.0%} to {used[0]:.0%}",
                "one threshold, as many screened": f"{equal:.1%}",
                "by flight": f"{captured(by_flight.profile):.1%}",
                "short of its bound": f"{1 - gain['expected_capture'] / gain['capture_bound']:.2%}",
            }


if __name__ == "__main__":
    sizes = sys.argv[1:] or ["small", "adelaide", "sydney"]
    print(pd.DataFrame(row for size in sizes for row in trials(size)).to_string(index=False))
