"""A dataset's vectors, from one decode for all descriptors, cached on disk."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from litfass.descriptors import Describer, PreparedDescriptor, load_describer, uses_cuda
from litfass.errors import ImageError
from litfass.images import read_picture
from litfass.machine import cache_folder, in_parallel
from litfass.progress import progress_bar
from litfass.recipe import Recipe

_BATCH = 64


@dataclass(frozen=True)
class Features:
    vectors: NDArray[Any]  # As the descriptor gives them: not yet of unit length.
    ms_per_image: float
    failures: dict[int, str]  # The files that have no row, by their position.


def describer_for(recipe: PreparedDescriptor, device: str) -> Describer:
    return load_describer(recipe.recipe, recipe.model_folder, gpu=uses_cuda(device))


def features_of(files: Sequence[Path], recipes: Sequence[PreparedDescriptor], device: str) -> list[Features]:
    stamp = xxhash.xxh3_64()
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamp.update(b"%b %d %d" % (bytes(file.resolve()), status.st_size, status.st_mtime_ns))
        stamp.update(b"\0")
    # The distance is no part of how raw vectors are made, so a sweep over it finds them cached.
    paths = [cache_folder("features") / f"{stamp.hexdigest()}-{_key(recipe.recipe)}" for recipe in recipes]
    missing = {
        path: recipe
        for path, recipe in zip(paths, recipes, strict=True)
        if not path.with_suffix(".json").exists()
    }
    if missing:
        for path, features in zip(missing, _compute(files, list(missing.values()), device), strict=True):
            np.save(path.with_suffix(".npy"), features.vectors)
            path.write_text(json.dumps([features.ms_per_image, list(features.failures.items())]))
            path.replace(path.with_suffix(".json"))
    return [_load(path) for path in paths]


def _key(recipe: Recipe) -> str:
    stored = recipe.to_json()
    stored["parameters"]["distance"] = None
    return Recipe.from_json(stored).fingerprint


def _load(path: Path) -> Features:
    milliseconds, failures = json.loads(path.with_suffix(".json").read_text())
    return Features(
        np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r")), milliseconds, dict(failures)
    )


def _compute(files: Sequence[Path], recipes: Sequence[PreparedDescriptor], device: str) -> list[Features]:
    describers = [describer_for(recipe, device) for recipe in recipes]

    def prepare(file: Path) -> list[tuple[NDArray[Any], float]] | str:
        try:
            pixels = read_picture(file).pixels
        except ImageError as error:
            return str(error)
        timed = []
        for describer in describers:
            started = time.thread_time()
            timed.append((describer.prepare(pixels), time.thread_time() - started))
        return timed

    matrices = [np.empty((len(files), recipe.length), recipe.dtype) for recipe in recipes]
    seconds, failures, done = np.zeros(len(recipes)), {}, 0
    batch: list[list[tuple[NDArray[Any], float]]] = []
    with progress_bar("Describing", len(files)) as bar:
        for position, outcome in enumerate(in_parallel(prepare, files, ahead=_BATCH // 2)):
            if isinstance(outcome, str):
                failures[position] = outcome
            else:
                batch.append(outcome)
            if len(batch) == _BATCH or position == len(files) - 1:
                for column, timed in enumerate(zip(*batch, strict=True)):
                    started = time.perf_counter()
                    matrices[column][done : done + len(batch)] = describers[column].finish(
                        [value for value, _ in timed]
                    )
                    seconds[column] += time.perf_counter() - started + sum(taken for _, taken in timed)
                done, batch = done + len(batch), []
            bar.update()
    return [
        Features(matrix[:done], 1000 * taken / max(1, done), failures)
        for matrix, taken in zip(matrices, seconds.tolist(), strict=True)
    ]
