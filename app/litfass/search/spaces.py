"""A snapshot's descriptors as spaces to rank in, and the models that put pictures into them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from litfass.descriptors import Describer, load_describer, parse_blend
from litfass.descriptors.text import TextEncoder
from litfass.errors import QueryError, StoreError
from litfass.machine import release_freed_memory
from litfass.nearest import Space, as_stored
from litfass.nearest.compressed import CompressedIndex, Part
from litfass.recipe import Recipe
from litfass.search.example import Example
from litfass.segmentation import Segmenter
from litfass.store import KEYPOINTS, MAP, MatrixRecord, Snapshot

T = TypeVar("T")


def descriptors_of(snapshot: Snapshot) -> dict[str, MatrixRecord]:
    """The searchable descriptors. The first is the default."""
    return {name: record for name, record in snapshot.matrices.items() if name not in (KEYPOINTS, MAP)}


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
    def build() -> Space:
        parts = snapshot.index_parts(record)
        index = (
            CompressedIndex([Part(snapshot.path / part.folder) for part in parts], parts[-1].stop)
            if parts
            else None
        )
        return Space(
            snapshot.matrix(record), distance_of(record), snapshot.visible, centre=centre, index=index
        )

    return snapshot.derive((Space, record.fingerprint, centre), build)


def text_descriptor(snapshot: Snapshot) -> MatrixRecord | None:
    """The descriptor whose space words can be put into."""
    return next(
        (
            record
            for record in snapshot.matrices.values()
            if record.recipe.get("text") and distance_of(record) == "cosine"
        ),
        None,
    )


class Models:
    """Loaded on first use, and kept while the store changes around them."""

    def __init__(self, threads: int, segmenter: Segmenter | None) -> None:
        self.segmenter, self._threads = segmenter, threads
        self._loaded: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def _once(self, key: Hashable, load: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._loaded:
                self._loaded[key] = load()
                release_freed_memory()
            return cast(T, self._loaded[key])

    def describer(self, snapshot: Snapshot, record: MatrixRecord) -> Describer:
        folder = snapshot.path / record.model_folder
        return self._once(
            record.fingerprint,
            lambda: load_describer(Recipe.from_json(record.recipe), folder, threads=self._threads),
        )

    def text_encoder(self, snapshot: Snapshot, record: MatrixRecord) -> TextEncoder:
        folder = snapshot.path / record.model_folder
        return self._once((record.fingerprint, "text"), lambda: TextEncoder(folder, self._threads))

    def vector(self, snapshot: Snapshot, record: MatrixRecord, example: Example) -> NDArray[Any]:
        known = example.vectors.get(record.fingerprint)
        if known is None or known.shape != (record.length,):
            described = self.describer(snapshot, record).describe(example.picture.pixels, example.mask)
            known = example.vectors[record.fingerprint] = as_stored(described, distance_of(record))
        return known
