"""Names for the array types in annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Records = NDArray[Any]
"""A structured array, which compiled code reads field by field."""


def frozen(values: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only, contiguous copy."""
    array = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array
