"""A found object, and what can be made of its mask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from litfass.images import Pixels

_OUTLINE_POINTS = 40


@dataclass(frozen=True, eq=False)
class FoundObject:
    """One object in a picture. `score` is the segmenter's confidence, from 0 to 1."""

    label: str
    score: float
    mask: Pixels  # As large as the picture, and non-zero on the object.

    def outline(self) -> list[tuple[float, float]]:
        """Return the largest piece's simplified contour, in shares of the picture's width and height."""
        contours, _ = cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        points = max(contours, key=cv2.contourArea)
        tolerance = 1.0
        while len(points) > _OUTLINE_POINTS:
            points = cv2.approxPolyDP(points, tolerance, closed=True)
            tolerance *= 1.3
        corners: Sequence[Sequence[float]] = points[:, 0].tolist()
        if len(corners) < 3:
            x, y, width, height = cv2.boundingRect(self.mask)
            corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
        rows, columns = self.mask.shape
        return [(round(x / columns, 3), round(y / rows, 3)) for x, y in corners]


# Takes an RGB picture, height × width × 3.
Segmenter: TypeAlias = Callable[[Pixels], list[FoundObject]]


def cut_out(pixels: Pixels, mask: Pixels) -> tuple[Pixels, Pixels]:
    """Crop the picture and the mask to the object's box."""
    x, y, width, height = cv2.boundingRect(mask)
    box = np.s_[y : y + height, x : x + width]
    return np.ascontiguousarray(pixels[box]), np.ascontiguousarray(mask[box])
