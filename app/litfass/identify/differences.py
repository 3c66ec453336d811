"""Where are two pictures of one design different printings?

Once they are in register, the item is subtracted from the query. What is left is a difference if it has
the strokes and the length of lettering, and if the two pictures show the same paper around it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Floats, Mask, Reals
from litfass.identify.agreement import frame
from litfass.identify.register import (
    CELL,
    Likeness,
    Overlay,
    cell_means,
    contrast,
    likeness,
    register,
    spread,
    strokes,
)
from litfass.images import Pixels, grey

# Correlations.
_AGREES = 0.8
_CONTRADICTS = 0.6
_FOUND_NEARBY = 0.65

# In grey levels.
_FLAT = 1.5
_CLEAR = 10  # More contrast than this doesn't make a cell a better witness.
_GLARE_BRIGHTNESS = 25
_OTHER_TONE = 25

# In pixels of the canvas.
_GLARE_WIDTH = 15  # Wider than the strokes of most letters.
_SLIP = 4  # How far a place may still be out of register.

# In cells.
_SMALLEST_WITNESS = 3
_GLARE_HALO = 5
_WORD_GAP = 5
_SHORTEST_LINE = 5
_SMALL_TYPE = 6  # What is taller than this and runs off the canvas may have no end: a ruler, a table.
_RING_INSIDE = 5
_RING_OUTSIDE = 9
_LEAST_EVIDENCE = 32
_CONTRADICTION_WEIGHT = 2  # Strokes in only one picture may be a glint, a stain or two folds that cross.

# How strong the strokes that are left must be.
_OF_CELL_CONTRAST = 0.1
_OF_SHEET_CONTRAST = 0.12
_ABOVE_NOISE = 2.4
_STRONG_PERCENTILE = 90
_LEFT_OVER = 0.3  # Of the sheet's contrast: with more left, a cell isn't alike in the two pictures.
_GAIN_SLACK = 1.6

# How much of the ring around a difference must be alike. Charts, rulers and tables lie beyond the artwork.
_RING_AMID_ARTWORK = 0.55
_RING_BEYOND_ARTWORK = 0.7


class _Cells(NamedTuple):
    """What each cell of the canvas says."""

    changed: Mask  # It has strokes that the other picture lacks,
    contradicted: Mask  # and the other has strokes of its own there.
    alike: Mask  # It is the same in both pictures, if only blank.
    artwork: Mask  # It lies amid what agrees.


def find_differences(item: Pixels, query: Pixels, homography: Reals) -> list[Floats]:
    """Outline the places where two RGB pictures are different printings, from the top down.

    Args:
        item: The held picture.
        query: A photo or scan that is verified to show it, in whole or in part.
        homography: From the item to the query, as in `Alignment`.

    Returns:
        Polygons, N × 2, in shares of the item's width and height. An empty list means that no difference is
        visible: one may still lie under glare, or outside the query.
    """
    overlay = register(grey(item), grey(query), homography)
    if overlay is None:
        return []
    cells = _judge_cells(overlay)
    if cells is None:
        return []
    return [
        _outline(line, overlay, item)
        for line in _lines(cells)
        if _is_on_sheet(line, cells, overlay.shown) and not _has_slipped(line, overlay)
    ]


def _judge_cells(overlay: Overlay) -> _Cells | None:
    """None if the pictures agree nowhere, so that there is nothing to measure a difference against."""
    compared = likeness(overlay.item_detail, overlay.query_detail)
    weaker = np.minimum(compared.item_contrast, compared.query_contrast)
    stronger = np.maximum(compared.item_contrast, compared.query_contrast)
    agreeing = overlay.shown & (compared.correlation > _AGREES) & (weaker > _FLAT)
    witnesses = _morphed(agreeing, cv2.MORPH_OPEN, _SMALLEST_WITNESS, _SMALLEST_WITNESS)
    if not witnesses.any():
        return None
    artwork = cv2.fillConvexPoly(np.zeros(agreeing.shape, np.uint8), _hull(witnesses), 1) > 0

    remainder = _remainder(overlay, compared, agreeing)
    left_strokes = strokes(remainder)
    # A poor photo leaves something everywhere. A difference stands out from that.
    detailed = artwork & (stronger >= np.median(stronger[artwork]))
    noise = np.median(left_strokes[detailed])
    sheet_contrast = np.percentile(stronger[artwork], _STRONG_PERCENTILE)
    faintest = max(_ABOVE_NOISE * noise, _OF_SHEET_CONTRAST * sheet_contrast)
    stands_out = left_strokes > np.maximum(faintest, _OF_CELL_CONTRAST * stronger)

    glare, other_tone = _lighting(overlay, agreeing)
    changed = overlay.shown & stands_out & (compared.correlation < _CONTRADICTS) & ~glare
    much_left = contrast(remainder) > _LEFT_OVER * sheet_contrast
    alike = agreeing | ~(much_left | other_tone)
    return _Cells(changed, changed & (weaker > stronger / 2), alike, artwork)


def _remainder(overlay: Overlay, compared: Likeness, agreeing: Mask) -> Floats:
    """Subtract the item's detail from the query's, at the contrast that light and fading give it there."""
    ratio = compared.query_contrast / compared.item_contrast
    weights = agreeing * np.minimum(compared.item_contrast, _CLEAR) ** 2
    expected = np.exp(spread(np.log(ratio), weights))
    best = compared.correlation * ratio
    # Without bounds, a gain of zero would explain a missing line away.
    bounded = np.clip(best, expected / _GAIN_SLACK, expected * _GAIN_SLACK)
    gain = cv2.resize(np.where(agreeing, best, bounded), overlay.item.shape[::-1])
    return np.asarray(overlay.query_detail - gain * overlay.item_detail, np.float32)


def _lighting(overlay: Overlay, agreeing: Mask) -> tuple[Mask, Mask]:
    """Return the cells under glare, and those that are lighter or darker than the item leads one to expect."""
    ours = cell_means(overlay.item)
    theirs = cell_means(overlay.query)
    slope = theirs[agreeing].std() / max(ours[agreeing].std(), _FLAT)
    lift = theirs - slope * ours
    local_lift = spread(lift, agreeing)
    other_tone = np.abs(lift - local_lift) > _OTHER_TONE

    # Under broad glare, even the query's darkest pixel is lighter than the item's lightest.
    around = np.ones((_GLARE_WIDTH, _GLARE_WIDTH), np.uint8)
    darkest = cv2.erode(overlay.query, around)[CELL // 2 :: CELL, CELL // 2 :: CELL]
    lightest = cv2.dilate(overlay.item, around)[CELL // 2 :: CELL, CELL // 2 :: CELL]
    broad = darkest > slope * lightest + np.median(lift[agreeing]) + _GLARE_BRIGHTNESS
    # A small glint is lighter than white paper would be.
    glint = theirs > slope * 255 + local_lift + _GLARE_BRIGHTNESS
    return _morphed(broad | glint, cv2.MORPH_DILATE, _GLARE_HALO, _GLARE_HALO), other_tone


def _lines(cells: _Cells) -> Iterator[Mask]:
    """Join changed cells side by side into lines, and yield those that are more than a speck."""
    joined = _morphed(cells.changed, cv2.MORPH_CLOSE, _WORD_GAP, 1)
    long_enough = _morphed(joined, cv2.MORPH_OPEN, _SHORTEST_LINE, 1)
    labels = np.asarray(cv2.connectedComponents(long_enough.astype(np.uint8))[1], np.intp)
    weights = np.where(cells.contradicted, _CONTRADICTION_WEIGHT, cells.changed) * long_enough
    evidence = np.bincount(labels.ravel(), weights.ravel())
    for label in np.flatnonzero(evidence >= _LEAST_EVIDENCE):
        yield labels == label


def _is_on_sheet(line: Mask, cells: _Cells, shown: Mask) -> bool:
    """Whether both pictures show the same around a line. Around a thumb or a colour chart they don't."""
    outer = _morphed(line, cv2.MORPH_DILATE, _RING_OUTSIDE, _RING_OUTSIDE)
    inner = _morphed(line, cv2.MORPH_DILATE, _RING_INSIDE, _RING_INSIDE)
    ring = outer & ~inner & shown
    is_amid_artwork = cells.artwork[line].all()
    runs_off = (_morphed(line, cv2.MORPH_DILATE, 3, 3) & ~shown).any()
    if runs_off and line.any(axis=1).sum() > _SMALL_TYPE and not is_amid_artwork:
        return False
    needed = _RING_AMID_ARTWORK if is_amid_artwork else _RING_BEYOND_ARTWORK
    return bool(cells.alike[ring].sum() > needed * ring.sum())


