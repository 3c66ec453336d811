"""How one TIFF directory stores its pixels."""

import math
from dataclasses import dataclass
from enum import IntEnum

from litfass.images.tiff.directories import Directory, Photometric, Tag

_SEPARATE_PLANES = 2
_MOST_BYTE_COUNTS_READ = 2**20


class ExtraSample(IntEnum):
    UNSPECIFIED = 0  # Such as Photoshop's saved selections, or a scanner's infrared channel.
    PREMULTIPLIED_ALPHA = 1
    ALPHA = 2


@dataclass(frozen=True)
class Layout:
    """A chunk is a strip or a tile. `declared_white` is the largest sample value that the tags allow."""

    width: int
    height: int
    bits: int
    channels: int
    photometric: int
    compression: int
    is_planar: bool
    is_tiled: bool
    is_subsampled: bool
    extra_sample: int
    declared_white: int | None
    chunk_width: int
    chunk_height: int
    chunks: int
    largest_coded_chunk: int

    @property
    def may_have_alpha(self) -> bool:
        """Whether a channel after the colours would be opacity."""
        return self.extra_sample != ExtraSample.UNSPECIFIED

    @property
    def pixel_bytes(self) -> int:
        """The size of a decoded pixel."""
        return self.channels * math.ceil(self.bits / 8)

    @property
    def chunk_bytes(self) -> int:
        """The size of a decoded chunk, in all planes."""
        return self.chunk_width * self.chunk_height * self.pixel_bytes


def read_layout(directory: Directory) -> Layout:
    bits = directory.integer(Tag.BITS_PER_SAMPLE, 1)
    channels = directory.integer(Tag.SAMPLES_PER_PIXEL, 1)
    photometric = directory.integer(Tag.PHOTOMETRIC)
    byte_counts = Tag.TILE_BYTE_COUNTS if directory.has(Tag.TILE_BYTE_COUNTS) else Tag.STRIP_BYTE_COUNTS
    strip_height = min(directory.integer(Tag.ROWS_PER_STRIP) or directory.height, directory.height)
    chunk_width = max(1, directory.integer(Tag.TILE_WIDTH, directory.width))
    chunk_height = max(1, directory.integer(Tag.TILE_HEIGHT, strip_height))
    is_planar = channels > 1 and directory.integer(Tag.PLANAR_CONFIGURATION) == _SEPARATE_PLANES
    chunks_in_plane = math.ceil(directory.width / chunk_width) * math.ceil(directory.height / chunk_height)
    return Layout(
        width=directory.width,
        height=directory.height,
        bits=bits,
        channels=channels,
        photometric=photometric,
        compression=directory.integer(Tag.COMPRESSION, 1),
        is_planar=is_planar,
        is_tiled=directory.is_tiled,
        is_subsampled=photometric == Photometric.YCBCR
        and directory.values(Tag.YCBCR_SUBSAMPLING, 2).tolist() != [1, 1],
        extra_sample=directory.integer(Tag.EXTRA_SAMPLES, ExtraSample.ALPHA),
        declared_white=_declared_white(directory, bits),
        chunk_width=chunk_width,
        chunk_height=chunk_height,
        chunks=max(chunks_in_plane * (channels if is_planar else 1), directory.length(byte_counts)),
        largest_coded_chunk=int(directory.values(byte_counts, _MOST_BYTE_COUNTS_READ).max(initial=0)),
    )


def _declared_white(directory: Directory, bits: int) -> int | None:
    if 8 < bits < 16:
        return int(2**bits - 1)
    if bits != 16:
        return None
    for tag in (Tag.MAX_SAMPLE_VALUE, Tag.S_MAX_SAMPLE_VALUE):
        value = directory.integer(tag)
        # Some programs note the brightest pixel here, which is a statistic and not a range.
        if value >= 255 and (value + 1).bit_count() == 1:
            return value
    # A profile spans the whole range.
    return 65535 if directory.has(Tag.ICC_PROFILE) else None
