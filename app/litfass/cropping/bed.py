"""Tell the scanner's bed from what lies on it.

A bed has no edges, however it is lit. So it is found as a flat region that touches the picture's frame.
"""

from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Bytes, Reals
from litfass.cropping.sides import Side, on_top
from litfass.images import Pixels, grey

_BLOCKS = 48  # Along a side.
_BLOCK_LENGTH, _BLOCK_DEPTH = 10, 4  # Samples, whose mean evens out the grain.
_CALM_STEP = 2.5  # Grey levels from one block to the next.
_CALM_SHARE = 0.6
_FAINTEST_EDGE = 3  # Grey levels within 3 × 3 pixels.
_STEP_TO_CONTRAST = 3.7  # For Gaussian noise.
_COARSE_GRAIN = 4
_WORST_GRAIN = 26  # More than this is artwork.
_GRAIN_TO_EDGE = 2.0  # Grain seldom reaches twice its median.
_COLOUR_ALLOWANCE = 18  # JPEG blurs colour, and lets it ring, far more than brightness.
_SEEDS = (0.5, 0.25, 0.75, 0.04, 0.96, 0.37, 0.63)  # Where along a side to look for the bed.
_SAME_COLOUR = 12
_LEAST_CONTACT = 0.02  # Of the frame.
_FLAT, _FLOODED = 255, 1
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Regions(NamedTuple):
    """A reduced picture, divided along its edges into flat regions."""

    pixels: Pixels
    flat: Bytes  # 255 away from any edge, else 0.
    grain: float  # The bed's median contrast within 3 × 3 pixels.


class Bed(NamedTuple):
    covered: Bytes  # 1 where something lies on the bed, else 0. Half the size of the regions.
    colour: Reals


def middle(values: Pixels) -> float:
    """The median, several times as fast as NumPy's for a short row."""
    return float(np.sort(values)[len(values) // 2])


def calm_sides(pixels: Pixels) -> list[Side]:
    """The sides along which the brightness mostly stays the same. Without one there is no bed."""
    samples = _BLOCKS * _BLOCK_LENGTH
    rims = []
    for side in Side:
        rim = on_top(pixels, side)[1 : 1 + _BLOCK_DEPTH, :, 1]
        rims.append(rim[:, np.arange(samples) * rim.shape[1] // samples])
    blocks = cv2.resize(np.vstack(rims).astype(np.float32), (_BLOCKS, 4), interpolation=cv2.INTER_AREA)
    calm = (np.abs(np.diff(blocks)) <= _CALM_STEP).sum(axis=1)
    return [side for side in Side if calm[side] >= _CALM_SHARE * _BLOCKS]


def flat_regions(pixels: Pixels, calm: list[Side], long_side: int, faintest: int = _FAINTEST_EDGE) -> Regions:
    height, width = pixels.shape[:2]
    scale = min(1, long_side / max(height, width))
    small = cv2.resize(pixels, (round(width * scale), round(height * scale)))
    grain = remaining_grain = _grain(small, calm)
    if grain > _COARSE_GRAIN:
        small = cv2.blur(small, (3, 3) if grain > 2 * _COARSE_GRAIN else (2, 2))
        remaining_grain = _grain(small, calm)
    contrast = cv2.morphologyEx(grey(small), cv2.MORPH_GRADIENT, _NEIGHBOURS)
    threshold = max(faintest, _GRAIN_TO_EDGE * remaining_grain + 1)
    colour_contrast = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, _NEIGHBOURS)
    _, colour_edges = cv2.threshold(colour_contrast, threshold + _COLOUR_ALLOWANCE, 255, cv2.THRESH_BINARY)
    _, flat = cv2.threshold(cv2.max(contrast, grey(colour_edges)), threshold, _FLAT, cv2.THRESH_BINARY_INV)
    return Regions(small, np.asarray(flat, np.uint8), grain)


def _grain(pixels: Pixels, calm: list[Side]) -> float:
    """The grain of the grainiest side that could be a bed.

    It is measured along the side, as the edge of a sheet or a card may run close beside it.
    """
    grains = []
    for side in calm:
        row = grey(np.ascontiguousarray(on_top(pixels, side)[1:2]))[0].astype(np.int16)
        steps = np.sort(np.abs(row[2:] - row[:-2]))
        smaller = steps[: len(steps) * 4 // 5]  # The rest may cross edges.
        grains.append(_STEP_TO_CONTRAST * float(smaller.sum()) / len(smaller))
    return max((grain for grain in grains if grain <= _WORST_GRAIN), default=0)


def off_the_ground(regions: Regions, calm: list[Side]) -> Bytes:
    """Like `Bed.covered`, but quick: every flat region on these sides counts, the poster's own too."""
    flooded = regions.flat.copy()
    height, width = flooded.shape
    for side in calm:
        for along in _SEEDS:
            x = (1, int(along * width), width - 2, int(along * width))[side]
            y = (int(along * height), 1, int(along * height), height - 2)[side]
            if flooded[y, x] == _FLAT:
                cv2.floodFill(flooded, None, (x, y), (_FLOODED,))
    covered: Bytes = (flooded[::2, ::2] != _FLOODED).view(np.uint8)
    return covered


def cover_by_row(covered: Bytes, side: Side) -> Reals:
    """The covered share of each row, coming from this side."""
    view = on_top(covered, side)
    cover: Reals = view.sum(axis=1, dtype=np.uint16) / view.shape[1]
    return cover


def find_bed(regions: Regions, sides: list[Side]) -> Bed | None:
    """The flat region with the most of these sides, and any other at the frame that has its colour."""
    _, labels = cv2.connectedComponents(regions.flat, connectivity=4)
    on_sides = np.concatenate([on_top(labels, side)[1] for side in sides])
    if not on_sides.any():
        return None
    main = np.bincount(on_sides[on_sides > 0]).argmax()
    on_frame = np.concatenate([on_top(labels, side)[1] for side in Side])
    colours = np.concatenate([on_top(regions.pixels, side)[1] for side in Side])
    colour = colours[on_frame == main].mean(axis=0)
    covered = np.ones_like(regions.flat[::2, ::2])
    contacts = np.bincount(on_frame[on_frame > 0])
    for label in np.flatnonzero(contacts >= _LEAST_CONTACT * len(on_frame)):
        if np.abs(colours[on_frame == label].mean(axis=0) - colour).max() <= _SAME_COLOUR:
            covered &= labels[::2, ::2] != label
    return Bed(covered, colour)
