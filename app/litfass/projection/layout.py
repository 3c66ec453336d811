"""Lay a sample of landmarks out by t-SNE. All other items, now and later, are placed among them."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from litfass.errors import QueryError, require
from litfass.indexing.columns import drop_superseded
from litfass.indexing.derived import update_map
from litfass.machine import cores
from litfass.nearest.landmarks import Landmarks
from litfass.progress import log
from litfass.search.spaces import choose_descriptors, space_of
from litfass.store import MAP, MatrixRecord, StoreReader, StoreWriter, locate_store

_LANDMARKS, _COMPONENTS, _PCA_SAMPLE = 20_000, 50, 4000
_FEWEST_FOR_TSNE = 10


def lay_out(
    store: str | os.PathLike[str] | None = None, descriptor: str = "", *, again: bool = False, seed: int = 0
) -> None:
    """Make the map, unless the store has one of this descriptor. Indexing keeps it up to date."""
    reader = StoreReader(locate_store(store))
    known = reader.snapshot().matrices.get(MAP)
    if known and not again and descriptor in ("", known.recipe["of"]):
        return
    with StoreWriter.open(reader.path) as writer, tempfile.TemporaryDirectory() as scratch:
        snapshot = reader.snapshot()
        (record, _), *others = choose_descriptors(
            snapshot, descriptor or (known.recipe["of"] if known else "")
        )
        if others or not snapshot.current.any():
            raise QueryError("a map needs one descriptor, and at least one item")
        space_of(snapshot, record, False).require_vectors("a map")
        random, rows = np.random.default_rng(seed), np.flatnonzero(snapshot.current)
        rows = np.sort(random.choice(rows, min(len(rows), _LANDMARKS), replace=False))
        log.info("Laying out %s items.", f"{len(rows):,}")
        _fit(snapshot.matrix(record), rows, seed).save(Path(scratch))
        fingerprint = xxhash.xxh3_64_hexdigest(f"{record.fingerprint} {snapshot.generation}".encode())
        recipe = {"method": MAP, "of": record.name, "from": record.fingerprint}
        writer.add_matrix(MatrixRecord(fingerprint, MAP, recipe, "float32", 2), Path(scratch))
        update_map(writer)
        drop_superseded(writer)


def _fit(matrix: NDArray[Any], rows: NDArray[np.intp], seed: int) -> Landmarks:
    tsne = require("openTSNE", "map").TSNE
    from sklearn.utils.extmath import randomized_svd

    sample = matrix[rows[:: 1 + len(rows) // _PCA_SAMPLE]]
    mean = sample.mean(axis=0)
    axes = randomized_svd(sample - mean, min(_COMPONENTS, *sample.shape), random_state=seed)[2].T
    points = np.concatenate(
        [(matrix[chunk] - mean) @ axes for chunk in np.array_split(rows, 1 + len(rows) // 1000)]
    )
    # Identical pictures would otherwise leave t-SNE no direction to part them in.
    shaken = np.pad(points, ((0, 0), (0, 2))) + np.random.default_rng(seed).normal(
        0, 1e-3 * points.std() + 1e-9, (len(rows), points.shape[1] + 2)
    )
    places = shaken[:, :2]
    if len(rows) >= _FEWEST_FOR_TSNE:
        perplexity = min(30, (len(rows) - 1) // 3)
        places = np.asarray(
            tsne(perplexity=perplexity, neighbors="exact", n_jobs=cores(), random_state=seed).fit(shaken)
        )
    low, high = places.min(axis=0), places.max(axis=0)
    places = 0.5 + 0.9 * (places - (low + high) / 2) / max((high - low).max(), 1e-12)
    return Landmarks(mean, axes, points, places.astype(np.float32), rows)
