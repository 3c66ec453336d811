"""JPEG 2000: decode only the resolution level that is needed."""

import io
import math
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image, Jpeg2KImagePlugin

from litfass.images.pillow_decoder import to_raster
from litfass.images.raster import Raster, check_size, memory_gate, reduction

_CODESTREAM = b"\xff\x4f\xff\x51"
_CODING_STYLE = b"\xff\x52"


def decode_jpeg2000(file: BinaryIO, max_pixels: int) -> Raster:
    icc_profile = _skip_to_codestream(file)
    levels, bits = _read_main_header(file)
    file_size = file.seek(0, io.SEEK_END)
    file.seek(0)
    image = Jpeg2KImagePlugin.Jpeg2KImageFile(file)
    width, height = image.size
    check_size(width, height, max_pixels)
    halvings = min(levels, reduction(width, height).bit_length() - 1)
    if halvings:
        # The codec rounds a reduced size up and Pillow to the nearest, which would refuse the tile.
        step = 1 << halvings
        image._size = (math.ceil(width / step) * step, math.ceil(height / step) * step)
        image.reduce = halvings
    with memory_gate(file_size + 16 * (width * height >> 2 * halvings)):
        raster = to_raster(image, (width, height))
    if bits == 16 and raster.image.mode == "RGB" and np.asarray(raster.image).max() <= 16:
        # Pillow keeps the top byte of colour samples, which for 12 bits stored in 16 is nearly black.
        raster = replace(raster, image=Image.eval(raster.image, lambda value: min(255, value * 16)))
    return replace(raster, icc_profile=icc_profile)


def _skip_to_codestream(file: BinaryIO) -> bytes | None:
    """Walk the JP2 boxes, and return the ICC profile among them, which Pillow doesn't read."""
    icc_profile = None
    while (header := file.read(8))[:4] != _CODESTREAM:
        length, kind = int.from_bytes(header[:4]) - 8, header[4:]
        if length == -7:
            length = int.from_bytes(file.read(8)) - 16
        if kind in (b"jp2h", b"jp2c"):
            continue
        if length < 0:
            raise ValueError("it has no codestream")
        if kind == b"colr":
            box = file.read(min(length, 2**24))
            if box[:1] in (b"\x02", b"\x03"):
                icc_profile = box[3:]
        else:
            file.seek(length, io.SEEK_CUR)
    file.seek(-6, io.SEEK_CUR)
    return icc_profile


def _read_main_header(file: BinaryIO) -> tuple[int, int]:
    """The number of wavelet levels and the first component's bit depth (ISO 15444-1, A.5 and A.6)."""
    segments = []
    while True:
        marker, length = file.read(2), int.from_bytes(file.read(2))
        if length < 2:
            raise ValueError("its header is cut short")
        segments.append(file.read(length - 2))
        if marker == _CODING_STYLE:
            return segments[-1][5], (segments[0][36] & 0x7F) + 1
