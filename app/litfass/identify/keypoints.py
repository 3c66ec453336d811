"""RootSIFT keypoints of a picture, and the compact record in which an item keeps them."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.images import Pixels, fit, grey

Floats: TypeAlias = NDArray[Any]

# SIFT doubles its input, so these sides see detail as fine as twice their pixels.
ITEM_SIDE, ITEM_POINTS = 320, 384
_CONTRAST, _SIGMA, _EDGE = 0.015, 1.3, 12
_SPREAD_GRID, _SPREAD, _SIZE_POWER = 6, 0.5, 0.5
RECORD_VERSION = 1

# A position in 1/65535 of the long side, a logarithmic size (0: no point), an angle in 1/256 turns,
# and two bits for each of the descriptor's 128 values. No codebook is involved, so an index can
# always be trained again from these records alone.
POINT = np.dtype([("xy", "<u2", 2), ("size", "u1"), ("angle", "u1"), ("code", "u1", 32)])
RECORD_BYTES = ITEM_POINTS * POINT.itemsize
_SIZE_STEPS, _SMALLEST_SIZE = 24, 2.0**-10
_CODE_EDGES = np.array([0.035, 0.08, 0.13], np.float32)
_CODE_LEVELS = np.array([0.014, 0.056, 0.104, 0.165], np.float32)
_BYTE_TO_VALUES = _CODE_LEVELS[(np.arange(256)[:, None] >> np.arange(0, 8, 2)) & 3]
_MEAN_VALUE = np.float32(0.07)


@dataclass(frozen=True)
class Keypoints:
    """Positions and sizes are in units of the picture's long side, and angles in radians."""

    xy: Floats
    size: Floats
    angle: Floats
    descriptors: Floats  # Centred and of unit length: a dot product is their similarity.

    def __len__(self) -> int:
        return len(self.size)


def query_keypoints(pixels: Pixels, side: int, count: int) -> Keypoints:
    xy, size, angle, roots = _detect(pixels, side, count)
    return Keypoints(xy, size, angle, _centred(roots))


def item_record(pixels: Pixels) -> NDArray[np.uint8]:
    xy, size, angle, roots = _detect(pixels, ITEM_SIDE, ITEM_POINTS)
    record = np.zeros(ITEM_POINTS, POINT)
    used = record[: len(size)]
    used["xy"] = np.rint(xy.clip(0, 1) * 65535)
    used["size"] = np.rint(_SIZE_STEPS * np.log2(size / _SMALLEST_SIZE)).clip(1, 255)
    used["angle"] = np.rint(angle * (256 / (2 * np.pi))) % 256
    levels = sum((roots > edge).view(np.uint8) for edge in _CODE_EDGES)
    quads = np.reshape(levels, (-1, 32, 4))
    used["code"] = quads[..., 0] | quads[..., 1] << 2 | quads[..., 2] << 4 | quads[..., 3] << 6
    return record.view(np.uint8)


def as_points(records: NDArray[np.uint8]) -> NDArray[Any]:
    """View records as one flat array of points: point p of row r is at r * ITEM_POINTS + p."""
    return records.reshape(-1).view(POINT)


def unpack(points: NDArray[Any]) -> Keypoints:
    return Keypoints(
        points["xy"] / np.float32(65535),
        _SMALLEST_SIZE * np.exp2(points["size"] / np.float32(_SIZE_STEPS)),
        points["angle"] * np.float32(2 * np.pi / 256),
        decode(points["code"]),
    )


def decode(codes: NDArray[np.uint8]) -> Floats:
    return _centred(_BYTE_TO_VALUES.take(codes, axis=0).reshape(-1, 128))


def _centred(roots: Floats) -> Floats:
    roots -= _MEAN_VALUE
    roots /= np.sqrt(np.einsum("ij,ij->i", roots, roots))[:, None]
    return roots


def _detect(pixels: Pixels, side: int, count: int) -> tuple[Floats, Floats, Floats, Floats]:
    image = fit(grey(pixels), side)
    sift = cv2.SIFT.create(
        contrastThreshold=_CONTRAST, edgeThreshold=_EDGE, sigma=_SIGMA, enable_precise_upscale=True
    )
    found = sift.detect(image, None)
    if not found:
        nothing = np.empty((0, 128), np.float32)
        return nothing[:, :2], nothing[:, 0], nothing[:, 0], nothing
    facts = np.array([(*point.pt, point.size, point.angle, point.response) for point in found], np.float32)
    xy, size = (facts[:, :2] + 0.5) / max(image.shape), facts[:, 2] / max(image.shape)
    chosen = _most_useful(xy, facts[:, 4] * size**_SIZE_POWER, count)
    _, histograms = sift.compute(image, [found[index] for index in chosen])
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return xy[chosen], size[chosen], np.radians(facts[chosen, 3]), roots


def _most_useful(xy: Floats, strength: Floats, count: int) -> NDArray[np.intp]:
    """Strong points, spread out: lettering would otherwise take them all, and a detail would find none."""
    cell = (xy * _SPREAD_GRID).astype(int) @ (1, _SPREAD_GRID + 1)
    order = np.lexsort((-strength, cell))
    rank_in_cell = rank_in_run(cell[order])
    chosen: NDArray[np.intp] = order[
        np.argsort(-strength[order] / (1 + rank_in_cell) ** _SPREAD, kind="stable")[:count]
    ]
    return chosen


def rank_in_run(ordered: NDArray[Any]) -> NDArray[np.intp]:
    """For sorted small integers: how many equal ones come before each."""
    counts = np.bincount(ordered.astype(np.intp))
    rank: NDArray[np.intp] = np.arange(len(ordered)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rank
