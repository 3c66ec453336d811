"""Place vectors on a finished map, beside the landmarks that they resemble."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litfass.nearest.distances import Array

_NEIGHBOURS = 5


@dataclass(frozen=True)
class Landmarks:
    mean: Array
    axes: Array
    points: Array  # After PCA.
    places: Array  # On the map, from 0 to 1.
    rows: Array  # Sorted.

    def save(self, folder: Path) -> None:
        np.savez(folder / "landmarks.npz", **vars(self))

    @classmethod
    def load(cls, folder: Path) -> "Landmarks":
        with np.load(folder / "landmarks.npz") as arrays:
            return cls(**arrays)

    def place(self, vectors: Array, first_row: int) -> Array:
        """Among those of the nearest landmarks that lie near the very nearest: never between clusters."""
        import faiss

        faiss.omp_set_num_threads(1)
        count = min(_NEIGHBOURS, len(self.points))
        _, nearest = faiss.knn((vectors - self.mean) @ self.axes, self.points, count)
        around, spacing = self.places[nearest], 1 / np.sqrt(len(self.points))
        weights = np.exp(-np.square((around - around[:, :1]) / (3 * spacing)).sum(axis=2)) / np.arange(
            1, count + 1
        )
        places = (weights[..., None] * around).sum(axis=1) / weights.sum(axis=1, keepdims=True)
        # A little scatter, so that even identical pictures come apart when the visitor zooms in.
        places += np.random.default_rng(first_row).normal(0, 0.2 * spacing, places.shape)
        own = slice(*np.searchsorted(self.rows, [first_row, first_row + len(vectors)]))
        places[self.rows[own] - first_row] = self.places[own]
        clipped: Array = places.clip(0.001, 0.999)
        return clipped
