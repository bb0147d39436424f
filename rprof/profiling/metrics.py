"""Step 8: the approach rate and the hit rate (the report's equations A.3 and A.4)."""

import numpy as np

from rprof.arrays import Floats


def approach_and_hit_rates(
    total: Floats,
    screened: Floats,
    exited: Floats,
    found: Floats,
    leak_screen: Floats,
    leak_exit: Floats,
) -> tuple[Floats, Floats]:
    """The share of each cohort that is non-compliant, and the share that screening would find."""
    exit_leaks = leak_exit * exited
    effectiveness = _ratio(found, found + leak_screen * (screened - found))
    approach_rate = _ratio(found + leak_screen * screened + exit_leaks, total)
    hit_rate = _ratio(found + effectiveness * exit_leaks, total)
    return np.minimum(approach_rate, 1), np.minimum(hit_rate, 1)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, np.zeros_like(whole), where=whole > 0)
