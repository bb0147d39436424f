"""Array types shared across the package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
SmallInts = NDArray[np.signedinteger[Any]]  # whole numbers in as few bytes as they need
Mask = NDArray[np.bool_]
