"""Which items are worth checking: those whose tentative keypoint pairs agree on one placement."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.identify.geometry import Pairs
from litfass.identify.keypoints import ITEM_POINTS, Keypoints, rank_in_run, unpack
from litfass.identify.segment import Segment

_NEIGHBOURS = 12
_WEAKEST = 0.6
_VOTED, _PAIRS_PER_ITEM = 60, 80
_TURN_BINS = 8


def shortlist(
    query: Keypoints,
    segments: Sequence[Segment],
    points: NDArray[Any],
    allowed: NDArray[np.bool_],
    own_row: int,
) -> list[tuple[int, float]]:
    """Rows with their scores, best first."""
    if not segments or not len(query):
        return []
    found = [segment.neighbours(query.descriptors) for segment in segments]
    asking, numbers, hamming = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
    # One sortable number a pair, because sorting values is several times faster than argsort.
    keys = asking.astype(np.uint64) << 40 | hamming.astype(np.uint64) << 32 | numbers
    rows = numbers // ITEM_POINTS
    keys = np.sort(keys[allowed.take(rows) & (rows != own_row)])
    keys = keys[rank_in_run(keys >> 40) < _NEIGHBOURS]
    if not len(keys):
        return []
    asking, numbers = (keys >> 40).astype(np.intp), (keys & 0xFFFFFFFF).astype(np.intp)
    stored = unpack(points.take(numbers))
    similarity = np.einsum("ij,ij->i", stored.descriptors, query.descriptors.take(asking, axis=0))

    # A point that resembles many others says little about any of them.
    weights = (np.maximum(similarity - _WEAKEST, 0) / (1 - _WEAKEST)) ** 3 + 1e-9
    weights *= np.sqrt(weights / np.bincount(asking, weights)[asking])
    rows, candidate = np.unique(numbers // ITEM_POINTS, return_inverse=True)
    # Nor does a burst, in which one point is paired many times with one item.
    for burst in (asking * len(rows) + candidate, numbers):
        _, group, sizes = np.unique(burst, return_inverse=True, return_counts=True)
        weights /= np.sqrt(sizes[group])

    pairs = Pairs.between(stored, slice(None), query, asking)
    turn = (np.angle(pairs.similarity) / (2 * np.pi) * _TURN_BINS // 1).astype(int) % _TURN_BINS
    votes = np.bincount(candidate * _TURN_BINS + turn, weights, len(rows) * _TURN_BINS).reshape(
        -1, _TURN_BINS
    )
    votes = (votes + np.roll(votes, 1, axis=1)).max(axis=1)
    order = np.lexsort((-weights, candidate))
    starts = np.searchsorted(candidate[order], np.arange(len(rows) + 1))
    scored = []
    for best in np.argsort(-votes, kind="stable")[:_VOTED]:
        own = order[starts[best] : starts[best + 1]][:_PAIRS_PER_ITEM]
        support = pairs[own].consistency() @ np.sqrt(weights[own])
        scored.append((int(rows[best]), float(support.max())))
    return sorted(scored, key=lambda entry: -entry[1])
