"""The kinds of array that cross between modules. Each docstring gives its arrays' shapes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float32]
Reals: TypeAlias = NDArray[np.floating]  # Of either precision.
Bytes: TypeAlias = NDArray[np.uint8]
# A descriptor's output, or a matrix of them: float32, except that SIFT's are bytes.
Vectors: TypeAlias = NDArray[np.float32 | np.uint8]
