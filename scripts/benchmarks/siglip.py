"""SigLIP 2 beside transformers in float32 on the same cores, and as the default ranking of 300,000 items."""

import statistics
import time
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import torch
import transformers
from PIL import Image

import litfass
from benchmarks import inputs, phrases, scale
from benchmarks.harness import median_ms, private_mb, serving_litfass
from litfass.descriptors import METHODS
from litfass.images import read_picture, resize
from litfass.machine import cores
from litfass.nearest import Space, Term, as_stored, rank
from litfass.search import Example
from litfass.search.spaces import space_of

_PICTURES = 400
_BATCH = 16


class _Transformers:
    def __init__(self) -> None:
        network = METHODS["siglip2"].network
        assert network is not None
        transformers.logging.set_verbosity_error()
        torch.set_num_threads(cores())
        self._model = transformers.SiglipVisionModel.from_pretrained(network.model).eval()

    def vectors(self, pictures: list[Any]) -> Any:
        pixels = torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 127.5 - 1
        with torch.inference_mode():
            return as_stored(self._model(pixels).pooler_output.numpy(), "cosine")


def _indexing(scratch: Path, theirs: _Transformers) -> dict[str, float]:
    """Ours is the whole stage, with loading the model and writing the store. Theirs has its model loaded."""
    folder = inputs.write_jpegs(scratch / "posters", _PICTURES, inputs.SMALL_POSTER)
    files = inputs.jpegs(folder)
    litfass.index(folder, store=scratch / "store", identify=False, crop=False)
    started = time.perf_counter()
    litfass.index(store=scratch / "store", siglip2=True)
    own_seconds = time.perf_counter() - started

    started = time.perf_counter()
    for start in range(0, len(files), _BATCH):
        theirs.vectors(
            [np.asarray(Image.open(file).resize((224, 224))) for file in files[start : start + _BATCH]]
        )
    their_seconds = time.perf_counter() - started

    view = litfass.Collection(scratch / "store").view()
    stored = view.snapshot.matrix(view.snapshot.matrices["siglip2"])
    cosines = [
        float(
            stored[item.row] @ theirs.vectors([resize(read_picture(folder / item.path).pixels, 224, 224)])[0]
        )
        for item in view.items_at(range(0, _PICTURES, 4))
    ]
    return {
        "transformers_a_second": round(_PICTURES / their_seconds, 1),
        "litfass_a_second": round(_PICTURES / own_seconds, 1),
        "speedup": round(their_seconds / own_seconds, 2),
        "mean_cosine": round(statistics.mean(cosines), 4),
        "lowest_cosine": round(min(cosines), 4),
    }


def _recall(collection: litfass.Collection, files: list[Path]) -> float:
    """Of the centred search through the index, against an exact one."""
    view = collection.view()
    record = view.snapshot.matrices["siglip2"]
    indexed = space_of(view, record, centre=True)
    exact = Space(indexed.matrix, "cosine", view.visible, centre=True)
    shares = []
    for file in files:
        point = indexed.place(
            collection.models.vector(view.snapshot, record, Example(read_picture(file)))[None]
        )
        found, truth = (rank([Term(space, point)], view.visible, 24).rows for space in (indexed, exact))
        shares.append(float(np.isin(truth, found).mean()))
    return round(statistics.mean(shares), 4)


def _at_scale(store: Path, theirs: _Transformers) -> dict[str, float]:
    collection = litfass.Collection(store)
    # None of these is in the collection, or was a model for its items.
    strangers = inputs.jpegs(inputs.data("textures"))[::24]
    uploads = [inputs.as_jpeg(read_picture(file).pixels, inputs.SMALL_POSTER) for file in strangers]
    ids = [item.id for item in collection.sample(50)]
    best = "descriptor=siglip2&centre=1"  # What a store ranks by unless, as this one, it has another default.
    with serving_litfass(store) as server:
        request = server.client.request
        request("/api/search?text=warm+up")
        return {
            "recall_at_24": _recall(collection, strangers + inputs.jpegs(inputs.data("photos/queries"))[::4]),
            "neighbours_ms": median_ms(request, [f"/api/search?{best}&identify=0&item={one}" for one in ids]),
            "description_ms": median_ms(
                request, [f"/api/search?text={quote(text)}" for text in phrases.ON_POSTERS]
            ),
            "upload_ms": median_ms(partial(request, f"/api/search?{best}&identify=0"), uploads),
            "upload_with_the_check_ms": median_ms(partial(request, f"/api/search?{best}"), uploads),
            "transformers_picture_ms": median_ms(theirs.vectors, [[np.zeros((224, 224, 3), np.uint8)]] * 20),
            "private_mb": private_mb(server.pid),
        }


def run(scratch: Path) -> dict[str, Any]:
    store = scale.build(scratch)
    theirs = _Transformers()
    return {"indexing": _indexing(scratch, theirs), "300000_items": _at_scale(store, theirs)}
