"""Walk a TIFF's image file directories (TIFF 6.0, section 2, and BigTIFF).

Only a few tags are read, so the work is bounded whatever the file's offsets and counts claim.
"""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from litfass.errors import ImageTooLargeError
from litfass.images.patched_file import file_size, patched

# Enough for the most pages that a file may have, each with a pyramid.
_MAX_DIRECTORIES = 20_000
_MAX_ENTRIES = 50 * _MAX_DIRECTORIES
_MAX_SUBDIRECTORIES = 32

_SHORT = 3
_RATIONAL = 5
# NumPy's name for each field type that the tags below use. A rational is a pair.
_FIELD_TYPES = {
    1: "u1",
    2: "u1",
    3: "u2",
    4: "u4",
    5: "u4",
    7: "u1",
    8: "i2",
    9: "i4",
    13: "u4",
    16: "u8",
    18: "u8",
}


class Tag(IntEnum):
    NEW_SUBFILE_TYPE = 254
    SUBFILE_TYPE = 255
    WIDTH = 256
    HEIGHT = 257
    BITS_PER_SAMPLE = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    DESCRIPTION = 270
    ORIENTATION = 274
    SAMPLES_PER_PIXEL = 277
    ROWS_PER_STRIP = 278
    STRIP_BYTE_COUNTS = 279
    MAX_SAMPLE_VALUE = 281
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR_CONFIGURATION = 284
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_BYTE_COUNTS = 325
    SUBDIRECTORIES = 330
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    S_MAX_SAMPLE_VALUE = 341
    YCBCR_COEFFICIENTS = 529
    YCBCR_SUBSAMPLING = 530
    REFERENCE_BLACK_WHITE = 532
    ICC_PROFILE = 34675


_KNOWN_TAGS = frozenset(map(int, Tag))


class Photometric(IntEnum):
    WHITE_IS_ZERO = 0
    BLACK_IS_ZERO = 1
    RGB = 2
    PALETTE = 3
    MASK = 4
    CMYK = 5
    YCBCR = 6
    CIE_LAB = 8
    ICC_LAB = 9
    COLOUR_FILTER_ARRAY = 32803
    LINEAR_RAW = 34892


class _Entry(NamedTuple):
    field_type: int
    length: int
    value_or_offset: bytes
    position: int


class _Reader:
    """Reads numbers in one file's byte order and offset size."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file_size(file)
        header = self.read(0, 4)
        is_big = b"+" in header
        self.order = "<" if header.startswith(b"II") else ">"
        self.pointer = struct.Struct(self.order + ("Q" if is_big else "I"))
        self.entry_count = struct.Struct(self.order + ("Q" if is_big else "H"))
        self.entry = struct.Struct(self.order + ("HHQ8s" if is_big else "HHI4s"))
        self.first_pointer_at = 8 if is_big else 4

    def read(self, offset: int, length: int) -> bytes:
        if offset + length > self.size:
            raise ValueError("its directory points past the end of the file")
        self.file.seek(offset)
        return self.file.read(length)

    def number(self, offset: int, layout: struct.Struct) -> int:
        return int(layout.unpack(self.read(offset, layout.size))[0])


@dataclass(frozen=True, eq=False)
class Directory:
    """One image in a TIFF: a page, a pyramid level, a thumbnail or a mask."""

    offset: int
    width: int
    height: int
    is_subdirectory: bool
    _reader: _Reader
    _entries: dict[int, _Entry]
    _next_pointer_at: int

    def has(self, tag: Tag) -> bool:
        return tag in self._entries

    def length(self, tag: Tag) -> int:
        """How many values a tag has."""
        return self._entries[tag].length if self.has(tag) else 0

    def values(self, tag: Tag, limit: int) -> NDArray[np.integer]:
        """The first `limit` integers of a tag, or none if it is absent."""
        return _read_values(self._reader, self._entries.get(tag), limit)

    def integer(self, tag: Tag, default: int = 0) -> int:
        """The first value of a tag."""
        values = self.values(tag, 1)
        return int(values[0]) if len(values) else default

    def data(self, tag: Tag, limit: int) -> bytes:
        """The first `limit` bytes of a text or a profile."""
        return self.values(tag, limit).tobytes()

    def fractions(self, tag: Tag, default: list[float]) -> list[float]:
        """As many rational numbers as `default` has, which stands in for missing or malformed ones."""
        values = self.values(tag, len(default))
        if len(values) != 2 * len(default) or not values[1::2].all():
            return default
        return list(map(float, values[::2] / values[1::2]))

    @property
    def resolution(self) -> tuple[float, float]:
        """Pixels per unit of length, across and down. Zero where the file doesn't say."""
        return self.fractions(Tag.X_RESOLUTION, [0])[0], self.fractions(Tag.Y_RESOLUTION, [0])[0]

    @property
    def is_tiled(self) -> bool:
        return self.has(Tag.TILE_WIDTH)

    def as_file(self, changes: Mapping[Tag, int]) -> BinaryIO:
        """A view of the file that starts with this directory, and gives a decoder no long chain to walk.

        `changes` gives new values, of 16 bits, to tags that the directory has.
        """
        reader = self._reader
        if not changes and self._opens_directly():
            reader.file.seek(0)
            return reader.file  # libvips reads a real file faster than a view.
        patches = {reader.first_pointer_at: reader.pointer.pack(self.offset)}
        if self._next_pointer_at + reader.pointer.size <= reader.size:
            patches[self._next_pointer_at] = reader.pointer.pack(0)
        for tag, value in changes.items():
            if self.has(tag):
                short = struct.pack(reader.order + "H", value)
                patches[self._entries[tag].position] = reader.entry.pack(tag, _SHORT, 1, short)
        return patched(reader.file, patches)

    def _opens_directly(self) -> bool:
        """Whether this is the first of few directories, none with a codec on which a decoder could stumble."""
        if self._reader.number(self._reader.first_pointer_at, self._reader.pointer) != self.offset:
            return False
        try:
            directories = list(islice(walk_directories(self._reader.file), 4))
        except ValueError:
            return False
        codecs = {directory.integer(Tag.COMPRESSION, 1) for directory in directories}
        return len(directories) < 4 and codecs <= {1, self.integer(Tag.COMPRESSION, 1)}


