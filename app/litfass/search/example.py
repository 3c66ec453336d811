"""Pictures to search with, and the regions of them."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.errors import QueryError
from litfass.images import Picture, Pixels

_SMALLEST_REGION = 4  # Pixels, at working size.


@dataclass(frozen=True, eq=False)
class Example:
    """It keeps its vectors, by fingerprint, so that paging doesn't describe it again."""

    picture: Picture
    vectors: dict[str, NDArray[Any]] = field(default_factory=dict)
    encoded: bytes = b""  # The file it was decoded from, where that is small enough to pass on.
    mask: Pixels | None = None
    corner: tuple[float, float] = (0, 0)  # Where a region begins, in its original's pixels.

    def region(self, numbers: str) -> "Example":
        corners, pixels = region_corners(numbers), self.picture.pixels
        points = np.rint(corners * pixels.shape[1::-1]).astype(np.int32)
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        if min(right - left, bottom - top) < min(_SMALLEST_REGION, *pixels.shape[:2]):
            raise QueryError("region: it is too small to search with")
        crop, mask = np.ascontiguousarray(pixels[top:bottom, left:right]), None
        if numbers.count(",") > 3:
            mask = cv2.fillPoly(np.zeros(crop.shape[:2], np.uint8), [points - (left, top)], (1,))
        scale = self.picture.width / pixels.shape[1]
        picture = Picture(crop, max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale)))
        return Example(picture, mask=mask, corner=(left * scale, top * scale))


def region_corners(numbers: str) -> NDArray[Any]:
    values = [float(number) for number in numbers.split(",")]
    if len(values) == 4:
        x, y, width, height = values
        values = [x, y, x + width, y, x + width, y + height, x, y + height]
    return np.reshape(values, (-1, 2)).clip(0, 1)
