"""Precision at 10 on Wang's classes, uploading each picture to the API and leaving it out of its answer."""

from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from benchmarks.harness import serving_litfass


def run(scratch: Path) -> dict[str, Any]:
    folder = inputs.data("wang")
    litfass.index(folder, store=scratch, identify=False)
    hits = []
    with serving_litfass(scratch) as server:
        for file in inputs.jpegs(folder):
            results = server.client.json("/api/search?top=11", file.read_bytes())["results"]
            others = [folder / result["path"] for result in results if folder / result["path"] != file][:10]
            hits += [other.parent == file.parent for other in others]
    return {"p_at_10": round(sum(hits) / len(hits), 4)}
