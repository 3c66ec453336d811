"""The distances. Each takes rows × length and one query, and gives one number a row: smaller is closer."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Bytes, Floats

# (rows, query) -> distances. Which type the vectors have depends on the distance.
Distance: TypeAlias = Callable[..., Floats]
_Number = TypeVar("_Number", bound=np.number)

_LOWE_RATIO = 0.75
_SIFT_LENGTH = 128

_CACHED_PALETTES = 4096  # So many stay in the processor's cache.
_HALF_GREY_CHROMA = 18
_LIGHTNESS_RANGE = 90
_HALF_ALIKE = 0.27  # A colour this far away counts half: about 18° of hue, or 24 of lightness.


def unit(vectors: NDArray[np.number]) -> Floats:
    """Scale vectors, along the last axis, to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled


def as_stored(vectors: NDArray[_Number], distance: str) -> NDArray[_Number]:
    """Put vectors into a matrix's form: for the cosine at unit length, so that a search is one product."""
    return cast(NDArray[_Number], unit(vectors)) if distance == "cosine" else vectors


def cosine(rows: Floats, query: Floats) -> Floats:
    """1 − the cosine, for vectors that have unit length already."""
    distances: Floats = 1 - rows @ query
    return distances


def l1(rows: Floats, query: Floats) -> Floats:
    import faiss

    distances: Floats = faiss.pairwise_distances(query[None], rows, faiss.METRIC_L1)[0]
    return distances


def l2(rows: Floats, query: Floats) -> Floats:
    import faiss

    # Summed directly: expanding the square, as a matrix product would, loses the small distances.
    squares = np.empty(len(rows), np.float32)
    query = np.ascontiguousarray(query, np.float32)
    rows = np.ascontiguousarray(rows, np.float32)
    faiss.fvec_L2sqr_ny(  # type: ignore[attr-defined]
        faiss.swig_ptr(squares), faiss.swig_ptr(query), faiss.swig_ptr(rows), len(query), len(rows)
    )
    return np.sqrt(squares)


def intersection(rows: Floats, query: Floats) -> Floats:
    """1 − the share of the query's histogram that a row also has (Swain and Ballard)."""
    distances: Floats = 1 - np.minimum(rows, query).sum(axis=1) / max(query.sum(), 1e-12)
    return distances


def spatial_chromatic(rows: Floats, query: Floats) -> Floats:
    """1 − half of Cinque's similarity, which runs from 0 to 2."""
    query_parts = query.reshape(4, -1)
    row_parts = rows.reshape(len(rows), *query_parts.shape)
    present = np.flatnonzero(query_parts[0])  # Only the query's own colours contribute.
    share, x, y, spread = query_parts[:, present]
    shares, xs, ys, spreads = row_parts[:, :, present].swapaxes(0, 1)
    nearness = 1 - np.sqrt(((xs - x) ** 2 + (ys - y) ** 2) / 2)
    likeness = (np.minimum(spreads, spread) + 1e-6) / (np.maximum(spreads, spread) + 1e-6)
    distances: Floats = 1 - (np.minimum(shares, share) * (nearness + likeness)).sum(axis=1) / 2
    return distances


