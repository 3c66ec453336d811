"""Find rulers by their ticks: a line of pixels along one repeats itself, as no line of text does."""

import cv2
import numpy as np

from litfass.arrays import Floats, Reals
from litfass.cropping.bed import Bed
from litfass.cropping.sides import Margins, Side, Target, on_top
from litfass.images import Pixels

_LINE_SPACING = 4  # Pixels. Ticks are longer than this.
_DEEPEST = 0.35  # Of the picture.
_MOST_OUTSIDE = 0.07  # Of the picture: what may lie between a ruler and the frame.
_SHORTEST = 0.12  # Of the side.
_THICKEST = 0.08
_TICK_CONTRAST = 12  # Grey levels.
_FEWEST_TICKS = 9
_SHORTEST_LAG = 6
_LEAST_CORRELATION = 0.7


def find_rulers(pixels: Pixels, bed: Bed, sides: list[Side]) -> list[Target]:
    rulers = [_ruler(pixels, bed, side) for side in sides]
    return [ruler for ruler in rulers if ruler]


def _ruler(pixels: Pixels, bed: Bed, side: Side) -> Target | None:
    view = on_top(pixels, side)
    depth, length = view.shape[:2]
    rows = _outermost_rows(bed, side, depth)
    if not len(rows):
        return None
    ticks = _ticks(view[rows, :, 1])
    correlation = _repetition(ticks)
    best = correlation.argmax()
    if correlation[best] < _LEAST_CORRELATION:
        return None
    marked = np.flatnonzero(np.abs(ticks[best]) > _TICK_CONTRAST / 2)
    ticked = rows[correlation >= _LEAST_CORRELATION]
    if (
        len(marked) < _FEWEST_TICKS
        or np.ptp(marked) < _SHORTEST * length
        or np.ptp(ticked) > _THICKEST * depth
    ):
        return None
    margins = [0.0] * 4
    before, after = side.neighbours
    margins[before], margins[after] = marked[0] / length, 1 - marked[-1] / length
    margins[side], margins[side.opposite] = ticked[0] / depth, 1 - (ticked[-1] + _LINE_SPACING) / depth
    return Target(Margins(*margins), side)


def _outermost_rows(bed: Bed, side: Side, depth: int) -> Pixels:
    """The rows that cross the first things on the bed, coming from this side."""
    cover = on_top(bed.covered, side).mean(axis=1, dtype=np.float32)
    is_outermost = (cover >= _SHORTEST / 2) & (cover.cumsum() <= _MOST_OUTSIDE * len(cover))
    rows = np.arange(1, int(_DEEPEST * depth), _LINE_SPACING)
    return rows[is_outermost[rows * len(cover) // depth]]


def _ticks(lines: Pixels) -> Floats:
    """The fine detail of each line, limited so that the ends of a ruler count for little."""
    lines = lines.astype(np.float32)
    detail = lines - cv2.blur(lines, (7, 1))
    ticks: Floats = np.clip(detail, -2 * _TICK_CONTRAST, 2 * _TICK_CONTRAST)
    return ticks


def _repetition(ticks: Floats) -> Reals:
    """Each line's highest autocorrelation that holds at a lag and at twice and three times that lag."""
    length = ticks.shape[1]
    longest = length // _FEWEST_TICKS
    padded = np.zeros((len(ticks), cv2.getOptimalDFTSize(length + 3 * longest)), np.float32)
    padded[:, :length] = ticks
    spectrum = cv2.dft(padded, flags=cv2.DFT_ROWS)
    power = cv2.mulSpectrums(spectrum, spectrum, cv2.DFT_ROWS, conjB=True)
    sums = cv2.idft(power, flags=cv2.DFT_ROWS | cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)[:, : 3 * longest + 3]
    nearby = cv2.dilate(sums, np.ones((1, 3), np.uint8))  # A pitch is seldom a whole number of pixels.
    lags = np.arange(_SHORTEST_LAG, longest)
    repeated = (sums[:, lags] + nearby[:, 2 * lags] + nearby[:, 3 * lags]) / 3
    correlation: Reals = repeated.max(axis=1) / (sums[:, 0] + length)
    return correlation
