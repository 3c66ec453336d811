"""Compare the pixels after warping. Keypoints can't tell a copy from a poster with the same logo; this can.

An outline is a polygon, N × 2, in units of its picture's long side.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Floats, Mask, Reals
from litfass.identify.geometry import local_affine, project
from litfass.images import Pixels, fit

_SMALLEST_AREA = 0.004
_COMPARED_PIXELS = 150 * 150
_WINDOW = 13
_STRIDE = 3
_FINE_BLUR = 1.0
_COARSE_BLUR = 3.0
_FLAT = 1.5  # Grey levels of local contrast below which a window has no structure.
_AGREES = 0.6  # The correlation from which a window agrees.
# Structure in only one picture may be glare, a hand or a sticker, so it counts less than a contradiction.
_ONE_SIDED_WEIGHT = 0.55
_MARGIN = 0.2


@dataclass(frozen=True)
class Agreement:
    """How far an item and a query show the same, where they overlap."""

    outline: Floats  # The part of the item that the query shows.
    item_coverage: float  # That part's share of the item,
    query_coverage: float  # and of the query.
    share: float  # Of the structure in that part, how much is the same in both pictures.
    evidence: float  # How many separate windows agree.
    agreeing_outline: Floats  # The hull of the largest patch that agrees.


class _Windows(NamedTuple):
    """N small, overlapping windows, in which the two warped pictures are compared."""

    grid: Mask  # Which cells of a grid over the warped pictures they are.
    places: Reals  # N × 2, on the item.
    item_contrast: Reals
    query_contrast: Reals
    correlation: Reals


def compare(item: Pixels, query: Pixels, homography: Reals) -> Agreement | None:
    """Compare two grey pictures, given the homography from one to the other. None if nothing agrees."""
    corners = _content(item)
    outline = overlap(homography, corners, frame(query))
    area = cv2.contourArea(outline) if len(outline) >= 3 else 0
    if area < _SMALLEST_AREA:
        return None
    windows = _correlate(item, query, homography, outline, area)
    if windows is None:
        return None
    agreeing = (windows.correlation > _AGREES) & (windows.item_contrast > _FLAT)
    if not agreeing.any():
        return None
    share, evidence = _share_and_evidence(windows, agreeing, corners)
    shown = overlap(homography, frame(item), frame(query))
    return Agreement(
        outline=shown,
        item_coverage=area / cv2.contourArea(corners),
        query_coverage=cv2.contourArea(project(homography, shown)) / cv2.contourArea(frame(query)),
        share=share,
        evidence=evidence,
        agreeing_outline=_largest_patch(windows, agreeing),
    )


def _rectangle(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def frame(pixels: Pixels) -> Floats:
    height, width = np.divide(pixels.shape[:2], max(pixels.shape[:2]))
    return _rectangle(0, 0, width, height)


def _content(image: Pixels) -> Floats:
    """Return the frame without its blank border: a photo shows the table there, not the scanner's lid."""
    from_corner = cv2.absdiff(image, np.full_like(image, image[0, 0]))
    _, inked = cv2.threshold(from_corner, 20, 1, cv2.THRESH_BINARY)
    left, top, width, height = np.divide(cv2.boundingRect(inked), max(image.shape))
    return _rectangle(left, top, left + width, top + height)


def overlap(homography: Reals, item: Floats, query: Floats) -> Floats:
    """Clip the item's frame by the query's four edges. As lines, they stay valid beyond a horizon."""
    width, height = query[2]
    edges = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, width), (0, -1, height)])
    polygon = list(item)
    for line in edges @ homography:
        polygon = _clip(polygon, line)
    return np.array(polygon, np.float32).reshape(-1, 2)


def _clip(polygon: list[Reals], line: Reals) -> list[Reals]:
    """Keep the part of a polygon where ax + by + c is not negative (Sutherland and Hodgman)."""
    sides = [line[0] * x + line[1] * y + line[2] for x, y in polygon]
    clipped = []
    for index, (point, side) in enumerate(zip(polygon, sides, strict=True)):
        previous = polygon[index - 1]
        previous_side = sides[index - 1]
        if (side >= 0) != (previous_side >= 0):
            clipped.append(previous + (point - previous) * previous_side / (previous_side - side))
        if side >= 0:
            clipped.append(point)
    return clipped


