"""Step 5: move the seed so that the screened passengers add up to the channel volumes.

With two channels, proportional fitting multiplies every cohort's odds of being screened by one
number. Solving for that number gives the point that the iteration converges to, and cannot stall.
"""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from rprof.arrays import Floats
from rprof.errors import InputError
from rprof.pathway import pathway

MARGIN_TOLERANCE = 1e-10
LARGEST_SHIFT = 300.0


def require_believable_totals(cohorts: pd.DataFrame, characteristics: list[str]) -> None:
    """Refuse a cohort with most of the passengers, if the survey hardly ever met it.

    Such a total is a slip of the hand or a code for "unknown", and would swamp every model.
    """
    total, surveys = cohorts["total"].to_numpy(), cohorts["svy"].to_numpy()
    row = int(total.argmax())
    if total[row] > total.sum() / 2 and surveys[row] + 1 < surveys.sum() / 100:
        cohort = ", ".join(f"{x} {cohorts[x].iloc[row]}" for x in characteristics if x in cohorts)
        raise InputError(
            f"The training data's row for {cohort} has a total of {total[row]:,}, which is "
            f"{total[row] / total.sum():.1%} of the {pathway().units}, but only {surveys[row]:,} "
            f"of the {surveys.sum():,} surveys. Correct that total."
        )


def require_rakeable(finds: float, target: float, passengers: float, source: str) -> None:
    if not finds * (1 - MARGIN_TOLERANCE) <= target <= passengers:
        raise InputError(
            f"{source}: the channel volumes cannot be raked to. They put {target:,.1f} "
            f"{pathway().units} through screening, which must lie between the {finds:,.0f} finds "
            f"and the {passengers:,.0f} {pathway().units}. Check that both files cover the same "
            "port and period."
        )


def rake(
    seed: Floats,
    total: Floats,
    finds: Floats,
    target: float,
    *,
    legacy: bool,
    source: str = "channel_volumes",
) -> Floats:
    """The passengers screened in each cohort, never fewer than were found there.

    Legacy mode applies that floor afterwards, so its sum can overshoot `target`.
    """
    require_rakeable(finds.sum(), target, total.sum(), source)
    floor = np.zeros_like(total) if legacy else finds
    # Where the seed is 0 the odds are infinite, and the cohort stays at 0.
    odds_of_exit = np.divide(total - seed, seed, np.full_like(total, np.inf), where=seed > 0)
    screened = np.empty_like(total)

    def excess(shift: float) -> float:
        with np.errstate(over="ignore"):
            np.multiply(odds_of_exit, np.exp(-shift), out=screened)
        np.divide(total, np.add(screened, 1, out=screened), out=screened)
        return float(np.maximum(screened, floor, out=screened).sum() - target)

    tolerance = MARGIN_TOLERANCE * target
    for reach in (1.0, 10.0, LARGEST_SHIFT):
        low, high = excess(-reach), excess(reach)
        if low < 0 < high:
            excess(brentq(excess, -reach, reach, xtol=1e-13))
            break
    else:
        # The target is at one end of what can be reached, or beyond it.
        if abs(excess(-LARGEST_SHIFT if low >= 0 else LARGEST_SHIFT)) > tolerance:
            raise InputError(
                f"{source}: the channel volumes cannot be raked to. They put {target:,.1f} "
                f"{pathway().units} through screening, but raking can only reach "
                f"{low + target:,.1f} to {high + target:,.1f}: a cohort in which every "
                f"{pathway().unit} was a find stays fully screened. Check that both files cover "
                "the same port and period."
            )
    return np.maximum(screened, finds)


def rates_expecting(count: float, trials: Floats, log_odds: Floats) -> Floats:
    """The rates, after one shift of their log-odds that makes `trials` expect `count`."""
    shift = brentq(lambda shift: trials @ expit(log_odds + shift) - count, -20, 20)
    return np.asarray(expit(log_odds + shift))
