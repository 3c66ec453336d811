"""RootSIFT keypoints of a picture, and the compact record in which an item keeps them."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Bytes, Floats, Rows
from litfass.images import Pixels, fit, grey

# SIFT doubles its input, so this side sees detail as fine as twice its pixels.
ITEM_SIDE = 320
ITEM_POINTS = 384
RECORD_VERSION = 1

_CONTRAST_THRESHOLD = 0.015
_EDGE_THRESHOLD = 12
_SIGMA = 1.3
_SIZE_POWER = 0.5  # How much a point's size adds to its strength.
_SPREAD_GRID = 6
_SPREAD_POWER = 0.5  # How much a point loses for each stronger one in its cell of that grid.

# A position in 1/65535 of the long side, a logarithmic size (0: no point), an angle in 1/256 of a circle,
# and two bits for each of the descriptor's 128 values. No codebook is involved, so an index can
# always be trained again from these records alone.
POINT = np.dtype([("xy", "<u2", 2), ("size", "u1"), ("angle", "u1"), ("code", "u1", 32)])
PackedPoints: TypeAlias = NDArray[np.void]  # A flat array of `POINT`.
RECORD_BYTES = ITEM_POINTS * POINT.itemsize

_SIZE_STEPS = 24  # In a doubling.
_SMALLEST_SIZE = 2.0**-10
_CODE_EDGES = np.array([0.035, 0.08, 0.13], np.float32)
_CODE_LEVELS = np.array([0.014, 0.056, 0.104, 0.165], np.float32)
_BYTE_TO_VALUES = _CODE_LEVELS[(np.arange(256)[:, None] >> np.arange(0, 8, 2)) & 3]
_MEAN_VALUE = np.float32(0.07)


@dataclass(frozen=True)
class Keypoints:
    """N keypoints. Positions and sizes are in units of the picture's long side, and angles in radians."""

    xy: Floats  # N × 2
    size: Floats  # N
    angle: Floats  # N
    descriptors: Floats  # N × 128, centred and of unit length: a dot product is their similarity.

    def __len__(self) -> int:
        return len(self.size)


class _Detected(NamedTuple):
    """As `Keypoints`, but with plain RootSIFT descriptors."""

    xy: Floats
    size: Floats
    angle: Floats
    roots: Floats


def query_keypoints(pixels: Pixels, side: int, count: int) -> Keypoints:
    """Detect at most `count` keypoints in the picture, shrunken to a long side of `side`."""
    found = _detect(pixels, side, count)
    return Keypoints(found.xy, found.size, found.angle, _centred(found.roots))


def item_record(pixels: Pixels) -> Bytes:
    """Detect a picture's keypoints, and pack them into `RECORD_BYTES` bytes."""
    found = _detect(pixels, ITEM_SIDE, ITEM_POINTS)
    record = np.zeros(ITEM_POINTS, POINT)
    used = record[: len(found.size)]
    used["xy"] = np.rint(found.xy.clip(0, 1) * 65535)
    used["size"] = np.rint(_SIZE_STEPS * np.log2(found.size / _SMALLEST_SIZE)).clip(1, 255)
    used["angle"] = np.rint(found.angle * (256 / (2 * np.pi))) % 256
    used["code"] = _encode(found.roots)
    return record.view(np.uint8)


def as_points(records: Bytes) -> PackedPoints:
    """View records as one flat array of points: point p of row r is at r * ITEM_POINTS + p."""
    return records.reshape(-1).view(POINT)


def keypoints_of(record: Bytes) -> Keypoints:
    """Unpack what `item_record` made."""
    points = as_points(record)
    return unpack(points[points["size"] > 0])


def unpack(points: PackedPoints) -> Keypoints:
    return Keypoints(
        xy=points["xy"] / np.float32(65535),
        size=_SMALLEST_SIZE * np.exp2(points["size"] / np.float32(_SIZE_STEPS)),
        angle=points["angle"] * np.float32(2 * np.pi / 256),
        descriptors=decode(points["code"]),
    )


def _encode(roots: Floats) -> Bytes:
    """Quantise N × 128 values to two bits each, in N × 32 bytes."""
    levels = sum((roots > edge).view(np.uint8) for edge in _CODE_EDGES)
    quads = np.reshape(levels, (-1, 32, 4))
    codes: Bytes = quads[..., 0] | quads[..., 1] << 2 | quads[..., 2] << 4 | quads[..., 3] << 6
    return codes


def decode(codes: Bytes) -> Floats:
    """Expand N × 32 bytes to N × 128 descriptors, in the form that `Keypoints` holds."""
    return _centred(_BYTE_TO_VALUES.take(codes, axis=0).reshape(-1, 128))


def _centred(roots: Floats) -> Floats:
    """Centre and normalise descriptors, in place."""
    roots -= _MEAN_VALUE
    roots /= np.sqrt(np.einsum("ij,ij->i", roots, roots))[:, None]
    return roots


def _detect(pixels: Pixels, side: int, count: int) -> _Detected:
    image = fit(grey(pixels), side)
    sift = cv2.SIFT.create(
        contrastThreshold=_CONTRAST_THRESHOLD,
        edgeThreshold=_EDGE_THRESHOLD,
        sigma=_SIGMA,
        enable_precise_upscale=True,
    )
    found = sift.detect(image, None)
    if not found:
        nothing = np.empty((0, 128), np.float32)
        return _Detected(nothing[:, :2], nothing[:, 0], nothing[:, 0], nothing)

    table = np.array([(*point.pt, point.size, point.angle, point.response) for point in found], np.float32)
    xy = (table[:, :2] + 0.5) / max(image.shape)
    size = table[:, 2] / max(image.shape)
    degrees = table[:, 3]
    strength = table[:, 4] * size**_SIZE_POWER
    chosen = _most_useful(xy, strength, count)

    _, histograms = sift.compute(image, [found[index] for index in chosen])
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return _Detected(xy[chosen], size[chosen], np.radians(degrees[chosen]), roots)


def _most_useful(xy: Floats, strength: Floats, count: int) -> Rows:
    """Choose strong points that are spread out. Lettering would otherwise take all, and a detail find none."""
    cell = (xy * _SPREAD_GRID).astype(int) @ (1, _SPREAD_GRID + 1)
    by_cell = np.lexsort((-strength, cell))
    usefulness = strength[by_cell] / (1 + rank_in_run(cell[by_cell])) ** _SPREAD_POWER
    chosen: Rows = by_cell[np.argsort(-usefulness, kind="stable")[:count]]
    return chosen


def rank_in_run(ordered: NDArray[np.integer]) -> Rows:
    """For sorted small integers, count how many equal ones come before each."""
    counts = np.bincount(ordered.astype(np.intp))
    run_starts = np.cumsum(counts) - counts
    rank: Rows = np.arange(len(ordered)) - np.repeat(run_starts, counts)
    return rank
