"""The paper's experiment (§2.4.1): how far pass/fail estimates fall below a known mean."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats
from rprof.commands.infestation.equations import LEVEL, rate_from_failures, rate_of, taylor_mean
from rprof.commands.infestation.formats import percent
from rprof.commands.infestation.quadrature import log_chance, mean_rate
from rprof.commands.infestation.settings import ExperimentSettings
from rprof.text import table_lines, wrapped

BLOCK = 50_000  # consignments drawn at a time


@dataclass(frozen=True, eq=False)
class Experiment:
    pathways: pd.DataFrame  # Figure 1
    settings: ExperimentSettings

    @property
    def jensen(self) -> pd.DataFrame:
        """Figure 3: two consignments, their mean, the rate that pass/fail gives, and the curve."""
        size = self.settings.sample_size
        # Sensitivities of 26% and 99%, which for 600 units are rates of about 0.05% and 0.8%.
        curve = -np.expm1(-np.linspace(0, 6, 121))
        pair = curve[[6, 96]]
        shares = np.array([*pair, pair.mean(), pair.mean(), *curve])
        rates = rate_from_failures(shares, size)
        rates[2] = rates[:2].mean()
        names = ["first", "second", "mean", "censored", *["curve"] * len(curve)]
        return pd.DataFrame({"point": names, "sampled": size, "rate": rates, "sensitivity": shares})

    @property
    def correction(self) -> pd.DataFrame:
        """Figure B1: what Equation B1 adds to the median, beside what it should add."""
        alpha, sigma = np.array(list(product(self.settings.alpha, np.arange(31) / 10))).T
        median = rate_of(alpha)
        return pd.DataFrame(
            {
                "alpha": alpha,
                "sigma": sigma,
                "p_median": median,
                "correction_b1": taylor_mean(alpha, sigma) - median,
                "correction_exact": mean_rate(alpha, sigma) - median,
            }
        )

    def summary(self) -> str:
        settings, table = self.settings, self.pathways
        cells = table["censored_ratio"].map("{:.2f}".format).replace("nan", "-")
        cells += np.where(table["all_failed"] > 0, "*", " ")
        shown = pd.DataFrame(
            {
                "alpha": [f"{alpha:g}" for alpha in settings.alpha],
                "median": [percent(rate) for rate in rate_of(settings.alpha)],
            }
            | {f"sigma {s:g}": list(cells[table["sigma"] == s]) for s in settings.sigma}
        )
        lead = (
            f"Simulated pathways: {len(table):,}. Replicates: {settings.replicates:,}. "
            f"Consignments: {settings.consignments:,}. Sample: {settings.sample_size:,}. "
            f"Seed: {settings.seed}. The pass/fail estimate as a share of the true mean:"
        )
        foot = (
            "* In some replicates every consignment failed. They give no estimate, only a rate "
            f"above {percent(table['all_failed_bound'].iloc[0])}, and are left out. A dash means "
            "that most did."
        )
        blocks = [wrapped(lead), "\n".join(table_lines(shown))]
        return "\n\n".join(blocks + [wrapped(foot)] * bool(table["all_failed"].any()))


def simulate(**settings: Any) -> Experiment:
    """Repeat the paper's experiment, or another with your own settings.

    They are `alpha` and `sigma` (lists), `consignments`, `sample_size`, `replicates` and `seed`.
    """
    return run_experiment(ExperimentSettings.of(settings))


def run_experiment(settings: ExperimentSettings) -> Experiment:
    rng = np.random.default_rng(settings.seed)
    sigma, alpha = np.array(list(product(settings.sigma, settings.alpha))).T
    size = settings.sample_size
    rows = [
        _summarise(*_replicate(rng, *pathway, settings), size)
        for pathway in zip(alpha, sigma, strict=True)
    ]
    columns = {
        "alpha": alpha,
        "sigma": sigma,
        "p_median": rate_of(alpha),
        "p_mean": mean_rate(alpha, sigma),
        "p_mean_b1": taylor_mean(alpha, sigma),
        # What endless consignments would give: Equation 2, from the chance of a pass.
        "p_censored_limit": -np.expm1(log_chance(0, size, alpha, sigma) / size),
        "replicates": settings.replicates,
        **pd.DataFrame(rows),
        "all_failed_bound": rate_from_failures((1 - LEVEL) ** (1 / settings.consignments), size),
    }
    return Experiment(pd.DataFrame(columns), settings)


def _replicate(
    rng: np.random.Generator, alpha: float, sigma: float, settings: ExperimentSettings
) -> tuple[Floats, Floats]:
    """Steps 1 and 2: each replicate's true mean, and its share of consignments that failed."""
    rows = max(BLOCK // settings.consignments, 1)
    means, shares = [], []
    for first in range(0, settings.replicates, rows):
        shape = min(rows, settings.replicates - first), settings.consignments
        hazard = np.exp(rng.normal(alpha, sigma, shape))
        means.append(-np.expm1(-hazard).mean(axis=1))
        # Equation 1 is the chance that an exponential draw falls below the sample's hazard.
        shares.append((rng.standard_exponential(shape) < settings.sample_size * hazard).mean(1))
    return np.concatenate(means), np.concatenate(shares)


def _summarise(means: Floats, shares: Floats, size: int) -> dict[str, float]:
    """Step 3. With equal samples, Equation 3's estimate is exactly Equation 2's."""
    rates, finite = rate_from_failures(shares, size), shares < 1
    mean = float(rates[finite].mean()) if finite.mean() >= 0.5 else np.nan
    low, high = np.quantile(shares, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="inverted_cdf")
    return {
        "all_failed": int((~finite).sum()),
        "none_failed": int((shares == 0).sum()),
        "p_true": means.mean(),
        "p_censored": mean,
        "p_censored_lower": float(rate_from_failures(low, size)) if low < 1 else np.nan,
        "p_censored_upper": float(rate_from_failures(high, size)) if high < 1 else np.nan,
        "censored_ratio": mean / means.mean(),
    }
