"""Tell the scanner's bed from what lies on it.

A bed has no edges, however it is lit. So it is found as a flat region that touches the picture's frame.
"""

from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Bytes
from litfass.cropping.sides import Side, on_top
from litfass.images import Pixels, grey

_SIDE = 512
_BLOCKS = 48  # Along a side.
_BLOCK = 4  # Samples along a block, and across it.
_CALM_STEP = 2.5  # Grey levels from one block to the next.
_CALM_SHARE = 0.6
_FAINTEST_EDGE = 3  # Grey levels within 3 × 3 pixels.
_GRAIN_TO_EDGE = 2.0  # Grain seldom reaches twice its median.
_COLOUR_ALLOWANCE = 18  # JPEG blurs colour, and lets it ring, far more than brightness.
_SAME_COLOUR = 12
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Regions(NamedTuple):
    """A reduced picture, divided along its edges into flat regions."""

    pixels: Pixels
    flat: Bytes  # 255 away from any edge.
    grain: float  # The median contrast within 3 × 3 pixels of the bed.


class Bed(NamedTuple):
    covered: Bytes  # 1 where something lies on the bed. Half the size of the regions.
    colour: Pixels


def calm_sides(pixels: Pixels) -> list[Side]:
    """The sides along which the colour mostly stays the same. Without one there is no bed."""
    rims = []
    for side in Side:
        rim = on_top(pixels, side)[1 : 1 + _BLOCK, :, 1]
        rims.append(rim[:, np.arange(_BLOCKS * _BLOCK) * rim.shape[1] // (_BLOCKS * _BLOCK)])
    blocks = cv2.resize(np.vstack(rims).astype(np.float32), (_BLOCKS, 4), interpolation=cv2.INTER_AREA)
    calm = (np.abs(np.diff(blocks)) <= _CALM_STEP).mean(axis=1)
    return [side for side in Side if calm[side] >= _CALM_SHARE]


def flat_regions(pixels: Pixels, calm: list[Side]) -> Regions:
    height, width = pixels.shape[:2]
    scale = min(1, _SIDE / max(height, width))
    small = cv2.resize(pixels, (round(width * scale), round(height * scale)))
    contrast = cv2.morphologyEx(grey(small), cv2.MORPH_GRADIENT, _NEIGHBOURS)
    grain = max(middle(on_top(contrast, side)[1]) for side in calm)
    threshold = max(_FAINTEST_EDGE, _GRAIN_TO_EDGE * grain + 1)
    colour_contrast = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, _NEIGHBOURS)
    _, colour_edges = cv2.threshold(colour_contrast, threshold + _COLOUR_ALLOWANCE, 255, cv2.THRESH_BINARY)
    _, flat = cv2.threshold(cv2.max(contrast, grey(colour_edges)), threshold, 255, cv2.THRESH_BINARY_INV)
    return Regions(small, np.asarray(flat, np.uint8), grain)


def middle(values: Pixels) -> float:
    """The median, several times as fast as NumPy's for a short row."""
    return float(np.sort(values)[len(values) // 2])


def find_bed(regions: Regions, sides: list[Side]) -> Bed:
    """The flat region with the most of these sides, and any other at the frame that has its colour."""
    _, labels = cv2.connectedComponents(regions.flat, connectivity=4)
    on_sides = np.concatenate([on_top(labels, side)[1] for side in sides])
    on_frame = np.concatenate([on_top(labels, side)[1] for side in Side])
    colours = np.concatenate([on_top(regions.pixels, side)[1] for side in Side])
    votes = np.bincount(on_sides, minlength=2)
    main = 1 + votes[1:].argmax()
    covered = np.ones_like(regions.flat[::2, ::2])
    if not votes[main]:
        return Bed(covered, colours[0])
    colour = colours[on_frame == main].mean(axis=0)
    contacts = np.bincount(on_frame)
    for label in 1 + np.flatnonzero(contacts[1:] >= len(on_frame) // 50):
        if np.abs(colours[on_frame == label].mean(axis=0) - colour).max() <= _SAME_COLOUR:
            covered &= labels[::2, ::2] != label
    return Bed(covered, colour)
