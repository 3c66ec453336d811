"""Whether two files of one name show the same picture, as a master and its derivative do."""

import cv2
import numpy as np

from litfass.arrays import Floats
from litfass.errors import StoreError
from litfass.store.previews import Previews

_GRID = 24
_SHAPE_TOLERANCE = 0.04
# A derivative may have been sharpened, brightened or converted to another colour space.
_COLOUR_TOLERANCE, _SMALLEST_CORRELATION = 24, 0.96
_PLAIN = 3  # Below this spread of its shades a picture has no structure to compare.


def look_alike(previews: Previews, first: int, second: int) -> bool:
    """Compare two items' thumbnails. One that can't be read looks like nothing."""
    try:
        thumbnails = [
            np.frombuffer(previews.read(serial, "thumbnail"), np.uint8) for serial in (first, second)
        ]
    except StoreError:
        return False
    one, other = (cv2.imdecode(thumbnail, cv2.IMREAD_COLOR) for thumbnail in thumbnails)
    if one is None or other is None:
        return False
    if abs(one.shape[0] * other.shape[1] / (one.shape[1] * other.shape[0]) - 1) > _SHAPE_TOLERANCE:
        return False
    grids = [
        cv2.resize(pixels, (_GRID, _GRID), interpolation=cv2.INTER_AREA).astype(np.float32)
        for pixels in (one, other)
    ]
    return _agree(*grids)


def _agree(one: Floats, other: Floats) -> bool:
    difference = float(np.abs(one - other).mean())
    shades = [grid.mean(axis=2).ravel() for grid in (one, other)]
    if min(float(some.std()) for some in shades) < _PLAIN:
        return difference < _PLAIN
    return difference < _COLOUR_TOLERANCE and bool(np.corrcoef(shades)[0, 1] > _SMALLEST_CORRELATION)
