"""Decode one page of a TIFF: with libvips where it is right, else with tifffile, else with Pillow."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pyvips
from PIL import Image, ImageOps

from litfass.errors import ImageError
from litfass.images import vips_decoder
from litfass.images.colour import to_eight_bits
from litfass.images.limits import Cost, Limits
from litfass.images.picture import Pixels
from litfass.images.pillow_decoder import decode_whole
from litfass.images.raster import Raster
from litfass.images.tiff.directories import Directory, Photometric, Tag
from litfass.images.tiff.layout import ExtraSample, Layout, read_layout
from litfass.images.tiff.pages import Page, find_first_page
from litfass.images.vips_pipeline import Stream, lay_on_white, shrink

_UNCOMPRESSED = 1
_OLD_JPEG = 6
_JPEG = 7
_GENERAL_CODECS = {_UNCOMPRESSED, 5, 8, 32773, 32946}  # LZW, Deflate, PackBits and the older Deflate
_IMAGE_CODECS = {2, 3, 4, _JPEG, 32766, 32771, 32809, 34676, 34677, 50001}  # Fax, NeXT, Thunder, LogLuv, WebP
_CODECS_NOT_IN_VIPS = {34925, 50000}  # LZMA and Zstandard
_UNSUPPORTED_CODECS = {
    33003: "JPEG 2000",
    33005: "JPEG 2000",
    34661: "JBIG",
    34712: "JPEG 2000",
    34887: "LERC",
    50002: "JPEG XL",
    52546: "JPEG XL",
}

_LAB = (Photometric.CIE_LAB, Photometric.ICC_LAB)
_MAX_PROFILE_BYTES = 2**24
_MAX_CHANNELS = 64
_NANOSECONDS_PER_CHUNK = 20_000


def decode_tiff(file: BinaryIO, limits: Limits) -> Raster:
    return decode_page(find_first_page(file), limits)


def decode_page(page: Page, limits: Limits) -> Raster:
    full = page.full
    limits.check_pixels(full.width, full.height)
    return replace(
        _decode(page.smallest_sufficient_level(limits.side), limits),
        stored_size=(full.width, full.height),
        orientation=full.integer(Tag.ORIENTATION, 1),
        icc_profile=_profile(full),
        resolution=full.resolution,
    )


def stream_page(page: Page) -> Stream | None:
    """None unless libvips gets the page's colours right by itself."""
    full = page.full
    layout = read_layout(full)
    if not _suits_vips(layout) or layout.photometric in _LAB or _false_photometric(layout) is not None:
        return None
    source = vips_decoder.open_source(full.as_file({}))
    on_white = lay_on_white(_load(source), has_alpha=layout.may_have_alpha)
    return Stream(on_white, source, full.integer(Tag.ORIENTATION, 1), _profile(full), layout.declared_white)


def _profile(directory: Directory) -> bytes | None:
    return directory.data(Tag.ICC_PROFILE, _MAX_PROFILE_BYTES) or None


def _decode(directory: Directory, limits: Limits) -> Raster:
    layout = read_layout(directory)
    if layout.compression not in {_OLD_JPEG, *_GENERAL_CODECS, *_IMAGE_CODECS, *_CODECS_NOT_IN_VIPS}:
        name = _UNSUPPORTED_CODECS.get(layout.compression, f"number {layout.compression}")
        raise ImageError(f"the TIFF file uses an unsupported compression ({name})")
    if layout.channels > _MAX_CHANNELS:
        raise ImageError(f"the TIFF file has {layout.channels} channels, which is unsupported")
    # Merely opening the file costs time for each strip or tile.
    limits.check(layout.width, layout.height, Cost(0, _NANOSECONDS_PER_CHUNK * layout.chunks))
    if _suits_vips(layout):
        return _decode_with_vips(directory, layout, limits)
    if _suits_tifffile(layout):
        return _decode_with_tifffile(directory, layout, limits)
    return _decode_with_pillow(directory, layout, limits)


def _suits_vips(layout: Layout) -> bool:
    """The libvips wheel refuses the other layouts or, worse, decodes them as black."""
    return (
        layout.compression in _GENERAL_CODECS | _IMAGE_CODECS
        and layout.bits in (1, 2, 4, 8, 16, 32, 64)
        and (not layout.is_tiled or _has_ordinary_tiles(layout))
    )


def _has_ordinary_tiles(layout: Layout) -> bool:
    sides = (layout.chunk_width, layout.chunk_height)
    longest_side = min(max(256, 2 * layout.width, 2 * layout.height), 4096)
    return not layout.is_planar and all(side % 16 == 0 and side <= longest_side for side in sides)


def _suits_tifffile(layout: Layout) -> bool:
    """It hands over samples as they are stored, so they have to be plain colour values."""
    return (
        layout.compression in _GENERAL_CODECS | _CODECS_NOT_IN_VIPS
        and layout.bits >= 8
        and layout.photometric != Photometric.PALETTE
        and not layout.is_subsampled
    )


def _false_photometric(layout: Layout) -> Photometric | None:
    """libvips gets some colour spaces wrong. Told that they are this one, it passes them through."""
    is_lab = layout.photometric in _LAB and layout.bits == 8
    is_ycbcr = layout.photometric == Photometric.YCBCR and not layout.is_subsampled
    if layout.channels >= 3 and (is_lab or (is_ycbcr and layout.compression != _JPEG)):
        return Photometric.RGB
    # It would also invert deep samples over their whole range, of which they may use only a part.
    if layout.photometric == Photometric.WHITE_IS_ZERO and layout.bits >= 16:
        return Photometric.BLACK_IS_ZERO
    return None


