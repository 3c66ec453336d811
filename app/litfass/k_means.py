"""Lloyd's k-means, for palettes and visual words.

Stored palettes depend on this arithmetic to the last bit, which no library would promise to keep.
"""

from typing import NamedTuple

import numpy as np

from litfass.arrays import Floats

_CHUNK = 2048  # Points at a time, which bounds the points × centres arrays.


class Clusters(NamedTuple):
    centres: Floats  # k × dimensions
    sizes: Floats  # How many points each centre is the mean of.


def affinities(points: Floats, centres: Floats) -> Floats:
    """Score each centre for each point (points × k). The nearest centre scores highest."""
    scores: Floats = points @ centres.T
    scores -= (centres**2).sum(axis=1) / 2
    return scores


def k_means(points: Floats, centres: Floats, iterations: int) -> Clusters:
    """Refine the initial `centres` (k × dimensions). One that attracts no point stays where it is."""
    one_hot = np.eye(len(centres), dtype=np.float32)
    for _ in range(iterations):
        sums = np.zeros_like(centres)
        sizes = np.zeros(len(centres), np.float32)
        for start in range(0, len(points), _CHUNK):
            chunk = points[start : start + _CHUNK]
            nearest = affinities(chunk, centres).argmax(axis=1)
            sums += one_hot.take(nearest, axis=0).T @ chunk
            sizes += np.bincount(nearest, minlength=len(centres))
        means = sums / np.maximum(sizes, 1)[:, None]
        centres = np.where(sizes[:, None] > 0, means, centres)
    return Clusters(centres, sizes)
