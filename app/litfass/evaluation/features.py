"""A dataset's vectors, from one decode for all descriptors, cached on disk."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import xxhash

from litfass.arrays import Vectors
from litfass.descriptors import Describer, PreparedDescriptor, load_describer, uses_cuda
from litfass.errors import ImageError
from litfass.images import Pixels, read_picture
from litfass.machine import cache_folder, in_parallel
from litfass.progress import progress_bar
from litfass.recipe import Recipe

_BATCH = 64


@dataclass(frozen=True)
class Features:
    """One descriptor's vectors for a list of files."""

    vectors: Vectors  # Readable files × length, as the descriptor gives them: not yet of unit length.
    ms_per_image: float
    failures: dict[int, str]  # The files that have no row, by their position, with the reason.

    def save(self, stem: Path) -> None:
        """Write STEM.npy, and then STEM.json, whose presence says that both are complete."""
        np.save(stem.with_suffix(".npy"), self.vectors)
        stem.write_text(json.dumps([self.ms_per_image, list(self.failures.items())]))
        stem.replace(stem.with_suffix(".json"))

    @classmethod
    def load(cls, stem: Path) -> Self:
        ms_per_image, failures = json.loads(stem.with_suffix(".json").read_text())
        vectors = np.asarray(np.load(stem.with_suffix(".npy"), mmap_mode="r"))
        return cls(vectors, ms_per_image, dict(failures))


def describer_for(descriptor: PreparedDescriptor, device: str) -> Describer:
    return load_describer(descriptor.recipe, descriptor.model_folder, gpu=uses_cuda(device))


def features_of(
    files: Sequence[Path], descriptors: Sequence[PreparedDescriptor], device: str
) -> list[Features]:
    """Return each descriptor's features, computing only those that the cache lacks."""
    folder = cache_folder("features")
    files_key = _files_key(files)
    stems = [folder / f"{files_key}-{_recipe_key(descriptor.recipe)}" for descriptor in descriptors]
    missing = {
        stem: descriptor
        for stem, descriptor in zip(stems, descriptors, strict=True)
        if not stem.with_suffix(".json").exists()
    }
    if missing:
        computed = _compute(files, list(missing.values()), device)
        for stem, features in zip(missing, computed, strict=True):
            features.save(stem)
    return [Features.load(stem) for stem in stems]


def _files_key(files: Sequence[Path]) -> str:
    digest = xxhash.xxh3_64()
    for file in files:
        with suppress(OSError):
            status = file.stat()
            digest.update(b"%b %d %d" % (bytes(file.resolve()), status.st_size, status.st_mtime_ns))
        digest.update(b"\0")
    return digest.hexdigest()


def _recipe_key(recipe: Recipe) -> str:
    """Fingerprint a recipe without its distance, which is no part of how raw vectors are made."""
    stored = recipe.to_json()
    stored["parameters"]["distance"] = None
    return Recipe.from_json(stored).fingerprint


class _Timed(NamedTuple):
    prepared: Vectors
    seconds: float


class _TimedMatrix:
    """Collects one descriptor's vectors in batches, with the time that they took."""

    def __init__(self, descriptor: PreparedDescriptor, capacity: int, device: str) -> None:
        self._describer = describer_for(descriptor, device)
        self._matrix = np.empty((capacity, descriptor.length), descriptor.dtype)
        self._rows = 0
        self._seconds = 0.0
        self._batch: list[Vectors] = []

    def prepare(self, pixels: Pixels) -> _Timed:
        """Do the part that may run on any thread."""
        started = time.thread_time()
        prepared = self._describer.prepare(pixels)
        return _Timed(prepared, time.thread_time() - started)

    def append(self, timed: _Timed) -> None:
        self._batch.append(timed.prepared)
        self._seconds += timed.seconds
        if len(self._batch) == _BATCH:
            self._finish_batch()

    def features(self, failures: dict[int, str]) -> Features:
        if self._batch:
            self._finish_batch()
        return Features(self._matrix[: self._rows], 1000 * self._seconds / max(1, self._rows), failures)

    def _finish_batch(self) -> None:
        started = time.perf_counter()
        stop = self._rows + len(self._batch)
        self._matrix[self._rows : stop] = self._describer.finish(self._batch)
        self._seconds += time.perf_counter() - started
        self._rows = stop
        self._batch = []


def _compute(files: Sequence[Path], descriptors: Sequence[PreparedDescriptor], device: str) -> list[Features]:
    matrices = [_TimedMatrix(descriptor, len(files), device) for descriptor in descriptors]

    def prepare(file: Path) -> list[_Timed] | str:
        """Return a result for each descriptor, or why the file can't be read."""
        try:
            pixels = read_picture(file).pixels
        except ImageError as error:
            return str(error)
        return [matrix.prepare(pixels) for matrix in matrices]

    failures = {}
    with progress_bar("Describing", len(files)) as bar:
        for position, prepared in enumerate(in_parallel(prepare, files, ahead=_BATCH // 2)):
            if isinstance(prepared, str):
                failures[position] = prepared
            else:
                for matrix, timed in zip(matrices, prepared, strict=True):
                    matrix.append(timed)
            bar.update()
    return [matrix.features(failures) for matrix in matrices]
