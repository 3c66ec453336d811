"""Rank rows by their distance from examples, in one space or a blend of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from litfass.arrays import Floats, Mask, Reals, Rows, Vectors
from litfass.nearest.compressed import FEWEST_ROWS
from litfass.nearest.distances import as_stored
from litfass.nearest.space import Space

# Query expansion (Chum et al. 2007), three times over a growing neighbourhood.
_EXPANSIONS = (5, 10, 20)
_UNLIKE_WEIGHT = 0.5
_NEAR_SPREADS = 1  # What is so many standard deviations nearer to a dislike than is usual, is near it.
_MOST_NEAR = 200
# Fewer allowed rows than this share are gathered and scored alone.
_SPARSE = 0.25
_SHALLOW_COUNT = 100
_UNFILTERED_SHARE = 0.995


@dataclass(frozen=True)
class Term:
    """Points to be near, and to be far from, in one space."""

    space: Space
    like: Vectors  # Points × length, from `space.place`.
    unlike: Vectors | None = None
    weight: float = 1.0  # In a blend.
    expands: bool = True  # Whether re-ranking moves `like` towards the first results.

    def points(self) -> tuple[Vectors, Floats]:
        """Return all points with Rocchio's weights: a side counts the same however many points it has."""
        unlike = self.like[:0] if self.unlike is None else self.unlike
        like_share = 1 + _UNLIKE_WEIGHT if len(unlike) else 1
        weights = [like_share / len(self.like) for _ in self.like]
        weights += [-_UNLIKE_WEIGHT / len(unlike) for _ in unlike]
        return np.concatenate([self.like, unlike]), np.array(weights, np.float32)

    def expanded(self, rows: Rows) -> "Term":
        """Average each point to be near with the vectors of `rows`."""
        if not self.expands or not len(self.like):
            return self
        self.space.require_vectors("re-ranking")
        neighbours = self.space.place(self.space.matrix[rows]).sum(axis=0)
        means = (self.like + neighbours) / (1 + len(rows))
        return replace(self, like=as_stored(means, self.space.distance))


class Ranking(NamedTuple):
    """Rows with their distances, the nearest first."""

    rows: Rows
    distances: Floats


def rank(terms: Sequence[Term], allowed: Mask, count: int, *, rerank: bool = False) -> Ranking:
    """Find the nearest rows. Ties go by row, so pages never overlap.

    Args:
        terms: What to be near. Several are blended, each divided by the spread of its distances.
        allowed: One flag a row: whether it may be a result.
        count: The most rows to return.
        rerank: Expand the query with its nearest neighbours first.
    """
    current = terms
    if rerank:
        for neighbours in _EXPANSIONS:
            found = _nearest(current, allowed, neighbours).rows
            current = [term.expanded(found) for term in terms]
    return _nearest(current, allowed, count)


def near_dislikes(terms: Sequence[Term], allowed: Mask) -> Mask:
    """The allowed rows that are much like the terms' dislikes."""
    near = np.zeros(len(allowed), bool)
    for term in terms:
        assert term.unlike is not None
        towards = Term(term.space, term.unlike)
        usual, spread = term.space.usual_distance(*towards.points())
        rows, distances = _nearest([towards], allowed, _MOST_NEAR)
        near[rows[distances < usual - _NEAR_SPREADS * spread]] = True
    return near


def _nearest(terms: Sequence[Term], allowed: Mask, count: int) -> Ranking:
    rows = _rows_to_score(terms, allowed, count)
    distances = _blended_distances(terms, rows)
    if rows is None:
        distances[~allowed] = np.inf
    best = smallest(distances, count)
    return Ranking(best if rows is None else rows[best], distances[best])


def _blended_distances(terms: Sequence[Term], rows: Rows | None) -> Floats:
    parts = [term.space.distances(*term.points(), rows) for term in terms]
    if len(terms) == 1:
        return parts[0]
    weights = np.zeros(len(terms), np.float32)
    for number, term in enumerate(terms):
        usual, spread = term.space.usual_distance(*term.points())
        weights[number] = term.weight / spread
        if not len(term.like):
            # Dislikes alone only push back what is near them. Being far from them is no merit.
            parts[number] = np.maximum(parts[number] - (usual + _NEAR_SPREADS * spread), 0)
            weights[number] *= _UNLIKE_WEIGHT
    asking = sum(weight for weight, term in zip(weights, terms, strict=True) if len(term.like))
    blended: Floats = weights / (asking or weights.sum()) @ np.stack(parts)
    return blended


def _rows_to_score(terms: Sequence[Term], allowed: Mask, count: int) -> Rows | None:
    """Choose the index's candidates, or the few allowed rows. None means all rows, in one pass."""
    passing = np.count_nonzero(allowed)
    term = terms[0]
    space = term.space
    many_pass = passing > max(FEWEST_ROWS // 2, 20 * count)
    if space.index and many_pass and len(terms) == 1:
        points, weights = term.points()
        # The nearest lists only hold the answer for one picture, a first page or two, and next to no filter.
        one_picture = term.expands and len(points) == len(term.like) == 1
        usual = one_picture and count <= _SHALLOW_COUNT and passing > _UNFILTERED_SHARE * space.size
        return space.index.candidates(
            space.direction(weights @ points), allowed, count, thorough=not usual, rough=space.centre
        )
    return np.flatnonzero(allowed) if passing < _SPARSE * len(allowed) else None


def smallest(distances: Reals, count: int) -> Rows:
    """Return the positions of the `count` smallest finite distances, in order. Ties go by position."""
    limit = np.partition(distances, count - 1)[count - 1] if count < len(distances) else np.inf
    positions = np.flatnonzero(distances <= limit if np.isfinite(limit) else distances < np.inf)
    order = np.argsort(distances[positions], kind="stable")
    return positions[order[:count]]
