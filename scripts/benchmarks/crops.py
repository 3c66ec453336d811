"""How well the sheet is found in generated scans, and how often a clean picture is left whole.

The finder's constants were chosen on even-numbered files and seeds, so this measures the odd ones.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean, median
from typing import Any

import cv2
import numpy as np

from benchmarks import inputs
from benchmarks.scanner import recompressed, scan_of, setting_of
from litfass.cropping import find_sheet
from litfass.demo import draw_poster
from litfass.images import Pixels, read_picture
from litfass.images.crop import Crop

CLEAN = ("posters/film", "posters/historic", "photos/covers", "wang", "coco", "textures", "demo")
WHOLE = Crop(0, 0, 1, 1)
GOOD_OVERLAP = 0.85
HARMLESS_LOSS = 0.05
_DEMO_POSTERS = 200


def _shared_area(one: Crop, other: Crop) -> float:
    width = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    height = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    return max(width, 0) * max(height, 0)


def overlap(one: Crop, other: Crop) -> float:
    """Intersection over union."""
    shared = _shared_area(one, other)
    return shared / (one.width * one.height + other.width * other.height - shared)


def loss(found: Crop, sheet: Crop) -> float:
    """The share of the sheet that is cut off."""
    return 1 - _shared_area(found, sheet) / (sheet.width * sheet.height)


def _held_out(name: str) -> Iterator[Pixels]:
    if name == "demo":
        return (np.asarray(draw_poster(number).image) for number in range(1, _DEMO_POSTERS, 2))
    return (read_picture(file).pixels for file in inputs.jpegs(inputs.data(name))[1::2])


def _timed(pixels: Pixels, milliseconds: list[float]) -> Crop | None:
    start = time.thread_time()
    found = find_sheet(pixels)
    milliseconds.append(1000 * (time.thread_time() - start))
    return found


def _summary(milliseconds: list[float]) -> dict[str, float]:
    return {"median_ms": round(median(milliseconds), 2), "mean_ms": round(mean(milliseconds), 2)}


def _clean(pictures: Iterable[Pixels]) -> dict[str, float]:
    milliseconds: list[float] = []
    whole = [_timed(pixels, milliseconds) is None for pixels in pictures]
    return {"count": len(whole), "left_whole": round(float(mean(whole)), 4), **_summary(milliseconds)}


def _scans(posters: Iterable[Pixels]) -> dict[str, Any]:
    milliseconds: list[float] = []
    good, cut, steady = defaultdict(list), [], []
    for number, poster in enumerate(posters):
        seed = 2 * number + 1
        scan, sheet = scan_of(poster, seed)
        found = _timed(scan, milliseconds) or WHOLE
        kind, bed = setting_of(seed)
        groups = ["all", kind, f"{bed} bed"] + ["any chart or ruler"] * (kind != "bed only")
        for group in groups:
            good[group].append(overlap(found, sheet) >= GOOD_OVERLAP)
        cut.append(loss(found, sheet) > HARMLESS_LOSS)
        steady.append(overlap(found, find_sheet(recompressed(scan, 85)) or WHOLE) >= 0.95)
    return {
        "scans": {"count": len(cut), **_summary(milliseconds)},
        "cropped_well": {group: round(mean(good[group]), 4) for group in sorted(good)},
        "cut_wrongly": round(mean(cut), 4),
        "same_after_jpeg": round(mean(steady), 4),
    }


def run(scratch: Path) -> dict[str, Any]:
    cv2.setNumThreads(1)
    posters = (poster for name in ("posters/film", "posters/historic", "demo") for poster in _held_out(name))
    return _scans(posters) | {name: _clean(_held_out(name)) for name in CLEAN}
