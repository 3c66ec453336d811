"""The marker segments of a JPEG file (ITU T.81, annex B)."""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

HUFFMAN_TABLES = 0xC4
END_OF_IMAGE = 0xD9
START_OF_SCAN = 0xDA
QUANTISATION_TABLES = 0xDB
RESTART_INTERVAL = 0xDD
ADOBE = 0xEE
PROGRESSIVE_HUFFMAN = 0xC2
LOSSLESS_HUFFMAN = 0xC3
FIRST_ARITHMETIC = 0xC9

_START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {HUFFMAN_TABLES, 0xC8, 0xCC}
_PROGRESSIVE = (PROGRESSIVE_HUFFMAN, 0xC6, 0xCA, 0xCE)
# Not a stuffed zero, a fill byte or a marker without a length, all of which occur inside coded data.
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")


class Segment(NamedTuple):
    """A marker, and where its parameters lie in the file."""

    marker: int
    start: int
    end: int

    def read(self, file: BinaryIO) -> bytes:
        file.seek(self.start)
        return file.read(self.end - self.start)


class Component(NamedTuple):
    """A colour channel, with how many blocks it has across and down in each minimum coded unit."""

    identifier: int
    across: int
    down: int
    quantisation_table: int


class Frame(NamedTuple):
    marker: int
    bits: int
    width: int
    height: int
    components: list[Component]
    has_one_scan: bool

    @property
    def samples(self) -> float:
        """How many samples are stored, in all channels."""
        blocks = [component.across * component.down for component in self.components]
        return self.width * self.height * sum(blocks) / max(blocks)


def read_frame(file: BinaryIO) -> Frame:
    """What the file says before its first scan. Raises `ValueError` if that is incomplete."""
    frame_segment = None
    for segment in walk_segments(file):
        if segment.marker in _START_OF_FRAME:
            frame_segment = segment
        elif segment.marker == START_OF_SCAN and frame_segment:
            return _parse_frame(frame_segment.marker, frame_segment.read(file), segment.read(file))
    raise ValueError("it ends before its pixels begin")


def walk_segments(file: BinaryIO) -> Iterator[Segment]:
    """Each segment up to and including the end marker. Coded data and stray bytes are skipped."""
    position = 2
    while True:
        file.seek(position)
        window = file.read(4)
        if not _MARKER.match(window):
            window += file.read(4092)
        found = _MARKER.search(window)
        if found and window[found.start() + 1] == END_OF_IMAGE:
            yield Segment(END_OF_IMAGE, position + found.end(), position + found.end())
            return
        if found and found.end() + 2 <= len(window):
            marker, length = struct.unpack_from(">BH", window, found.start() + 1)
            start = position + found.end()
            position = start + max(2, length)
            yield Segment(marker, start + 2, position)
        elif len(window) > 3:
            position += len(window) - 3  # A marker and its length may straddle two windows.
        else:
            return


def _parse_frame(marker: int, header: bytes, first_scan: bytes) -> Frame:
    if len(header) < 9 or len(header) < 6 + 3 * header[5] or not first_scan:
        raise ValueError("its header is cut short")
    bits, height, width, count = struct.unpack_from(">BHHB", header)
    components = [
        Component(identifier, sampling >> 4, sampling & 15, table)
        for identifier, sampling, table in struct.iter_unpack("3B", header[6 : 6 + 3 * count])
    ]
    if not components or not all(component.across and component.down for component in components):
        raise ValueError("its header has an empty channel")
    has_one_scan = marker not in _PROGRESSIVE and first_scan[0] == count
    return Frame(marker, bits, width, height, components, has_one_scan)
