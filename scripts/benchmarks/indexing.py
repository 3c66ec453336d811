"""Index a folder, with thumbnails. Neither side's imports count; Litfass's model load does."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from benchmarks.harness import LITFASS, THESIS, execute
from litfass.images import encode_jpeg


def _seconds(folder: Path, identify: bool) -> float:
    with tempfile.TemporaryDirectory(dir=folder.parent) as store:
        started = time.perf_counter()
        litfass.index(folder, store=store, identify=identify, device="cpu")
        return time.perf_counter() - started


def run(scratch: Path) -> dict[str, Any]:
    _seconds(inputs.write_jpegs(scratch / "warm-up", 2, inputs.SMALL_POSTER), True)
    results = {}
    for name, size, count in (
        ("small_posters", inputs.SMALL_POSTER, 500),
        ("35_megapixel_scans", inputs.SCAN, 60),
    ):
        folder = inputs.write_jpegs(scratch / name, count, size)
        os.sync()
        thesis = min(
            float(execute(*THESIS, "index", folder, scratch / "thesis.npy", "--batch", batch).output)
            for batch in (1, 4)
        )
        plain, default = (min(_seconds(folder, identify) for _ in range(2)) for identify in (False, True))
        results[name] = {
            "thesis_per_s": round(count / thesis, 1),
            "litfass_per_s": round(count / plain, 1),
            "speedup": round(thesis / plain, 2),
            "with_keypoints_per_s": round(count / default, 1),
            "with_keypoints_speedup": round(thesis / default, 2),
        }
    return {**results, "unchanged_10000_files_s": _unchanged(scratch)}


def _unchanged(scratch: Path) -> float:
    """The whole command, the interpreter's start included."""
    tiny = encode_jpeg(inputs.artwork(1)[0][::20, ::20].copy())
    for number in range(10_000):
        file = scratch / "many" / f"{number // 100}" / f"{number}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(tiny + b"%d" % number)
    litfass.index(scratch / "many", store=scratch / "store", descriptors=["efficientnet-b0:side=32"])
    return min(execute(*LITFASS, "index", "--store", scratch / "store").seconds for _ in range(3))
