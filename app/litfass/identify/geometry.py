"""Find the homography that maps an item's keypoints onto the query's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Floats, Mask, Reals, Rows
from litfass.identify.keypoints import Keypoints, rank_in_run

Complexes: TypeAlias = NDArray[np.complexfloating]

# Pairing by descriptors. Once there is a first fit to guide it, they need be less alike.
_MIN_SIMILARITY = 0.6
_GUIDED_SIMILARITY = 0.5
_MAX_PAIRS = 150
_MAX_PAIRS_PER_POINT = 3

# How far two pairs may disagree: in radians, in the scale's logarithm, and as a share of their distance.
_MAX_ROTATION = 0.55
_MAX_LOG_SCALE = 0.5
_MAX_DRIFT = 0.3

_TOLERANCE = 0.008  # An inlier's error, in units of the query's long side.
_MAX_STRETCH = 3.0
_MAX_FORESHORTENING = 3.0
_PAIRS_FOR_SIMILARITY = 3
_PAIRS_FOR_AFFINE = 5
_PAIRS_FOR_HOMOGRAPHY = 10
_USAC_SCALE = 500  # USAC's internal thresholds assume pixels.


@dataclass(frozen=True)
class Pairs:
    """N pairs of keypoints, with positions as complex numbers."""

    item: Complexes
    query: Complexes
    transform: Complexes  # The rotation and scale that each pair alone implies, as a factor.

    @classmethod
    def between(cls, item: Keypoints, item_index: Rows | slice, query: Keypoints, query_index: Rows) -> Self:
        """Pair the item's points at `item_index` with the query's at `query_index`."""
        rotation = query.angle[query_index] - item.angle[item_index]
        scale = query.size[query_index] / item.size[item_index]
        transform = scale * np.exp(1j * rotation)
        return cls(_complex(item.xy[item_index]), _complex(query.xy[query_index]), transform)

    def __getitem__(self, index: Rows | Mask) -> "Pairs":
        return Pairs(self.item[index], self.query[index], self.transform[index])

    def consistency(self) -> Mask:
        """Return N × N: whether pair j lies about where pair i predicts it, at a like rotation and scale."""
        predicted = self.transform[:, None] * (self.item - self.item[:, None])
        drift = np.abs(self.query - self.query[:, None] - predicted)
        ratio = self.transform / self.transform[:, None]
        consistent: Mask = (drift < _MAX_DRIFT * np.abs(predicted)) & _near_identity(ratio)
        np.fill_diagonal(consistent, True)
        return consistent


@dataclass(frozen=True)
class Alignment:
    homography: Reals  # 3 × 3, from the item to the query, both in units of their long side.
    inliers: int


def _complex(xy: Reals) -> Complexes:
    return np.ascontiguousarray(xy, np.float32).view(np.complex64)[:, 0]


def _real(points: Complexes) -> Floats:
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(-1, 2)


def _near_identity(transform: Complexes) -> Mask:
    scale = np.abs(transform)
    hardly_rotated = transform.real > np.cos(_MAX_ROTATION) * scale
    near: Mask = hardly_rotated & (scale < np.exp(_MAX_LOG_SCALE)) & (scale > np.exp(-_MAX_LOG_SCALE))
    return near


def project(homography: Reals, xy: Reals) -> Floats:
    """Apply a homography to N × 2 points."""
    projected = cv2.perspectiveTransform(np.asarray(xy, np.float32)[None], homography)
    return np.asarray(projected, np.float32).reshape(-1, 2)


def local_affine(homography: Reals, at: Reals) -> Reals:
    """Return the homography's 2 × 2 derivative at a point."""
    x, y, depth = homography @ (at[0], at[1], 1)
    derivative: Reals = (homography[:2, :2] - np.outer((x / depth, y / depth), homography[2, :2])) / depth
    return derivative


def alignments(item: Keypoints, query: Keypoints, attempts: int = 2) -> Iterator[Alignment]:
    """Yield the likeliest placements of the item in the query, best first."""
    if min(len(item), len(query)) < _PAIRS_FOR_SIMILARITY:
        return
    similarities = item.descriptors @ query.descriptors.T
    item_index, query_index = _best_pairs(similarities)
    pairs = Pairs.between(item, item_index, query, query_index)
    consistent = pairs.consistency()
    weights = similarities[item_index, query_index] - _MIN_SIMILARITY
    for _ in range(attempts):
        if not weights.any():
            return
        best_supported = (consistent @ weights).argmax()
        group = consistent[best_supported] & (weights > 0)
        if group.sum() < _PAIRS_FOR_SIMILARITY:
            return
        weights[group] = 0  # The next attempt starts from other pairs.
        if found := _grow(pairs[group], item, query, similarities):
            yield found


