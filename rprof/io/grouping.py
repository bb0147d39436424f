"""Numbering the distinct combinations of several columns, in one table or several."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from rprof.arrays import Ints


def combinations(columns: Iterable[NDArray[Any]], rows: int) -> tuple[Ints, Ints]:
    """Each row's combination, numbered in sorted order, and one row that shows each combination.

    A column is either integer codes counted from 0, or floats.
    """
    key, span = np.zeros(rows, dtype=np.intp), 1
    for column in columns:
        codes = pd.factorize(column, sort=True)[0] if column.dtype.kind == "f" else column
        size = int(codes.max(initial=0)) + 1
        if span * size > 2**62:
            key, span = _renumbered(key, span)
        key *= size
        key += codes
        span *= size
    numbers, distinct = _renumbered(key, span)
    examples = np.empty(distinct, dtype=np.intp)
    examples[numbers] = np.arange(rows)
    return numbers, examples


def _renumbered(key: Ints, span: int) -> tuple[Ints, int]:
    if span <= len(key):  # few enough to look up, which is quicker than sorting
        present = np.bincount(key, minlength=span) > 0
        return (np.cumsum(present) - 1)[key], int(present.sum())
    distinct, numbers = np.unique(key, return_inverse=True)
    return numbers, len(distinct)


def stacked(tables: Sequence[pd.DataFrame], *, sort: bool = False) -> pd.DataFrame:
    """One table above the next, with the first one's columns. Categories stay categories."""
    if len(tables) == 1:
        return tables[0]
    return pd.DataFrame(
        {
            name: union_categoricals([table[name] for table in tables], sort_categories=sort)
            if all(table[name].dtype == "category" for table in tables)
            else pd.concat([table[name] for table in tables], ignore_index=True)
            for name in tables[0]
        }
    )
