"""TIFF, PNG and AVIF through libvips, which streams: memory stays flat however large the scan is."""

import io
import logging
from typing import Any, BinaryIO

import pyvips
from PIL import Image, TiffImagePlugin

from litfass.images import pillow_decoder
from litfass.images.picture import SMALLEST_WORKING_SIDE
from litfass.images.raster import Raster, check_size, memory_gate, reduction, to_eight_bits

# Each file is read once, so the cache would only hold on to memory and file descriptors.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)

_OLD_JPEG, _SEPARATE_PLANES, _LAB = 6, 2, 8
_UNSPECIFIED_EXTRA_SAMPLE = 0
_MAX_PYRAMID_LEVELS = 16


def decode_png(file: BinaryIO, max_pixels: int) -> Raster:
    image = pyvips.Image.pngload_source(_source(file), access="sequential", fail_on="truncated")
    check_size(image.width, image.height, max_pixels)
    with memory_gate(8 * image.width * image.height if _field(image, "interlaced") else 0):
        return _to_raster(image, image, has_alpha=True)


def decode_avif(file: BinaryIO, max_pixels: int) -> Raster:
    image = pyvips.Image.heifload_source(_source(file), access="sequential", fail_on="error")
    check_size(image.width, image.height, max_pixels)
    with memory_gate(8 * image.width * image.height):
        return _to_raster(image, image, has_alpha=True)


def decode_tiff(file: BinaryIO, max_pixels: int) -> Raster:
    tags = _first_directory(file)
    file.seek(0)
    if _needs_pillow(tags):
        return pillow_decoder.decode_tiff(file, max_pixels)
    source = _source(file)
    full = _open_tiff(source)
    check_size(full.width, full.height, max_pixels)
    # Photoshop's saved selections and a scanner's infrared channel are extra samples, not transparency.
    has_alpha = tuple(tags.get(TiffImagePlugin.EXTRASAMPLES, ()))[:1] != (_UNSPECIFIED_EXTRA_SAMPLE,)
    chunks = tags.get(TiffImagePlugin.STRIPBYTECOUNTS) or tags.get(TiffImagePlugin.TILEBYTECOUNTS) or (0,)
    with memory_gate(max(chunks)):
        return _to_raster(_smallest_sufficient_level(source, full), full, has_alpha)


def _source(file: BinaryIO) -> Any:
    if isinstance(file, io.BytesIO):
        return pyvips.Source.new_from_memory(file.getvalue())
    return pyvips.Source.new_from_descriptor(file.fileno())


def _open_tiff(source: Any, **level: int) -> Any:
    return pyvips.Image.tiffload_source(source, access="sequential", fail_on="error", unlimited=True, **level)


def _field(image: Any, name: str) -> Any:
    return image.get(name) if image.get_typeof(name) else None


def _first_directory(file: BinaryIO) -> TiffImagePlugin.ImageFileDirectory_v2:
    header = file.read(16)
    byte_order, is_big = header[:2], b"+" in header[2:4]
    tags = TiffImagePlugin.ImageFileDirectory_v2(
        b"II+\x00" + header[4:] if is_big else header[:8], byte_order
    )
    file.seek(tags.next)
    tags.load(file)
    return tags


def _needs_pillow(tags: TiffImagePlugin.ImageFileDirectory_v2) -> bool:
    """The rare layouts that the libvips wheel refuses or, worse, decodes as black."""
    planar = tags.get(TiffImagePlugin.PLANAR_CONFIGURATION) == _SEPARATE_PLANES
    bits = tags.get(TiffImagePlugin.BITSPERSAMPLE, ())
    return bool(
        tags.get(TiffImagePlugin.COMPRESSION) == _OLD_JPEG
        or 12 in bits
        or (planar and TiffImagePlugin.TILEWIDTH in tags)
        or (8 in bits and tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == _LAB)
    )


def _smallest_sufficient_level(source: Any, full: Any) -> Any:
    """A pyramid's levels halve exactly. Any other later page is another picture, and is ignored."""
    subdirectories = _field(full, "n-subifds")
    if subdirectories:
        levels = [{"subifd": number} for number in range(min(subdirectories, _MAX_PYRAMID_LEVELS))]
    else:
        levels = [{"page": number} for number in range(1, min(full.get("n-pages"), _MAX_PYRAMID_LEVELS))]
    best = full
    for options in levels:
        if max(best.width, best.height) < 2 * SMALLEST_WORKING_SIDE:
            break
        level = _open_tiff(source, **options)
        if abs(2 * level.width - best.width) > 1 or abs(2 * level.height - best.height) > 1:
            break
        best = level
    return best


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
