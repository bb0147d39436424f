"""Whether officers followed the profile, from the channels of those who were surveyed."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from rprof.arrays import Floats, Mask, quotient
from rprof.commands.review.estimate import TAIL
from rprof.commands.review.survey import Survey
from rprof.privacy import SMALLEST_GROUP

ON_LIST, OFF_LIST = "on the list", "not on the list"


def adherence(survey: Survey, volumes: Floats, listed: Floats, counted: Mask) -> pd.DataFrame:
    """The share who were screened, of those on the list and of the rest.

    `listed` is each surveyed row's share on the list, and `counted` says which rows count.
    """
    weight, rows = survey.expansion(volumes, counted), []
    surveys = survey.surveys * counted[:, np.newaxis]
    spread = survey.of_surveys.factor * weight * np.maximum(weight - 1, 0) * surveys
    for group, share in ((ON_LIST, listed), (OFF_LIST, 1 - listed)):
        size, passengers = (share @ surveys).sum(), share @ (weight * surveys)
        figures = [np.nan] * 3
        if (
            size >= SMALLEST_GROUP
            and passengers.any()
            and (surveys.any(axis=0) >= (volumes > 0)).all()
        ):
            residual = share[:, np.newaxis] - quotient(passengers, volumes)
            step = quotient(spread.sum(axis=0), volumes)
            figures = _share_screened(passengers, (spread * residual**2).sum(axis=0), step)
        rows.append((group, round(size), *figures))
    return pd.DataFrame(rows, columns=["group", "surveys", "screened_share", "lower", "upper"])


def _share_screened(passengers: Floats, variance: Floats, step: Floats) -> list[float]:
    """On the log-odds, with half a survey added to each channel so that none is not certainty."""
    share = float(passengers[0] / passengers.sum())
    sizes = passengers + step / 2
    if not sizes.all():
        return [share] * 3
    margin = ndtri(1 - TAIL) * np.sqrt(((variance + step**2 / 2) / sizes**2).sum())
    lower, upper = expit(np.log(sizes[0] / sizes[1]) + np.array([-margin, margin]))
    return [share, min(lower, share), max(upper, share)]
