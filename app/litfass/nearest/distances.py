"""Each distance takes a block of rows and one query, and is smallest for the closest row."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def as_stored(vectors: Array, distance: str) -> Array:
    """Cosine vectors are kept at unit length, which makes a search one matrix product."""
    return unit(vectors) if distance == "cosine" else vectors


def cosine(rows: Array, query: Array) -> Array:
    distances: Array = 1 - rows @ query
    return distances


DISTANCES: dict[str, Callable[[Array, Array], Array]] = {"cosine": cosine}
# Only with these does it mean anything to subtract or to average vectors.
VECTOR_DISTANCES = ("cosine", "l1", "l2")
