"""`rprof alerts` beside the R script, on 100 simulated series over four years.

    python3 run.py python benchmarks/alerts.py

It exits with 1 if the target is missed.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from measure import R_SCRIPTS, SEED, machine, measure, show, verdict

from rprof.synthetic.surveys import Scenario, simulate_surveys

USUAL = Scenario(season=0.2, flight_noise=0.2, citizenships_a_flight=6)
# More surveys also fill more pairs of flight and citizenship, and add to the p sheet.
LARGER = replace(USUAL, citizenships_a_flight=50, surveys_a_month=50_000)
API = """
import time, pandas, rprof
tables = [pandas.read_csv(f"input_data/{period}_survey.csv") for period in ("train", "test")]
alerts, started = rprof.alerts, time.perf_counter()
result = alerts(*tables)
judged = time.perf_counter()
rprof.save(result, ".")
print(f"alerts {judged - started:.2f} s; save {time.perf_counter() - judged:.2f} s")
"""


def speed_up(scenario: Scenario, folder: Path, repeats: int = 3) -> float:
    tables = simulate_surveys(scenario, SEED)._asdict()
    (folder / "input_data").mkdir()
    for name, table in tables.items():
        table.to_csv(folder / f"input_data/{name}.csv", index=False)
    print(f"{sum(map(len, tables.values())):,} survey rows")
    in_r = measure(["Rscript", R_SCRIPTS / "update_alerts.R"], folder, repeats)
    show("update_alerts.R", in_r)
    print(" ", measure(["rprof", "parity", "."], folder).output.strip().splitlines()[-1])
    show("rprof alerts", ours := measure(["rprof", "alerts"], folder, repeats), in_r)
    print("  Python API:", measure([sys.executable, "-c", API], folder).output)
    return in_r.seconds / ours.seconds


def main() -> int:
    print(machine())
    met = []
    for name, scenario in (("four years", USUAL), ("ten times the rows", LARGER)):
        with tempfile.TemporaryDirectory() as folder:
            ratio = speed_up(scenario, Path(folder))
        met.append(verdict(f"{name}, speed-up", ratio, "2", ratio >= 2))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