def walk_directories(file: BinaryIO) -> Iterator[Directory]:
    """Each directory that holds an image, in order, followed by its subdirectories.

    Raises `ValueError` on reaching one that is damaged.
    """
    reader = _Reader(file)
    pending = [(reader.number(reader.first_pointer_at, reader.pointer), False)]
    seen = {0}  # An offset of zero ends a chain.
    entries_read = 0
    while pending:
        offset, is_subdirectory = pending.pop()
        if offset in seen:
            continue
        seen.add(offset)
        count = reader.number(offset, reader.entry_count)
        table_at = offset + reader.entry_count.size
        next_pointer_at = table_at + count * reader.entry.size
        entries_read += count
        if next_pointer_at <= reader.size and (len(seen) > _MAX_DIRECTORIES or entries_read > _MAX_ENTRIES):
            raise ImageTooLargeError("the TIFF file has too many pages or tags")
        entries = _read_entries(reader, table_at, count)
        if next_pointer_at + reader.pointer.size <= reader.size:  # Some writers leave the last one out.
            pending.append((reader.number(next_pointer_at, reader.pointer), is_subdirectory))
        if not is_subdirectory:
            children = _read_values(reader, entries.get(Tag.SUBDIRECTORIES), _MAX_SUBDIRECTORIES)
            pending += [(int(child), True) for child in reversed(children) if child > 0]
        size = [_read_values(reader, entries.get(tag), 1).sum() for tag in (Tag.WIDTH, Tag.HEIGHT)]
        if min(size) > 0:
            yield Directory(
                offset, int(size[0]), int(size[1]), is_subdirectory, reader, entries, next_pointer_at
            )


def _read_entries(reader: _Reader, offset: int, count: int) -> dict[int, _Entry]:
    entries: dict[int, _Entry] = {}
    table = reader.read(offset, count * reader.entry.size)
    for index, (tag, field_type, length, value) in enumerate(reader.entry.iter_unpack(table)):
        if tag in _KNOWN_TAGS and tag not in entries:  # Like libtiff, ignore a repeated tag.
            entries[tag] = _Entry(field_type, length, value, offset + index * reader.entry.size)
    return entries


def _read_values(reader: _Reader, entry: _Entry | None, limit: int) -> NDArray[np.integer]:
    if entry is None or entry.field_type not in _FIELD_TYPES:
        return np.zeros(0, np.int64)
    dtype = np.dtype(reader.order + _FIELD_TYPES[entry.field_type])
    value_size = dtype.itemsize * (2 if entry.field_type == _RATIONAL else 1)
    wanted = min(entry.length, limit) * value_size
    if entry.length * value_size <= reader.pointer.size:
        return np.frombuffer(entry.value_or_offset[:wanted], dtype)
    (offset,) = reader.pointer.unpack(entry.value_or_offset)
    if offset + wanted > reader.size:
        return np.zeros(0, np.int64)  # The decoder will object if it needs this tag.
    return np.frombuffer(reader.read(offset, wanted), dtype)
