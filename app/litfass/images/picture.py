"""The decoded picture, and the resampling that every consumer of it shares."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import cv2
from numpy.typing import NDArray

# Height × width (× 3), uint8. OpenCV's stubs lose the element type, so it is not pinned here.
Pixels: TypeAlias = NDArray[Any]

# A large file is decoded at whichever power-of-two reduction lands between these long sides.
WORKING_SIDE = 1024
SMALLEST_WORKING_SIDE = 768


class Size(NamedTuple):
    width: int
    height: int

    def fitted(self, side: int, *, enlarge: bool = False) -> "Size":
        """The size at which the long side is `side`. A smaller one stays as it is unless `enlarge`."""
        scale = side / max(self)
        if scale >= 1 and not enlarge:
            return self
        return Size(max(1, round(self.width * scale)), max(1, round(self.height * scale)))


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright sRGB pixels of at most `WORKING_SIDE`, with the upright size of the original."""

    pixels: Pixels
    width: int
    height: int


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resample without aliasing, to exactly this size."""
    old_height, old_width = pixels.shape[:2]
    if (old_width, old_height) == (width, height):
        return pixels
    ratio = max(old_width / width, old_height / height)
    # OpenCV's area filter is only quick at a factor of two: interpolate to a multiple, then halve.
    halvings = 0 if ratio <= 1.3 else max(1, math.ceil(math.log2(ratio / 1.75)))
    pixels = cv2.resize(pixels, (width << halvings, height << halvings), interpolation=cv2.INTER_LINEAR)
    for step in reversed(range(halvings)):
        pixels = cv2.resize(pixels, (width << step, height << step), interpolation=cv2.INTER_AREA)
    return pixels


def fit(pixels: Pixels, side: int, *, enlarge: bool = False) -> Pixels:
    """Scale so that the long side is `side`. A smaller picture stays as it is unless `enlarge`."""
    height, width = pixels.shape[:2]
    return resize(pixels, *Size(width, height).fitted(side, enlarge=enlarge))


def grey(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def encode_jpeg(pixels: Pixels, quality: int = 85) -> bytes:
    _, encoded = cv2.imencode(
        ".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return encoded.tobytes()
