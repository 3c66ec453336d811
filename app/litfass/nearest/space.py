"""A matrix of vectors with its distance, optionally centred on the collection's mean."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from litfass.errors import QueryError
from litfass.machine import in_parallel
from litfass.nearest.compressed import CompressedIndex
from litfass.nearest.distances import DISTANCES, VECTOR_DISTANCES, Array, unit

_BLOCK_VALUES = 2**22  # A scan copies no more than this at a time, and shares the blocks among the cores.
_MEAN_SAMPLE, _SPREAD_SAMPLE = 10_000, 200


class Space:
    def __init__(
        self,
        matrix: Array,
        distance: str,
        present: NDArray[np.bool_],
        *,
        centre: bool = False,
        index: CompressedIndex | None = None,
    ) -> None:
        self.matrix, self.distance, self.centre, self.index = matrix, distance, centre, index
        self._present = present
        if centre:
            self.require_vectors("centring")

    def require_vectors(self, purpose: str) -> None:
        if self.distance not in VECTOR_DISTANCES:
            raise QueryError(f"{purpose} needs the cosine, L1 or L2 distance, not {self.distance}")

    def place(self, stored: Array) -> Array:
        """Vectors in the matrix's form -> points of this space."""
        return unit(stored - self._mean) if self.centre else stored

    def distances(self, points: Array, weights: Array, rows: NDArray[np.intp] | None = None) -> Array:
        """The weighted mean of the distances from the points to each row."""
        if self.distance == "cosine":
            # It is linear, so any number of points cost one pass.
            points, weights = (weights @ points).astype(np.float32)[None], np.ones(1, np.float32)
            if self.centre and rows is None:
                products = self._scan(lambda block: block @ points[0], None) - self._mean @ points[0]
                centred: Array = 1 - products / self._distances_from_mean
                return centred
        measure = DISTANCES[self.distance]

        def mean_distance(block: Array) -> Array:
            placed = self.place(block)
            mean: Array = weights @ np.stack([measure(placed, point) for point in points])
            return mean

        return self._scan(mean_distance, rows)

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self._present))

    def spread(self, points: Array, weights: Array) -> float:
        """How much the distances from these points vary. Dividing by it makes unlike terms comparable."""
        distances = self.distances(points, weights, self._spread_sample)
        return (float(distances.std()) if len(distances) else 0) or 1.0

    @cached_property
    def _spread_sample(self) -> NDArray[np.intp]:
        return self._sample(_SPREAD_SAMPLE)

    def _sample(self, size: int) -> NDArray[np.intp]:
        rows = np.flatnonzero(self._present)
        return rows[:: 1 + len(rows) // (size + 1)]

    @cached_property
    def _mean(self) -> Array:
        rows = self._sample(_MEAN_SAMPLE)
        chunks = np.array_split(rows, 1 + len(rows) // 256)
        total: Array = np.sum([self.matrix[chunk].sum(axis=0) for chunk in chunks], axis=0)
        return total / np.float32(max(1, len(rows)))

    @cached_property
    def _distances_from_mean(self) -> Array:
        lengths: Array = np.maximum(
            self._scan(lambda block: np.linalg.norm(block - self._mean, axis=1), None), 1e-6
        )
        return lengths

    def _scan(self, work: Callable[[Array], Array], rows: NDArray[np.intp] | None) -> Array:
        step = max(1, _BLOCK_VALUES // self.matrix.shape[1])

        def one_block(start: int) -> Array:
            block = slice(start, start + step)
            return work(self.matrix[block] if rows is None else self.matrix.take(rows[block], axis=0))

        starts = range(0, max(1, len(self.matrix if rows is None else rows)), step)
        return np.concatenate(
            list(in_parallel(one_block, starts) if len(starts) > 3 else map(one_block, starts))
        )
