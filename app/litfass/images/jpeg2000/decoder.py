"""Decode a JPEG 2000 file with Pillow, and undo what Pillow does to depths other than 8 bits."""

import math
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image, Jpeg2KImagePlugin

from litfass.errors import ImageError
from litfass.images.colour import find_white, to_eight_bits
from litfass.images.jpeg2000.header import Header, read_header
from litfass.images.limits import Cost, Limits
from litfass.images.patched_file import file_size, patched
from litfass.images.pillow_decoder import to_raster
from litfass.images.raster import Raster, reduction

_SIGNED = 0x80
_END_MARKER = b"\xff\xd9"


def decode_jpeg2000(file: BinaryIO, limits: Limits) -> Raster:
    header = read_header(file)
    file = _with_end_marker(file)
    if len(header.depths) > 4:
        raise ImageError(f"the JPEG 2000 file has {len(header.depths)} channels, which is unsupported")
    halvings = min(header.levels, reduction(header.width, header.height, limits.side).bit_length() - 1)
    opened = _open(file)
    if opened.size != (header.width, header.height):  # Pillow would allocate the one that wasn't checked.
        raise ValueError("its two headers disagree on its size")
    if opened.mode in ("P", "PA"):
        halvings = 0  # An average of palette indices is no colour.
    with limits.admit(header.width, header.height, _cost(header, halvings, file_size(file))):
        image = _correct_depth(_load(opened, halvings), file, header, halvings)
        raster = to_raster(image, (header.width, header.height), limits.side)
    return replace(raster, icc_profile=header.icc_profile)


def _with_end_marker(file: BinaryIO) -> BinaryIO:
    """The codec refuses a file without it. Each tile states its length, so missing pixels are still noticed."""
    size = file_size(file)
    file.seek(size - 2)
    end = file.read(2)
    if end == _END_MARKER:
        return file
    return patched(file, {size - end.endswith(_END_MARKER[:1]): _END_MARKER})


def _cost(header: Header, halvings: int, file_bytes: int) -> Cost:
    """OpenJPEG holds a tile's coded data, a record of each code-block and tile, and 32-bit samples."""
    channels = len(header.depths)
    pixels = header.width * header.height >> 2 * halvings
    tile_blocks = channels * header.tile_pixels / header.block_pixels
    tile_bytes = 7 * channels * (header.tile_pixels >> 2 * halvings) + 600 * tile_blocks
    passes = 1 if header.bits <= 8 else 2
    memory = (
        file_bytes / header.tiles + tile_bytes + 12_000 * header.tiles + (4 if passes == 1 else 16) * pixels
    )
    nanoseconds = 30 * channels * pixels + header.tiles * (50_000 + tile_blocks * (500 + 10 * header.layers))
    return Cost(memory, passes * nanoseconds)


def _open(file: BinaryIO) -> Jpeg2KImagePlugin.Jpeg2KImageFile:
    file.seek(0)
    return Jpeg2KImagePlugin.Jpeg2KImageFile(file)


def _load(image: Jpeg2KImagePlugin.Jpeg2KImageFile, halvings: int) -> Image.Image:
    if halvings:
        # The codec rounds a reduced size up and Pillow to the nearest, which would refuse the tile.
        step = 1 << halvings
        image._size = (math.ceil(image.width / step) * step, math.ceil(image.height / step) * step)
        image.reduce = halvings
    image.load()
    return image


def _correct_depth(image: Image.Image, file: BinaryIO, header: Header, halvings: int) -> Image.Image:
    """Pillow shifts samples to 8 bits (or grey ones to 16), where they need scaling."""
    if header.bits == 8 or image.mode in ("P", "PA"):
        return image
    if header.bits < 8:
        return _stretch(image, white=(2**header.bits - 1) << (8 - header.bits))
    declared_white = 65535 if header.bits != 16 or header.icc_profile else None
    if image.mode == "I;16":
        return Image.fromarray(to_eight_bits(np.asarray(image), declared_white))
    image = _restore_highlights(image, file, header, halvings)
    white = find_white(np.asarray(image).astype(np.uint16) * 255, declared_white)
    return _stretch(image, white=white / 257)


def _stretch(image: Image.Image, white: float) -> Image.Image:
    return Image.eval(image, lambda value: min(255, round(value * 255 / white)))


def _restore_highlights(image: Image.Image, file: BinaryIO, header: Header, halvings: int) -> Image.Image:
    """Pillow rounds the brightest deep samples up to 256, which wraps around to 0.

    To tell these from black, decode again with a header that claims 8 bits. The codec then clips
    or scales every sample itself, and either way the dark ones stay dark and the light ones light.
    """
    samples = np.array(image)
    is_zero = samples == 0
    if not is_zero.any():
        return image
    patches = {
        header.depths_at + 3 * index: bytes([depth & _SIGNED | 8 - 1])
        for index, depth in enumerate(header.depths)
    }
    is_light = np.asarray(_load(_open(patched(file, patches)), halvings)) >= 128
    samples[is_zero & is_light] = 255
    return Image.frombytes(image.mode, image.size, samples.tobytes())
