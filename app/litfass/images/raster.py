"""What a decoder hands over, and the one way in which it becomes an upright sRGB picture."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from litfass.images.colour import show_white_artwork, to_srgb
from litfass.images.picture import SMALLEST_WORKING_SIDE, WORKING_SIDE, Picture, Pixels, fit, resize

_EXIF_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)  # The orientations that swap width and height.
# Less is a scanner's calibration, as in a fine fax's 204 × 196 dpi. More is a broken tag.
_LEAST_PIXEL_ASPECT = 1.1
_MOST_PIXEL_ASPECT = 4.5


@dataclass(frozen=True)
class Raster:
    """A picture near working size, as it was stored.

    Attributes:
        image: Opaque and 8 bits deep, in the mode L, RGB, CMYK or LAB.
        stored_size: The width and height of the original.
        orientation: An EXIF orientation, or None if the codec has turned the picture upright itself.
        resolution: Pixels per unit of length, across and down. Zero where the file doesn't say.
        alpha: The opacity (height × width) with which `image` was laid on white.
    """

    image: Image.Image
    stored_size: tuple[int, int]
    orientation: int | None = 1
    icc_profile: bytes | None = None
    resolution: tuple[float, float] = (0, 0)
    alpha: Pixels | None = None

    def in_srgb(self) -> Image.Image:
        """The colours that a person would see, still in the stored orientation."""
        image = to_srgb(self.image, self.icc_profile)
        return image if self.alpha is None else show_white_artwork(image, self.alpha)

    def to_picture(self) -> Picture:
        image = self.in_srgb()
        width, height = _with_square_pixels(self.stored_size, self.resolution)
        is_stretched = (width, height) != self.stored_size
        if self.orientation in _EXIF_TRANSPOSITIONS:
            image = image.transpose(_EXIF_TRANSPOSITIONS[self.orientation])
        if self.orientation in SIDEWAYS:
            width, height = height, width
        pixels = np.asarray(image)
        if is_stretched:
            scale = min(1, WORKING_SIDE / max(width, height))
            pixels = resize(pixels, max(1, round(width * scale)), max(1, round(height * scale)))
        return Picture(fit(pixels, WORKING_SIDE), width, height)


def reduction(width: int, height: int, side: int = SMALLEST_WORKING_SIDE) -> int:
    """The largest whole factor by which a picture can shrink and still have a long side of `side`."""
    return max(1, max(width, height) // side)


def _with_square_pixels(size: tuple[int, int], resolution: tuple[float, float]) -> tuple[int, int]:
    """The size after stretching the direction that was scanned more coarsely, as a fax's height is."""
    finest = max(resolution)
    coarsest = min(resolution)
    if not (coarsest > 0 and _LEAST_PIXEL_ASPECT <= finest / coarsest <= _MOST_PIXEL_ASPECT):
        return size
    return round(size[0] * finest / resolution[0]), round(size[1] * finest / resolution[1])
