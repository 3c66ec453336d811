"""PNG, WebP, AVIF and HEIC, and the way from any libvips image to a raster.

libvips streams where the format allows it, so memory stays flat however large the scan is.
"""

import io
import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pyvips
from PIL import Image

from litfass.errors import ImageError
from litfass.images import pillow_decoder
from litfass.images.colour import Samples
from litfass.images.limits import Cost, Limits
from litfass.images.patched_file import file_size
from litfass.images.picture import SMALLEST_WORKING_SIDE
from litfass.images.raster import Raster, reduction
from litfass.images.vips_pipeline import Stream, lay_on_white, shrink

_SAMPLE_BYTES = {"uchar": 1, "char": 1, "ushort": 2, "short": 2, "double": 8}
# About how many full rows a pipeline holds.
_ROWS_IN_FLIGHT = 700
# Up to this size Pillow is quicker, though it takes 16 bytes a pixel.
_SMALL_WEBP_PIXELS = 4_000_000
# The boxes with which an AVIF or HEIC file has its picture rotated or mirrored.
_HEIF_TURN = rb"\x00\x00\x00\x09(irot[^\x00]|imir)"
_MAX_HEIF_META_BYTES = 2**22


def decode_png(file: BinaryIO, limits: Limits) -> Raster:
    image = _load_png(open_source(file))
    is_interlaced = bool(field(image, "interlaced"))
    cost = streaming_cost(image, held_bytes=is_interlaced * decoded_bytes(image), slowness=3 + is_interlaced)
    with limits.admit(image.width, image.height, cost):
        return to_raster(image, image, limits.side)


def stream_png(file: BinaryIO) -> Stream:
    source = open_source(file)
    return to_stream(_load_png(source), source)


def _load_png(source: pyvips.Source) -> pyvips.Image:
    return pyvips.Image.pngload_source(source, access="sequential", fail_on="truncated")


def decode_webp(file: BinaryIO, limits: Limits) -> Raster:
    source = open_source(file)
    image = pyvips.Image.webpload_source(source, access="sequential", fail_on="error")
    pixels = image.width * image.height
    if pixels <= _SMALL_WEBP_PIXELS:
        file.seek(0)
        return pillow_decoder.decode_small_webp(file, limits)
    # Only a lossy picture without transparency is decoded a few rows at a time.
    streams = not image.hasalpha() and not _is_lossless_webp(file)
    cost = Cost(file_size(file) + (0 if streams else 5 * pixels), (15 if streams else 25) * pixels)
    with limits.admit(image.width, image.height, cost):
        scale = 1 / min(reduction(image.width, image.height, limits.side), image.width, image.height)
        small = pyvips.Image.webpload_source(source, access="sequential", fail_on="error", scale=scale)
        return to_raster(small, image, limits.side)


def decode_avif(file: BinaryIO, limits: Limits) -> Raster:
    image = pyvips.Image.heifload_source(open_source(file), access="sequential", fail_on="error")
    # The codec's frame buffers, libheif's copy of the planes, and the RGB picture.
    cost = Cost(5 * decoded_bytes(image), 15 * decoded_bytes(image))
    with limits.admit(image.width, image.height, cost):
        return replace(to_raster(image, image, limits.side), orientation=_heif_orientation(file))


def decode_heic(file: BinaryIO, limits: Limits) -> Raster:
    import pillow_heif  # The libvips wheel has no HEVC codec.

    heif = pillow_heif.open_heif(file)
    width, height = heif.size
    with limits.admit(width, height, _heic_cost(width * height, heif.has_alpha, heif.info)):
        samples = np.asarray(heif)
        height, width = samples.shape[:2]
        image = from_samples(samples)
        if heif.premultiplied_alpha:
            image = image.unpremultiply().cast(image.format)
        shrunk = shrink(lay_on_white(image), limits.side)
    icc_profile = heif.info.get("icc_profile")
    return Raster(
        shrunk.to_image(65535), (width, height), _heif_orientation(file), icc_profile, alpha=shrunk.alpha
    )


def open_source(file: BinaryIO) -> pyvips.Source:
    if isinstance(file, io.BytesIO):
        return pyvips.Source.new_from_memory(file.getvalue())
    if hasattr(file, "name"):
        # By name, because libvips would move the position of a shared descriptor.
        return pyvips.Source.new_from_file(os.fsencode(file.name))
    file.seek(0)
    source = pyvips.SourceCustom()
    source.signal_connect("read", _as_callback(file.readinto))  # type: ignore[attr-defined]
    source.signal_connect("seek", _as_callback(file.seek))
    return source


