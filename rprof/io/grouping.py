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
            key, examples = _renumbered(key, span)
            span = len(examples)
        key *= size
        key += codes
        span *= size
    return _renumbered(key, span)


def _renumbered(key: Ints, span: int) -> tuple[Ints, Ints]:
    """Overwrites `key`, since fresh memory costs as much as the work. An example is a last row."""
    if span <= len(key):  # few enough to look up, which is quicker than sorting
        last = np.full(span, -1)
        last[key] = np.arange(len(key))
        return (np.cumsum(last >= 0) - 1)[key], last[last >= 0]
    bits = len(key).bit_length()
    if span << bits > 2**63:
        key = np.unique(key, return_inverse=True)[1]
    # Sorting each key with its row in the low bits is several times as quick as an argsort.
    key <<= bits
    key |= (order := np.arange(len(key)))
    key.sort()
    np.bitwise_and(key, (1 << bits) - 1, out=order)
    key >>= bits
    ends = np.ones(len(key), dtype=bool)
    np.not_equal(key[1:], key[:-1], out=ends[:-1])
    numbers = np.cumsum(ends, dtype=np.int32)
    numbers -= ends
    key[order] = numbers
    return key, order[ends]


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
