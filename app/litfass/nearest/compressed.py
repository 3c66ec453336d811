"""Candidates for a cosine search of a large matrix, from compressed faiss indexes that workers map.

Each part keeps its rows' 256 principal components, a byte each, in lists of similar rows.
The candidates are then scored exactly, so compression can only cost a result, never misplace one.
"""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from litfass.arrays import Bytes, Floats, Mask, Rows, Vectors
from litfass.errors import StoreError
from litfass.machine import in_parallel
from litfass.nearest.distances import unit

# Below this many rows an exact scan takes no longer than the index.
FEWEST_ROWS = 10_000
LONGEST_VECTOR = 4096

_COMPONENTS = 256
_TRAINING_ROWS_PER_LIST = 40
_ADDED_AT_ONCE = 8192

_PROBED_SHARE = 0.24
_FEWEST_PROBES = 48
_CANDIDATES_PER_RESULT = 8
_FEWEST_CANDIDATES = 600
_FEWEST_ROUGH_CANDIDATES = 2400
_DOUBLED_BELOW_COUNT = 250  # A thorough search for fewer results than this takes twice the candidates.
_PARALLEL_FROM_ROWS = 200_000


def _faiss() -> Any:
    """Import faiss late, since a small collection never needs it. Its stubs lack its Python wrappers."""
    return importlib.import_module("faiss")


def build_part(folder: Path, matrix: Vectors, rows: Rows) -> None:
    """Write an index of these `rows` of a matrix of unit vectors into `folder`, for `Part` to open."""
    faiss = _faiss()
    lists = max(1, min(int(2 * np.sqrt(len(rows))), len(rows) // _TRAINING_ROWS_PER_LIST))
    chosen = np.random.default_rng(0).permutation(rows)[: lists * _TRAINING_ROWS_PER_LIST]
    sample = matrix[np.sort(chosen)] if len(rows) else matrix[:1]
    axes = _principal_axes(sample)
    index = _trained_index(sample @ axes, lists)

    chunks = np.array_split(rows, 1 + len(rows) // _ADDED_AT_ONCE)
    projections = in_parallel(lambda chunk: matrix[chunk] @ axes, chunks)
    for chunk, projected in zip(chunks, projections, strict=True):
        index.add_with_ids(projected, chunk)

    np.save(folder / "axes.npy", axes.T.copy())
    with (folder / "lists.faiss").open("wb") as file:  # Through Python, so that a full disk is an OSError.
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


def _principal_axes(sample: Vectors) -> Floats:
    """Return length × components. Uncentred, so that two projections have about the vectors' product."""
    _, ascending = np.linalg.eigh(sample.T @ sample)
    return np.ascontiguousarray(ascending[:, ::-1][:, :_COMPONENTS], np.float32)


def _trained_index(projected: Floats, lists: int) -> Any:
    faiss = _faiss()
    components = projected.shape[1]
    by_residual = False
    index = faiss.IndexIVFScalarQuantizer(
        faiss.IndexFlatL2(components),
        components,
        lists,
        faiss.ScalarQuantizer.QT_8bit,
        faiss.METRIC_INNER_PRODUCT,
        by_residual,
    )
    index.cp.spherical = False
    index.cp.min_points_per_centroid = 1
    index.train(projected)
    return index


class Part:
    """The mapped index of one range of rows."""

    def __init__(self, folder: Path) -> None:
        faiss = _faiss()
        self._axes = np.asarray(np.load(folder / "axes.npy", mmap_mode="r"))
        try:
            self._index = faiss.read_index(str(folder / "lists.faiss"), faiss.IO_FLAG_MMAP_IFC)
        except RuntimeError as error:
            raise StoreError("a search index is missing or damaged: run `litfass verify`") from error

    def search(self, point: Floats, count: int, bitmap: Bytes, thorough: bool) -> tuple[Floats, Rows]:
        """Return up to `count` approximate cosines with their rows. `bitmap` has a bit for each allowed row."""
        faiss = _faiss()
        lists = self._index.nlist
        probes = lists if thorough else min(lists, max(_FEWEST_PROBES, int(_PROBED_SHARE * lists)))
        selector = faiss.IDSelectorBitmap(bitmap)
        parameters = faiss.SearchParametersIVF(nprobe=probes, sel=selector)
        scores, rows = self._index.search((self._axes @ point)[None], count, params=parameters)
        found = rows >= 0
        return scores[found], rows[found]


class CompressedIndex:
    """All parts of one matrix. `stop` is the first row that none covers: the rest are always candidates."""

    def __init__(self, parts: Sequence[Part], stop: int) -> None:
        self._parts = parts
        self._stop = stop

    def candidates(
        self, point: Floats, allowed: Mask, count: int, thorough: bool, *, rough: bool = False
    ) -> Rows:
        """Return allowed rows, in ascending order, that very likely include the `count` nearest.

        `thorough` visits every list, for a search whose answers needn't lie near the point.
        `rough` returns more, for a point that only approximates the ranking.
        """
        wanted = max(
            _FEWEST_ROUGH_CANDIDATES if rough else _FEWEST_CANDIDATES, _CANDIDATES_PER_RESULT * count
        )
        if thorough and count < _DOUBLED_BELOW_COUNT:
            wanted *= 2
        bitmap = np.packbits(allowed, bitorder="little")
        direction = unit(point)

        def search(part: Part) -> tuple[Floats, Rows]:
            return part.search(direction, wanted, bitmap, thorough)

        scanned = self._stop * (1 if thorough else _PROBED_SHARE)
        each = in_parallel if scanned > _PARALLEL_FROM_ROWS and len(self._parts) > 1 else map
        scores, rows = map(np.concatenate, zip(*each(search, self._parts), strict=True))
        best = rows[np.argsort(-scores, kind="stable")[:wanted]]
        uncovered = self._stop + np.flatnonzero(allowed[self._stop :])
        return np.concatenate([np.sort(best), uncovered])