def from_samples(samples: Samples) -> pyvips.Image:
    """Wrap an array (height × width, or × channels) without copying it."""
    return pyvips.Image.new_from_array(samples.reshape(*samples.shape[:2], -1))


def field(image: pyvips.Image, name: str) -> Any:
    """A field of an image's metadata, or None."""
    return image.get(name) if image.get_typeof(name) else None


def decoded_bytes(image: pyvips.Image) -> int:
    return int(image.width * image.height * image.bands * _SAMPLE_BYTES.get(image.format, 4))


def streaming_cost(image: pyvips.Image, *, held_bytes: int = 0, slowness: float) -> Cost:
    """The cost of `shrink`, with a codec that holds `held_bytes` and takes `slowness` nanoseconds a byte."""
    size = decoded_bytes(image)
    has_alpha = image.bands in (2, 4)
    # A very thin picture is padded to whole tiles, and each row has its overhead.
    rows = min(max(image.height, 200), _ROWS_IN_FLIGHT) * (2 if has_alpha else 1)
    nanoseconds = size * (slowness + 2 * has_alpha) + 1000 * image.height
    return Cost(held_bytes + rows * size / image.height, nanoseconds)


def to_raster(image: pyvips.Image, header: pyvips.Image, side: int = SMALLEST_WORKING_SIDE) -> Raster:
    """Decode and shrink `image`, which may be a reduced version of `header`."""
    shrunk = shrink(lay_on_white(image), side)
    return replace(with_metadata(shrunk.to_image(_declared_white(header)), header), alpha=shrunk.alpha)


def to_stream(image: pyvips.Image, source: pyvips.Source) -> Stream:
    """A stream of `image`, with its own orientation and profile."""
    orientation = field(image, "orientation") or 1
    return Stream(
        lay_on_white(image), source, orientation, field(image, "icc-profile-data"), _declared_white(image)
    )


def _declared_white(header: pyvips.Image) -> int | None:
    return 65535 if field(header, "icc-profile-data") else None  # A profile spans the whole range.


def with_metadata(image: Image.Image, header: pyvips.Image) -> Raster:
    """A raster of `image`, with the size, orientation, profile and resolution of `header`."""
    return Raster(
        image,
        stored_size=(header.width, header.height),
        orientation=field(header, "orientation") or 1,
        icc_profile=field(header, "icc-profile-data"),
        resolution=(header.xres, header.yres),
    )


def _as_callback(method: Callable[..., int]) -> Callable[..., int]:
    """An exception can't pass through libvips, which takes -1 for a failure."""

    def callback(*arguments: object) -> int:
        try:
            return method(*arguments)
        except (OSError, ValueError, OverflowError, ImageError):
            return -1

    return callback


def _is_lossless_webp(file: BinaryIO) -> bool:
    """Whether the RIFF chunk that holds the pixels is anything but plain lossy data."""
    position = 12
    while True:
        file.seek(position)
        header = file.read(8)
        if len(header) < 8 or header[:4] in (b"VP8 ", b"VP8L", b"ANMF"):
            return header[:4] != b"VP8 "
        length = int.from_bytes(header[4:], "little")
        position += 8 + length + length % 2


def _heif_orientation(file: BinaryIO) -> int | None:
    """1 if the picture is decoded as it is stored, so that a sidecar can turn it. Otherwise None."""
    position = 0
    while True:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:  # The real length follows, in 64 bits.
            length = int.from_bytes(header[8:])
        if length < 8 or position + length > file_size(file):
            return None
        if header[4:8] == b"meta":
            is_turned = length > _MAX_HEIF_META_BYTES or re.search(_HEIF_TURN, file.read(max(0, length - 16)))
            return None if is_turned else 1
        position += length


def _heic_cost(pixels: int, has_alpha: bool, info: dict[str, Any]) -> Cost:
    """libheif holds the YCbCr planes beside the RGB picture. The codec's own memory is that of a tile."""
    planes = {420: 1.5, 422: 2}.get(info.get("chroma", 444), 3) + has_alpha
    if info.get("bit_depth", 8) > 8:
        planes *= 3  # At 16 bits, and again at 8.
    tiling = info.get("tiling")
    tile_pixels = tiling["tile_width"] * tiling["tile_height"] if tiling else pixels
    return Cost((planes + 3 + has_alpha) * pixels + planes * tile_pixels, 30 * pixels)
