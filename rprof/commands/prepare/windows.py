"""Placing a port's training and test windows among the months that it has."""

from collections.abc import Mapping

import numpy as np

from rprof.arrays import Mask
from rprof.errors import InputError
from rprof.months import Window, month_name


def place_windows(
    port: str, asked: Mapping[str, Window | int], usable: Mask, complete: int
) -> tuple[dict[str, Window], list[str]]:
    """The windows, and notes. A number of months counts back from the month `complete`."""
    train, test = asked["train"], asked.get("test")
    earliest, notes = int(np.flatnonzero(usable)[0]), []
    if isinstance(test, int):
        first = train.last + 1 if isinstance(train, Window) else earliest
        test = Window(max(first, complete - test + 1), complete)
    if isinstance(train, int):
        last = min(complete, test.first - 1) if test else complete
        train = Window(max(earliest, last - train + 1), last)
        if not train.months:
            raise InputError(
                f"{port}: the extracts begin in {month_name(earliest)}, which leaves no month to "
                f"train on before the test window, {test}. Shorten the test window."
            )
    windows = {"train": train}
    if test and usable[test.months].any():
        windows["test"] = test
    elif test:
        notes.append(f"{port}: no month of the test window has arrived, so there is no test data.")
    if any(isinstance(window, int) for window in asked.values()):
        placed = " and ".join(f"{name} is {window}" for name, window in windows.items())
        notes.append(f"{port}: the latest complete month is {month_name(complete)}, so {placed}.")
    for name, window in windows.items():
        if isinstance(wanted := asked[name], int) and (had := usable[window.months].sum()) < wanted:
            notes.append(f"{port}: {name} has {had} of the {wanted} months that were asked for.")
    return windows, notes
