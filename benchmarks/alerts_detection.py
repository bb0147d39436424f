"""False alarms and power of `rprof alerts`, beside the report's rules, on simulated surveys.

    python3 run.py python benchmarks/alerts_detection.py [PORT_YEARS [SEED]]

Each port is run again after each of its test months. It takes about five minutes on one
core, and exits with 1 if a target is missed.
"""

import sys
from dataclasses import replace

import numpy as np
from measure import SEED, verdict

from rprof.commands.alerts.charts import control_charts
from rprof.commands.alerts.counts import Counts
from rprof.commands.alerts.criteria import CRITERIA, report_criteria
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.alerts.standing import follow_alarms
from rprof.commands.alerts.verdicts import judge
from rprof.commands.alerts.windows import Baseline
from rprof.months import month_name
from rprof.synthetic.surveys import Scenario, draw_counts

SETTINGS = AlertSettings()
RULES = ("retrain", "any red", "all four")
ROUGH = Scenario(season=0.3, flight_noise=0.3, port_noise=0.15, test_screened_share=0.6)
STABLE = {
    "Binomial noise": Scenario(),
    "Season": Scenario(season=0.4),
    "Overdispersion by flight": Scenario(flight_noise=0.4),
    "Overdispersion across the port": Scenario(port_noise=0.25),
    "Finds in pairs": Scenario(party=2),
    "Changed channel mix": Scenario(test_screened_share=0.7),
    "Season, overdispersion and mix": ROUGH,
    "The same, survey doubled": replace(ROUGH, test_effort=2),
    "The same, 12 training months": replace(ROUGH, train_months=12),
    "The same, 6 training months": replace(ROUGH, train_months=6),
    "The same, 2 training months": replace(ROUGH, train_months=2),
}
# Noise that persists is a slow change in the rate, which the test does not claim to ignore.
DRIFTING = {"Flight noise that persists": Scenario(flight_noise=0.3, memory=0.7)}
WATCHED = ("Binomial noise", "Overdispersion by flight", "Season, overdispersion and mix")
YEARS_WATCHED = 3
DOUBLES = Scenario(change=2)
CHANGED = {
    "Doubles in month 1": DOUBLES,
    "24 training months": replace(DOUBLES, train_months=24),
    "12 training months": replace(DOUBLES, train_months=12),
    "Doubles in month 7": replace(DOUBLES, change_month=7),
    "Rises by half": Scenario(change=1.5),
    "Halves": Scenario(change=0.5),
    "Doubles, with overdispersion": replace(DOUBLES, flight_noise=0.3),
}


def port_year(s: Scenario, rng: np.random.Generator) -> Counts:
    """The changed flight is the first series."""
    draw = draw_counts(s, rng)
    member = np.vstack(
        [
            draw.flight == np.arange(s.flights)[:, np.newaxis],
            draw.citizenship == np.arange(s.citizenships)[:, np.newaxis],
            np.ones(len(draw.flight)),
        ]
    )
    kinds = np.repeat(["flt", "origin", "port"], [s.flights, s.citizenships, 1])
    periods = slice(0, s.train_months), slice(s.train_months, len(draw.months))
    tables = (np.tensordot(member, x.astype(float), 1) for x in (draw.surveys, draw.finds))
    return Counts(kinds, np.arange(len(kinds)), draw.months, *periods, *tables)


def monthly_runs(s: Scenario, rng: np.random.Generator) -> tuple[np.ndarray, float, float]:
    """Alarms by rule, run and series; the share of runs with a watch; and whether the last run's
    interval holds the changed flight's true ratio, if that run flags it."""
    year = port_year(s, rng)
    baseline, charts = Baseline.of(year), control_charts(year, SETTINGS)
    alarms, watches = [], []
    for months in range(1, s.test_months + 1):
        counts = year.through(months)
        ours = judge(counts, baseline, SETTINGS.false_alarm_rate)
        theirs = report_criteria(counts, charts, SETTINGS.several)
        all_four = np.all([theirs[name] for name in CRITERIA], axis=0)
        alarms.append([ours.verdict == "retrain", theirs["red_test"] > 0, all_four])
        watches.append((ours.verdict == "watch").any())
    _, low, high = (end[0, ours.starts()[0]] for end in ours.windows.ratios())
    covered = float(low <= s.change <= high) if ours.flagged[0] else np.nan
    return np.swapaxes(alarms, 0, 1), np.mean(watches), covered


def simulate(name: str, s: Scenario, years: int, seed: int) -> list[np.ndarray]:
    rng = np.random.default_rng([seed, *name.encode()])
    return [np.array(x) for x in zip(*(monthly_runs(s, rng) for _ in range(years)), strict=True)]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def false_alarms(cases: dict[str, Scenario], years: int, seed: int) -> float:
    rates = []
    for name, scenario in cases.items():
        alarms, watches, _ = simulate(name, scenario, years, seed)
        shares = alarms.any(axis=(2, 3)).mean(axis=0)
        row(name, *(f"{share:.1%}" for share in (*shares, watches.mean())))
        rates.append(shares[0])
    return max(rates)


def power(name: str, years: int, seed: int) -> float:
    alarms, _, covered = simulate(name, CHANGED[name], years, seed)
    after = alarms[:, :, CHANGED[name].change_month - 1 :, 0]
    caught, cells = after.any(axis=2), []
    for rule in range(len(RULES)):
        delays = after[caught[:, rule], rule].argmax(axis=1) + 1
        delay = f", {np.median(delays):g}" if len(delays) else ""
        cells.append(f"{caught[:, rule].mean():.1%}{delay}")
    row(name, *cells, f"{np.nanmean(covered):.1%}")
    return caught[:, 0].mean()


def standing_alarms(name: str, ports: int, seed: int) -> np.ndarray:
    """The share of stable ports with an alarm standing after each year of one profile."""
    rng, first = np.random.default_rng([seed, *name.encode()]), []
    for _ in range(ports):
        counts = port_year(replace(STABLE[name], test_months=12 * YEARS_WATCHED), rng)
        alarms = follow_alarms(
            counts, Baseline.of(counts), SETTINGS.false_alarm_rate, counts.watched
        )
        ends = [month_name(month) for month in counts.watched[11::12]]
        first.append([(alarms.table["raised"] <= end).any() for end in ends])
    shares = np.mean(first, axis=0)
    row(name, *(f"{share:.1%}" for share in shares))
    return shares


def main(years: int = 500, seed: int = SEED) -> int:
    print(f"{years} simulated port-years a line, seed {seed}\n\nPort-years with an alarm")
    row("Stable port", *RULES, "runs with a watch")
    worst = 100 * false_alarms(STABLE, years, seed)
    false_alarms(DRIFTING, years, seed)
    print("\nPorts with an alarm standing, after each year of watching one profile")
    years_watched = np.arange(1, YEARS_WATCHED + 1)
    row("Stable port", *(f"year {year}" for year in years_watched))
    yearly = 100 * max((standing_alarms(x, years, seed) / years_watched).max() for x in WATCHED)
    print("\nCaught within the year, and the median months that took when it was")
    row("One flight, 150 surveys a month", *RULES, "interval holds the truth")
    doubling, *_ = [100 * power(name, years, seed) for name in CHANGED]
    met = [
        verdict("false alarms in the worst stable case, %", worst, "5 at most", worst <= 5),
        verdict("standing false alarms for each year, %", yearly, "5 at most", yearly <= 5),
        verdict("a doubling caught, %", doubling, "80 at least", doubling >= 80),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
