"""Bring two pictures of one design into register, closely enough to compare single letters.

Both are laid on one canvas, which is divided into square cells. A cell's figures are taken over a
window of it and its neighbours.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyvander2d

from litfass.arrays import Floats, Mask, Reals
from litfass.identify.agreement import frame, overlap, warp
from litfass.identify.geometry import local_affine
from litfass.images import Pixels, resize

# In pixels of the canvas.
CELL = 4
_CANVAS_AREA = 460 * 320
_SMALLEST_CANVAS = 64
_FINE_BLUR = 0.9
_COARSE_BLUR = 2.7
_LENS_RADIUS = CELL
_DENT = 2.0  # How far a place may stray from the sheet's overall bend.

# In pixels of the half-size pictures, between which the optical flow is found.
_FLOW_PATCH = 8
_LIGHTING_BLUR = 4

# In cells.
_WINDOW = 3
_REACH = 5  # Dents and lighting change slowly over this distance.

# In grey levels.
_MID_GREY = 128
_EVEN_CONTRAST = 40
_GRAIN = 4  # Contrast that is not worth amplifying.

_CLEAR_STROKES = 2  # Stronger strokes don't fix a place any better.
_TRUSTED = 0.6  # The correlation from which a cell's flow is believed.
_ROUGHLY_SAME = 0.4  # And from which the lens is learnt there: a shaken photo correlates poorly.
_BEND_DEGREE = 3
_BEND_ROUNDS = 3
_DAMPING = 0.02  # Pulls an estimate towards the plain answer where there is little to go by.
_TINY = 1e-6


class Overlay(NamedTuple):
    """An item and a query on one canvas."""

    item: Floats
    query: Floats
    item_detail: Floats  # Without lighting and grain, and as sharp as the query's.
    query_detail: Floats
    shown: Mask  # The cells that both pictures show.
    origin: Floats  # The canvas's top left corner, in units of the item's long side.
    zoom: float  # Pixels in one such unit.


class Likeness(NamedTuple):
    """Two pictures' details, compared cell by cell."""

    item_contrast: Floats
    query_contrast: Floats
    correlation: Floats


