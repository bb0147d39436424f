"""The terms of the `interactions` and `spline` candidates (§4.5.1 and §4.2.3)."""

import numpy as np
import pandas as pd

from rprof.errors import InputError
from rprof.models.spec import Numeric, Spec
from rprof.models.terms import level_slopes, pairs, with_spline


def interactions(train: pd.DataFrame, spec: Spec) -> Spec:
    if not (added := [*level_slopes(train, spec), *pairs(train, spec)]):
        raise InputError("it needs gender and age, or flt and origin, among the characteristics.")
    return spec.plus(*added)


def spline(train: pd.DataFrame, spec: Spec) -> Spec:
    """The curves that R's bs(age, df = 5) can make."""
    if "age" not in spec.plain(Numeric):
        raise InputError("it needs age among the characteristics, as a number.")
    knots = np.quantile(train["age"], np.arange(4) / 3)
    if train["age"].nunique() < 6 or not np.diff(knots).all():
        raise InputError("there are too few different ages for a curve.")
    return with_spline(spec, "age", list(knots), degree=3)
