"""A file's picture at full size, in the colours of its working copy, as a libvips pipeline.

JPEG, PNG and most TIFF files stream. The others are decoded whole, so the caller has to bound its memory.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyvips

from litfass.errors import ImageError
from litfass.images import sidecar, vips_decoder
from litfass.images.colour import DARK_BACKDROP, applies_profile, find_white, to_srgb, vanishes_on_white
from litfass.images.jpeg.decoder import stream_jpeg
from litfass.images.limits import Limits
from litfass.images.picture import WORKING_SIDE, Size
from litfass.images.raster import Raster
from litfass.images.reading import TIFF, Format, decode, opened
from litfass.images.tiff.decoder import decode_page, stream_page
from litfass.images.tiff.pages import find_pages
from litfass.images.vips_pipeline import Stream, shrink

_STREAMERS = {"JPEG": stream_jpeg, "PNG": vips_decoder.stream_png}
_INTERPRETATIONS = {"L": "b-w", "RGB": "srgb", "CMYK": "cmyk"}
_MOST_PIXELS_DECODED_WHOLE = 160_000_000


class FullSize(NamedTuple):
    """Grey or sRGB pixels of 8 bits, as they are stored, and the EXIF orientation that turns them upright."""

    image: pyvips.Image
    orientation: int


@contextmanager
def open_full_size(path: Path, page: int, wanted: Size) -> Iterator[FullSize]:
    """Open a page, counted from 1. Raises `ImageError`, also for what goes wrong within the block.

    The picture has at least the `wanted` long side, unless it is decoded whole and memory is too short for that.
    """
    with opened(path) as (file, file_format):
        open_stream = partial(_open_stream, file, file_format, page)
        orientation: int | None
        if stream := open_stream():
            image = _in_srgb(stream, open_stream)
            orientation = stream.orientation
        else:
            image, orientation = _decode_largest(partial(_decode, file, file_format, page), wanted)
        yield FullSize(image, sidecar.overruled(orientation, path) or 1)


def _open_stream(file: BinaryIO, file_format: Format, page: int) -> Stream | None:
    if file_format is TIFF:
        return stream_page(find_pages(file)[page - 1])
    streamer = _STREAMERS.get(file_format.name)
    return streamer(file) if streamer else None


def _decode(file: BinaryIO, file_format: Format, page: int, side: int) -> Raster:
    file.seek(0)
    if file_format is TIFF:
        return decode_page(find_pages(file)[page - 1], Limits(side=side))
    return decode(file, file_format, Limits(side=side))


def _decode_largest(decode_at: Callable[[int], Raster], wanted: Size) -> tuple[pyvips.Image, int | None]:
    """Halve the size until it fits into memory. The pixels come with their orientation."""
    excess = math.prod(wanted) / _MOST_PIXELS_DECODED_WHOLE
    side = max(wanted) >> max(0, math.ceil(math.log(excess, 4)))
    while side > WORKING_SIDE:
        # Each codec reports a lack of memory in its own way, some as damage.
        with suppress(Exception):
            return _wrapped(decode_at(side))
        side //= 2
    return _wrapped(decode_at(side))


def _wrapped(raster: Raster) -> tuple[pyvips.Image, int | None]:
    image = vips_decoder.from_samples(np.asarray(raster.in_srgb()))
    return image.copy(interpretation="srgb"), raster.orientation


def _in_srgb(stream: Stream, open_again: Callable[[], Stream | None]) -> pyvips.Image:
    """What `Raster.in_srgb` does, for a pipeline. What depends on the whole picture takes a first pass."""
    on_white = stream.on_white
    image, channels = on_white
    is_deep = image.format != "uchar"
    colours = image[:channels] if on_white.has_alpha else image
    if not (is_deep or on_white.has_alpha):
        return _convert(colours, on_white.mode, stream.icc_profile)
    first_pass = open_again()
    if first_pass is None:
        raise ImageError("the file has changed while it was read")
    small = shrink(first_pass.on_white)
    if is_deep:
        white = find_white(small.colours, stream.declared_white)
        colours = colours.linear(255 / white, 0.5, uchar=True)
    colours = _convert(colours, on_white.mode, stream.icc_profile)
    small_colours = to_srgb(small.to_image(stream.declared_white), stream.icc_profile)
    if small.alpha is not None and vanishes_on_white(small_colours, small.alpha):
        backdrop_share = 1 - image[channels] / on_white.opaque
        colours = (colours - backdrop_share * (255 - DARK_BACKDROP) + 0.5).cast("uchar")
    return colours


def _convert(colours: pyvips.Image, mode: str, icc_profile: bytes | None) -> pyvips.Image:
    """Both libvips and Pillow convert with Little CMS, and Pillow's intent is the perceptual one."""
    colours = colours.copy(interpretation=_INTERPRETATIONS[mode])
    if applies_profile(mode, icc_profile):
        colours.set_type(pyvips.GValue.blob_type, "icc-profile-data", icc_profile)
        return colours.icc_transform("srgb", embedded=True, intent="perceptual")
    if mode == "CMYK":
        colours.remove("icc-profile-data")
        return colours.icc_transform("srgb", input_profile="cmyk", intent="perceptual")
    return colours
