"""An immutable inverted index over a range of rows, with a vocabulary of its own size.

Its arrays are mapped, so all workers share one copy.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.identify.keypoints import ITEM_POINTS, Floats, decode
from litfass.identify.vocabulary import Vocabulary, codebook_size
from litfass.machine import in_parallel

_TRAINING_POINTS_PER_ENTRY = 64
_CHUNK_POINTS = 2048
_PASS_POINTS = 2**22
_PROBES = 8
_MAX_HAMMING = 24
# A word this many times as frequent as the mean is a ruler's tick or a letter, and says nothing.
_STOP_WORD_FACTOR, _SMALLEST_STOP_WORD = 25, 2000
_ARRAYS = ("projection", "codebooks", "starts", "points", "signatures")


class Segment:
    def __init__(self, folder: Path) -> None:
        arrays = [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS]
        self._vocabulary = Vocabulary(*arrays[:2])
        self._starts, self._points, self._signatures = arrays[2:]

    def neighbours(self, descriptors: Floats) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Tentative pairs: the descriptor's number, the stored point's number, their Hamming distance."""
        words, signatures = self._vocabulary.probe(descriptors, _PROBES)
        starts = self._starts.take(words.ravel()).astype(np.intp)
        lengths = self._starts.take(words.ravel() + 1) - starts
        mean_length = len(self._points) / self._vocabulary.words
        lengths[lengths > max(_SMALLEST_STOP_WORD, _STOP_WORD_FACTOR * mean_length)] = 0
        ends = np.cumsum(lengths)
        postings = np.repeat(starts - (ends - lengths), lengths)
        postings += np.arange(len(postings))
        differences = self._signatures.take(postings)
        differences ^= np.repeat(signatures.ravel(), lengths)
        hamming = np.bitwise_count(differences)
        close = np.flatnonzero(hamming <= _MAX_HAMMING)
        asking = np.repeat(
            np.arange(len(descriptors), dtype=np.int16), lengths.reshape(words.shape).sum(axis=1)
        )
        return asking.take(close), self._points.take(postings.take(close)), hamming.take(close)


def build_segment(folder: Path, points: NDArray[Any], rows: NDArray[np.intp]) -> None:
    """Index these rows' points: a counting sort by word, which needs 28 bytes of memory a point."""
    passes = np.array_split(rows, 1 + len(rows) * ITEM_POINTS // _PASS_POINTS)
    vocabulary = _train(points, rows)
    counts = np.zeros(vocabulary.words, np.int64)
    sorted_passes = []
    for some_rows in passes:
        numbers = _point_numbers(points, some_rows)
        chunks = np.array_split(numbers, 1 + len(numbers) // _CHUNK_POINTS)
        assigned = in_parallel(lambda chunk: vocabulary.assign(decode(points["code"][chunk])), chunks)
        words, signatures = (np.concatenate(arrays) for arrays in zip(*assigned, strict=True))
        order = (
            np.sort(words.astype(np.uint64) << 32 | np.arange(len(words), dtype=np.uint64)) & 0xFFFFFFFF
        ).astype(np.intp)
        counts += np.bincount(words, minlength=vocabulary.words)
        sorted_passes.append((words[order], numbers[order], signatures[order]))

    starts = np.concatenate([[0], np.cumsum(counts)])
    all_numbers, all_signatures = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.uint64)
    filled = starts[:-1].copy()
    while sorted_passes:
        words, numbers, signatures = sorted_passes.pop(0)
        here = np.bincount(words, minlength=vocabulary.words)
        places = (filled - (np.cumsum(here) - here))[words] + np.arange(len(words))
        all_numbers[places], all_signatures[places] = numbers, signatures
        filled += here
    arrays = (
        vocabulary.projection,
        vocabulary.codebooks,
        starts.astype(np.uint32),
        all_numbers,
        all_signatures,
    )
    for name, array in zip(_ARRAYS, arrays, strict=True):
        np.save(folder / f"{name}.npy", array)


def _point_numbers(points: NDArray[Any], rows: NDArray[np.intp]) -> NDArray[np.uint32]:
    numbers = (rows[:, None] * ITEM_POINTS + np.arange(ITEM_POINTS)).ravel()
    return np.asarray(numbers[points["size"][numbers] > 0], np.uint32)


def _train(points: NDArray[Any], rows: NDArray[np.intp]) -> Vocabulary:
    random = np.random.default_rng(0)
    sampled_rows = np.sort(random.choice(rows, min(len(rows), 4000), replace=False))
    numbers = _point_numbers(points, sampled_rows)
    if not len(numbers):
        return Vocabulary.train(np.zeros((1, 128), np.float32), 1)
    size = min(len(numbers), codebook_size(len(numbers) * len(rows) // len(sampled_rows)))
    wanted = min(len(numbers), max(4000, _TRAINING_POINTS_PER_ENTRY * size))
    return Vocabulary.train(
        decode(points["code"][np.sort(random.choice(numbers, wanted, replace=False))]), size
    )
