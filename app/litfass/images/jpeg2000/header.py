"""What Pillow doesn't tell about a JPEG 2000 file: its profile, and how its codestream is laid out.

See ISO 15444-1, annex I for the boxes and annex A for the markers.
"""

import io
import math
import struct
from dataclasses import dataclass
from typing import BinaryIO

from litfass.images.patched_file import file_size

_CODESTREAM = b"\xff\x4f\xff\x51"
_CODING_STYLE = b"\xff\x52"
_START_OF_TILE = b"\xff\x90"
_MAX_PROFILE_BYTES = 2**24
_SIZE_FIELDS = struct.Struct(">H8IH")
_STYLE_FIELDS = struct.Struct(">BBHBBBBBB")


@dataclass(frozen=True)
class Header:
    """The main header of a codestream.

    Attributes:
        depths: Each component's byte of bit depth, less one, and sign.
        depths_at: The offset of the first of these bytes. The others follow at every third.
        levels: How often the picture can be halved while it is decoded.
        block_pixels: The area of a code-block.
    """

    width: int
    height: int
    tile_pixels: int
    tiles: int
    depths: bytes
    depths_at: int
    levels: int
    layers: int
    block_pixels: int
    icc_profile: bytes | None

    @property
    def bits(self) -> int:
        """The first component's bit depth."""
        return (self.depths[0] & 0x7F) + 1


def read_header(file: BinaryIO) -> Header:
    """Raises `ValueError` if the header is damaged."""
    file.seek(0)
    icc_profile = _skip_to_codestream(file)
    depths_at = file.tell() + 2 + _SIZE_FIELDS.size
    sizes = _read_segment(file, _SIZE_FIELDS.size + 3)
    _, right, bottom, left, top, tile_width, tile_height, *_ = _SIZE_FIELDS.unpack_from(sizes)
    width = right - left
    height = bottom - top
    if min(width, height, tile_width, tile_height) <= 0:
        raise ValueError("its header gives it no pixels")
    style = _read_coding_style(file)
    _, _, layers, _, levels, block_width, block_height, *_ = _STYLE_FIELDS.unpack_from(style)
    # Sizes are stored as exponents. A code-block can't be larger than its precinct.
    precincts = [(byte & 15) + (byte >> 4) for byte in style[_STYLE_FIELDS.size :]]
    return Header(
        width=width,
        height=height,
        tile_pixels=min(tile_width, width) * min(tile_height, height),
        tiles=math.ceil(width / tile_width) * math.ceil(height / tile_height),
        depths=sizes[_SIZE_FIELDS.size :: 3],
        depths_at=depths_at,
        levels=levels,
        layers=layers,
        block_pixels=2 ** min([(block_width & 15) + (block_height & 15) + 4, *precincts[-3:]]),
        icc_profile=icc_profile,
    )


def _skip_to_codestream(file: BinaryIO) -> bytes | None:
    """Walk the boxes up to the first marker of the codestream, and return the ICC profile among them."""
    size = file_size(file)
    icc_profile = None
    while (start := _read(file, 4)) != _CODESTREAM:
        length = int.from_bytes(start) - 8
        kind = _read(file, 4)
        if length == 1 - 8:  # The real length follows, in 64 bits.
            length = int.from_bytes(_read(file, 8)) - 16
        if kind in (b"jp2h", b"jp2c"):  # Step inside.
            continue
        if not 0 <= length <= size - file.tell():
            raise ValueError("it has no codestream")
        if kind == b"colr" and length <= _MAX_PROFILE_BYTES:
            box = file.read(length)
            if box[:1] in (b"\x02", b"\x03"):
                icc_profile = box[3:]
        else:
            file.seek(length, io.SEEK_CUR)
    return icc_profile


def _read_coding_style(file: BinaryIO) -> bytes:
    while (marker := _read(file, 2)) != _CODING_STYLE:
        if marker == _START_OF_TILE:
            raise ValueError("its header has no coding style")
        _read_segment(file, 0)
    return _read_segment(file, _STYLE_FIELDS.size)


def _read_segment(file: BinaryIO, least_length: int) -> bytes:
    length = int.from_bytes(_read(file, 2)) - 2
    if length < least_length:
        raise ValueError("its header is cut short")
    return _read(file, length)


def _read(file: BinaryIO, length: int) -> bytes:
    data = file.read(length)
    if len(data) < length:
        raise ValueError("its header is cut short")
    return data
