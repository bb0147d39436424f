"""Finding pathways by name, whatever the case and spacing."""

from collections.abc import Iterable, Sequence

import numpy as np

from rprof.arrays import Ints
from rprof.errors import InputError, listed
from rprof.io.codes import canonical


def positions(wanted: Iterable[str], names: Iterable[str]) -> Ints:
    """Where each wanted name is among `names`, or -1."""
    places = {canonical("pathway", name): place for place, name in enumerate(names)}
    return np.array([places.get(canonical("pathway", name), -1) for name in wanted], np.intp)


def position_of(name: str, names: Sequence[str], source: object) -> int:
    if (place := int(positions([name], names)[0])) < 0:
        raise InputError(f"{source}: no pathway {name!r}. There are {listed(sorted(names))}.")
    return place
