"""GIF, BMP and small WebP, and the way from any Pillow image to a raster.

Plugins are named directly, so no other one sees a file.
"""

import struct
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image

from litfass.images.colour import to_eight_bits
from litfass.images.limits import Cost, Limits
from litfass.images.picture import SMALLEST_WORKING_SIDE, Pixels
from litfass.images.raster import Raster, reduction

_PIXELS_AT_ONCE = 2**20


def decode_gif(file: BinaryIO, limits: Limits) -> Raster:
    from PIL.GifImagePlugin import GifImageFile

    # Merely opening an animation can allocate its whole background.
    width, height = struct.unpack("<6x2H", file.read(10))
    limits.check(width, height, _whole_cost(width, height, bytes_per_pixel=2))
    file.seek(0)
    return decode_whole(GifImageFile(file), limits)


def decode_bmp(file: BinaryIO, limits: Limits) -> Raster:
    from PIL.BmpImagePlugin import BmpImageFile

    return decode_whole(BmpImageFile(file), limits)


def decode_small_webp(file: BinaryIO, limits: Limits) -> Raster:
    """Opening a WebP allocates its picture, so the caller has to know that it is small."""
    from PIL.WebPImagePlugin import WebPImageFile

    image = WebPImageFile(file)
    return decode_whole(image, limits, buffer_bytes=limits.file_bytes + 12 * image.width * image.height)


def decode_whole(image: Image.Image, limits: Limits, *, buffer_bytes: int = 0) -> Raster:
    """Load an opened image at full size, which takes `buffer_bytes` beside the pixels, and shrink it."""
    bytes_per_pixel = 16 if _is_deep(image) else 2 if image.mode in ("1", "L", "P") else 4
    cost = _whole_cost(image.width, image.height, bytes_per_pixel)
    with limits.admit(image.width, image.height, cost._replace(memory=cost.memory + buffer_bytes)):
        return to_raster(image, image.size, limits.side)


def _whole_cost(width: int, height: int, bytes_per_pixel: int) -> Cost:
    """Each row has an overhead, which matters in a very thin picture."""
    return Cost(height * (bytes_per_pixel * width + 32), height * (25 * width + 100))


def to_raster(image: Image.Image, stored_size: tuple[int, int], side: int = SMALLEST_WORKING_SIDE) -> Raster:
    """Load an image of any mode, and shrink it to a long side near `side`."""
    image.load()
    orientation = _orientation(image)
    icc_profile = image.info.get("icc_profile")
    across, down = image.info.get("dpi") or image.info.get("jfif_density") or (0, 0)
    if _is_deep(image):
        image = Image.fromarray(to_eight_bits(np.asarray(image)))
    factor = reduction(*image.size, side)
    alpha = None
    if image.has_transparency_data:
        premultiplied = _convert_and_shrink(image, factor, "RGBA", "RGBa")
        alpha = premultiplied[..., 3]
        image = Image.fromarray(premultiplied[..., :3] + (255 - alpha[..., None]))
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = Image.fromarray(_convert_and_shrink(image, factor, "RGB"))
    elif factor > 1:
        image = Image.Image.reduce(image, factor)  # The JPEG 2000 plugin hides this method.
    return Raster(image, stored_size, orientation, icc_profile, (float(across), float(down)), alpha)


def _convert_and_shrink(image: Image.Image, factor: int, *modes: str) -> Pixels:
    """Convert through each of `modes` and shrink, a band of rows at a time to avoid full-size copies."""
    rows = factor * max(1, _PIXELS_AT_ONCE // (factor * image.width))
    bands = []
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        for mode in modes:
            band = band.convert(mode)
        bands.append(np.asarray(band.reduce(factor)))
    return np.concatenate(bands)


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError, OSError):
        return 1  # Damaged EXIF data is common, and no reason to refuse the pixels.
