"""Candidates for a cosine search of a large matrix, from compressed faiss indexes that workers map.

Each part keeps its rows' 256 principal components, a byte each, in lists of similar rows.
The candidates are then scored exactly, so compression can only cost a result, never misplace one.
"""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.errors import StoreError
from litfass.machine import in_parallel
from litfass.nearest.distances import Array, unit

# Below this many rows an exact scan takes no longer than the index.
FEWEST_ROWS = 10_000
LONGEST_VECTOR = 4096
_COMPONENTS, _TRAINING_ROWS_PER_LIST, _ADDED_AT_ONCE = 256, 40, 8192
_PROBED_SHARE, _FEWEST_PROBES = 0.24, 48
_CANDIDATES_PER_RESULT, _FEWEST_CANDIDATES = 8, 600
_PARALLEL_FROM_ROWS = 200_000


def _faiss() -> Any:
    """Imported late, since a small collection never needs it. Its stubs lack its Python wrappers."""
    return importlib.import_module("faiss")


def build_part(folder: Path, matrix: Array, rows: NDArray[np.intp]) -> None:
    faiss = _faiss()

    lists = max(1, min(int(2 * np.sqrt(len(rows))), len(rows) // _TRAINING_ROWS_PER_LIST))
    chosen = np.random.default_rng(0).permutation(rows)[: lists * _TRAINING_ROWS_PER_LIST]
    sample = matrix[np.sort(chosen)] if len(rows) else matrix[:1]
    # Not centred, so that a product of two projections approximates the product of the vectors.
    axes = np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :_COMPONENTS])
    index = faiss.IndexIVFScalarQuantizer(
        faiss.IndexFlatL2(axes.shape[1]),
        axes.shape[1],
        lists,
        faiss.ScalarQuantizer.QT_8bit,
        faiss.METRIC_INNER_PRODUCT,
        False,
    )
    index.cp.spherical, index.cp.min_points_per_centroid = False, 1
    index.train(sample @ axes)
    chunks = np.array_split(rows, 1 + len(rows) // _ADDED_AT_ONCE)
    for chunk, projected in zip(chunks, in_parallel(lambda some: matrix[some] @ axes, chunks), strict=True):
        index.add_with_ids(projected, chunk)
    np.save(folder / "axes.npy", axes.T.copy())
    with (folder / "lists.faiss").open("wb") as file:  # Through Python, so that a full disk is an OSError.
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


class Part:
    def __init__(self, folder: Path) -> None:
        faiss = _faiss()

        self._axes = np.asarray(np.load(folder / "axes.npy", mmap_mode="r"))
        try:
            self._index = faiss.read_index(str(folder / "lists.faiss"), faiss.IO_FLAG_MMAP_IFC)
        except RuntimeError as error:
            raise StoreError("a search index is missing or damaged: run `litfass verify`") from error

    def search(self, point: Array, count: int, bitmap: Array, thorough: bool) -> tuple[Array, Array]:
        faiss = _faiss()

        lists = self._index.nlist
        probes = lists if thorough else min(lists, max(_FEWEST_PROBES, int(_PROBED_SHARE * lists)))
        selector = faiss.IDSelectorBitmap(bitmap)
        parameters = faiss.SearchParametersIVF(nprobe=probes, sel=selector)
        scores, rows = self._index.search((self._axes @ point)[None], count, params=parameters)
        return scores[rows >= 0], rows[rows >= 0]


class CompressedIndex:
    """`stop` is the first row that no part covers. Those from there on are always candidates."""

    def __init__(self, parts: Sequence[Part], stop: int) -> None:
        self._parts, self._stop = parts, stop

    def candidates(
        self, point: Array, allowed: NDArray[np.bool_], count: int, thorough: bool
    ) -> NDArray[np.intp]:
        """`thorough` visits every list, for a search whose answers needn't lie near the point."""
        wanted = max(_FEWEST_CANDIDATES, _CANDIDATES_PER_RESULT * count) * (
            2 if thorough and count < 250 else 1
        )
        bitmap, point = np.packbits(allowed, bitorder="little"), unit(point)

        def search(part: Part) -> tuple[Array, Array]:
            return part.search(point, wanted, bitmap, thorough)

        scanned = self._stop * (1 if thorough else _PROBED_SHARE)
        found = (in_parallel if scanned > _PARALLEL_FROM_ROWS and len(self._parts) > 1 else map)(
            search, self._parts
        )
        scores, rows = map(np.concatenate, zip(*found, strict=True))
        best = rows[np.argsort(-scores, kind="stable")[:wanted]]
        return np.concatenate([np.sort(best), self._stop + np.flatnonzero(allowed[self._stop :])])
