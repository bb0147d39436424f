"""A total that the survey estimates, with its interval."""

from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import gammaincinv, ndtr, ndtri, stdtrit

TAIL, POWER = 0.025, 0.8
FEWEST_FINDS = 10  # with fewer, the interval spans more than a factor of four


@dataclass(frozen=True)
class Estimate:
    """Every field is a sum, so independent estimates add."""

    value: float = np.nan
    variance: float = np.nan
    doubt: float = 0  # the variance squared, over its degrees of freedom (Satterthwaite)
    finds: float = 0
    # The value and the variance if every survey had been a find. They give one more find's size.
    most: float = 0
    most_variance: float = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*np.add(astuple(self), astuple(other)).tolist())

    @property
    def can_say(self) -> bool:
        return self.finds >= FEWEST_FINDS

    @property
    def interval(self) -> tuple[float, float]:
        """The gamma interval for a weighted sum of counts, plus Jeffreys' half a find."""
        if np.isnan(self.value) or not self.most_variance:  # unknown, or a census
            return self.value, self.value
        step = self.most_variance / self.most
        mean, variance = self.value + step / 2, self.variance + step**2 / 2
        tail = ndtr(stdtrit(self.variance**2 / self.doubt, TAIL)) if self.doubt else TAIL
        lower, upper = gammaincinv(mean**2 / variance, [tail, 1 - tail]) * variance / mean
        return min(float(lower), self.value), max(min(float(upper), self.most), self.value)

    @property
    def detectable(self) -> float:
        """The least change, from one such period to the next, that shows four times in five."""
        multiple = ndtri(1 - TAIL) + ndtri(POWER)
        return float(multiple * np.sqrt(2 * self.variance)) if self.can_say else np.nan