def palette(rows: Floats, query: Floats) -> Floats:
    """About how far, in ΔE / 100, a row's colours must move to become the query's.

    Each colour goes to its nearest in the query. A query colour that then has too much passes the
    excess on to those that have too little. This bounds the earth mover's distance from above.
    """
    wanted = query.reshape(-1, 4)
    wanted = wanted[wanted[:, 3] > 0]
    # (L, a, b, share) × colours × rows. With the rows last, every step below runs along memory.
    channels = np.ascontiguousarray(rows.T).reshape(len(query) // 4, 4, len(rows)).swapaxes(0, 1)
    shares = channels[3]

    squared_gaps = np.zeros((len(wanted), *shares.shape), np.float32)
    for squared_gap, colour in zip(squared_gaps, wanted, strict=True):
        for channel in range(3):
            squared_gap += np.square(channels[channel] - colour[channel])
    nearest = squared_gaps.min(axis=0, initial=np.inf)
    moved = (np.sqrt(nearest) * shares).sum(axis=0)

    goes_to = squared_gaps == nearest
    ties = np.maximum(goes_to.sum(axis=0, dtype=np.uint8), 1)
    received = np.einsum("qcn,cn->qn", goes_to, shares / ties)
    surplus = received - wanted[:, 3:]
    excess = np.maximum(surplus, 0)
    lack = np.maximum(-surplus, 0)
    between = np.linalg.norm(wanted[:, None, :3] - wanted[:, :3], axis=2)
    passed_on = (between @ excess * lack).sum(axis=0) / np.maximum(lack.sum(axis=0), 1e-9)
    distances: Floats = (moved + passed_on) / 100
    return distances


def colour_shares(rows: Floats, query: Floats) -> Floats:
    """How far a palette is from having the query's colours in their shares. What those leave over may be anything.

    A lack counts in full, and an excess half. Each of a row's colours counts towards the nearest one asked for.
    """
    wanted = query.reshape(-1, 4)
    wanted = wanted[wanted[:, 3] > 0]
    asked = _as_named(wanted.T[:3].copy())
    distances = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _CACHED_PALETTES):
        block = rows[start : start + _CACHED_PALETTES]
        # (L, a, b, share) × (colours of rows). With the rows last, every step below runs along memory.
        channels = block.reshape(len(block), -1, 4).T.reshape(4, -1)
        own = _as_named(channels[:3])
        # Squared gaps, less the square of `own`, which doesn't change which is the nearest.
        gaps = (-2 * asked.T) @ own
        gaps += np.square(asked).sum(axis=0)[:, None]
        nearest = gaps.min(axis=0)
        squared_gap = nearest + np.einsum("cn,cn->n", own, own)
        counted = channels[3] / (1 + np.square(squared_gap / _HALF_ALIKE**2))
        received = ((gaps == nearest) * counted).reshape(len(wanted), -1, len(block)).sum(axis=1)
        surplus = received - wanted[:, 3:]
        distances[start : start + len(block)] = np.maximum(surplus / 2, -surplus).sum(axis=0)
    return distances


def _as_named(lab: Floats) -> Floats:
    """Place CIELAB colours, 3 × N, as people name them: by hue, once they are clearly not grey.

    In CIELAB itself, a dull green is nearer to grey than to a bright green.
    """
    squared_chroma = np.square(lab[1]) + np.square(lab[2])
    placed = np.empty_like(lab)
    np.divide(lab[0], _LIGHTNESS_RANGE, out=placed[0])
    np.multiply(lab[1:], np.sqrt(squared_chroma) / (squared_chroma + _HALF_GREY_CHROMA**2), out=placed[1:])
    return placed


def sift_matches(rows: Bytes, query: Bytes) -> Floats:
    """1 − the matches that pass Lowe's ratio test, as a share of the most keypoints a picture may have."""
    asking = _sift_descriptors(query)
    each = np.arange(len(asking))
    own_squares = np.einsum("ij,ij->i", asking, asking)
    matches = np.zeros(len(rows), np.float32)
    for position, stored in enumerate(map(_sift_descriptors, rows)):
        if len(stored) < 2:
            continue
        # Squared distances, less `own_squares`, which doesn't change which is the nearest.
        squares = (-2 * asking) @ stored.T
        squares += np.einsum("ij,ij->i", stored, stored)
        nearest = squares.argmin(axis=1)
        best = squares[each, nearest] + own_squares
        squares[each, nearest] = np.inf
        second_best = squares.min(axis=1) + own_squares
        matches[position] = np.count_nonzero(best < _LOWE_RATIO**2 * second_best)
    return 1 - matches / np.float32(len(query) // _SIFT_LENGTH)


def _sift_descriptors(vector: Bytes) -> Floats:
    """Unpack a padded vector to keypoints × 128."""
    padded = vector.reshape(-1, _SIFT_LENGTH)
    return padded[padded.any(axis=1)].astype(np.float32)


DISTANCES: dict[str, Distance] = {
    "cosine": cosine,
    "l1": l1,
    "l2": l2,
    "intersection": intersection,
    "spatial-chromatic": spatial_chromatic,
    "palette": palette,
    "colour-shares": colour_shares,
    "sift-matches": sift_matches,
}
# Only with these does it mean anything to subtract or to average vectors.
VECTOR_DISTANCES = ("cosine", "l1", "l2")
