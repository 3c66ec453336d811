"""What a decoder hands over, and the one way in which it becomes an upright sRGB picture."""

import io
import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from litfass.errors import ImageTooLargeError
from litfass.images.picture import SMALLEST_WORKING_SIDE, WORKING_SIDE, Picture, fit

_EXIF_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_HUNGRY_DECODE_BYTES = 256 * 2**20
_hungry_decode = threading.Lock()


@dataclass(frozen=True)
class Raster:
    """An opaque 8-bit image (L, RGB, CMYK or LAB) near working size, as it was stored."""

    image: Image.Image
    stored_size: tuple[int, int]
    orientation: int = 1
    icc_profile: bytes | None = None

    def to_picture(self) -> Picture:
        image, (width, height) = self.image, self.stored_size
        if self.orientation in _EXIF_TRANSPOSITIONS:
            image = image.transpose(_EXIF_TRANSPOSITIONS[self.orientation])
            if self.orientation >= 5:
                width, height = height, width
        transform = _transform_to_srgb(image.mode, self.icc_profile)
        if transform:
            image = transform.apply(image)
        pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        return Picture(fit(pixels, WORKING_SIDE), width, height)


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise ImageTooLargeError(
            f"the picture has {width} × {height} pixels, and the limit is {max_pixels / 1e6:g} megapixels"
        )


def reduction(width: int, height: int) -> int:
    """The largest whole factor by which a picture can shrink and still have working size."""
    return max(1, max(width, height) // SMALLEST_WORKING_SIDE)


def memory_gate(estimated_bytes: int) -> AbstractContextManager[object]:
    """Decodes that cannot stream take turns, so that peak memory doesn't grow with the cores."""
    return _hungry_decode if estimated_bytes > _HUNGRY_DECODE_BYTES else nullcontext()


def to_eight_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale deep samples to 0–255. Scanners store 12 bits in 16 unscaled, so the peak picks the range."""
    if samples.dtype == np.uint8:
        return samples
    values = np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0)
    peak = float(values.max())
    ranges = [255, 1023, 4095, 65535]
    if samples.dtype.kind == "f" and peak < 2:
        white = 1.0
    else:
        white = next((limit for limit in ranges if peak <= limit), peak)
    scaled: NDArray[np.uint8] = (values * (255 / white) + 0.5).clip(0, 255).astype(np.uint8)
    return scaled


@lru_cache(maxsize=16)
def _transform_to_srgb(mode: str, icc_profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
    """None where the pixels are sRGB already, or the profile is unusable (browsers ignore it too)."""
    srgb = ImageCms.createProfile("sRGB")
    if mode == "LAB":
        return ImageCms.ImageCmsTransform(
            ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")),
            ImageCms.ImageCmsProfile(srgb),
            mode,
            "RGB",
        )
    if not icc_profile:
        return None
    try:
        transform = ImageCms.buildTransform(io.BytesIO(icc_profile), srgb, mode, "RGB")
    except (ImageCms.PyCMSError, OSError):
        return None
    if mode == "RGB":
        levels = np.arange(0, 256, 51, dtype=np.uint8)
        probe = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
        if np.abs(np.asarray(transform.apply(Image.fromarray(probe))).astype(int) - probe).max() <= 1:
            return None
    return transform
