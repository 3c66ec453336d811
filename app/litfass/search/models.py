"""The models that put a query's pictures and words into a store's spaces."""

import threading
from collections.abc import Callable
from typing import TypeVar, cast

from litfass.arrays import Vectors
from litfass.cropping import find_sheet
from litfass.descriptors import Describer, load_describer
from litfass.descriptors.text import TextEncoder
from litfass.images.crop import cropped
from litfass.machine import release_freed_memory
from litfass.nearest import as_stored
from litfass.search.example import Example
from litfass.segmentation import Segmenter
from litfass.store import MatrixRecord, Snapshot, queries

T = TypeVar("T")


class Models:
    """Loaded on first use, and kept for as long as the store has their matrices."""

    def __init__(self, threads: int, segmenter: Segmenter | None) -> None:
        self.segmenter = segmenter
        self._threads = threads
        self._loaded: dict[tuple[str, str], object] = {}  # By fingerprint and tower.
        self._locks: dict[tuple[str, str], threading.Lock] = {}

    def _once(self, key: tuple[str, str], load: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            model = self._loaded.get(key)
            if model is None:
                model = self._loaded[key] = load()
                release_freed_memory()
            return cast(T, model)

    def keep_those_of(self, snapshot: Snapshot) -> None:
        """Let go of the models of descriptors that have been dropped or replaced."""
        in_use = {record.fingerprint for record in snapshot.state.matrices}
        for key in [key for key in list(self._loaded) if key[0] not in in_use]:
            self._loaded.pop(key, None)

    def describer(self, snapshot: Snapshot, record: MatrixRecord) -> Describer:
        folder = snapshot.path / record.model_folder
        return self._once(
            (record.fingerprint, "picture"),
            lambda: load_describer(record.recipe, folder, threads=self._threads),
        )

    def text_encoder(self, snapshot: Snapshot, record: MatrixRecord) -> TextEncoder:
        folder = snapshot.path / record.model_folder
        return self._once((record.fingerprint, "text"), lambda: TextEncoder(folder, self._threads))

    def vector(self, snapshot: Snapshot, record: MatrixRecord, example: Example) -> Vectors:
        """Of shape (record.length,)."""
        known = example.vectors.get(record.fingerprint)
        if known is None or known.shape != (record.length,):
            pixels = example.picture.pixels
            # A scan must be cropped as the collection's are. Where none is, that would only cost time.
            if not example.is_region and snapshot.state.configuration.crop and queries.has_crops(snapshot):
                pixels = cropped(pixels, find_sheet(pixels))
            described = self.describer(snapshot, record).describe(pixels, example.mask)
            known = example.vectors[record.fingerprint] = as_stored(described, record.recipe.distance)
        return cast(Vectors, known)
