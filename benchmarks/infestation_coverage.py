"""How often the 95% intervals of `rprof infestation estimate` hold a simulated truth.

    python3 run.py python benchmarks/infestation_coverage.py

It takes under a minute. The intervals and the test come from NumPy alone, so R is not started.
"""

import numpy as np
import pandas as pd
from measure import SEED
from scipy.integrate import quad
from scipy.stats import norm

from rprof.commands.infestation.equations import rate_of
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.overdispersion import find_optimum, gives_sigma, profile_intervals
from rprof.commands.infestation.quadrature import mean_rate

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


def main() -> None:
    rng = np.random.default_rng(SEED)
    for number, case in enumerate(CASES):
        row = coverage(rng, *case)
        if not number:
            print("|", " | ".join(row), "|\n|" + "--:|" * len(row))
        print("|", " | ".join(map(str, row.values())), "|", flush=True)


if __name__ == "__main__":
    main()
