"""Decode a huge progressive JPEG at an eighth of its size, in a sixty-fourth of libjpeg's memory.

libjpeg holds every coefficient of a progressive file, whatever scale is asked for. But at an eighth,
a pixel is a block's mean, which is its DC coefficient, and those have scans of their own. A DC scan is
a series of Huffman-coded differences, exactly as a lossless JPEG's is (ITU T.81, G.1.2.1 and H.1.2.2).
So each is given the header of a lossless JPEG, and decoded as one.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
import pyvips
from numpy.typing import NDArray
from PIL import Image, ImageOps

from litfass.images import vips_decoder
from litfass.images.jpeg import markers
from litfass.images.jpeg.markers import Component, Frame
from litfass.images.limits import Cost, Limits
from litfass.images.picture import Pixels
from litfass.images.raster import Raster, reduction

_BLOCK = 8
_LONGEST_SIDE = 65500  # libjpeg's limit
_START_VALUE = 2**15  # What a 16-bit lossless JPEG predicts for its first sample.


@dataclass(frozen=True)
class _Scan:
    """The first DC scan of some components, with the tables that are in force at its start."""

    components: list[Component]
    header: bytes
    data_start: int
    data_end: int
    huffman_tables: list[bytes]
    dc_steps: dict[int, int]
    restart_interval: int


@dataclass
class _Contents:
    scans: list[_Scan] = field(default_factory=list)
    adobe_transform: int | None = None
    is_complete: bool = False


def decode_block_means(file: BinaryIO, frame: Frame, limits: Limits) -> Raster | None:
    """None if the file is not progressive, is too small at an eighth, or has a very unusual layout."""
    if frame.marker != markers.PROGRESSIVE_HUFFMAN or reduction(frame.width, frame.height) < _BLOCK:
        return None
    contents = _read_contents(file, frame)
    if not contents.is_complete:
        raise ValueError("it ends before its last scan")
    scanned = [component for scan in contents.scans for component in scan.components]
    if sorted(scanned) != sorted(frame.components) or len(scanned) not in (1, 3, 4):
        return None
    if not all(_fits_a_lossless_jpeg(scan, frame) for scan in contents.scans):
        return None
    coded_bytes = sum(scan.data_end - scan.data_start for scan in contents.scans)
    blocks = frame.samples / _BLOCK**2
    with limits.admit(frame.width, frame.height, Cost(2 * coded_bytes + 14 * blocks, 60 * blocks)):
        planes = {
            component: plane
            for scan in contents.scans
            for component, plane in _decode_scan(file, scan, frame)
        }
        image = _to_image([planes[component] for component in frame.components], frame, contents)
        image = image.reduce(reduction(*image.size))
    header = pyvips.Image.jpegload_source(vips_decoder.open_source(file))
    return vips_decoder.with_metadata(image, header)


def _read_contents(file: BinaryIO, frame: Frame) -> _Contents:
    contents = _Contents()
    by_identifier = {component.identifier: component for component in frame.components}
    huffman_tables: list[bytes] = []
    dc_steps: dict[int, int] = {}
    restart_interval = 0
    finished_coefficients = 0
    segments = list(markers.walk_segments(file))
    for segment, following in zip(segments, [*segments[1:], None], strict=True):
        if segment.marker == markers.HUFFMAN_TABLES:
            huffman_tables.append(segment.read(file))
        elif segment.marker == markers.QUANTISATION_TABLES:
            dc_steps.update(_dc_steps(segment.read(file)))
        elif segment.marker == markers.RESTART_INTERVAL:
            restart_interval = int.from_bytes(segment.read(file))
        elif segment.marker == markers.ADOBE and (parameters := segment.read(file)).startswith(b"Adobe"):
            contents.adobe_transform = parameters[11]
        elif segment.marker == markers.START_OF_SCAN:
            header = segment.read(file)
            first, last, bit_positions = header[-3:]
            if bit_positions & 15 == 0:
                finished_coefficients += header[0] * (last - first + 1)
            is_first_dc_scan = first == 0 and bit_positions >> 4 == 0
            if is_first_dc_scan and following and len(contents.scans) < len(frame.components):
                components = [by_identifier[identifier] for identifier in header[1:-3:2]]
                data_end = following.start - (2 if following.marker == markers.END_OF_IMAGE else 4)
                tables = (list(huffman_tables), dict(dc_steps))
                contents.scans.append(
                    _Scan(components, header, segment.end, data_end, *tables, restart_interval)
                )
    has_end = segments[-1].marker == markers.END_OF_IMAGE
    contents.is_complete = has_end or finished_coefficients >= _BLOCK**2 * len(frame.components)
    return contents


def _dc_steps(tables: bytes) -> Iterator[tuple[int, int]]:
    """The number and the first step of each quantisation table."""
    position = 0
    while position < len(tables):
        step_bytes = 1 + (tables[position] >> 4)
        yield tables[position] & 15, int.from_bytes(tables[position + 1 : position + 1 + step_bytes])
        position += 1 + _BLOCK**2 * step_bytes


@dataclass(frozen=True)
class _Grid:
    """How a scan's minimum coded units tile the picture, and each component's blocks (down, across) in one."""

    rows: int
    columns: int
    blocks: list[tuple[int, int]]

    @property
    def counts(self) -> list[int]:
        return [down * across for down, across in self.blocks]


def _grid(scan: _Scan, frame: Frame) -> _Grid:
    unit_width, unit_height = _unit_size(frame)
    blocks = [(component.down, component.across) for component in scan.components]
    if len(blocks) > 1:
        return _Grid(math.ceil(frame.height / unit_height), math.ceil(frame.width / unit_width), blocks)
    down, across = blocks[0]
    return _Grid(
        math.ceil(frame.height * down / unit_height), math.ceil(frame.width * across / unit_width), [(1, 1)]
    )


def _unit_size(frame: Frame) -> tuple[int, int]:
    """The width and height in pixels of a minimum coded unit that holds every component."""
    across = max(component.across for component in frame.components)
    down = max(component.down for component in frame.components)
    return _BLOCK * across, _BLOCK * down


def _lossless_size(scan: _Scan, grid: _Grid) -> tuple[int, int]:
    """The width and height of the lossless JPEG. A row is a restart interval, since it must be there."""
    units_in_row = scan.restart_interval or grid.columns
    return units_in_row * max(grid.counts), math.ceil(grid.rows * grid.columns / units_in_row)


def _fits_a_lossless_jpeg(scan: _Scan, frame: Frame) -> bool:
    grid = _grid(scan, frame)
    return set(grid.counts) <= {1, 2, 4} and max(_lossless_size(scan, grid)) <= _LONGEST_SIDE


def _as_lossless_jpeg(file: BinaryIO, scan: _Scan, grid: _Grid) -> bytes:
    """A unit's blocks lie side by side, and each is predicted from its left neighbour, as in the DC scan."""
    width, height = _lossless_size(scan, grid)
    frame_header = struct.pack(">BHHB", 16, height, width, len(scan.components))
    for component, count in zip(scan.components, grid.counts, strict=True):
        frame_header += bytes([component.identifier, count << 4 | 1, 0])
    segments = [
        (markers.LOSSLESS_HUFFMAN, frame_header),
        *((markers.HUFFMAN_TABLES, table) for table in scan.huffman_tables),
        (markers.RESTART_INTERVAL, scan.restart_interval.to_bytes(2)),
        (markers.START_OF_SCAN, scan.header[:-3] + bytes([1, 0, 0])),
    ]
    headers = [struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data for marker, data in segments]
    file.seek(scan.data_start)
    return b"".join([b"\xff\xd8", *headers, file.read(scan.data_end - scan.data_start), b"\xff\xd9"])


