"""The IIIF image server over HTTP: how quick its tiles are, and what the validator and Mirador make of it.

The last two need the `iiif-validator` package on the Python path, and LITFASS_MIRADOR set to `mirador.min.js`.
"""

import math
import os
import random
import shutil
import statistics
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from PIL import Image

import litfass
from benchmarks import inputs
from benchmarks.harness import Server, median_ms, milliseconds, serving_litfass

_SCANS = 5
_MIRADOR_PAGE = """<!doctype html><meta charset="utf-8"><div id="viewer"></div><script src="mirador.js"></script>
<script>Mirador.viewer({id: "viewer", windows: [{manifestId: location.hash.slice(1)}]})</script>"""


def run(scratch: Path) -> dict[str, Any]:
    scans = inputs.write_jpegs(scratch / "scans", _SCANS, inputs.SCAN)
    if find_spec("iiif_validator"):
        _draw_squares().save(scans / "squares.png")
    litfass.index(scans, store=scratch / "store", descriptors=["colour-histogram"], identify=False)
    ids = {item.path: item.id for item in litfass.Collection(scratch / "store").sample(_SCANS + 1)}
    squares = ids.pop("squares.png", None)
    scan_ids = list(ids.values())
    settings = {"LITFASS_CACHE": str(scratch / "cache"), "LITFASS_PUBLIC_PIXELS": str(max(inputs.SCAN))}
    with mock.patch.dict(os.environ, settings), serving_litfass(scratch / "store") as server:
        return {
            "35_megapixels": _time_tiles(server, scan_ids),
            "cache_mb_a_scan": round(
                sum(file.stat().st_size for file in scratch.rglob("*.tif")) / _SCANS / 1e6, 1
            ),
            "validator": _validate(server, squares) if squares else "skipped: iiif-validator isn't installed",
            "mirador": _open_in_mirador(
                f"http://127.0.0.1:{server.port}/items/{scan_ids[0]}/manifest.json", scratch
            ),
        }


def _tiles(item_id: str, factor: int) -> list[str]:
    """The addresses that a viewer asks for at one scale factor."""
    width, height = inputs.SCAN
    step = 512 * factor
    addresses = []
    for y in range(0, height, step):
        for x in range(0, width, step):
            across = min(step, width - x)
            down = min(step, height - y)
            size = f"{math.ceil(across / factor)},{math.ceil(down / factor)}"
            addresses.append(f"/iiif/{item_id}/{x},{y},{across},{down}/{size}/0/default.jpg")
    return addresses


def _time_tiles(server: Server, ids: list[str]) -> dict[str, float]:
    """A first tile is the one that needs the most: at full resolution, in the last row, with nothing cached."""
    get = server.client.request
    first = milliseconds(get, [_tiles(item_id, 1)[-2] for item_id in ids])
    addresses = [address for item_id in ids for factor in (1, 2, 4) for address in _tiles(item_id, factor)]
    random.Random(0).shuffle(addresses)
    later = milliseconds(get, addresses)
    return {
        "first_ms": round(statistics.median(first)),
        "slowest_first_ms": round(max(first)),
        "later_ms": round(statistics.median(later), 1),
        "later_p95_ms": round(statistics.quantiles(later, n=20)[-1], 1),
        "from_preview_ms": median_ms(get, [address for item_id in ids for address in _tiles(item_id, 8)]),
    }


def _draw_squares() -> Image.Image:
    """The validator's test picture, from its own table of colours, which goes by columns."""
    colours = np.array(_validator().ValidationInfo().colorInfo, np.uint8).swapaxes(0, 1)
    return Image.fromarray(colours).resize((1000, 1000), Image.Resampling.NEAREST)


def _validator() -> Any:
    with redirect_stdout(None):  # It prints while it is imported.
        return import_module("iiif_validator.validator")


def _validate(server: Server, item_id: str) -> dict[str, object]:
    validator = _validator()
    suite = validator.TestSuite(validator.ValidationInfo())
    names = [name for name, test in suite.list_tests("3.0").items() if test["level"] <= 2]
    failed = []
    for name in names:
        result = validator.ImageAPI(item_id, f"127.0.0.1:{server.port}", "iiif", version="3.0", debug=False)
        suite.run_test(name, result)
        if result.exception:
            failed.append(name)
    return {"level": 2, "tests": len(names), "failed": failed}


def _open_in_mirador(manifest: str, scratch: Path) -> dict[str, object] | str:
    """Mirador runs on another origin, so this needs CORS too."""
    browser = shutil.which(os.environ.get("LITFASS_BROWSER", "chromium"))
    if not (browser and os.environ.get("LITFASS_MIRADOR")):
        return "skipped: it needs Chromium and LITFASS_MIRADOR"
    from playwright.sync_api import sync_playwright

    folder = scratch / "mirador"
    folder.mkdir()
    shutil.copy(os.environ["LITFASS_MIRADOR"], folder / "mirador.js")
    (folder / "index.html").write_text(_MIRADOR_PAGE)
    statuses: list[int] = []
    with _serving_folder(folder) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.on(
            "response",
            lambda response: statuses.append(response.status) if "/iiif/" in response.url else None,
        )
        page.goto(f"{address}#{manifest}")
        page.wait_for_selector(".openseadragon-canvas canvas")
        for _ in range(4):
            page.get_by_label("Zoom in").click()
            page.wait_for_timeout(500)
        page.wait_for_timeout(2000)
        title = page.locator(".mirador-window-top-bar h2").first.inner_text()
    return {
        "title": title,
        "image_requests": len(statuses),
        "failed": sum(status != 200 for status in statuses),
    }


@contextmanager
def _serving_folder(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=str(folder))
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
