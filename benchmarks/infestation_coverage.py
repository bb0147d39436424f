"""How often the 95% intervals of `rprof infestation` hold a simulated truth.

    python3 run.py python benchmarks/infestation_coverage.py

It takes about five minutes. The intervals and the test come from NumPy alone, so R is not started.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from measure import SEED
from scipy.integrate import quad, quad_vec
from scipy.stats import norm

from rprof.commands.infestation.equations import rate_of
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.overdispersion import find_optimum, gives_sigma, profile_intervals
from rprof.commands.infestation.pooling import pool
from rprof.commands.infestation.quadrature import mean_rate
from rprof.commands.infestation.settings import USUAL_SIGMA
from rprof.infestation import allocate

REPLICATES = 1000
# Consignments, alpha, sigma, and the sample sizes that each consignment's is drawn from.
CASES = [
    *((100, -6.9, sigma, [600]) for sigma in (0, 0.5, 1, 2)),
    (100, -9.2, 3, [600]),
    (100, -9.2, 1, [600]),
    (30, -6.9, 0, [600]),
    (30, -6.9, 2, [600]),
    (300, -8.1, 2, [600]),
    (60, -5.8, 2, [20, 50, 100, 300, 1000]),
]
# Their kind, the pathways in each, and the share of those that have counts.
POPULATIONS = [("Normal", 60, 1), ("Uneven", 60, 1), ("Normal", 10, 1), ("Normal", 60, 0.5)]


def coverage(
    rng: np.random.Generator, consignments: int, alpha: float, sigma: float, sizes: list[int]
) -> dict[str, object]:
    sampled = rng.choice(sizes, REPLICATES * consignments)
    infested = rng.binomial(sampled, -np.expm1(-np.exp(rng.normal(alpha, sigma, len(sampled)))))
    samples = pd.DataFrame({"sampled": sampled, "infested": infested, "failed": infested > 0})
    samples = samples.assign(pathway=samples.index // consignments, consignments=1)
    counts, results = (
        of(samples, REPLICATES) for of in (Likelihood.of_counts, Likelihood.of_results)
    )
    best = find_optimum(counts, np.flatnonzero(gives_sigma(counts)))
    limits = profile_intervals(counts, best)

    median = -np.expm1(-np.exp(alpha))
    mean = quad(lambda z: -np.expm1(-np.exp(alpha + sigma * z)) * norm.pdf(z), -12, 12)[0]

    def held(truth: float, low: np.ndarray, high: np.ndarray) -> str:
        """A blank limit is an open one."""
        return f"{100 * np.mean(~(low > truth) & ~(high < truth)):.1f}"

    return {
        "Consignments": consignments,
        "Sample": "–".join(map(str, sorted({min(sizes), max(sizes)}))),
        "alpha": alpha,
        "sigma": sigma,
        "Fitted": len(best.pathways),
        **{
            f"`{name}`": held(truth, limits[f"{name}_lower"], limits[f"{name}_upper"])
            for name, truth in (("sigma", sigma), ("p_median", median), ("p_mean", mean))
        },
        "`p_pooled`": held(mean, *rate_of(counts.alpha_interval(0)[1:])),
        "`p_censored`": held(mean, *rate_of(results.alpha_interval(0)[1:])),
        "Pass/fail, true sigma": held(mean, *mean_rate(results.alpha_interval(sigma)[1:], sigma)),
        "Test rejects": f"{100 * np.mean(best.p_value < 0.05):.1f}",
    }


def population(rng: np.random.Generator, kind: str, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pathway's alpha and sigma. Only the first kind has the shape that pooling assumes."""
    if kind == "Normal":
        return rng.normal(-7.5, 1.3, size), rng.lognormal(0.6, 0.4, size)
    sigma = np.where(rng.random(size) < 0.08, 0, rng.uniform(0.8, 3.5, size))
    return rng.normal(-5.6, 0.9, size) - sigma, sigma


def shrunken(
    rng: np.random.Generator, kind: str, pathways: int, counted: float
) -> dict[str, object]:
    """The coverage of `p_shrunk`, with its standard error between independent populations."""
    row: dict[str, object] = {
        "Population": kind,
        "Pathways": pathways,
        "With counts": f"{counted:.0%}",
    }
    size = pathways * (trials := 6000 // pathways if pathways > 20 else 200)
    for records in (3, 10, 100):
        alpha, sigma = population(rng, kind, size)
        pathway = np.repeat(np.arange(size), records)
        infested = rng.binomial(600, rate_of(rng.normal(alpha[pathway], sigma[pathway])))
        samples = pd.DataFrame({"pathway": pathway, "infested": infested, "failed": infested > 0})
        samples["infested"] = samples["infested"].where(pathway % pathways < counted * pathways)
        samples = samples.assign(sampled=600, consignments=1)
        table = pool(samples, np.arange(size) // pathways, USUAL_SIGMA).table
        mean = quad_vec(lambda z, a=alpha, s=sigma: rate_of(a + s * z) * norm.pdf(z), -12, 12)[0]
        held = (table["p_shrunk_lower"] < mean) & (mean < table["p_shrunk_upper"])
        shares = 100 * held.to_numpy().reshape(trials, -1).mean(axis=1)
        row[f"{records} records"] = f"{shares.mean():.1f} ± {shares.std() / trials**0.5:.1f}"
    return row


def backtests(rng: np.random.Generator, records: int, trials: int = 100) -> dict[str, object]:
    """Fresh records from the same 20 pathways. The truth is the ratio over all the trials."""
    alpha, sigma = population(rng, "Normal", 20)
    pathway, rows = np.repeat(np.arange(20), records), []
    for _ in range(trials):
        infested = rng.binomial(600, rate_of(rng.normal(alpha[pathway], sigma[pathway])))
        table = pd.DataFrame({"pathway": pathway, "infested": infested, "sampled": 600})
        rows.append(allocate(table, mean_sample=150, backtest=True, splits=10).backtest.head(1))
    found = pd.concat(rows)
    truth = found["leaked"].sum() / found["leaked_if_uniform"].sum()
    held = (found["ratio_lower"] < truth) & (truth < found["ratio_upper"])
    return {"Records": records, "Backtests": trials, "Held": held.sum()}


def show(rows: Iterable[dict[str, object]]) -> None:
    for number, row in enumerate(rows):
        if not number:
            print("\n|", " | ".join(row), "|\n|" + "--:|" * len(row))
        print("|", " | ".join(map(str, row.values())), "|", flush=True)


def main() -> None:
    rng = np.random.default_rng(SEED)
    show(coverage(rng, *case) for case in CASES)
    rng = np.random.default_rng(SEED)
    show(shrunken(rng, *case) for case in POPULATIONS)
    rng = np.random.default_rng(SEED)
    show(backtests(rng, records) for records in (10, 100))


if __name__ == "__main__":
    main()
