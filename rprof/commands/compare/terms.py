"""The extra columns of the `interactions` and `spline` candidates (§4.5.1 and §4.2.3)."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rprof.errors import InputError
from rprof.io.cohorts import cohort_numbers, columns_of
from rprof.models.spec import Fixed, Numeric, Random, Spec

Extend = Callable[[pd.DataFrame], pd.DataFrame]
PAIR = "flt × origin"
# With a third random term, the search holds a dense block of pairs × the other terms' levels.
MAX_PAIR_ENTRIES = 3_000_000
LEAST_SHARE = 0.05  # of passengers, for a gender to get a slope of its own


def interactions(train: pd.DataFrame, spec: Spec) -> tuple[Extend, Spec]:
    slopes: list[str] = []
    if {Fixed("gender"), Numeric("age")} <= set(spec.terms):
        shares = train.groupby("gender")["total"].sum() / train["total"].sum()
        slopes = list(shares.index[shares >= LEAST_SHARE][1:])
    paired = {Random("flt"), Random("origin")} <= set(spec.terms)
    if not slopes and not paired:
        raise InputError("it needs gender and age, or flt and origin, among the characteristics.")
    if paired and len(spec.names(Random)) > 2:
        levels = sum(len(train[name].cat.categories) for name in spec.names(Random))
        if (entries := len(_pairs(train).categories) * levels) > MAX_PAIR_ENTRIES:
            raise InputError(
                f"its flight and citizenship pairs × levels come to {entries:,}, past the limit "
                f"of {MAX_PAIR_ENTRIES:,}."
            )

    def extend(cohorts: pd.DataFrame) -> pd.DataFrame:
        ages = {f"{x} × age": cohorts["age"] * (cohorts["gender"] == x) for x in slopes}
        return cohorts.assign(**ages, **({PAIR: _pairs(cohorts)} if paired else {}))

    return extend, spec.plus(*(Numeric(f"{x} × age") for x in slopes), *[Random(PAIR)] * paired)


def spline(train: pd.DataFrame, spec: Spec) -> tuple[Extend, Spec]:
    """The basis of R's bs(age, df = 5). An age beyond the training range takes the nearest one."""
    from scipy.interpolate import BSpline

    if Numeric("age") not in spec.terms:
        raise InputError("it needs age among the characteristics, as a number.")
    low, *inner, high = edges = np.quantile(train["age"], np.arange(4) / 3)
    if train["age"].nunique() < 6 or not np.diff(edges).all():
        raise InputError("there are too few different ages for a curve.")
    names = [f"bs(age){number}" for number in range(1, 6)]
    basis = BSpline([*[low] * 4, *inner, *[high] * 4], np.eye(6)[:, 1:], 3)

    def extend(cohorts: pd.DataFrame) -> pd.DataFrame:
        index, ages = pd.factorize(cohorts["age"].clip(low, high))
        return cohorts.assign(**dict(zip(names, basis(ages).T[:, index], strict=True)))

    return extend, spec.without("age").plus(*map(Numeric, names))


def _pairs(cohorts: pd.DataFrame) -> pd.Categorical:
    keys = columns_of(cohorts, ["flt", "origin"])
    numbers, examples = cohort_numbers(keys, len(cohorts))
    # Codes are in upper case, so this joint cannot be part of one.
    names = map(" x ".join, zip(*(key[examples] for key in keys.values()), strict=True))
    return pd.Categorical.from_codes(numbers, pd.Index(list(names)))
