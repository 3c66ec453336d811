"""The formats that Pillow reads best. Plugins are named directly, so no other one sees a file."""

import math
from typing import BinaryIO

import numpy as np
from PIL import (
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    ImageFile,
    JpegImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from litfass.images.raster import Raster, check_size, memory_gate, reduction, to_eight_bits


def decode_jpeg(file: BinaryIO, max_pixels: int) -> Raster:
    image = JpegImagePlugin.JpegImageFile(file)
    width, height = image.size
    check_size(width, height, max_pixels)
    factor = reduction(width, height)
    image.draft(None, (max(1, width // factor), max(1, height // factor)))
    # libjpeg streams a baseline file, but holds every coefficient of a progressive one.
    with memory_gate(6 * width * height if image.info.get("progressive") else 0):
        return to_raster(image, (width, height))


def decode_heif(file: BinaryIO, max_pixels: int) -> Raster:
    from pillow_heif.as_plugin import HeifImageFile

    return _decode_whole(HeifImageFile(file), max_pixels)


def decode_webp(file: BinaryIO, max_pixels: int) -> Raster:
    return _decode_whole(WebPImagePlugin.WebPImageFile(file), max_pixels)


def decode_gif(file: BinaryIO, max_pixels: int) -> Raster:
    return _decode_whole(GifImagePlugin.GifImageFile(file), max_pixels)


def decode_bmp(file: BinaryIO, max_pixels: int) -> Raster:
    return _decode_whole(BmpImagePlugin.BmpImageFile(file), max_pixels)


def decode_tiff(file: BinaryIO, max_pixels: int) -> Raster:
    return _decode_whole(TiffImagePlugin.TiffImageFile(file), max_pixels)


def _decode_whole(image: ImageFile.ImageFile, max_pixels: int) -> Raster:
    check_size(image.width, image.height, max_pixels)
    with memory_gate(8 * image.width * image.height):
        image.load()
        return to_raster(image, image.size)


def to_raster(image: Image.Image, stored_size: tuple[int, int]) -> Raster:
    image.load()
    orientation, icc_profile = _orientation(image), image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(to_eight_bits(np.asarray(image)))
    elif image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    elif image.mode not in ("L", "RGB", "CMYK", "LAB"):
        image = image.convert("RGB")
    factor = reduction(*image.size)
    if factor > 1:
        size = (math.ceil(image.width / factor), math.ceil(image.height / factor))
        # `reduce` would average Lab's signed channels as if they had no sign.
        image = (
            image.resize(size, Image.Resampling.BOX)
            if image.mode == "LAB"
            else Image.Image.reduce(image, factor)
        )
    return Raster(image, stored_size, orientation, icc_profile)


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError, OSError):
        return 1  # Damaged EXIF data is common, and no reason to refuse the pixels.