def _decode_scan(file: BinaryIO, scan: _Scan, frame: Frame) -> Iterator[tuple[Component, Pixels]]:
    """Each component's block means, at its own resolution."""
    import imagecodecs  # Pillow and libvips don't decode 16-bit lossless JPEG.

    grid = _grid(scan, frame)
    # Naming the same colour space twice leaves the samples as they are.
    space = {1: "GRAYSCALE", 3: "RGB", 4: "CMYK"}.get(len(scan.components), "UNKNOWN")
    samples = imagecodecs.jpeg8_decode(
        _as_lossless_jpeg(file, scan, grid), colorspace=space, outcolorspace=space
    )
    samples = samples.reshape(*samples.shape[:2], -1)
    dropped_bits = scan.header[-1] & 15
    for index, (component, (down, across)) in enumerate(zip(scan.components, grid.blocks, strict=True)):
        repeats = max(grid.counts) // (down * across)
        coefficients = _undo_prediction(samples[:, ::repeats, index], restarts=bool(scan.restart_interval))
        # Later scans hold the lowest bits, so take the middle of what they could add.
        every_value = np.arange(2**16, dtype=np.uint16).view(np.int16)
        refined = (every_value + 0.5) * 2**dropped_bits - 0.5
        levels = (refined * scan.dc_steps[component.quantisation_table] / _BLOCK + 128).round().clip(0, 255)
        means = levels.astype(np.uint8)[coefficients.ravel()[: grid.rows * grid.columns * down * across]]
        units = means.reshape(grid.rows, grid.columns, down, across)
        yield component, units.swapaxes(1, 2).reshape(grid.rows * down, grid.columns * across)


def _undo_prediction(samples: NDArray[np.uint16], *, restarts: bool) -> NDArray[np.uint16]:
    """The DC coefficients, modulo 2 ** 16.

    The lossless decoder started each row from the sample above, where the DC scan carries on from
    the end of the row before. After a restart, both start afresh.
    """
    coefficients = samples - np.uint16(_START_VALUE)
    if not restarts:
        drift = coefficients[:-1, -1] - coefficients[:-1, 0]
        coefficients[1:] += np.cumsum(drift, dtype=np.uint16)[:, None]
    return coefficients


def _to_image(planes: list[Pixels], frame: Frame, contents: _Contents) -> Image.Image:
    """Bring the components to one size, and convert them as libjpeg and Pillow would."""
    size = (math.ceil(frame.width / _BLOCK), math.ceil(frame.height / _BLOCK))
    unit_width, unit_height = _unit_size(frame)
    bands = []
    for plane, component in zip(planes, frame.components, strict=True):
        right = size[0] * _BLOCK * component.across / unit_width
        bottom = size[1] * _BLOCK * component.down / unit_height
        bands.append(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR, (0, 0, right, bottom)))
    if len(bands) == 1:
        return bands[0]
    identifiers = bytes(component.identifier for component in frame.components)
    if len(bands) == 3:
        is_rgb = contents.adobe_transform == 0 or identifiers == b"RGB"
        return Image.merge("RGB", bands) if is_rgb else Image.merge("YCbCr", bands).convert("RGB")
    inks = [ImageOps.invert(band) for band in bands]
    if contents.adobe_transform == 2:  # YCCK
        inks[:3] = Image.merge("YCbCr", bands[:3]).convert("RGB").split()
    return Image.merge("CMYK", inks)
