"""Pictures to search with, and the regions of them."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.errors import QueryError
from litfass.images import Picture, Pixels
from litfass.search.values import Region

_SMALLEST_REGION = 4  # Pixels, at working size.
_TOO_SMALL = "region: it is too small to search with"


@dataclass(frozen=True, eq=False)
class Example:
    """A picture to search with, or a region cut out of one."""

    picture: Picture
    # Its vectors, each (length,), by the descriptor's fingerprint: paging needn't compute them again.
    vectors: dict[str, NDArray[np.generic]] = field(default_factory=dict)
    encoded: bytes = b""  # The file it was decoded from, where that is small enough to pass on.
    mask: Pixels | None = None  # (height, width), non-zero inside a polygon.
    corner: tuple[float, float] = (0, 0)  # Where a region begins, in its original's pixels.
    is_region: bool = False

    def region(self, region: Region) -> "Example":
        """Cut out a region's bounding box, with a mask if it is a polygon. Raises `QueryError` if it is tiny."""
        pixels = self.picture.pixels
        height, width = pixels.shape[:2]
        points = np.rint(np.multiply(region.corners, (width, height))).astype(np.int32)
        left, top = points.min(axis=0).tolist()
        right, bottom = points.max(axis=0).tolist()
        if min(right - left, bottom - top) < min(_SMALLEST_REGION, width, height):
            raise QueryError(_TOO_SMALL).because("region_too_small")
        crop = np.ascontiguousarray(pixels[top:bottom, left:right])
        mask = None
        if not region.is_box:
            mask = cv2.fillPoly(np.zeros(crop.shape[:2], np.uint8), [points - (left, top)], (1,))
            if not mask.any():
                raise QueryError(_TOO_SMALL).because("region_too_small")
        scale = self.picture.width / width
        picture = Picture(crop, max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale)))
        return Example(picture, mask=mask, corner=(left * scale, top * scale), is_region=True)
