"""Decode a JPEG at the smallest scale that still gives working size."""

from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image, JpegImagePlugin

from litfass.errors import ImageError
from litfass.images.jpeg.markers import (
    END_OF_IMAGE,
    FIRST_ARITHMETIC,
    LOSSLESS_HUFFMAN,
    START_OF_SCAN,
    Frame,
    read_frame,
    walk_segments,
)
from litfass.images.limits import Cost, Limits
from litfass.images.pillow_decoder import decode_whole, to_raster
from litfass.images.raster import Raster, reduction

if TYPE_CHECKING:
    from litfass.images.vips_pipeline import Stream

_MOST_COEFFICIENT_BYTES = 512 * 2**20


def decode_jpeg(file: BinaryIO, limits: Limits) -> Raster:
    frame = read_frame(file)
    limits.check_pixels(frame.width, frame.height)
    if frame.bits != 8:
        raise ImageError(f"the JPEG file has {frame.bits} bits a sample, which is unsupported")
    if frame.marker == LOSSLESS_HUFFMAN:  # It has no blocks, so libjpeg can't scale it.
        return decode_whole(_open(file), limits, buffer_bytes=int(2 * frame.samples))
    cost = _cost(file, frame, limits.file_bytes)
    if cost.memory > _MOST_COEFFICIENT_BYTES or not limits.allows(cost):
        from litfass.images.jpeg.block_means import decode_block_means

        if raster := decode_block_means(file, frame, limits):
            return raster
    with limits.admit(frame.width, frame.height, cost):
        # Pillow refuses a file without an end marker, and one over a limit that is the host program's to set.
        with suppress(OSError, Image.DecompressionBombError):
            return _decode_with_pillow(file)
        return _decode_with_vips(file, frame)


def stream_jpeg(file: BinaryIO) -> "Stream | None":
    """For a file that `decode_jpeg` has accepted, so a missing end marker is let pass."""
    import pyvips

    from litfass.images import vips_decoder

    if read_frame(file).marker == LOSSLESS_HUFFMAN:
        return None
    source = vips_decoder.open_source(file)
    return vips_decoder.to_stream(pyvips.Image.jpegload_source(source, access="sequential"), source)


def _cost(file: BinaryIO, frame: Frame, coded_bytes: int) -> Cost:
    """libjpeg streams a single scan. With several it holds every coefficient, and passes over them in each."""
    nanoseconds = coded_bytes * (100 if frame.marker >= FIRST_ARITHMETIC else 10)
    if frame.has_one_scan:
        return Cost(0, nanoseconds + frame.samples)
    scans = sum(segment.marker == START_OF_SCAN for segment in walk_segments(file))
    return Cost(2 * frame.samples, nanoseconds + scans * frame.samples)


def _open(file: BinaryIO) -> JpegImagePlugin.JpegImageFile:
    file.seek(0)
    return JpegImagePlugin.JpegImageFile(file)


def _decode_with_pillow(file: BinaryIO) -> Raster:
    image = _open(file)
    width, height = image.size
    factor = reduction(width, height)
    image.draft(None, (max(1, width // factor), max(1, height // factor)))
    image.decodermaxblock = 2**20  # Fewer, larger reads are quicker.
    return to_raster(image, (width, height))


def _decode_with_vips(file: BinaryIO, frame: Frame) -> Raster:
    import pyvips

    from litfass.images import vips_decoder
    from litfass.images.patched_file import file_size, patched

    fail_on = "truncated"
    if not any(segment.marker == END_OF_IMAGE for segment in walk_segments(file)):
        # Given its end marker, libjpeg warns only if pixels are missing too.
        file = patched(file, {file_size(file): bytes([0xFF, END_OF_IMAGE])})
        fail_on = "warning"
    source = vips_decoder.open_source(file)
    factor = min(8, reduction(frame.width, frame.height), frame.width, frame.height)
    shrink = 1 << (factor.bit_length() - 1)
    header = pyvips.Image.jpegload_source(source)
    image = pyvips.Image.jpegload_source(source, shrink=shrink, access="sequential", fail_on=fail_on)
    return vips_decoder.to_raster(image, header)
