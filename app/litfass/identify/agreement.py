"""Compare the pixels after warping. Keypoints can't tell a copy from a poster with the same logo; this can."""

from dataclasses import dataclass

import cv2
import numpy as np

from litfass.identify.geometry import local_affine, project
from litfass.identify.keypoints import Floats
from litfass.images import Pixels, fit

_COMPARED_PIXELS = 150 * 150
_WINDOW, _STRIDE = 13, 3
_FINE, _COARSE = 1.0, 3.0
_FLAT = 1.5  # Grey levels of local contrast below which a window has no structure.
_AGREES = 0.6
# Structure in only one picture may be glare, a hand or a sticker, so it counts less than a contradiction.
_ONE_SIDED_WEIGHT = 0.55
_MARGIN = 0.2


@dataclass(frozen=True)
class Agreement:
    outline: Floats  # The part of the item that the query shows, in units of the item's long side.
    item_coverage: float  # That part's share of the item,
    query_coverage: float  # and of the query.
    share: float  # Of the structure in that part, how much is the same in both pictures.
    evidence: float  # How many separate windows agree.
    agreeing_outline: Floats  # The hull of the largest patch that agrees.


def frame(pixels: Pixels) -> Floats:
    """A picture's corners, clockwise, in units of its long side."""
    height, width = np.divide(pixels.shape[:2], max(pixels.shape[:2]))
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)


def _content(image: Pixels) -> Floats:
    """The frame without its blank border: a photo shows the table there, not the scanner's lid."""
    _, inked = cv2.threshold(cv2.absdiff(image, np.full_like(image, image[0, 0])), 20, 1, cv2.THRESH_BINARY)
    left, top, width, height = np.divide(cv2.boundingRect(inked), max(image.shape))
    right, bottom = left + width, top + height
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def _overlap(homography: Floats, item: Floats, query: Floats) -> Floats:
    """Clip the item's frame by the query's four edges. As lines, they stay valid beyond a horizon."""
    width, height = query[2]
    polygon = list(item)
    for line in np.array([(1, 0, 0), (0, 1, 0), (-1, 0, width), (0, -1, height)]) @ homography:
        sides = [line[0] * x + line[1] * y + line[2] for x, y in polygon]
        clipped = []
        for index, (point, side) in enumerate(zip(polygon, sides, strict=True)):
            previous, previous_side = polygon[index - 1], sides[index - 1]
            if (side >= 0) != (previous_side >= 0):
                clipped.append(previous + (point - previous) * previous_side / (previous_side - side))
            if side >= 0:
                clipped.append(point)
        polygon = clipped
    return np.array(polygon, np.float32).reshape(-1, 2)


def _render(image: Pixels, from_canvas: Floats, zoom: float, size: tuple[int, int]) -> Floats:
    """Warp, then keep the middle frequencies: lighting is coarser than they are, and misfit finer."""
    image = fit(image, max(8, round(1.3 * zoom)))
    side = max(image.shape)
    to_pixels = np.array([(side, 0, -0.5), (0, side, -0.5), (0, 0, 1)]) @ from_canvas
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(image, to_pixels, size, flags=flags, borderMode=cv2.BORDER_REPLICATE).astype(
        np.float32
    )
    return cv2.GaussianBlur(warped, (0, 0), _FINE) - cv2.GaussianBlur(warped, (0, 0), _COARSE)


def compare(item: Pixels, query: Pixels, homography: Floats) -> Agreement | None:
    """Both pictures are grey. None: they hardly overlap."""
    corners = _content(item)
    outline = _overlap(homography, corners, frame(query))
    area = cv2.contourArea(outline) if len(outline) >= 3 else 0
    if area < 0.004:
        return None
    magnification = np.sqrt(abs(np.linalg.det(local_affine(homography, outline.mean(axis=0)))))
    zoom = min(np.sqrt(_COMPARED_PIXELS / area), max(item.shape), magnification * max(query.shape))
    origin = outline.min(axis=0)
    width, height = np.ceil((outline.max(axis=0) - origin) * zoom).astype(int).tolist()
    if min(width, height) < _WINDOW:
        return None
    to_item = np.array([(1 / zoom, 0, origin[0]), (0, 1 / zoom, origin[1]), (0, 0, 1)])
    ours = _render(item, to_item, zoom, (width, height))
    theirs = _render(query, homography @ to_item, zoom / magnification, (width, height))
    inside = np.zeros((height, width), np.uint8)
    cv2.fillConvexPoly(inside, np.rint((outline - origin) * zoom).astype(np.int32), 1)
    inside = cv2.erode(inside, np.ones((7, 7), np.uint8), borderValue=0)
    ours *= inside
    theirs *= inside

    windows = inside[::_STRIDE, ::_STRIDE] > 0
    own, other, joint = (
        cv2.blur(product, (_WINDOW, _WINDOW))[::_STRIDE, ::_STRIDE][windows]
        for product in (ours * ours, theirs * theirs, ours * theirs)
    )
    own, other = np.sqrt(np.maximum(own, 1e-6)), np.sqrt(np.maximum(other, 1e-6))
    correlation = joint / (own * other)
    agreeing = (correlation > _AGREES) & (own > _FLAT)
    if not agreeing.any():
        return None
    other = other / np.median(other[agreeing] / own[agreeing])  # A photo has its own contrast.

    same = np.clip((correlation - _AGREES) / 0.3 + 0.5, 0, 1)
    structure = np.clip((np.maximum(own, other) - _FLAT) / (2 * _FLAT), 0, 1)
    one_sided = ~agreeing & (np.minimum(own, other) < _FLAT)
    # Margins count for little: that is where colour charts, rulers, frames and imprints are.
    places = np.argwhere(windows)[:, ::-1] * _STRIDE / zoom + origin
    depth = np.minimum(places - corners[0], corners[2] - places) / (corners[2] - corners[0])
    weights = (
        structure * np.clip(depth.min(axis=1) / _MARGIN, 0.1, 1) * np.where(one_sided, _ONE_SIDED_WEIGHT, 1)
    )

    patches = np.zeros(windows.shape, np.uint8)
    patches[windows] = agreeing
    labels = cv2.connectedComponents(patches)[1][windows]
    largest = places[labels == np.bincount(labels[agreeing]).argmax()].astype(np.float32)
    shown = _overlap(homography, frame(item), frame(query))
    return Agreement(
        shown,
        item_coverage=area / cv2.contourArea(corners),
        query_coverage=cv2.contourArea(project(homography, shown)) / cv2.contourArea(frame(query)),
        share=float(weights @ same / (weights.sum() + 1e-6)),
        evidence=float(structure @ same) * (_STRIDE / _WINDOW) ** 2,
        agreeing_outline=cv2.convexHull(largest)[:, 0],
    )
