"""Visual words for keypoints: an inverted multi-index (Babenko and Lempitsky 2012) with Hamming
signatures (Jégou, Douze and Schmid 2008).

A descriptor is projected to two halves, and each half gets the nearest of a codebook's K entries.
That gives K² words, so even millions of words are cheap to train and to assign.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Floats, Rows
from litfass.k_means import affinities, k_means

_HALF = 32
_POINTS_PER_WORD = 40
_LARGEST_CODEBOOK = 2048
_ITERATIONS = 6


def codebook_size(points: int) -> int:
    """Choose K for an index of this many points."""
    return int(np.clip(np.sqrt(points / _POINTS_PER_WORD), 1, _LARGEST_CODEBOOK))


class Quantised(NamedTuple):
    """Descriptors as words, each with 64 bits that say on which side of the word's centre it lies."""

    words: NDArray[np.uint32]
    signatures: NDArray[np.uint64]


@dataclass(frozen=True)
class Vocabulary:
    projection: Floats  # 128 × 64: the principal axes, dealt out to the two halves alternately.
    codebooks: Floats  # 2 × K × 32

    @classmethod
    def train(cls, sample: Floats, size: int) -> Self:
        """Learn codebooks of `size` entries from N × 128 descriptors."""
        random = np.random.default_rng(0)
        projection = _projection(sample, random)
        codebooks = []
        for half in np.hsplit(sample @ projection, 2):
            initial = half[random.choice(len(half), size, replace=False)]
            codebooks.append(k_means(half, initial, _ITERATIONS).centres)
        return cls(projection, np.stack(codebooks))

    @property
    def size(self) -> int:
        """K, the entries of each codebook."""
        return int(self.codebooks.shape[1])

    @property
    def words(self) -> int:
        return self.size**2

    def assign(self, descriptors: Floats) -> Quantised:
        """Give each of N descriptors its word and signature."""
        halves = np.hsplit(descriptors @ self.projection, 2)
        entries = [
            affinities(half, codebook).argmax(axis=1)[:, None]
            for half, codebook in zip(halves, self.codebooks, strict=True)
        ]
        words, signatures = self._encode(halves, entries)
        return Quantised(words[:, 0], signatures[:, 0])

    def probe(self, descriptors: Floats, probes: int) -> Quantised:
        """Give each of N descriptors its nearest words, with its signature in each: N × at most `probes`."""
        halves = np.hsplit(descriptors @ self.projection, 2)
        depth = min(self.size, (probes + 4) // 3)
        first_entries, first_scores = _nearest_entries(halves[0], self.codebooks[0], depth)
        second_entries, second_scores = _nearest_entries(halves[1], self.codebooks[1], depth)
        joint_scores = (first_scores[:, :, None] + second_scores[:, None, :]).reshape(len(descriptors), -1)
        best = np.argsort(-joint_scores, axis=1)[:, :probes]
        first_ranks, second_ranks = np.divmod(best, depth)
        entries = [
            np.take_along_axis(first_entries, first_ranks, axis=1),
            np.take_along_axis(second_entries, second_ranks, axis=1),
        ]
        return self._encode(halves, entries)

    def _encode(self, halves: list[Floats], entries: list[Rows]) -> Quantised:
        """Combine two halves (N × 32) and their chosen entries (N × choices) into N × choices words."""
        above = [
            half[:, None] > codebook.take(chosen, axis=0)
            for half, codebook, chosen in zip(halves, self.codebooks, entries, strict=True)
        ]
        words = (entries[0] * self.size + entries[1]).astype(np.uint32)
        signatures = np.packbits(np.concatenate(above, axis=2)).view("<u8").reshape(words.shape)
        return Quantised(words, signatures)


def _projection(sample: Floats, random: np.random.Generator) -> Floats:
    centred = sample - sample.mean(axis=0)
    _, ascending = np.linalg.eigh(centred.T @ centred + 0.01 * np.eye(128))
    axes = ascending[:, ::-1]
    # Rotating each half at random evens out the variance, so that every signature bit is worth having.
    rotations, _ = np.linalg.qr(random.normal(size=(2, _HALF, _HALF)))
    halves = [axes[:, half : 2 * _HALF : 2] @ rotations[half] for half in (0, 1)]
    return np.hstack(halves).astype(np.float32)


def _nearest_entries(half: Floats, codebook: Floats, depth: int) -> tuple[Rows, Floats]:
    """Return each point's nearest entries and their affinities, both N × depth."""
    affinity = affinities(half, codebook)
    points = np.arange(len(half))
    entries = np.empty((len(half), depth), np.intp)
    scores = np.empty((len(half), depth), np.float32)
    for rank in range(depth):  # A few passes of argmax beat a partition of every row.
        best = affinity.argmax(axis=1)
        entries[:, rank] = best
        scores[:, rank] = affinity[points, best]
        affinity[points, best] = -np.inf
    return entries, scores
