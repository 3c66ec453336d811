"""Rank rows by their distance from examples, in one space or a blend of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from litfass.nearest.compressed import FEWEST_ROWS
from litfass.nearest.distances import Array, as_stored
from litfass.nearest.space import Space

# Query expansion (Chum et al. 2007), three times over a growing neighbourhood.
_EXPANSIONS = (5, 10, 20)
_UNLIKE_WEIGHT = 0.5
# Fewer allowed rows than this share are gathered and scored alone.
_SPARSE = 0.25
_SHALLOW, _UNFILTERED = 100, 0.995


@dataclass(frozen=True)
class Term:
    """Points to be near, and to be far from, in one space."""

    space: Space
    like: Array
    unlike: Array | None = None
    weight: float = 1.0
    expands: bool = True

    def points(self) -> tuple[Array, Array]:
        """Rocchio's weights: each side counts the same however many examples it has."""
        unlike = self.like[:0] if self.unlike is None else self.unlike
        sides = [(1 + _UNLIKE_WEIGHT * bool(len(unlike)), self.like), (-_UNLIKE_WEIGHT, unlike)]
        weights = np.array([share / len(side) for share, side in sides for _ in side], np.float32)
        return np.concatenate([self.like, unlike]), weights

    def expanded(self, rows: NDArray[np.intp]) -> "Term":
        if not self.expands or not len(self.like):
            return self
        self.space.require_vectors("re-ranking")
        neighbours = self.space.place(self.space.matrix[rows]).sum(axis=0)
        return replace(self, like=as_stored((self.like + neighbours) / (1 + len(rows)), self.space.distance))


class Ranking(NamedTuple):
    rows: NDArray[np.intp]
    distances: Array


def rank(terms: Sequence[Term], allowed: NDArray[np.bool_], count: int, *, rerank: bool = False) -> Ranking:
    """The `count` nearest of the allowed rows. Ties go by row, so pages never overlap."""
    current = terms
    for neighbours in _EXPANSIONS if rerank else ():
        found = _nearest(current, allowed, neighbours).rows
        current = [term.expanded(found) for term in terms]
    return _nearest(current, allowed, count)


def _nearest(terms: Sequence[Term], allowed: NDArray[np.bool_], count: int) -> Ranking:
    rows = _rows_to_score(terms, allowed, count)
    parts = [term.space.distances(*term.points(), rows) for term in terms]
    distances = parts[0]
    if len(terms) > 1:
        weights = np.array([term.weight / term.space.spread(*term.points()) for term in terms], np.float32)
        distances = weights / weights.sum() @ np.stack(parts)
    if rows is None:
        distances[~allowed] = np.inf
    best = smallest(distances, count)
    return Ranking(best if rows is None else rows[best], distances[best])


def _rows_to_score(terms: Sequence[Term], allowed: NDArray[np.bool_], count: int) -> NDArray[np.intp] | None:
    """None: all of them, in one pass."""
    passing, (term, *others) = np.count_nonzero(allowed), terms
    space = term.space
    if space.index and not (others or space.centre) and passing > max(FEWEST_ROWS // 2, 20 * count):
        points, weights = term.points()
        # The nearest lists only hold the answer for one picture, a first page or two, and next to no filter.
        usual = (
            term.expands
            and len(points) == len(term.like) == 1
            and count <= _SHALLOW
            and passing > _UNFILTERED * space.size
        )
        return space.index.candidates(weights @ points, allowed, count, thorough=not usual)
    return np.flatnonzero(allowed) if passing < _SPARSE * len(allowed) else None


def smallest(distances: Array, count: int) -> NDArray[np.intp]:
    """The positions of the smallest finite distances, in order."""
    limit = np.partition(distances, count - 1)[count - 1] if count < len(distances) else np.inf
    positions = np.flatnonzero(distances <= limit if np.isfinite(limit) else distances < np.inf)
    return positions[np.argsort(distances[positions], kind="stable")[:count]]