def _decode_with_vips(directory: Directory, layout: Layout, limits: Limits) -> Raster:
    told = _false_photometric(layout)
    passes_through = told is not None
    view = directory.as_file({} if told is None else {Tag.PHOTOMETRIC: told})
    source = vips_decoder.open_source(view)
    image = _load(source)
    cost = vips_decoder.streaming_cost(image, held_bytes=_bytes_held_by_vips(layout), slowness=3)
    if passes_through and layout.photometric == Photometric.CIE_LAB:
        image = image ^ ([0, 128, 128] + [0] * (image.bands - 3))  # Signed channels can't be averaged.
    elif image.interpretation in ("lab", "labq", "labs"):
        image = image.colourspace("srgb")
        cost = cost._replace(nanoseconds=4 * cost.nanoseconds)
    with limits.admit(layout.width, layout.height, cost):
        return _to_raster(image, directory, layout, limits.side, is_as_stored=passes_through)


def _load(source: pyvips.Source) -> pyvips.Image:
    return pyvips.Image.tiffload_source(source, access="sequential", fail_on="error", unlimited=True)


def _bytes_held_by_vips(layout: Layout) -> int:
    """Plain strips are decoded a row at a time, but other strips whole, and tiles two rows of them at once."""
    coded = 0 if layout.compression == _UNCOMPRESSED else layout.largest_coded_chunk
    if layout.is_tiled:
        tiles_across = -(-layout.width // layout.chunk_width)
        return coded + layout.chunk_bytes * (min(2 * tiles_across + 2, layout.chunks) + 1)
    if layout.is_planar or layout.is_subsampled or layout.compression in (_JPEG, 50001):
        return coded + 3 * layout.chunk_bytes
    return coded


def _decode_with_tifffile(directory: Directory, layout: Layout, limits: Limits) -> Raster:
    from litfass.images.tiff.chunks import shrink_chunks

    shrunk_bytes = 12 * layout.channels * min(layout.width * layout.height, 1536**2)
    decoded_bytes = layout.chunk_bytes * layout.chunks / (layout.channels if layout.is_planar else 1)
    cost = Cost(
        layout.largest_coded_chunk + 2 * layout.chunk_bytes + shrunk_bytes,
        8 * decoded_bytes + 10 * _NANOSECONDS_PER_CHUNK * layout.chunks,
    )
    with limits.admit(layout.width, layout.height, cost):
        image = vips_decoder.from_samples(shrink_chunks(directory.as_file({}), layout, limits.side))
    if layout.photometric == Photometric.CMYK and layout.channels >= 4:
        image = image.copy(interpretation="cmyk")
    elif layout.photometric in (Photometric.WHITE_IS_ZERO, Photometric.BLACK_IS_ZERO):
        image = image[: min(2, layout.channels)]
    if layout.extra_sample == ExtraSample.PREMULTIPLIED_ALPHA and image.format in ("uchar", "ushort"):
        image = image.unpremultiply(max_alpha=2**layout.bits - 1).cast(image.format)
    return _to_raster(image, directory, layout, limits.side, is_as_stored=True)


def _decode_with_pillow(directory: Directory, layout: Layout, limits: Limits) -> Raster:
    from PIL.TiffImagePlugin import TiffImageFile

    view = directory.as_file({Tag.ORIENTATION: 1})  # Or Pillow would turn the picture itself.
    buffer_bytes = limits.file_bytes + 4 * layout.chunk_width * layout.chunk_height
    return decode_whole(TiffImageFile(view), limits, buffer_bytes=buffer_bytes)


def _to_raster(
    image: pyvips.Image, directory: Directory, layout: Layout, side: int, *, is_as_stored: bool
) -> Raster:
    """Shrink an image. With `is_as_stored`, its channels are still in the file's own colour space."""
    photometric = layout.photometric if is_as_stored else None
    is_luma_and_chroma = photometric in (*_LAB, Photometric.YCBCR) and layout.channels >= 3
    white_shares = None
    if is_luma_and_chroma:
        white_shares = [1, 0.5, 0.5]
    elif photometric == Photometric.WHITE_IS_ZERO:
        white_shares = [0]
    shrunk = shrink(lay_on_white(image, has_alpha=layout.may_have_alpha, white=white_shares), side)
    if is_luma_and_chroma:
        pixels = to_eight_bits(shrunk.colours, 2**layout.bits - 1)
        small = _from_ycbcr(pixels, directory) if photometric == Photometric.YCBCR else _from_lab(pixels)
    else:
        small = shrunk.to_image(layout.declared_white)
    if photometric == Photometric.WHITE_IS_ZERO:
        small = ImageOps.invert(small)
    return Raster(small, (layout.width, layout.height), alpha=shrunk.alpha)


def _from_lab(pixels: Pixels) -> Image.Image:
    return Image.merge("LAB", Image.fromarray(pixels).split())


def _from_ycbcr(pixels: Pixels, directory: Directory) -> Image.Image:
    """TIFF 6.0, sections 20 and 21."""
    red_share, green_share, blue_share = directory.fractions(Tag.YCBCR_COEFFICIENTS, [0.299, 0.587, 0.114])
    references = directory.fractions(Tag.REFERENCE_BLACK_WHITE, [0, 255, 128, 255, 128, 255])
    black = np.array(references[::2], np.float32)
    white = np.array(references[1::2], np.float32)
    scaled = (pixels - black) * (np.array([255, 127, 127], np.float32) / np.maximum(white - black, 1))
    luma, blue_difference, red_difference = np.moveaxis(scaled, 2, 0)
    red = luma + red_difference * (2 - 2 * red_share)
    blue = luma + blue_difference * (2 - 2 * blue_share)
    green = (luma - red_share * red - blue_share * blue) / (green_share or 1)
    return Image.fromarray(np.dstack([red, green, blue]).round().clip(0, 255).astype(np.uint8))