def _correlate(
    item: Pixels, query: Pixels, homography: Reals, outline: Floats, area: float
) -> _Windows | None:
    """Warp both pictures onto the outline, at no more than either's resolution. None if no window fits."""
    magnification = np.sqrt(abs(np.linalg.det(local_affine(homography, outline.mean(axis=0)))))
    zoom = min(np.sqrt(_COMPARED_PIXELS / area), max(item.shape), magnification * max(query.shape))
    origin = outline.min(axis=0)
    width, height = np.ceil((outline.max(axis=0) - origin) * zoom).astype(int).tolist()
    if min(width, height) < _WINDOW:
        return None

    to_item = np.array([(1 / zoom, 0, origin[0]), (0, 1 / zoom, origin[1]), (0, 0, 1)])
    ours = _render(item, to_item, zoom, (width, height))
    theirs = _render(query, homography @ to_item, zoom / magnification, (width, height))
    inside = _interior((outline - origin) * zoom, width, height)
    ours *= inside
    theirs *= inside

    grid = inside[::_STRIDE, ::_STRIDE] > 0

    def window_means(image: Pixels) -> Pixels:
        return cv2.blur(image, (_WINDOW, _WINDOW))[::_STRIDE, ::_STRIDE][grid]

    item_contrast = np.sqrt(np.maximum(window_means(ours * ours), 1e-6))
    query_contrast = np.sqrt(np.maximum(window_means(theirs * theirs), 1e-6))
    correlation = window_means(ours * theirs) / (item_contrast * query_contrast)
    places = np.argwhere(grid)[:, ::-1] * _STRIDE / zoom + origin
    return _Windows(grid, places, item_contrast, query_contrast, correlation)


def warp(image: Pixels, from_canvas: Reals, zoom: float, size: tuple[int, int]) -> Floats:
    """Draw a grey picture on a canvas, on which its long side would be about `zoom` pixels."""
    image = fit(image, max(8, round(1.3 * zoom)))
    side = max(image.shape)
    to_pixels = np.array([(side, 0, -0.5), (0, side, -0.5), (0, 0, 1)]) @ from_canvas
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(image, to_pixels, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return warped.astype(np.float32)


def _render(image: Pixels, from_canvas: Reals, zoom: float, size: tuple[int, int]) -> Pixels:
    """Warp, then keep the middle frequencies: lighting is coarser than they are, and misfit finer."""
    warped = warp(image, from_canvas, zoom, size)
    return cv2.GaussianBlur(warped, (0, 0), _FINE_BLUR) - cv2.GaussianBlur(warped, (0, 0), _COARSE_BLUR)


def _interior(polygon: Reals, width: int, height: int) -> Pixels:
    """Draw a polygon as a mask, without the rim that blurring has mixed with what lies outside."""
    inside = np.zeros((height, width), np.uint8)
    cv2.fillConvexPoly(inside, np.rint(polygon).astype(np.int32), 1)
    return cv2.erode(inside, np.ones((7, 7), np.uint8), borderValue=0)


def _share_and_evidence(windows: _Windows, agreeing: Mask, corners: Floats) -> tuple[float, float]:
    """Sum the windows up, each by how much structure it has. `corners` frame the item's content."""
    ours = windows.item_contrast
    theirs = windows.query_contrast
    theirs = theirs / np.median(theirs[agreeing] / ours[agreeing])  # A photo has its own contrast.
    same = np.clip((windows.correlation - _AGREES) / 0.3 + 0.5, 0, 1)
    structure = np.clip((np.maximum(ours, theirs) - _FLAT) / (2 * _FLAT), 0, 1)
    one_sided = ~agreeing & (np.minimum(ours, theirs) < _FLAT)

    # Margins count for little: that is where colour charts, rulers, frames and imprints are.
    top_left = corners[0]
    bottom_right = corners[2]
    depth = np.minimum(windows.places - top_left, bottom_right - windows.places) / (bottom_right - top_left)
    centrality = np.clip(depth.min(axis=1) / _MARGIN, 0.1, 1)

    weights = structure * centrality * np.where(one_sided, _ONE_SIDED_WEIGHT, 1)
    share = float(weights @ same / (weights.sum() + 1e-6))
    evidence = float(structure @ same) * (_STRIDE / _WINDOW) ** 2
    return share, evidence


def _largest_patch(windows: _Windows, agreeing: Mask) -> Floats:
    """Return the hull of the largest connected group of agreeing windows."""
    patches = np.zeros(windows.grid.shape, np.uint8)
    patches[windows.grid] = agreeing
    _, label_image = cv2.connectedComponents(patches)
    labels = label_image[windows.grid]
    largest = np.bincount(labels[agreeing]).argmax()
    hull = cv2.convexHull(windows.places[labels == largest].astype(np.float32))
    return np.asarray(hull[:, 0], np.float32)
