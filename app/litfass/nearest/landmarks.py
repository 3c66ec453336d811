"""Place vectors on a finished map, beside the landmarks that they resemble."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litfass.arrays import Floats, Reals, Rows, Vectors

_NEIGHBOURS = 5


@dataclass(frozen=True)
class Landmarks:
    """The rows that a map was laid out from, and the PCA in which others are compared with them."""

    mean: Floats  # length
    axes: Floats  # length × components
    points: Floats  # landmarks × components
    places: Reals  # landmarks × 2, on the map, from 0 to 1
    rows: Rows  # Sorted.

    def save(self, folder: Path) -> None:
        np.savez(folder / "landmarks.npz", **vars(self))

    @classmethod
    def load(cls, folder: Path) -> "Landmarks":
        with np.load(folder / "landmarks.npz") as arrays:
            return cls(**arrays)

    def place(self, vectors: Vectors, first_row: int) -> Reals:
        """Return the places (n × 2) of consecutive rows, from `first_row` on. A landmark keeps its own."""
        import faiss

        faiss.omp_set_num_threads(1)
        count = min(_NEIGHBOURS, len(self.points))
        projected = np.asarray((vectors - self.mean) @ self.axes, np.float32)
        _, nearest = faiss.knn(projected, self.points, count)
        around = self.places[nearest]
        spacing = 1 / np.sqrt(len(self.points))

        # Only the landmarks near the very nearest count, so that no picture lands between two clusters.
        offsets = (around - around[:, :1]) / (3 * spacing)
        weights = np.exp(-np.square(offsets).sum(axis=2)) / np.arange(1, count + 1)
        places: Reals = (weights[..., None] * around).sum(axis=1) / weights.sum(axis=1, keepdims=True)
        # A little scatter, so that even identical pictures come apart when the visitor zooms in.
        places += np.random.default_rng(first_row).normal(0, 0.2 * spacing, places.shape)

        start, stop = np.searchsorted(self.rows, [first_row, first_row + len(vectors)])
        places[self.rows[start:stop] - first_row] = self.places[start:stop]
        return places.clip(0.001, 0.999)