def _has_slipped(line: Mask, overlay: Overlay) -> bool:
    """Whether the query has the item's line after all, a little out of register."""
    left, top, width, height = np.multiply(cv2.boundingRect(line.astype(np.uint8)), CELL)
    wanted = overlay.item_detail[top : top + height, left : left + width]
    rows = slice(max(0, top - _SLIP), top + height + _SLIP)
    columns = slice(max(0, left - _SLIP), left + width + _SLIP)
    correlations = cv2.matchTemplate(overlay.query_detail[rows, columns], wanted, cv2.TM_CCORR_NORMED)
    return bool(correlations.max() > _FOUND_NEARBY)


def _outline(line: Mask, overlay: Overlay, item: Pixels) -> Floats:
    """Return the rectangle around a line, with a cell's margin, in shares of the item's width and height."""
    left, top, width, height = cv2.boundingRect(line.astype(np.uint8))
    unit_square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    in_cells = unit_square * (width + 2, height + 2) + (left - 1, top - 1)
    on_item = in_cells * CELL / overlay.zoom + overlay.origin
    return np.asarray(np.clip(on_item / frame(item)[2], 0, 1), np.float32)


def _hull(cells: Mask) -> cv2.typing.MatLike:
    return cv2.convexHull(cv2.findNonZero(cells.astype(np.uint8)))


def _morphed(cells: Mask, operation: int, width: int, height: int) -> Mask:
    return cv2.morphologyEx(cells.astype(np.uint8), operation, np.ones((height, width), np.uint8)) > 0
