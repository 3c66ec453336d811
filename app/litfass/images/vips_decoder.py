"""TIFF, PNG and AVIF through libvips, which streams: memory stays flat however large the scan is."""

import io
import logging
import os
from typing import Any, BinaryIO

import pyvips
from PIL import Image

from litfass.images.raster import Raster, check_size, memory_gate, reduction, to_eight_bits

# Each file is read once, so the cache would only hold on to memory and file descriptors.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)


def decode_png(file: BinaryIO, max_pixels: int) -> Raster:
    image = pyvips.Image.pngload_source(open_source(file), access="sequential", fail_on="truncated")
    check_size(image.width, image.height, max_pixels)
    with memory_gate(8 * image.width * image.height if _field(image, "interlaced") else 0):
        return _to_raster(image, image, has_alpha=True)


def decode_avif(file: BinaryIO, max_pixels: int) -> Raster:
    image = pyvips.Image.heifload_source(open_source(file), access="sequential", fail_on="error")
    check_size(image.width, image.height, max_pixels)
    with memory_gate(8 * image.width * image.height):
        return _to_raster(image, image, has_alpha=True)


def open_source(file: BinaryIO) -> Any:
    if isinstance(file, io.BytesIO):
        return pyvips.Source.new_from_memory(file.getvalue())
    if hasattr(file, "name"):
        # By name, because libvips would move the position of a shared descriptor.
        return pyvips.Source.new_from_file(os.fsencode(file.name))
    source = pyvips.SourceCustom()
    source.on_read(file.read)
    source.on_seek(file.seek)
    return source


def _field(image: Any, name: str) -> Any:
    return image.get(name) if image.get_typeof(name) else None


def _to_raster(image: Any, full: Any, has_alpha: bool) -> Raster:
    icc_profile = _field(full, "icc-profile-data")
    if image.interpretation in ("lab", "labq", "labs"):
        image, icc_profile = image.colourspace("srgb"), None
    is_cmyk = image.interpretation == "cmyk"
    colours = 4 if is_cmyk else 3 if image.bands >= 3 else 1
    if image.bands > colours and has_alpha:
        opaque = {"uchar": 255, "ushort": 65535}.get(image.format, 1)
        image = image[: colours + 1].flatten(background=0 if is_cmyk else opaque, max_alpha=opaque)
    elif image.bands > colours:
        image = image[:colours]
    factor = reduction(image.width, image.height)
    if factor > 1:
        image = image.shrink(min(factor, image.width), min(factor, image.height))
    samples = to_eight_bits(image.numpy())
    mode = {1: "L", 3: "RGB", 4: "CMYK"}[colours]
    small = Image.frombytes(mode, (image.width, image.height), samples.tobytes())
    return Raster(small, (full.width, full.height), _field(full, "orientation") or 1, icc_profile)
