"""A snapshot's descriptors as spaces to rank in, and the models that put pictures into them."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import Describer, load_describer, parse_blend
from litfass.errors import QueryError, StoreError
from litfass.nearest import Space, Term, as_stored
from litfass.search.example import Example
from litfass.store import KEYPOINTS, Item, MatrixRecord, Snapshot


def descriptors_of(snapshot: Snapshot) -> dict[str, MatrixRecord]:
    """The searchable descriptors. The first is the default."""
    return {name: record for name, record in snapshot.matrices.items() if name != KEYPOINTS}


def choose_descriptors(snapshot: Snapshot, text: str) -> list[tuple[MatrixRecord, float]]:
    """Names are only looked up, never parsed as specs: a visitor can't make the server load a file."""
    available = descriptors_of(snapshot)
    if not available:
        raise StoreError("the store has no complete descriptor yet: run `litfass index`")
    chosen = parse_blend(text) or [(next(iter(available)), 1.0)]
    for name, _ in chosen:
        if name not in available:
            raise QueryError(f"this collection has no descriptor {name!r}; it has {', '.join(available)}")
    return [(available[name], weight) for name, weight in chosen]


def distance_of(record: MatrixRecord) -> str:
    return str(record.recipe["parameters"]["distance"])


def space_of(snapshot: Snapshot, record: MatrixRecord, centre: bool) -> Space:
    return snapshot.derive(
        (Space, record.fingerprint, centre),
        lambda: Space(snapshot.matrix(record), distance_of(record), snapshot.visible, centre=centre),
    )


class Models:
    """Loaded on first use, and kept while the store changes around them."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._describers: dict[str, Describer] = {}
        self._loading = threading.Lock()

    def describer(self, snapshot: Snapshot, record: MatrixRecord) -> Describer:
        if record.fingerprint not in self._describers:
            with self._loading:
                if record.fingerprint not in self._describers:
                    model_folder = snapshot.path / record.model_folder
                    self._describers[record.fingerprint] = load_describer(
                        record.recipe, model_folder, threads=self._threads
                    )
        return self._describers[record.fingerprint]

    def vector(self, snapshot: Snapshot, record: MatrixRecord, example: Example) -> NDArray[Any]:
        known = example.vectors.get(record.fingerprint)
        if known is None or known.shape != (record.length,):
            described = self.describer(snapshot, record).describe(example.picture.pixels)
            known = example.vectors[record.fingerprint] = as_stored(described, distance_of(record))
        return known.astype(record.dtype)

    def term(
        self,
        snapshot: Snapshot,
        record: MatrixRecord,
        weight: float,
        like: Sequence[Example | Item],
        centre: bool,
    ) -> Term:
        space = space_of(snapshot, record, centre)
        vectors = [
            space.matrix[subject.row] if isinstance(subject, Item) else self.vector(snapshot, record, subject)
            for subject in like
        ]
        return Term(space, space.place(np.stack(vectors)), weight=weight)
