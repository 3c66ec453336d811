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


def write_crop(crop: Crop | None) -> str:
    """Write `x,y,width,height`, or nothing for the whole scan."""
    return ",".join(f"{share:g}" for share in crop or ())


def read_crop(text: str) -> Crop | None:
    return Crop(*map(float, text.split(","))) if text else None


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
