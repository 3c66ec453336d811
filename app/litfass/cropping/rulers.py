"""Find rulers by their ticks: a line of pixels along one repeats itself, as no line of text does."""

import cv2
import numpy as np

from litfass.arrays import Bytes, Floats, Reals, Rows
from litfass.cropping.bed import cover_by_row
from litfass.cropping.sides import Margins, Side, Target, on_top
from litfass.images import Pixels

_LINE_SPACING = 4  # Pixels. Ticks are longer than this.
_MOST_LINES = 20
_DEEPEST = 0.35  # Of the picture.
_MOST_OUTSIDE = 0.06  # Of the picture: what may lie between a ruler's ticks and the frame.
_SHORTEST = 0.18  # Of the side.
_LEAST_COVER = 0.06  # Of a row. Of a ruler in the bed's colour, only the ticks show.
_THICKEST = 0.08
_TICK_WIDTH = 7  # Pixels, at most.
_FAINTEST_TICK, _BOLDEST_TICK = 8, 32  # Grey levels.
_FEWEST_MARKS = 18  # Pixels on a line that belong to ticks.
_WIDEST_PITCH = 0.055  # Of the side. A row of dots or stars is coarser.
_SHORTEST_LAG = 6  # Finer ticks repeat at a multiple of their pitch too.
_LEAST_CORRELATION = 0.62


def find_rulers(pixels: Pixels, covered: Bytes, sides: list[Side]) -> list[Target]:
    rulers = {side: ruler for side in sides if (ruler := _ruler(pixels, covered, side))}
    # The same pattern on opposite sides is an ornamental border, or a film's perforation.
    return [ruler for side, ruler in rulers.items() if side.opposite not in rulers]


def _ruler(pixels: Pixels, covered: Bytes, side: Side) -> Target | None:
    view = on_top(pixels, side)
    depth, length = view.shape[:2]
    rows = _outermost_rows(covered, side, depth)
    if not len(rows):
        return None
    ticks = _ticks(view[rows, :, 1])
    is_busy = np.count_nonzero(ticks, axis=1) >= _FEWEST_MARKS
    rows, ticks = rows[is_busy], ticks[is_busy]
    if not len(rows):
        return None
    correlation = _repetition(ticks)
    ticked = rows[correlation >= _LEAST_CORRELATION]
    if not len(ticked) or np.ptp(ticked) > _THICKEST * depth:
        return None
    marked = np.flatnonzero(ticks[correlation.argmax()])
    if np.ptp(marked) < _SHORTEST * length:
        return None
    margins = [0.0] * 4
    before, after = side.neighbours
    margins[before], margins[after] = marked[0] / length, 1 - marked[-1] / length
    margins[side], margins[side.opposite] = ticked[0] / depth, 1 - (ticked[-1] + _LINE_SPACING) / depth
    return Target(Margins(*margins), side)


def _outermost_rows(covered: Bytes, side: Side, depth: int) -> Rows:
    """The rows that cross the first things on the bed, coming from this side."""
    cover = cover_by_row(covered, side)
    is_outermost = (cover >= _LEAST_COVER) & (cover.cumsum() <= _MOST_OUTSIDE * len(cover))
    rows = np.arange(1, int(_DEEPEST * depth), _LINE_SPACING)
    chosen: Rows = rows[is_outermost[rows * len(cover) // depth]]
    return chosen[:_MOST_LINES]


def _ticks(lines: Pixels) -> Floats:
    """The fine detail of each line without the grain, limited so that a ruler's ends count for little."""
    lines = lines.astype(np.float32)
    detail = lines - cv2.blur(lines, (_TICK_WIDTH, 1))
    ticks: Floats = detail.clip(-_BOLDEST_TICK, _BOLDEST_TICK) - detail.clip(-_FAINTEST_TICK, _FAINTEST_TICK)
    return ticks


def _repetition(ticks: Floats) -> Reals:
    """Each line's highest autocorrelation that holds at a lag and at twice and three times that lag."""
    length = ticks.shape[1]
    longest = max(_SHORTEST_LAG + 1, int(_WIDEST_PITCH * length))
    padded = np.zeros((len(ticks), cv2.getOptimalDFTSize(length + 3 * longest)), np.float32)
    padded[:, :length] = ticks
    spectrum = cv2.dft(padded, flags=cv2.DFT_ROWS)
    power = cv2.mulSpectrums(spectrum, spectrum, cv2.DFT_ROWS, conjB=True)
    sums = cv2.idft(power, flags=cv2.DFT_ROWS | cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)[:, : 3 * longest + 3]
    nearby = cv2.dilate(sums, np.ones((1, 3), np.uint8))  # A pitch is seldom a whole number of pixels.
    lags = np.arange(_SHORTEST_LAG, longest)
    repeated = (sums[:, lags] + nearby[:, 2 * lags] + nearby[:, 3 * lags]) / 3
    # Adding the length keeps faint patterns, such as a halftone's, from scoring.
    correlation: Reals = repeated.max(axis=1) / (sums[:, 0] + length)
    return correlation
