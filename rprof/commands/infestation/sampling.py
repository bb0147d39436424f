"""How large a sample to take: Equation 1, and what a sample lets through (§4.2.3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rprof.commands.infestation.equations import rate_from_failures, rate_of, sensitivity_of
from rprof.commands.infestation.formats import percent
from rprof.commands.infestation.quadrature import log_chance, mean_rate
from rprof.commands.infestation.settings import Alpha, Rate, SampleSizes, Sigma, Units
from rprof.errors import SettingsError
from rprof.settings.values import checked
from rprof.text import table_lines, wrapped

USUAL_SENSITIVITY = 0.95
USUAL_SIZES = (10, 30, 100, 300, 600, 1000, 3000)


@dataclass(frozen=True)
class SamplePlan:
    """Three numbers that satisfy Equation 1."""

    rate: float
    sampled: int
    sensitivity: float

    def summary(self) -> str:
        return wrapped(
            f"A sample of {self.sampled:,} units finds {100 * self.sensitivity:.5g}% of the "
            f"consignments in which {100 * self.rate:.4g}% of units are infested. This assumes "
            "a random sample from a much larger consignment, and that no infested unit in it "
            "is overlooked."
        )


def sample_size(
    *, rate: float | None = None, sampled: int | None = None, sensitivity: float | None = None
) -> SamplePlan:
    """Equation 1 in any direction: give two, and get the third. One alone assumes 95%.

    A sample size is the least that is enough, and comes with the sensitivity that it achieves.
    """
    if rate is not None and sampled is not None:
        if sensitivity is not None:
            raise SettingsError("Give two of rate, sampled and sensitivity, not all three.")
        rate, sampled = checked("rate", rate, Rate), checked("sampled", sampled, Units)
        return SamplePlan(rate, sampled, float(sensitivity_of(rate, sampled)))
    wanted = checked("sensitivity", USUAL_SENSITIVITY if sensitivity is None else sensitivity, Rate)
    if sampled is not None:
        sampled = checked("sampled", sampled, Units)
        return SamplePlan(float(rate_from_failures(wanted, sampled)), sampled, wanted)
    if rate is None:
        raise SettingsError("Give a rate to find, such as 0.005, or the number of units sampled.")
    rate = checked("rate", rate, Rate)
    # The allowance stops rounding error from adding a unit where the answer is exact.
    least = math.ceil(math.log1p(-wanted) / math.log1p(-rate) * (1 - 1e-12))
    return SamplePlan(rate, least, float(sensitivity_of(rate, least)))


@dataclass(frozen=True, eq=False)
class Leakage:
    """`sizes` has a row for each sample size, on each pathway if any are named."""

    alpha: float  # of the first
    sigma: float
    sizes: pd.DataFrame
    notes: Sequence[str] = ()

    def summary(self) -> str:
        named = self.sizes.groupby(self.sizes.get("pathway", lambda _: ""), sort=False)
        blocks = (self._block(str(name), rows) for name, rows in named)
        return "\n\n".join([*blocks, *map(wrapped, self.notes)])

    @staticmethod
    def _block(name: str, table: pd.DataFrame) -> str:
        alpha, sigma = table[["alpha", "sigma"]].iloc[0]
        headings = {
            "stopped": "consignments stopped",
            "share_leaked": "infestation let through",
            "p_accepted": "rate in those accepted",
        }
        shown = table[list(headings)].map(percent).rename(columns=headings)
        shown.insert(0, "sample", table["sampled"])
        lead = (
            f"With alpha {alpha:.4g} and sigma {sigma:.4g}, the median infestation rate "
            f"is {percent(float(rate_of(alpha)))} and the mean is "
            f"{percent(table['p_mean'].iloc[0])}."
        )
        moral = (
            "Consignments differ, so a sample stops the worst of them first."
            if sigma
            else "If all consignments are alike, those accepted are no cleaner than those stopped."
        )
        return "\n\n".join(
            [wrapped(f"{name}: " * bool(name) + f"{lead} {moral}"), "\n".join(table_lines(shown))]
        )


def leakage(alpha: float, sigma: float, sampled: int | Sequence[int] = USUAL_SIZES) -> Leakage:
    """What inspection stops and lets through on a pathway, at each sample size."""
    alpha, sigma = checked("alpha", alpha, Alpha), checked("sigma", sigma, Sigma)
    sizes = np.array(checked("sampled", sampled, SampleSizes))
    # A unit leaks if it is infested and the whole sample is clean.
    passed, leaked = log_chance(0, sizes, alpha, sigma), log_chance(1, sizes, alpha, sigma)
    mean = mean_rate(alpha, sigma)
    columns = {
        "alpha": alpha,
        "sigma": sigma,
        "p_mean": mean,
        "sampled": sizes,
        "stopped": mean_rate(alpha + np.log(sizes), sigma),
        "p_leaked": np.exp(leaked),
        "share_leaked": np.exp(leaked) / mean,
        "p_accepted": np.exp(leaked - passed),
    }
    return Leakage(alpha, sigma, pd.DataFrame(columns))
