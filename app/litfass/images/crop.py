"""The part of a scan that is the sheet."""

from typing import NamedTuple

import numpy as np

from litfass.images.picture import Pixels


class Crop(NamedTuple):
    """A box, in shares of the upright scan's sides."""

    x: float
    y: float
    width: float
    height: float


def cropped(pixels: Pixels, crop: Crop | None) -> Pixels:
    """Cut a box of at least one pixel out. None leaves the picture whole."""
    if crop is None:
        return pixels
    height, width = pixels.shape[:2]
    left = min(round(crop.x * width), width - 1)
    top = min(round(crop.y * height), height - 1)
    right = max(round((crop.x + crop.width) * width), left + 1)
    bottom = max(round((crop.y + crop.height) * height), top + 1)
    return np.ascontiguousarray(pixels[top:bottom, left:right])
