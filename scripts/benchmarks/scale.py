"""Everything at 300,000 items, and the vector search at 3 million. Most items are synthetic.

The covers and the posters are real, and lie among items modelled on the other reference pictures.
It needs 30 GB of scratch space (TMPDIR).
"""

import os
import shutil
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import litfass
from benchmarks import daily, everything, identify, inputs, load, staff, synthetic
from benchmarks.harness import THESIS, median_ms, private_mb, serving, serving_litfass, side_by_side
from benchmarks.upload import SEARCH
from litfass.images import read_picture
from litfass.nearest import Space, Term, as_stored, compressed, rank
from litfass.search import Example

B0 = "efficientnet-b0"
ITEMS, MOST_ITEMS, _PART = 300_000, 3_000_000, 2**19


def build(scratch: Path) -> Path:
    """Set LITFASS_SCALE_STORE to keep the large store, and to use it again. It ranks by B0, and has SigLIP too."""
    store = Path(os.environ.get("LITFASS_SCALE_STORE") or scratch / "large")
    if not store.exists():
        for folder in ("posters", "wang", "coco"):
            litfass.index(
                inputs.data(folder), store=store, descriptors=[B0, "siglip2"], default_descriptor=B0
            )
        models = np.arange(len(litfass.Collection(store)))
        (source := store.with_name(f"{store.name}-covers")).mkdir()
        (source / "covers").symlink_to(inputs.data("photos/covers"))
        litfass.index(source, store=store)
        synthetic.grow(store, ITEMS, models)
    return store


def _recall(found: list[list[int]], matrix: NDArray[Any], queries: NDArray[Any]) -> float:
    scores = np.concatenate([block @ queries.T for block in np.array_split(matrix, 100)])
    truth = np.argpartition(-scores, 20, axis=0)[:20].T
    return round(
        statistics.fmean(np.isin(exact, rows).mean() for exact, rows in zip(truth, found, strict=True)), 4
    )


def run(scratch: Path) -> dict[str, Any]:
    store = build(scratch)
    collection = litfass.Collection(store)
    snapshot = collection.store.snapshot()
    record = snapshot.matrices[B0]
    matrix = snapshot.matrix(record)
    # None of these is in the collection, or was a model for its items.
    files = inputs.jpegs(inputs.data("photos/queries"))[::4] + inputs.jpegs(inputs.data("textures"))[::24]
    queries = np.stack(
        [collection.models.vector(snapshot, record, Example(read_picture(file))) for file in files]
    )
    found = [
        [result.row for result in collection.search(file, top=20, identify=False).results] for file in files
    ]
    results: dict[str, Any] = {"items": len(collection), "recall_at_20": _recall(found, matrix, queries)}

    uploads = [inputs.as_jpeg(pixels, inputs.SMALL_POSTER) for pixels in inputs.artwork(40)]
    with serving(*THESIS, "serve", store / record.file) as thesis, serving_litfass(store) as ours:
        results |= side_by_side(
            partial(thesis.client.request, SEARCH), partial(ours.client.request, SEARCH), uploads
        )
        results["ready_s"] = ours.ready_seconds
        photos = identify.photos(0) + identify.photos(1)
        results["identification"] = identify.first_hits(ours.client, photos)
        results["identification"]["median_ms"] = median_ms(
            partial(ours.client.request, "/api/search"), [image for image, _ in photos[::2]]
        )
        results["16_clients"] = load.compare(thesis, ours, uploads, store, scratch)
        results["private_mb_a_worker"] = private_mb(ours.pid)
    results["everything"] = everything.measure(store, scratch)
    real = np.array(matrix[:2583])
    results["daily"] = daily.measure(store)
    results["staff"] = staff.lists(store)
    del collection, snapshot, matrix
    if store.parent == scratch:
        shutil.rmtree(store)
    return {**results, "3_million": _vector_search(scratch, real, queries)}


def _vector_search(scratch: Path, real: NDArray[Any], queries: NDArray[Any]) -> dict[str, float]:
    with (scratch / "vectors").open("wb") as file:
        for batch in synthetic.vector_batches(real, MOST_ITEMS):
            file.write(batch.tobytes())
    matrix = np.asarray(np.memmap(scratch / "vectors", np.float32, "r", shape=(MOST_ITEMS, real.shape[1])))
    parts = []
    for start in range(0, MOST_ITEMS, _PART):
        (folder := scratch / f"part{start}").mkdir()
        compressed.build_part(folder, matrix, np.arange(start, min(MOST_ITEMS, start + _PART)))
        parts.append(compressed.Part(folder))
    everything_allowed = np.ones(MOST_ITEMS, bool)
    space = Space(matrix, "cosine", everything_allowed, index=compressed.CompressedIndex(parts, MOST_ITEMS))

    def search(query: NDArray[Any], allowed: NDArray[np.bool_] = everything_allowed) -> list[int]:
        return list(rank([Term(space, as_stored(query, "cosine")[None])], allowed, 20).rows)

    return {
        "recall_at_20": _recall([search(query) for query in queries], matrix, queries),
        "search_ms": median_ms(search, queries),
        "half_filtered_out_ms": median_ms(
            partial(search, allowed=np.arange(MOST_ITEMS) // 1000 % 2 == 0), queries[:30]
        ),
    }
