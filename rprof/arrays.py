"""Array types shared across the package, and a division that is safe."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
SmallInts = NDArray[np.signedinteger[Any]]  # whole numbers in as few bytes as they need
Mask = NDArray[np.bool_]


def quotient(top: Any, bottom: Any, otherwise: float = 0.0) -> Floats:
    """top ÷ bottom, wherever the bottom is above 0."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=result, where=np.greater(bottom, 0))
    return result
