"""Large collections of synthetic items, made from real ones so that they have a realistic spread."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.derivations.search_indexes import SearchIndexes
from litfass.identify import as_points
from litfass.identify.keypoints import ITEM_POINTS
from litfass.images import encode_jpeg
from litfass.nearest import as_stored
from litfass.recipe import KEYPOINTS
from litfass.store import FileState, NewFile, Page, SourceRecord
from litfass.store.writer import StoreWriter

_BATCH = 10_000


def vector_batches(real: NDArray[Any], count: int, seed: int = 0) -> Iterator[NDArray[Any]]:
    """Each is one real vector pulled towards three others, with every component varied by up to 40%."""
    random = np.random.default_rng(seed)
    for start in range(0, count, _BATCH):
        size = min(_BATCH, count - start)
        weights = random.dirichlet((3, 1, 1, 1), size).astype(np.float32)
        mixed = sum(weights[:, [part]] * real[random.integers(len(real), size=size)] for part in range(4))
        yield as_stored(mixed * (0.6 + 0.8 * random.random((size, real.shape[1]), np.float32)), "cosine")


def _keypoints(real: NDArray[Any], count: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """A real item's layout, filled with real descriptors that each take a third of their bytes from another."""
    points = as_points(real)
    codes = np.ascontiguousarray(points["code"][points["size"] > 0])
    records = real[random.integers(len(real), size=count)]
    first, second = (
        codes.take(random.integers(len(codes), size=count * ITEM_POINTS), axis=0) for _ in range(2)
    )
    masks = ((random.random((4096, 32)) < 1 / 3) * np.uint8(255)).take(
        random.integers(4096, size=len(first)), axis=0
    )
    as_points(records)["code"] = first ^ ((first ^ second) & masks)
    return np.asarray(records)


def path_of(number: int) -> str:
    return f"box{number // 1000:04}/{number:07}.jpg"


def folder_of(store: Path) -> Path:
    return store.with_name(f"{store.name}-synthetic")


def grow(store: Path, total: int, models: NDArray[np.intp]) -> None:
    """Add items up to `total`, modelled on the store's rows `models`. Their source exists, but not their files."""
    random = np.random.default_rng(0)
    grain = encode_jpeg(random.integers(0, 255, (48, 32, 3), np.uint8), 50)
    (folder := folder_of(store)).mkdir(exist_ok=True)
    (folder / "readme.txt").write_text("These items are synthetic, and have no files.")
    with StoreWriter.open(store) as writer:
        known = [source for source in writer.state.sources.values() if source.location == str(folder)]
        source = known[0] if known else SourceRecord(writer.next_source_number(), str(folder))
        with writer.change() as change:
            change.put_source(source)
        records = writer.state.matrices
        real = {record.name: writer.snapshot().matrix(record)[models] for record in records}
        count = total - writer.state.rows
        # With one seed, an item's vectors are mixed from the same pictures.
        batches = {one.name: vector_batches(real[one.name], count) for one in records if one.recipe.network}
        while writer.state.rows < total:
            made = {name: next(some) for name, some in batches.items()}
            numbers = range(writer.state.rows, min(total, writer.state.rows + _BATCH))
            files = [
                NewFile(
                    FileState(source.number, path_of(n).encode(), 1, 0, b"%d" % n),
                    [Page(500, 750, (grain, grain))],
                )
                for n in numbers
            ]
            made["palette"] = real["palette"][random.integers(len(models), size=len(files))]
            if KEYPOINTS in real:
                made[KEYPOINTS] = _keypoints(real[KEYPOINTS], len(files), random)
            writer.append(files, {record.fingerprint: made[record.name] for record in records})
        SearchIndexes().update(writer)
