"""One upload at a time, over HTTP, against a small collection."""

from functools import partial
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from benchmarks.harness import LITFASS, THESIS, execute, median_ms, serving, serving_litfass, side_by_side

SEARCH = "/api/search?top=20&identify=0"


def run(scratch: Path) -> dict[str, Any]:
    store = scratch / "store"
    litfass.index(
        inputs.write_jpegs(scratch / "posters", 1000, inputs.SMALL_POSTER), store=store, identify=False
    )
    collection = litfass.Collection(store)
    matrix = store / collection.status()["descriptors"]["efficientnet-b0"]["matrix"]
    results = {}
    with serving(*THESIS, "serve", matrix) as thesis, serving_litfass(store) as ours:
        for name, size, count in (
            ("small_poster", inputs.SMALL_POSTER, 40),
            ("camera_photo", inputs.CAMERA_PHOTO, 10),
        ):
            uploads = [inputs.as_jpeg(pixels, size) for pixels in inputs.artwork(count)]
            (scratch / "query.jpg").write_bytes(uploads[0])
            results[name] = {
                **side_by_side(
                    partial(thesis.client.request, SEARCH), partial(ours.client.request, SEARCH), uploads
                ),
                "page_ms": median_ms(partial(ours.client.request, "/search?identify=0"), uploads),
                "python_ms": median_ms(partial(collection.search, identify=False), uploads),
                "cli_s": execute(*LITFASS, "search", scratch / "query.jpg", "--store", store).seconds,
            }
    return results
