"""The part of an image that a canvas shows, and how it is turned."""

import math
import re
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from litfass.errors import ImageError
from litfass.images import Box, Picture, Size, fit
from litfass.images.picture import WORKING_SIDE

_NUMBER = r"\d{1,10}(?:\.\d+)?"
REGION = rf"full|square|(?:pct:)?{_NUMBER}(?:,{_NUMBER}){{3}}"
ROTATION = rf"!?-?{_NUMBER}"


@dataclass(frozen=True)
class Framing:
    """As in the Image API: first the region, then the mirroring, then the clockwise rotation."""

    region: str = "full"
    mirrored: bool = False
    degrees: float = 0

    @classmethod
    def parse(cls, region: str, rotation: str) -> "Framing":
        """Read the Image API's notation. Raises `ValueError`."""
        region = region.replace(" ", "")
        if not (re.fullmatch(REGION, region) and re.fullmatch(ROTATION, rotation)):
            raise ValueError(region, rotation)
        return cls(region, rotation.startswith("!"), float(rotation.lstrip("!")) % 360)

    def box(self, full: Size) -> Box:
        """The region in the full image's pixels, cut off at its edges."""
        if self.region == "full":
            return Box(0, 0, *full)
        if self.region == "square":
            side = min(full)
            return Box((full.width - side) // 2, (full.height - side) // 2, side, side)
        numbers = [float(number) for number in self.region.removeprefix("pct:").split(",")]
        if self.region.startswith("pct:"):
            numbers = [number * side / 100 for number, side in zip(numbers, (*full, *full), strict=True)]
        x, y, width, height = map(round, numbers)
        box = Box(x, y, min(width, full.width - x), min(height, full.height - y))
        if box.width < 1 or box.height < 1:
            raise ImageError("the canvas shows a region that lies outside its image")
        return box


@dataclass(frozen=True)
class Adjustment:
    """Turns a download into what the canvas shows, with the size that this has in the full image."""

    framing: Framing  # What the server has left to do.
    size: Size | None  # Of what was downloaded, before the server scaled it.

    def __call__(self, picture: Picture) -> Picture:
        if self.size and _is_scaled_from(picture, self.size):
            picture = Picture(picture.pixels, *self.size)
        if self.framing.region != "full":
            picture = _cropped(picture, self.framing.box(Size(picture.width, picture.height)))
        if self.framing.mirrored or self.framing.degrees:
            picture = _turned(picture, self.framing)
        return picture


def _is_scaled_from(picture: Picture, size: Size) -> bool:
    """Whether the proportions agree, to 1% or to the rounding of a narrow side."""
    tolerance = max(0.01, 1 / min(picture.width, picture.height))
    stretch = size.width * picture.height / (size.height * picture.width)
    return size.width >= picture.width and abs(stretch - 1) <= tolerance


def _cropped(picture: Picture, box: Box) -> Picture:
    rows, columns = picture.pixels.shape[:2]
    top = box.y * rows // picture.height
    left = box.x * columns // picture.width
    bottom = math.ceil((box.y + box.height) * rows / picture.height)
    right = math.ceil((box.x + box.width) * columns / picture.width)
    return Picture(picture.pixels[top:bottom, left:right].copy(), box.width, box.height)


def _turned(picture: Picture, framing: Framing) -> Picture:
    image = Image.fromarray(picture.pixels)
    if framing.mirrored:
        image = ImageOps.mirror(image)
    image = image.rotate(-framing.degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    sine = abs(math.sin(math.radians(framing.degrees)))
    cosine = abs(math.cos(math.radians(framing.degrees)))
    width = round(picture.width * cosine + picture.height * sine)
    height = round(picture.width * sine + picture.height * cosine)
    return Picture(fit(np.array(image), WORKING_SIDE), width, height)
