"""Visual words for keypoints: an inverted multi-index (Babenko and Lempitsky 2012) with Hamming
signatures (Jégou, Douze and Schmid 2008).

Two codebooks of K entries give K² words, so even millions of words are cheap to train and to assign.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.identify.keypoints import Floats

_HALF = 32
_POINTS_PER_WORD = 40
_LARGEST_CODEBOOK = 2048
_ITERATIONS = 6


def codebook_size(points: int) -> int:
    return int(np.clip(np.sqrt(points / _POINTS_PER_WORD), 1, _LARGEST_CODEBOOK))


@dataclass(frozen=True)
class Vocabulary:
    projection: Floats  # 128 × 64: the principal axes, dealt out to the two halves in turn.
    codebooks: Floats  # 2 × K × 32

    @classmethod
    def train(cls, sample: Floats, size: int) -> "Vocabulary":
        random = np.random.default_rng(0)
        centred = sample - sample.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred + 0.01 * np.eye(128))[1][:, ::-1]
        # Turning each half at random evens out the variance, so that every signature bit is worth having.
        turns = np.linalg.qr(random.normal(size=(2, _HALF, _HALF)))[0]
        projection = np.hstack([axes[:, half : 2 * _HALF : 2] @ turns[half] for half in (0, 1)]).astype(
            np.float32
        )
        halves = np.hsplit(sample @ projection, 2)
        return cls(projection, np.stack([_k_means(half, size, random) for half in halves]))

    @property
    def words(self) -> int:
        return int(self.codebooks.shape[1]) ** 2

    def assign(self, descriptors: Floats) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
        """Each descriptor's word and signature."""
        halves = np.hsplit(descriptors @ self.projection, 2)
        entries = [
            _affinity(half, book).argmax(axis=1)[:, None]
            for half, book in zip(halves, self.codebooks, strict=True)
        ]
        words, signatures = self._encode(halves, entries)
        return words[:, 0], signatures[:, 0]

    def probe(self, descriptors: Floats, probes: int) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
        """The nearest words of each descriptor, with its signature in each."""
        halves = np.hsplit(descriptors @ self.projection, 2)
        depth = min(self.codebooks.shape[1], (probes + 4) // 3)
        points = np.arange(len(descriptors))
        nearest = np.empty((2, len(descriptors), depth), np.intp)
        scores = np.empty(nearest.shape, np.float32)
        for side in (0, 1):
            affinity = _affinity(halves[side], self.codebooks[side])
            for rank in range(depth):  # A few passes of argmax beat a partition of every row.
                best = nearest[side, :, rank] = affinity.argmax(axis=1)
                scores[side, :, rank] = affinity[points, best]
                affinity[points, best] = -np.inf
        joint = (scores[0][:, :, None] + scores[1][:, None, :]).reshape(len(descriptors), -1)
        ranks = np.divmod(np.argsort(-joint, axis=1)[:, :probes], depth)
        return self._encode(halves, [np.take_along_axis(nearest[side], ranks[side], 1) for side in (0, 1)])

    def _encode(self, halves: list[Floats], entries: list[NDArray[Any]]) -> tuple[NDArray[Any], NDArray[Any]]:
        above = [halves[side][:, None] > self.codebooks[side].take(entries[side], axis=0) for side in (0, 1)]
        signatures = np.packbits(np.concatenate(above, axis=2)).view("<u8").reshape(entries[0].shape)
        return (entries[0] * self.codebooks.shape[1] + entries[1]).astype(np.uint32), signatures


def _affinity(vectors: Floats, centres: Floats) -> Floats:
    """Largest for the nearest centre."""
    affinity: Floats = vectors @ centres.T
    affinity -= 0.5 * np.einsum("ij,ij->i", centres, centres)
    return affinity


def _k_means(vectors: Floats, size: int, random: np.random.Generator) -> Floats:
    centres = vectors[random.choice(len(vectors), size, replace=False)]
    for _ in range(_ITERATIONS):
        chunks = np.array_split(vectors, 1 + len(vectors) // 1024)
        nearest = np.concatenate([_affinity(chunk, centres).argmax(axis=1) for chunk in chunks])
        counts = np.bincount(nearest, minlength=size)
        sums = np.stack([np.bincount(nearest, column, size) for column in vectors.T], axis=1)
        centres[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
    return centres
