"""Locate one edge of a sheet."""

from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Mask
from litfass.cropping.bed import middle
from litfass.cropping.sides import Margins, Side, on_top
from litfass.images import Pixels

_SHORTEST = 16  # Pixels.
_STEEPEST = 0.06  # A slope of about 3.5 degrees.
_ON_LINE = 1.5  # Pixels.
_DEEPEST = 0.2  # Of the box. A line further in is part of the artwork.
_STRAIGHT = 0.5  # Of an edge's length.
_PIECES = 9  # Along a faint edge.
_ROWS_IN_ONE = 3
_STEP_WIDTH = 4  # Averaged rows. A turned edge is spread over several.
_FAINTEST_STEP = 1.2  # Grey levels.


class Edge(NamedTuple):
    margin: float  # From the frame to the outer end of the line, in shares of the picture.
    turn: float  # Radians, clockwise.
    support: float  # The share of the edge that lies on the line.

    @property
    def is_straight(self) -> bool:
        return self.support >= _STRAIGHT


def fit_edge(sheet: Mask, box: Margins, side: Side) -> Edge:
    """Fit a line by medians, which ignore torn corners and whatever touches the sheet."""
    view = on_top(box.of(sheet), side)
    if min(view.shape) < _SHORTEST:
        return Edge(box[side], 0, 0)
    length = view.shape[1]
    depths = np.where(view.any(axis=0), view.argmax(axis=0), len(view))
    span = length // 4
    slopes = (depths[span:] - depths[:-span]) / span
    slopes = np.sort(slopes[np.abs(slopes) <= _STEEPEST])
    # The mean of the middle ones, as whole pixels make any single slope coarse.
    slope = float(slopes[len(slopes) // 8 : len(slopes) * 7 // 8 + 1].mean()) if len(slopes) else 0
    levelled = depths - slope * (np.arange(length) - length / 2)
    depth = middle(levelled)
    if depth > _DEEPEST * len(view):
        return Edge(box[side], 0, 0)
    support = float((np.abs(levelled - depth) <= _ON_LINE).mean())
    outer_end = max(0, depth - abs(slope) * length / 2)
    turn = slope if side in (Side.TOP, Side.RIGHT) else -slope
    return Edge(box[side] + outer_end / len(on_top(sheet, side)), turn, support)


def faint_edge(pixels: Pixels, box: Margins, side: Side, limit: float) -> float | None:
    """Look between the limit and the box for the edge of a sheet that has nearly the bed's colour.

    Averaging along the edge brings out a step that is lost in the grain of single pixels.
    """
    view = on_top(pixels[..., 1], side)
    depth, length = view.shape
    before, after = side.neighbours
    first, last = int(limit * depth) + 2, int(box[side] * depth) - 2
    rows = (last - first) // _ROWS_IN_ONE
    band = view[first:last, int(box[before] * length) : int((1 - box[after]) * length)]
    if rows <= _STEP_WIDTH or band.shape[1] < _SHORTEST:
        return None
    pieces = cv2.resize(band.astype(np.float32), (_PIECES, rows), interpolation=cv2.INTER_AREA)
    steps = np.median(pieces[_STEP_WIDTH:] - pieces[:-_STEP_WIDTH], axis=1)
    if len(steps) > 3 * _STEP_WIDTH:
        steps -= np.median(steps)  # The slope of uneven light.
    strongest = int(np.abs(steps).argmax())
    if abs(steps[strongest]) < _FAINTEST_STEP:
        return None
    return float((first + (strongest + _STEP_WIDTH / 2) * _ROWS_IN_ONE) / depth)
