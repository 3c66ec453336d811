"""Lay a sample of landmarks out by t-SNE. All other items, now and later, are placed among them."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import xxhash

from litfass.arrays import Floats, Rows
from litfass.derivations.map_places import MapPlaces
from litfass.derivations.matrices import drop_superseded
from litfass.errors import QueryError, require
from litfass.machine import cores
from litfass.nearest import VECTOR_DISTANCES
from litfass.nearest.landmarks import Landmarks
from litfass.progress import log
from litfass.recipe import MAP, MapBasis, Recipe
from litfass.search.holdings import Holdings
from litfass.search.spaces import choose_descriptors, descriptors_of, space_of
from litfass.store import MatrixRecord, Snapshot, StoreReader, locate_store
from litfass.store.checksums import is_intact
from litfass.store.writer import StoreWriter

_LANDMARKS = 20_000
_OUTGROWN = 2
_COMPONENTS = 50
_PCA_SAMPLE = 4000
_FEWEST_FOR_TSNE = 10


def lay_out(
    store: str | os.PathLike[str] | None = None, descriptor: str = "", *, again: bool = False, seed: int = 0
) -> None:
    """Make the map, unless the store has one of this descriptor. Indexing keeps it up to date."""
    reader = StoreReader(locate_store(store))
    basis = _basis_of(reader.snapshot())
    if basis and not again and descriptor in ("", basis):
        return
    with StoreWriter.open(reader.path) as writer:
        make_map(writer, descriptor, seed)
        with writer.change() as change:
            change.put_stages(writer.state.configuration.stages.switched(MAP, on=True))


def _basis_of(snapshot: Snapshot) -> str:
    known = snapshot.matrices.get(MAP)
    return known.recipe.basis.name if known and known.recipe.basis else ""


def _best_for_a_map(snapshot: Snapshot) -> str:
    suitable = (
        name
        for name, record in descriptors_of(snapshot).items()
        if record.recipe.distance in VECTOR_DISTANCES
    )
    return next(suitable, "")


def needs_layout(snapshot: Snapshot) -> bool:
    """Whether there is no map, or one that was laid out from a small part of today's collection."""
    record = snapshot.state.newest(MAP)
    if record is None or not is_intact(snapshot.path / record.model_folder):
        return True
    landmarks = len(Landmarks.load(snapshot.path / record.model_folder).rows)
    return _OUTGROWN * landmarks < min(Holdings(snapshot, "staff").count, _LANDMARKS)


def make_map(writer: StoreWriter, descriptor: str = "", seed: int = 0) -> None:
    """With no descriptor, that of the last map, or else the default."""
    with tempfile.TemporaryDirectory() as scratch:
        snapshot = writer.snapshot()
        holdings = Holdings(snapshot, "staff")
        (record, _), *others = choose_descriptors(
            snapshot, descriptor or _basis_of(snapshot) or _best_for_a_map(snapshot)
        )
        if others or not holdings.count:
            raise QueryError("a map needs one descriptor, and at least one item")
        space_of(holdings, record, centre=False).require_vectors("a map")
        rows = np.flatnonzero(holdings.fronts)
        rows = np.sort(np.random.default_rng(seed).choice(rows, min(len(rows), _LANDMARKS), replace=False))
        log.info("Laying out %s items.", f"{len(rows):,}")
        landmarks = _fit(snapshot.matrix(record), rows, seed)
        replace(landmarks, rows=snapshot.layout.serials[rows]).save(Path(scratch))

        fingerprint = xxhash.xxh3_64_hexdigest(f"{record.fingerprint} {snapshot.generation}".encode())
        recipe = Recipe(MAP, basis=MapBasis(record.name, record.fingerprint))
        new = MatrixRecord.new(fingerprint, MAP, recipe, "float32", 2)
        writer.put_model(new, Path(scratch))
        with writer.change() as change:
            change.add_matrix(new)
        MapPlaces().update(writer)
        drop_superseded(writer)


def _fit(matrix: Floats, rows: Rows, seed: int) -> Landmarks:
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
