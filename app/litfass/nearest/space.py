"""A matrix of vectors with its distance, optionally centred on the collection's mean."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from litfass.arrays import Floats, Mask, Rows, Vectors
from litfass.errors import QueryError
from litfass.machine import in_parallel
from litfass.nearest.compressed import CompressedIndex
from litfass.nearest.distances import DISTANCES, VECTOR_DISTANCES, unit

_BLOCK_VALUES = 2**22  # A scan copies no more than this at a time, and shares the blocks among the cores.
_PARALLEL_FROM_BLOCKS = 4
_MEAN_SAMPLE = 10_000
_SPREAD_SAMPLE = 200
_MEAN_SHARE = 0.25


class Space:
    """Measures distances from points to a matrix's rows.

    Args:
        matrix: Rows × length, in the form that `as_stored` gives. It may be mapped from a file.
        distance: A key of `DISTANCES`.
        present: The rows that count towards the collection's mean and spread.
        centre: Subtract that mean from every vector, and scale it to unit length.
        index: Lets `rank` score only some candidates in a large cosine matrix.
    """

    def __init__(
        self,
        matrix: Vectors,
        distance: str,
        present: Mask,
        *,
        centre: bool = False,
        index: CompressedIndex | None = None,
    ) -> None:
        self.matrix = matrix
        self.distance = distance
        self.centre = centre
        self.index = index
        self._present = present
        if centre:
            self.require_vectors("centring")

    def require_vectors(self, purpose: str) -> None:
        """Raise `QueryError` unless this space's vectors can be subtracted and averaged."""
        if self.distance not in VECTOR_DISTANCES:
            raise QueryError(f"{purpose} needs the cosine, L1 or L2 distance, not {self.distance}")

    def place(self, stored: Vectors) -> Vectors:
        """Turn vectors in the matrix's form into points of this space, of the same shape."""
        return unit(stored - self._mean) if self.centre else stored

    def direction(self, point: Floats) -> Floats:
        """Return the vector whose products with the stored rows rank them about as their cosines to `point` do.

        Centring favours a row that is near the mean. A share of the mean makes up for that.
        """
        if not self.centre:
            return point
        radius = np.sqrt(max(1e-6, 1 - float(self._mean @ self._mean)))  # The rows' usual distance from it.
        direction: Floats = unit(point) + np.float32(_MEAN_SHARE / radius) * self._mean
        return direction

    def distances(self, points: Vectors, weights: Floats, rows: Rows | None = None) -> Floats:
        """Return the weighted mean distance from `points` (n × length) to each of `rows`, or to all."""
        if self.distance == "cosine":
            # It is linear, so any number of points cost one pass.
            blended = (weights @ points).astype(np.float32)
            if self.centre and rows is None:
                return self._centred_cosines(blended)
            points = blended[None]
            weights = np.ones(1, np.float32)
        measure = DISTANCES[self.distance]

        def mean_distance(block: Vectors) -> Floats:
            placed = self.place(block)
            mean: Floats = weights @ np.stack([measure(placed, point) for point in points])
            return mean

        return self._scan(mean_distance, rows)

    def _centred_cosines(self, point: Floats) -> Floats:
        """Return the distance to every row, without making a centred copy of the matrix."""
        products = self._scan(lambda block: block @ point) - self._mean @ point
        return np.asarray(1 - products / self._distances_from_mean, np.float32)

    @cached_property
    def size(self) -> int:
        """The number of rows that are present."""
        return int(np.count_nonzero(self._present))

    def usual_distance(self, points: Vectors, weights: Floats) -> tuple[float, float]:
        """Estimate the mean distance from these points, and its spread. Dividing by that makes terms comparable."""
        distances = self.distances(points, weights, self._spread_sample)
        if not len(distances):
            return 0.0, 1.0
        return float(distances.mean()), float(distances.std()) or 1.0

    @cached_property
    def _spread_sample(self) -> Rows:
        return self._sample(_SPREAD_SAMPLE)

    def _sample(self, size: int) -> Rows:
        """Pick at most `size` present rows, evenly spaced."""
        rows = np.flatnonzero(self._present)
        return rows[:: 1 + len(rows) // (size + 1)]

    @cached_property
    def _mean(self) -> Floats:
        rows = self._sample(_MEAN_SAMPLE)
        chunks = np.array_split(rows, 1 + len(rows) // 256)
        total: Floats = np.sum([self.matrix[chunk].sum(axis=0) for chunk in chunks], axis=0)
        return total / np.float32(max(1, len(rows)))

    @cached_property
    def _distances_from_mean(self) -> Floats:
        lengths = self._scan(lambda block: np.linalg.norm(block - self._mean, axis=1))
        return np.maximum(lengths, 1e-6)

    def _scan(self, measure: Callable[[Vectors], Floats], rows: Rows | None = None) -> Floats:
        """Apply `measure` to `rows`, or to all, a block at a time, and join its results."""
        step = max(1, _BLOCK_VALUES // self.matrix.shape[1])
        count = len(self.matrix if rows is None else rows)

        def measure_block(start: int) -> Floats:
            block = slice(start, start + step)
            return measure(self.matrix[block] if rows is None else self.matrix.take(rows[block], axis=0))

        starts = range(0, max(1, count), step)
        each = in_parallel if len(starts) >= _PARALLEL_FROM_BLOCKS else map
        return np.concatenate(list(each(measure_block, starts)))
