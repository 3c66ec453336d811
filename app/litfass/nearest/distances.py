"""Each distance takes a block of rows and one query, and is smallest for the closest row."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_LOWE_RATIO = 0.75


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def as_stored(vectors: Array, distance: str) -> Array:
    """Cosine vectors are kept at unit length, which makes a search one matrix product."""
    return unit(vectors) if distance == "cosine" else vectors


def cosine(rows: Array, query: Array) -> Array:
    distances: Array = 1 - rows @ query
    return distances


def l1(rows: Array, query: Array) -> Array:
    import faiss

    distances: Array = faiss.pairwise_distances(query[None], rows, faiss.METRIC_L1)[0]
    return distances


def l2(rows: Array, query: Array) -> Array:
    """Summed directly: expanding the square, as a matrix product would, loses the small distances."""
    import faiss

    squares = np.empty(len(rows), np.float32)
    query, rows = np.ascontiguousarray(query, np.float32), np.ascontiguousarray(rows, np.float32)
    faiss.fvec_L2sqr_ny(  # type: ignore[attr-defined]
        faiss.swig_ptr(squares), faiss.swig_ptr(query), faiss.swig_ptr(rows), len(query), len(rows)
    )
    return np.sqrt(squares)


def intersection(rows: Array, query: Array) -> Array:
    """1 − the share of the query's histogram that a row also has (Swain and Ballard)."""
    distances: Array = 1 - np.minimum(rows, query).sum(axis=1) / max(query.sum(), 1e-12)
    return distances


def spatial_chromatic(rows: Array, query: Array) -> Array:
    """Cinque's similarity runs from 0 to 2. This is 1 − half of it."""
    present = np.flatnonzero(query.reshape(4, -1)[0])
    share, x, y, spread = query.reshape(4, -1)[:, present]
    shares, xs, ys, spreads = rows.reshape(len(rows), 4, len(query) // 4)[:, :, present].swapaxes(0, 1)
    nearness = 1 - np.sqrt(((xs - x) ** 2 + (ys - y) ** 2) / 2)
    likeness = (np.minimum(spreads, spread) + 1e-6) / (np.maximum(spreads, spread) + 1e-6)
    distances: Array = 1 - (np.minimum(shares, share) * (nearness + likeness)).sum(axis=1) / 2
    return distances


def palette(rows: Array, query: Array) -> Array:
    """About how far, in ΔE / 100, a row's colours must move to become the query's.

    Each colour goes to its nearest in the query. A query colour that then has too much passes the
    excess on to those that have too little. This bounds the earth mover's distance from above.
    """
    wanted = query.reshape(-1, 4)
    wanted = wanted[wanted[:, 3] > 0]
    channels = np.ascontiguousarray(rows.T).reshape(len(query) // 4, 4, len(rows)).swapaxes(0, 1)
    shares, gaps = channels[3], np.zeros((len(wanted), *channels.shape[1:]), np.float32)
    for gap, colour in zip(gaps, wanted, strict=True):
        for channel in range(3):
            gap += np.square(channels[channel] - colour[channel])
    nearest = gaps.min(axis=0, initial=np.inf)
    claims = gaps == nearest
    surplus = (
        np.einsum("qcn,cn->qn", claims, shares / np.maximum(claims.sum(axis=0, dtype=np.uint8), 1))
        - wanted[:, 3:]
    )
    excess, lack = np.maximum(surplus, 0), np.maximum(-surplus, 0)
    between = np.linalg.norm(wanted[:, None, :3] - wanted[:, :3], axis=2)
    passed_on = (between @ excess * lack).sum(axis=0) / np.maximum(lack.sum(axis=0), 1e-9)
    distances: Array = ((np.sqrt(nearest) * shares).sum(axis=0) + passed_on) / 100
    return distances


def sift_matches(rows: Array, query: Array) -> Array:
    """1 − the matches that pass Lowe's ratio test, as a share of the most keypoints a picture may have."""

    def keypoints(vector: Array) -> Array:
        padded = vector.reshape(-1, 128)
        return padded[padded.any(axis=1)].astype(np.float32)

    asking = keypoints(query)
    each, own_squares = np.arange(len(asking)), np.einsum("ij,ij->i", asking, asking)
    matches = np.zeros(len(rows), np.float32)
    for position, stored in enumerate(map(keypoints, rows)):
        if len(stored) >= 2:
            squares = (-2 * asking) @ stored.T
            squares += np.einsum("ij,ij->i", stored, stored)
            nearest = squares.argmin(axis=1)
            first, squares[each, nearest] = squares[each, nearest], np.inf
            matches[position] = np.count_nonzero(
                first + own_squares < _LOWE_RATIO**2 * (squares.min(axis=1) + own_squares)
            )
    return 1 - matches / np.float32(len(query) // 128)


DISTANCES: dict[str, Callable[[Array, Array], Array]] = {
    "cosine": cosine,
    "l1": l1,
    "l2": l2,
    "intersection": intersection,
    "spatial-chromatic": spatial_chromatic,
    "palette": palette,
    "sift-matches": sift_matches,
}
# Only with these does it mean anything to subtract or to average vectors.
VECTOR_DISTANCES = ("cosine", "l1", "l2")
