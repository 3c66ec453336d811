"""Which items are worth checking: those whose tentative keypoint pairs agree on one placement."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Floats, Mask, Reals, Rows
from litfass.identify.geometry import Pairs
from litfass.identify.keypoints import ITEM_POINTS, Keypoints, PackedPoints, rank_in_run, unpack

_NEIGHBOURS = 12  # Stored points for each of the query's.
_WEAKEST_SIMILARITY = 0.6
_ROTATION_BINS = 8
_CANDIDATES = 60
_PAIRS_PER_CANDIDATE = 80

Integers: TypeAlias = NDArray[np.integer]


class PointIndex(Protocol):
    """Finds stored points that are like a query's, as a `Segment` does."""

    def neighbours(self, descriptors: Floats) -> tuple[Integers, Integers, Integers]:
        """Return tentative pairs: the query's points, the stored points, and their Hamming distances."""


class Candidate(NamedTuple):
    row: int
    score: float  # The weight of its largest group of pairs that agree.


def shortlist(
    query: Keypoints, segments: Sequence[PointIndex], points: PackedPoints, allowed: Mask, own_row: int
) -> list[Candidate]:
    """List the allowed rows, other than `own_row`, that may show the query, best first.

    Every pair votes for its item and a rotation. The items with most votes get a closer, geometric score.
    """
    if not segments or not len(query):
        return []
    query_points, stored_points = _tentative_pairs(query, segments, allowed, own_row)
    if not len(query_points):
        return []
    stored = unpack(points.take(stored_points))
    pairs = Pairs.between(stored, slice(None), query, query_points)
    similarity = np.einsum("ij,ij->i", stored.descriptors, query.descriptors.take(query_points, axis=0))
    rows, items = np.unique(stored_points // ITEM_POINTS, return_inverse=True)
    weights = _pair_weights(similarity, query_points, stored_points, items)
    votes = _votes(pairs, weights, items)

    by_item = np.lexsort((-weights, items))
    starts = np.searchsorted(items[by_item], np.arange(len(rows) + 1))
    candidates = []
    for item in np.argsort(-votes, kind="stable")[:_CANDIDATES]:
        own = by_item[starts[item] : starts[item + 1]][:_PAIRS_PER_CANDIDATE]
        support = pairs[own].consistency() @ np.sqrt(weights[own])
        candidates.append(Candidate(int(rows[item]), float(support.max())))
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _tentative_pairs(
    query: Keypoints, segments: Sequence[PointIndex], allowed: Mask, own_row: int
) -> tuple[Rows, Rows]:
    """Pair each query point with the stored points whose signatures are nearest. Return both numbers."""
    found = [segment.neighbours(query.descriptors) for segment in segments]
    query_points, stored_points, hamming = map(np.concatenate, zip(*found, strict=True))
    rows = stored_points // ITEM_POINTS
    # One sortable number a pair, because sorting values is several times faster than argsort.
    keys = query_points.astype(np.uint64) << 40 | hamming.astype(np.uint64) << 32 | stored_points
    keys = np.sort(keys[allowed.take(rows) & (rows != own_row)])
    keys = keys[rank_in_run(keys >> 40) < _NEIGHBOURS]
    return (keys >> 40).astype(np.intp), (keys & 0xFFFFFFFF).astype(np.intp)


def _pair_weights(similarity: Floats, query_points: Rows, stored_points: Rows, items: Rows) -> Reals:
    """Weigh each pair by how much it says. `items` numbers the pairs' items from 0."""
    weights: Reals = (np.maximum(similarity - _WEAKEST_SIMILARITY, 0) / (1 - _WEAKEST_SIMILARITY)) ** 3 + 1e-9
    # A point that resembles many others says little about any of them.
    weights *= np.sqrt(weights / np.bincount(query_points, weights)[query_points])
    # Nor does a burst, in which one point is paired many times with one picture.
    point_with_item = query_points * (items.max() + 1) + items
    for burst in (point_with_item, stored_points):
        _, group, sizes = np.unique(burst, return_inverse=True, return_counts=True)
        weights /= np.sqrt(sizes[group])
    return weights


def _votes(pairs: Pairs, weights: Reals, items: Rows) -> Reals:
    """Return, for each item, the most weight that agrees on a rotation to within two neighbouring bins."""
    count = items.max() + 1
    bins = np.floor(np.angle(pairs.transform) / (2 * np.pi) * _ROTATION_BINS).astype(int) % _ROTATION_BINS
    tally = np.bincount(items * _ROTATION_BINS + bins, weights, count * _ROTATION_BINS).reshape(count, -1)
    votes: Reals = (tally + np.roll(tally, 1, axis=1)).max(axis=1)
    return votes
