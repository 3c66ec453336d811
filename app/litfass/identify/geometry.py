"""Find the homography that carries an item's keypoints onto the query's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.identify.keypoints import Floats, Keypoints, rank_in_run

_MAX_PAIRS = 150
_MIN_SIMILARITY, _GUIDED_SIMILARITY = 0.6, 0.5
_MAX_TURN, _MAX_ZOOM, _MAX_DRIFT = 0.55, 0.5, 0.3
_TOLERANCE = 0.008
_MAX_STRETCH, _MAX_FORESHORTENING = 3.0, 3.0
_PAIRS_FOR_AFFINE, _PAIRS_FOR_HOMOGRAPHY = 4, 10


@dataclass(frozen=True)
class Pairs:
    """Paired keypoints as complex numbers. Each pair alone implies a turn and a zoom: its `similarity`."""

    item: NDArray[Any]
    query: NDArray[Any]
    similarity: NDArray[Any]

    @classmethod
    def between(cls, item: Keypoints, item_index: Any, query: Keypoints, query_index: Any) -> "Pairs":
        turn = query.angle[query_index] - item.angle[item_index]
        zoom = query.size[query_index] / item.size[item_index]
        return cls(_complex(item.xy[item_index]), _complex(query.xy[query_index]), zoom * np.exp(1j * turn))

    def __getitem__(self, index: Any) -> "Pairs":
        return Pairs(self.item[index], self.query[index], self.similarity[index])

    def consistency(self) -> NDArray[np.bool_]:
        """Whether pair j lies about where pair i predicts it, at about the same turn and zoom."""
        predicted = self.similarity[:, None] * (self.item - self.item[:, None])
        drift = np.abs(self.query - self.query[:, None] - predicted)
        ratio = self.similarity / self.similarity[:, None]
        consistent: NDArray[np.bool_] = (drift < _MAX_DRIFT * np.abs(predicted)) & _alike(ratio)
        np.fill_diagonal(consistent, True)
        return consistent


@dataclass(frozen=True)
class Alignment:
    homography: Floats  # Item -> query, both in units of their long side.
    inliers: int


def _complex(xy: Floats) -> NDArray[Any]:
    return np.ascontiguousarray(xy, np.float32).view(np.complex64)[:, 0]


def _real(points: NDArray[Any]) -> Floats:
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(-1, 2)


def _alike(ratio: NDArray[Any]) -> NDArray[np.bool_]:
    length = np.abs(ratio)
    alike: NDArray[np.bool_] = (
        (ratio.real > np.cos(_MAX_TURN) * length)
        & (length < np.exp(_MAX_ZOOM))
        & (length > np.exp(-_MAX_ZOOM))
    )
    return alike


def project(homography: Floats, xy: Floats) -> Floats:
    return cv2.perspectiveTransform(np.asarray(xy, np.float32)[None], homography).reshape(-1, 2)


def alignments(item: Keypoints, query: Keypoints, attempts: int = 2) -> Iterator[Alignment]:
    """The likeliest placements of the item in the query, best first."""
    if min(len(item), len(query)) < 3:
        return
    similarities = item.descriptors @ query.descriptors.T
    partner = similarities.argmax(axis=1)
    best = similarities[np.arange(len(item)), partner]
    order = np.argsort(-best)
    order = order[best[order] > _MIN_SIMILARITY]
    # Repeated shapes send many item points to one query point. A few of them may stay.
    by_partner = np.argsort(partner[order], kind="stable")
    rank = rank_in_run(partner[order][by_partner])
    order = order[np.sort(by_partner[rank < 3])][:_MAX_PAIRS]
    pairs = Pairs.between(item, order, query, partner[order])
    consistent = pairs.consistency()
    weights = (best[order] - _MIN_SIMILARITY).astype(np.float32)
    for _ in range(attempts):
        if not weights.any():
            return
        group = consistent[(consistent @ weights).argmax()] & (weights > 0)
        if group.sum() < 3:
            return
        weights[group] = 0
        if found := _grow(pairs[group], item, query, similarities):
            yield found


def _grow(seed: Pairs, item: Keypoints, query: Keypoints, similarities: Floats) -> Alignment | None:
    """Fit, pair again with only the points that land near each other, and fit again."""
    homography, inliers = _fit(seed, 2.5 * _TOLERANCE)
    if homography is None:
        return None
    item_index, query_index = np.divmod(np.flatnonzero(similarities > _GUIDED_SIMILARITY), len(query))
    likely = Pairs.between(item, item_index, query, query_index)
    scores = similarities[item_index, query_index]
    for reach in (4, 2):
        landing, right, down = (
            _complex(project(homography, item.xy + step)) for step in ((0, 0), (0.01, 0), (0, 0.01))
        )
        local = ((right - landing) - 1j * (down - landing)) / 0.02 + 1e-9  # The turn and zoom at each point.
        tolerance = _TOLERANCE * np.sqrt(max(0.25, float(np.median(np.abs(local)))))
        near = np.flatnonzero(np.abs(landing[item_index] - likely.query) < reach * tolerance)
        near = near[_alike(likely.similarity[near] / local[item_index[near]])]
        near = near[np.argsort(-scores[near])]
        # SIFT puts several points, of different angles, on one spot. They count once.
        for side in (likely.item, likely.query):
            near = near[np.sort(np.unique(side[near], return_index=True)[1])]
        homography, inliers = _fit(likely[near], tolerance)
        if homography is None:
            return None
    return Alignment(homography, inliers)


def _fit(pairs: Pairs, tolerance: float) -> tuple[Floats | None, int]:
    """The richest model that this many pairs can support, and that a camera could have produced."""
    source, target = _real(pairs.item), _real(pairs.query)
    if len(source) >= _PAIRS_FOR_HOMOGRAPHY:
        # USAC's internal thresholds assume pixels.
        scaled, mask = cv2.findHomography(
            source * 500, target * 500, cv2.USAC_FAST, tolerance * 500, maxIters=300
        )
        if scaled is not None and mask.sum() >= _PAIRS_FOR_HOMOGRAPHY:
            homography = np.diag([1 / 500, 1 / 500, 1]) @ scaled @ np.diag([500, 500, 1])
            if _plausible(homography, source[mask.ravel() > 0]):
                return homography, int(mask.sum())
    for estimate, needed in ((cv2.estimateAffine2D, _PAIRS_FOR_AFFINE + 1), (cv2.estimateAffinePartial2D, 3)):
        if len(source) >= needed:
            affine, mask = estimate(source, target, ransacReprojThreshold=tolerance, maxIters=100)
            if affine is not None and mask.sum() >= needed:
                homography = np.vstack([affine, [0, 0, 1]])
                if _plausible(homography, source[mask.ravel() > 0]):
                    return homography, int(mask.sum())
    return None, 0


def _plausible(homography: Floats, support: Floats) -> bool:
    """Not mirrored, collapsed or folded over a horizon."""
    centre = support.mean(axis=0)
    depths = (
        np.vstack([centre, centre + 0.4 * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])]) @ homography[2, :2]
        + homography[2, 2]
    )
    if (
        not np.isfinite(homography).all()
        or depths.min() <= 0
        or depths.max() > _MAX_FORESHORTENING * depths.min()
    ):
        return False
    local = local_affine(homography, centre)
    largest, smallest = np.linalg.svd(local, compute_uv=False)
    return bool(np.linalg.det(local) > 0 and smallest > 0.04 and largest < min(25, _MAX_STRETCH * smallest))


def local_affine(homography: Floats, at: Floats) -> Floats:
    """The homography's derivative at a point."""
    x, y, depth = homography @ (at[0], at[1], 1)
    derivative: Floats = (homography[:2, :2] - np.outer((x / depth, y / depth), homography[2, :2])) / depth
    return derivative
