from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from litfass.images import Pixels

_OUTLINE_POINTS = 40


@dataclass(frozen=True, eq=False)
class FoundObject:
    label: str
    score: float
    mask: Pixels  # As large as the picture, and non-zero on the object.

    def outline(self) -> list[tuple[float, float]]:
        """The largest piece's contour, simplified, in shares of the picture's width and height."""
        contours, _ = cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        points, tolerance = max(contours, key=cv2.contourArea), 1.0
        while len(points) > _OUTLINE_POINTS:
            points, tolerance = cv2.approxPolyDP(points, tolerance, closed=True), 1.3 * tolerance
        corners: Sequence[Sequence[float]] = points[:, 0].tolist()
        if len(corners) < 3:
            x, y, width, height = cv2.boundingRect(self.mask)
            corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
        return [(round(x / self.mask.shape[1], 3), round(y / self.mask.shape[0], 3)) for x, y in corners]


Segmenter: TypeAlias = Callable[[Pixels], list[FoundObject]]


def cut_out(pixels: Pixels, mask: Pixels) -> tuple[Pixels, Pixels]:
    """The picture and the mask, both cropped to the object's box."""
    x, y, width, height = cv2.boundingRect(mask)
    box = np.s_[y : y + height, x : x + width]
    return np.ascontiguousarray(pixels[box]), np.ascontiguousarray(mask[box])
