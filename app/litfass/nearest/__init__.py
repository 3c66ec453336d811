"""Vectors -> the nearest rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_stored(vectors: NDArray[Any], distance: str) -> NDArray[Any]:
    """Cosine vectors are kept at unit length, which makes a search one matrix product."""
    if distance != "cosine":
        return vectors
    unit: NDArray[Any] = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit


def smallest(distances: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The rows of the smallest finite distances, in order. Ties go by row, so pages never overlap."""
    limit = np.partition(distances, count - 1)[count - 1] if count < len(distances) else np.inf
    rows = np.flatnonzero(distances <= limit if np.isfinite(limit) else distances < limit)
    return rows[np.argsort(distances[rows], kind="stable")[:count]]