def _best_pairs(similarities: Floats) -> tuple[Rows, Rows]:
    """Pair each item point (a row) with its most similar query point (a column), the best pairs first."""
    partner = similarities.argmax(axis=1)
    best = similarities[np.arange(len(partner)), partner]
    order = np.argsort(-best)
    order = order[best[order] > _MIN_SIMILARITY]
    # Repeated shapes send many item points to one query point. A few of them may stay.
    by_partner = np.argsort(partner[order], kind="stable")
    stays = rank_in_run(partner[order][by_partner]) < _MAX_PAIRS_PER_POINT
    order = order[np.sort(by_partner[stays])][:_MAX_PAIRS]
    return order, partner[order]


def _grow(seed: Pairs, item: Keypoints, query: Keypoints, similarities: Floats) -> Alignment | None:
    """Fit, pair again with only the points that land near each other, and fit again."""
    alignment = _fit(seed, 2.5 * _TOLERANCE)
    if alignment is None:
        return None
    item_index, query_index = np.divmod(np.flatnonzero(similarities > _GUIDED_SIMILARITY), len(query))
    likely = Pairs.between(item, item_index, query, query_index)
    scores = similarities[item_index, query_index]
    for reach in (4, 2):
        landing, transform = _landings(alignment.homography, item.xy)
        tolerance = _TOLERANCE * np.sqrt(max(0.25, float(np.median(np.abs(transform)))))
        near = np.flatnonzero(np.abs(landing[item_index] - likely.query) < reach * tolerance)
        near = near[_near_identity(likely.transform[near] / transform[item_index[near]])]
        near = near[np.argsort(-scores[near])]
        # SIFT puts several points, of different angles, on one spot. They count once.
        for positions in (likely.item, likely.query):
            _, firsts = np.unique(positions[near], return_index=True)
            near = near[np.sort(firsts)]
        alignment = _fit(likely[near], tolerance)
        if alignment is None:
            return None
    return alignment


def _landings(homography: Reals, xy: Floats) -> tuple[Complexes, Complexes]:
    """Return where each point lands, and the homography's rotation and scale there."""
    landing = _complex(project(homography, xy))
    right = _complex(project(homography, np.add(xy, (0.01, 0))))
    down = _complex(project(homography, np.add(xy, (0, 0.01))))
    transform = ((right - landing) - 1j * (down - landing)) / 0.02 + 1e-9
    return landing, transform


def _fit(pairs: Pairs, tolerance: float) -> Alignment | None:
    """Fit the richest model that this many pairs can support, and that a camera could have produced."""
    source = _real(pairs.item)
    target = _real(pairs.query)
    for estimate, needed in _MODELS:
        if len(source) < needed:
            continue
        homography, inliers = estimate(source, target, tolerance)
        if homography is None or inliers.sum() < needed:
            continue
        if _plausible(homography, source[inliers.ravel() > 0]):
            return Alignment(homography, int(inliers.sum()))
    return None


# A 3 × 3 matrix, or None if there is no fit, and a column that is 1 for each inlier.
_Estimate: TypeAlias = tuple[Reals | None, cv2.typing.MatLike]


def _homography(source: Floats, target: Floats, tolerance: float) -> _Estimate:
    scaled, inliers = cv2.findHomography(
        source * _USAC_SCALE, target * _USAC_SCALE, cv2.USAC_FAST, tolerance * _USAC_SCALE, maxIters=300
    )
    if scaled is None:
        return None, inliers
    to_pixels = np.diag([_USAC_SCALE, _USAC_SCALE, 1])
    from_pixels = np.diag([1 / _USAC_SCALE, 1 / _USAC_SCALE, 1])
    return np.asarray(from_pixels @ scaled @ to_pixels, np.float64), inliers


def _affine(source: Floats, target: Floats, tolerance: float) -> _Estimate:
    return _as_homography(
        *cv2.estimateAffine2D(source, target, ransacReprojThreshold=tolerance, maxIters=100)
    )


def _similarity(source: Floats, target: Floats, tolerance: float) -> _Estimate:
    return _as_homography(
        *cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=tolerance, maxIters=100)
    )


def _as_homography(affine: cv2.typing.MatLike | None, inliers: cv2.typing.MatLike) -> _Estimate:
    return (None if affine is None else np.vstack([affine, [0, 0, 1]])), inliers


_MODELS = (
    (_homography, _PAIRS_FOR_HOMOGRAPHY),
    (_affine, _PAIRS_FOR_AFFINE),
    (_similarity, _PAIRS_FOR_SIMILARITY),
)


def _plausible(homography: Reals, support: Floats) -> bool:
    """Whether, around the points that support it, it is not mirrored, collapsed or folded over a horizon."""
    if not np.isfinite(homography).all():
        return False
    centre = support.mean(axis=0)
    around = centre + 0.4 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    depths = around @ homography[2, :2] + homography[2, 2]
    if depths.min() <= 0 or depths.max() > _MAX_FORESHORTENING * depths.min():
        return False
    local = local_affine(homography, centre)
    largest, smallest = np.linalg.svd(local, compute_uv=False)
    return bool(np.linalg.det(local) > 0 and smallest > 0.04 and largest < min(25, _MAX_STRETCH * smallest))
