"""An immutable inverted index over a range of rows, with a vocabulary of its own size.

Its postings are sorted by word: those of word w run from `starts[w]` to `starts[w + 1]`. Each is a stored
point's number (see `as_points`) with its signature. The arrays are mapped, so all workers share one copy.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Bytes, Floats, Rows
from litfass.identify.keypoints import ITEM_POINTS, PackedPoints, decode
from litfass.identify.vocabulary import Vocabulary, codebook_size
from litfass.machine import in_parallel

_TRAINING_ROWS = 4000
_FEWEST_TRAINING_POINTS = 4000
_TRAINING_POINTS_PER_ENTRY = 64
_CHUNK_POINTS = 2048
_PASS_POINTS = 2**22

_PROBES = 8
_MAX_HAMMING = 24
# A word this many times as frequent as the mean is a ruler's tick or a letter, and says nothing.
_STOP_WORD_FACTOR = 25
_SMALLEST_STOP_WORD = 2000


class Neighbours(NamedTuple):
    """Tentative pairs of a query's point and a stored one."""

    query_points: NDArray[np.int16]
    stored_points: NDArray[np.uint32]
    hamming: Bytes


class _Postings(NamedTuple):
    words: NDArray[np.uint32]  # Sorted.
    points: NDArray[np.uint32]
    signatures: NDArray[np.uint64]


class Segment:
    """The index that `build_segment` wrote into `folder`."""

    def __init__(self, folder: Path) -> None:
        arrays = {
            name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("projection", "codebooks", "starts", "points", "signatures")
        }
        self._vocabulary = Vocabulary(arrays["projection"], arrays["codebooks"])
        self._starts = arrays["starts"]
        self._points = arrays["points"]
        self._signatures = arrays["signatures"]

    def neighbours(self, descriptors: Floats) -> Neighbours:
        """Find the stored points that share a word with one of N × 128 descriptors, and a like signature."""
        words, signatures = self._vocabulary.probe(descriptors, _PROBES)
        starts = self._starts.take(words.ravel()).astype(np.intp)
        lengths = self._starts.take(words.ravel() + 1) - starts
        mean_length = len(self._points) / self._vocabulary.words
        lengths[lengths > max(_SMALLEST_STOP_WORD, _STOP_WORD_FACTOR * mean_length)] = 0

        postings = _joined_ranges(starts, lengths)
        differences = self._signatures.take(postings)
        differences ^= np.repeat(signatures.ravel(), lengths)
        hamming = np.bitwise_count(differences)
        close = np.flatnonzero(hamming <= _MAX_HAMMING)

        postings_per_point = lengths.reshape(words.shape).sum(axis=1)
        query_points = np.repeat(np.arange(len(descriptors), dtype=np.int16), postings_per_point)
        stored_points = self._points.take(postings.take(close))
        return Neighbours(query_points.take(close), stored_points, hamming.take(close))


def _joined_ranges(starts: Rows, lengths: Rows) -> Rows:
    """Concatenate `range(start, start + length)` for each start and length."""
    offsets = np.cumsum(lengths) - lengths
    positions: Rows = np.repeat(starts - offsets, lengths)
    positions += np.arange(len(positions))
    return positions


def build_segment(folder: Path, points: PackedPoints, rows: Rows) -> None:
    """Index the points of these `rows` into `folder`. It needs 28 bytes of memory a point."""
    vocabulary = _train(points, rows)
    row_groups = np.array_split(rows, 1 + len(rows) * ITEM_POINTS // _PASS_POINTS)
    passes = [_sorted_postings(vocabulary, points, group) for group in row_groups]

    # A counting sort merges the passes.
    counts = np.zeros(vocabulary.words, np.int64)
    for postings in passes:
        counts += np.bincount(postings.words, minlength=vocabulary.words)
    starts = np.concatenate([[0], np.cumsum(counts)])
    all_points = np.empty(starts[-1], np.uint32)
    all_signatures = np.empty(starts[-1], np.uint64)
    next_free = starts[:-1].copy()
    while passes:
        postings = passes.pop(0)
        counts = np.bincount(postings.words, minlength=vocabulary.words)
        places = _joined_ranges(next_free, counts)
        all_points[places] = postings.points
        all_signatures[places] = postings.signatures
        next_free += counts

    np.save(folder / "projection.npy", vocabulary.projection)
    np.save(folder / "codebooks.npy", vocabulary.codebooks)
    np.save(folder / "starts.npy", starts.astype(np.uint32))
    np.save(folder / "points.npy", all_points)
    np.save(folder / "signatures.npy", all_signatures)


def _sorted_postings(vocabulary: Vocabulary, points: PackedPoints, rows: Rows) -> _Postings:
    numbers = _point_numbers(points, rows)
    chunks = np.array_split(numbers, 1 + len(numbers) // _CHUNK_POINTS)
    assigned = in_parallel(lambda chunk: vocabulary.assign(decode(points["code"][chunk])), chunks)
    words, signatures = map(np.concatenate, zip(*assigned, strict=True))
    # Sorting keys that carry their position is several times faster than a stable argsort.
    keys = words.astype(np.uint64) << 32 | np.arange(len(words), dtype=np.uint64)
    keys.sort()
    order = (keys & 0xFFFFFFFF).astype(np.intp)
    return _Postings(words[order], numbers[order], signatures[order])


def _point_numbers(points: PackedPoints, rows: Rows) -> NDArray[np.uint32]:
    """List the points that these rows have, without the padding."""
    numbers = (rows[:, None] * ITEM_POINTS + np.arange(ITEM_POINTS)).ravel()
    return np.asarray(numbers[points["size"][numbers] > 0], np.uint32)


def _train(points: PackedPoints, rows: Rows) -> Vocabulary:
    random = np.random.default_rng(0)
    sampled_rows = np.sort(random.choice(rows, min(len(rows), _TRAINING_ROWS), replace=False))
    numbers = _point_numbers(points, sampled_rows)
    if not len(numbers):
        return Vocabulary.train(np.zeros((1, 128), np.float32), 1)
    estimated_total = len(numbers) * len(rows) // len(sampled_rows)
    size = min(len(numbers), codebook_size(estimated_total))
    wanted = min(len(numbers), max(_FEWEST_TRAINING_POINTS, _TRAINING_POINTS_PER_ENTRY * size))
    chosen = np.sort(random.choice(numbers, wanted, replace=False))
    return Vocabulary.train(decode(points["code"][chosen]), size)
