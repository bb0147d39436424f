"""Telling when test data is not separate from the training data (§8.3)."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr

from rprof.errors import InputError
from rprof.io.cohorts import cohort_numbers, columns_of
from rprof.io.grouping import stacked
from rprof.months import month_runs
from rprof.names import COUNTS
from rprof.pathway import pathway

# How unlikely the counts must be under separate periods, as a logarithm.
BEYOND_CHANCE = np.log(1e-12)


def overlap_error(first: str, second: str, sign: str) -> InputError:
    return InputError(
        f"{first} and {second} overlap: {sign}. A model must be tested on {pathway().units} that "
        "it was not trained on. Split the data by date, as rprof prepare does."
    )


def require_separate_months(
    train: Collection[int], test: Collection[int], sources: tuple[str, str]
) -> None:
    if shared := set(train) & set(test):
        raise overlap_error(*sources, f"both hold {month_runs(shared)}")


def require_separate_counts(
    train: pd.DataFrame, test: pd.DataFrame, names: Sequence[str], sources: tuple[str, str]
) -> None:
    """Without dates, the sign is that one table's counts all lie within the other's."""
    both = stacked([train[list(names)], test[list(names)]])
    numbers, examples = cohort_numbers(columns_of(both, names), len(both))
    sides = [
        np.array([np.bincount(rows, table[name], len(examples)) for name in COUNTS])
        for table, rows in zip((train, test), np.split(numbers, [len(train)]), strict=True)
    ]
    if np.array_equal(sides[0], sides[1]):
        raise overlap_error(*sources, "they have the same counts")
    for (inner, outer), (small, large) in zip(
        (sides[::-1], sides), (sources[::-1], sources), strict=True
    ):
        # Surveys and finds alone: they are rare enough to repeat only by being the same records.
        inner, outer = inner[1:], outer[1:]
        if inner.any() and (inner <= outer).all():
            share = inner.sum(axis=1) / np.maximum((inner + outer).sum(axis=1), 1)
            kind, cohort = np.nonzero(inner + outer)
            pooled = (inner + outer)[kind, cohort].astype(int)
            if np.log(bdtr(pooled // 2, pooled, share[kind])).sum() < BEYOND_CHANCE:
                sign = f"every find and survey in {small} is also in {large}, cohort by cohort"
                raise overlap_error(*sources, sign)
