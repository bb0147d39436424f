"""Flights and citizenships that have dropped out of the survey."""

import numpy as np

from rprof.arrays import Ints, Mask, quotient
from rprof.commands.alerts.counts import PORT, Counts
from rprof.commands.alerts.windows import Baseline

LEAST_MISSED = 12  # surveys; chance alone gives none about 6 times in a million
LEAST_MONTHS = 2


def last_surveyed(counts: Counts) -> Ints:
    """The position of each series' last month with a survey."""
    surveyed = counts.surveys.any(axis=2)
    return np.asarray(surveyed.shape[1] - 1 - surveyed[:, ::-1].argmax(axis=1))


def has_stopped(counts: Counts, baseline: Baseline) -> Mask:
    """Silent in months when it is usually surveyed, so a flight out of season has not stopped."""
    surveys = counts.surveys.sum(axis=2)
    usual = baseline.surveys.sum(axis=2)
    share = quotient(usual, usual[PORT])
    # The latest year caps the share, so that what ended long ago is not news.
    trained = np.flatnonzero(surveys[PORT, counts.train])
    for calendar, month in dict(zip(counts.calendar[trained], trained, strict=True)).items():
        latest = surveys[:, month] / surveys[PORT, month]
        share[:, calendar] = np.minimum(share[:, calendar], latest)
    due = share[:, baseline.stand_in[PORT, counts.calendar]] * surveys[PORT]
    silent = np.arange(len(counts.months)) > last_surveyed(counts)[:, np.newaxis]
    missed = (due * silent)[:, counts.test]
    return np.asarray(
        (missed.sum(axis=1) >= LEAST_MISSED) & (np.count_nonzero(missed, axis=1) >= LEAST_MONTHS)
    )
