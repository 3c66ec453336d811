"""How long until the command line and the server answer."""

import time
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from benchmarks.harness import LITFASS, THESIS, execute, serving, serving_litfass


def run(scratch: Path) -> dict[str, Any]:
    store, folder = scratch / "store", inputs.write_jpegs(scratch / "posters", 50, inputs.SMALL_POSTER)
    litfass.index(folder, store=store)
    upload = inputs.jpegs(folder)[0].read_bytes()
    matrix = store / litfass.Collection(store).status()["descriptors"]["efficientnet-b0"]["matrix"]
    first_answer = {}
    for name, starting in (
        ("thesis_s", serving(*THESIS, "serve", matrix)),
        ("litfass_s", serving_litfass(store)),
    ):
        started = time.perf_counter()
        with starting as server:
            server.client.request("/api/search", upload)
            first_answer[name] = round(time.perf_counter() - started, 2)
    return {
        "help_s": min(execute(*LITFASS, "--help").seconds for _ in range(5)),
        "first_search_answered": first_answer,
    }