def register(item: Pixels, query: Pixels, homography: Reals) -> Overlay | None:
    """Overlay what two grey pictures share, at no more than either's resolution. None if that is too small."""
    outline = overlap(homography, frame(item), frame(query))
    area = cv2.contourArea(outline) if len(outline) >= 3 else 0
    if not area:
        return None
    magnification = np.sqrt(abs(np.linalg.det(local_affine(homography, outline.mean(axis=0)))))
    zoom = min(np.sqrt(_CANVAS_AREA / area), max(item.shape), magnification * max(query.shape))
    origin = outline.min(axis=0)
    columns, rows = ((outline.max(axis=0) - origin) * zoom // CELL).astype(int).tolist()
    size = (columns * CELL, rows * CELL)
    if min(size) < _SMALLEST_CANVAS:
        return None

    inside = np.zeros((rows, columns), np.uint8)
    cv2.fillConvexPoly(inside, np.rint((outline - origin) * zoom / CELL).astype(np.int32), 1)
    shown = cv2.erode(inside, np.ones((_WINDOW, _WINDOW), np.uint8), borderValue=0) > 0

    to_item = np.array([(1 / zoom, 0, origin[0]), (0, 1 / zoom, origin[1]), (0, 0, 1)])
    ours = warp(item, to_item, zoom, size)
    theirs = warp(query, homography @ to_item, zoom / magnification, size)
    our_detail = _detail(ours)
    theirs = _displaced(theirs, _bend(ours, our_detail, theirs, shown))
    their_detail = _detail(theirs)
    same = shown & (likeness(our_detail, their_detail).correlation > _ROUGHLY_SAME)
    our_detail = _through_lens(our_detail, their_detail, same)
    return Overlay(ours, theirs, our_detail, their_detail, shown, origin, float(zoom))


def cell_means(image: Floats) -> Floats:
    """Average a canvas over each cell's window."""
    cells = resize(image, image.shape[1] // CELL, image.shape[0] // CELL)
    return np.asarray(cv2.blur(cells, (_WINDOW, _WINDOW)), np.float32)


def contrast(detail: Floats) -> Floats:
    """Return each cell's contrast in grey levels. It is never zero."""
    return np.sqrt(np.maximum(cell_means(detail * detail), 0.01))


def likeness(item_detail: Floats, query_detail: Floats) -> Likeness:
    ours = contrast(item_detail)
    theirs = contrast(query_detail)
    return Likeness(ours, theirs, cell_means(item_detail * query_detail) / (ours * theirs))


def strokes(detail: Floats) -> Floats:
    """Return each cell's slope in its weakest direction: letters have one, a fold or a shadow's edge hasn't."""
    across = np.asarray(cv2.Sobel(detail, cv2.CV_32F, 1, 0, scale=1 / 8), np.float32)
    down = np.asarray(cv2.Sobel(detail, cv2.CV_32F, 0, 1, scale=1 / 8), np.float32)
    xx = cell_means(across * across)
    yy = cell_means(down * down)
    xy = cell_means(across * down)
    smaller_eigenvalue = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    weakest: Floats = np.sqrt(np.maximum(smaller_eigenvalue, 0))
    return weakest


def spread(values: Reals, weights: Reals | Mask) -> Floats:
    """Give each cell the weighted mean of the values around it, or of all if nothing near has weight."""
    trust = np.asarray(weights + _TINY, np.float32)
    weighted = np.asarray(values * trust, np.float32)
    near_sum = cv2.GaussianBlur(weighted, (0, 0), _REACH) + _DAMPING * weighted.mean()
    near_trust = cv2.GaussianBlur(trust, (0, 0), _REACH) + _DAMPING * trust.mean()
    return np.asarray(near_sum / near_trust, np.float32)


def _detail(image: Floats) -> Floats:
    """Keep the frequencies of lettering."""
    fine = cv2.GaussianBlur(image, (0, 0), _FINE_BLUR)
    coarse = cv2.GaussianBlur(image, (0, 0), _COARSE_BLUR)
    return np.asarray(fine - coarse, np.float32)


def _evenly_lit(image: Floats) -> Pixels:
    """Halve a canvas and give it one brightness and contrast all over, as optical flow assumes."""
    half = resize(image, image.shape[1] // 2, image.shape[0] // 2)
    relief = half - cv2.GaussianBlur(half, (0, 0), _LIGHTING_BLUR)
    strength = cv2.blur(np.abs(relief), (_FLOW_PATCH, _FLOW_PATCH)) + _GRAIN
    shades = _MID_GREY + _EVEN_CONTRAST * relief / strength
    return np.asarray(np.clip(shades, 0, 255), np.uint8)


def _displaced(image: Floats, shifts: Floats) -> Floats:
    """Fetch each pixel from where a coarse field of shifts (rows × columns × 2) points."""
    height, width = image.shape
    x = cv2.resize(shifts[..., 0], (width, height)) + np.arange(width, dtype=np.float32)
    y = cv2.resize(shifts[..., 1], (width, height)) + np.arange(height, dtype=np.float32)[:, None]
    moved = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.float32)


def _bend(item: Floats, item_detail: Floats, query: Floats, shown: Mask) -> Floats:
    """Return each cell's shift from the item to the query: paper isn't flat, and no homography is exact.

    The optical flow would also push changed letters into the shape of the old ones, so it is only
    believed where it ends in agreement, and only as far as it is smooth.
    """
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    tracker.setFinestScale(0)
    tracker.setPatchSize(_FLOW_PATCH)
    tracker.setPatchStride(_FLOW_PATCH // 2)
    half_flow = tracker.calc(_evenly_lit(item), _evenly_lit(query), None)  # type: ignore[call-overload]
    flow = 2 * resize(half_flow, shown.shape[1], shown.shape[0])

    correlation = likeness(item_detail, _detail(_displaced(query, flow))).correlation
    anchored = np.minimum(strokes(item_detail), _CLEAR_STROKES)
    trust = shown * anchored * np.maximum(correlation - _TRUSTED, 0) ** 2
    surface, trust = _smooth_surface(flow, trust)
    dents = [spread(flow[..., axis] - surface[..., axis], trust) for axis in (0, 1)]
    return np.asarray(surface + np.dstack(dents), np.float32)


def _smooth_surface(flow: Floats, trust: Reals) -> tuple[Reals, Reals]:
    """Fit a polynomial to the flow. Return it, and the trust that is left once outliers have lost theirs."""
    rows, columns = trust.shape
    x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    terms = polyvander2d(x.ravel(), y.ravel(), (_BEND_DEGREE, _BEND_DEGREE)).astype(np.float32)
    shifts = flow.reshape(-1, 2)
    weights = trust.ravel()
    damping = np.eye(terms.shape[1]) * (_DAMPING**2 * weights.sum() + _TINY)
    for _ in range(_BEND_ROUNDS):
        weighted = terms.T * weights
        surface = terms @ np.linalg.solve(weighted @ terms + damping, weighted @ shifts).astype(np.float32)
        misfit = np.hypot(*(shifts - surface).T)
        weights = trust.ravel() / (1 + (misfit / _DENT) ** 2) ** 2
    return surface.reshape(flow.shape), weights.reshape(trust.shape)


def _through_lens(item_detail: Floats, query_detail: Floats, same: Mask) -> Floats:
    """Apply the small filter that best turns the item into the query: it learns soft focus and shake."""
    side = 2 * _LENS_RADIUS + 1
    inner = slice(_LENS_RADIUS, -_LENS_RADIUS, 2 * CELL)  # A pixel of every other cell is enough.
    sampled = same[1:-1:2, 1:-1:2]
    patches = sliding_window_view(item_detail, (side, side))[:: 2 * CELL, :: 2 * CELL][sampled]
    inputs = patches.reshape(-1, side * side)
    targets = query_detail[inner, inner][sampled]
    products = inputs.T @ inputs
    damping = np.eye(side * side) * (_DAMPING * products[0, 0] + _TINY)
    kernel = np.linalg.solve(products + damping, inputs.T @ targets)
    return np.asarray(cv2.filter2D(item_detail, -1, kernel.reshape(side, side)), np.float32)
