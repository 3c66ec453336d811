"""The check of a donation: variants told from copies, and repeats among its photos. Times are CPU times.

The thresholds were chosen on the odd-numbered covers, and on scenes of other posters and designs.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks import inputs, printings, scenes
from litfass.arrays import Floats, Reals
from litfass.demo import draw_poster
from litfass.descriptors import DEFAULT_DESCRIPTOR, load_describer, parse_spec, prepare_descriptor
from litfass.identify import Impression, as_points, find_differences, find_repeat, impression_of, item_record
from litfass.identify.keypoints import query_keypoints, unpack
from litfass.identify.verdict import verify
from litfass.images import Pixels, fit, grey, read_picture
from litfass.store.previews import THUMBNAIL_SIDE

_WORKING_SIDE = 1024
_LARGEST_DONATION = 500
_HALVES = {"tuned_on": 1, "held_out": 0}  # The parity of their covers' numbers.


class Pair(NamedTuple):
    group: str
    item: Pixels
    query: Pixels
    changed: printings.Box | None = None  # If it is given, only an outline that touches it counts.


class Photo(NamedTuple):
    poster: int
    pixels: Pixels
    vector: Floats


def placement(item: Pixels, query: Pixels) -> Reals | None:
    """The homography that identification would find. None if it wouldn't verify the match."""
    points = as_points(item_record(item))
    thumbnail = fit(grey(item), THUMBNAIL_SIDE)
    stored = unpack(points[points["size"] > 0])
    found = verify(0, stored, lambda _: thumbnail, query_keypoints(query, 400, 800), grey(query))
    return found.alignment.homography if found and found.verified else None


def on_wall(poster: Pixels, random: Generator) -> Pixels:
    return fit(scenes.wall([poster], random, turn=15)[0], _WORKING_SIDE)


def _read(folder: str, chosen: slice) -> list[Pixels]:
    return [read_picture(file).pixels for file in inputs.jpegs(inputs.data(folder))[chosen]]


def _real_photos() -> Iterator[tuple[int, Pixels]]:
    for file in inputs.jpegs(inputs.data("photos/queries")):
        yield int(file.name[:3]), read_picture(file).pixels


def _cover_pairs(parity: int, random: Generator) -> Iterator[Pair]:
    for number, photo in _real_photos():
        if number % 2 == parity:
            cover = read_picture(inputs.data(f"photos/covers/{number:03}.jpg")).pixels
            yield Pair("copy", cover, photo)
            for change in printings.CHANGES:
                if variant := printings.reprinted(cover, change, random):
                    yield Pair(f"line_{change}", variant[0], photo, variant[1])


def _made_pairs(random: Generator) -> Iterator[Pair]:
    for number, poster in enumerate(_read("posters", slice(12, None, 20))):
        yield Pair("copy_rescanned", poster, printings.rescanned(poster, random))
        yield Pair("copy_worn", poster, on_wall(printings.worn(poster, random), random))
        yield Pair("copy_of_scan_with_chart", scenes.with_chart(poster), on_wall(poster, random))
        first, second = printings.titled(poster, random), printings.titled(poster, random)
        yield Pair("other_title", first, on_wall(second, random))
        if variant := printings.reprinted(poster, printings.CHANGES[number % 4], random):
            yield Pair("other_line_scanned", poster, printings.rescanned(variant[0], random), variant[1])
            yield Pair("other_line_on_wall", poster, on_wall(variant[0], random), variant[1])
    for design in range(3000, 3040):
        first, second = (np.asarray(draw_poster(design, printing).image) for printing in (0, 1))
        yield Pair("copy_of_design", first, on_wall(first, random))
        yield Pair("other_date", first, on_wall(second, random))


def _touches(outline: Floats, pair: Pair) -> bool:
    if pair.changed is None:
        return True
    left, top, width, height = pair.changed
    corners = outline * pair.item.shape[1::-1]
    starts_before_end = corners.min(axis=0) < (left + width, top + height)
    ends_after_start = corners.max(axis=0) > (left, top)
    return bool(starts_before_end.all() and ends_after_start.all())


def _called_variants(pairs: Iterator[Pair], seconds: list[float]) -> dict[str, str]:
    """For each group, how many of its verified pairs are called variants. Adds each call's time to `seconds`."""
    called = defaultdict(list)
    for pair in pairs:
        homography = placement(pair.item, pair.query)
        if homography is not None:
            start = time.thread_time()
            outlines = find_differences(pair.item, pair.query, homography)
            seconds.append(time.thread_time() - start)
            called[pair.group].append(any(_touches(outline, pair) for outline in outlines))
    return {group: f"{sum(calls)}/{len(calls)}" for group, calls in called.items()}


def _repeats(photos: Sequence[Photo], others: Sequence[Impression], seconds: list[float]) -> dict[str, str]:
    """Check shuffled photos one by one, after `others` of other posters. Adds each photo's time to `seconds`."""
    earlier = list(others)
    posters = [-1] * len(others)
    repeats = right = wrong = 0
    for position in np.random.default_rng(0).permutation(len(photos)):
        photo = photos[position]
        start = time.thread_time()
        impression = impression_of(photo.pixels, photo.vector)
        index = find_repeat(impression, earlier)
        seconds.append(time.thread_time() - start)
        repeats += photo.poster in posters
        right += index is not None and posters[index] == photo.poster
        wrong += index is not None and posters[index] != photo.poster
        earlier.append(impression)
        posters.append(photo.poster)
    return {"found": f"{right}/{repeats}", "false": f"{wrong}/{len(photos)}"}


def _made_donations(random: Generator) -> Iterator[tuple[str, list[Callable[[], Pixels]]]]:
    """Name donations whose different posters have something in common, with a way to photograph each poster."""
    frame, *posters = _read("posters", slice(30, None, 45))
    table = _read("coco", slice(10, 11))[0]
    designs = [np.asarray(draw_poster(design).image) for design in range(3000, 3040)]
    yield "one_table", [partial(printings.on_table, poster, table, random) for poster in posters]
    yield (
        "small_on_one_table",
        [partial(printings.on_table, poster, table, random, 0.5) for poster in posters],
    )
    yield "one_chart", [partial(printings.rescanned, scenes.with_chart(poster), random) for poster in posters]
    yield "one_logo", [partial(on_wall, scenes.with_logo(poster), random) for poster in posters]
    yield "one_frame", [partial(on_wall, printings.framed(poster, frame), random) for poster in posters]
    yield "one_series", [partial(on_wall, design, random) for design in designs]


def _milliseconds(seconds: Sequence[float]) -> dict[str, float]:
    median, slow = np.percentile(seconds, (50, 95)) * 1000
    return {"median": round(float(median), 1), "p95": round(float(slow), 1)}


def measure_differences() -> dict[str, Any]:
    random = np.random.default_rng(2027)
    seconds: list[float] = []
    results: dict[str, Any] = {}
    for half, parity in _HALVES.items():
        results[f"called_variants_{half}"] = _called_variants(_cover_pairs(parity, random), seconds)
    results["called_variants_made"] = _called_variants(_made_pairs(random), seconds)
    results["differences_ms"] = _milliseconds(seconds)
    return results


def measure_repeats() -> dict[str, Any]:
    prepared = prepare_descriptor(parse_spec(DEFAULT_DESCRIPTOR))
    describer = load_describer(prepared.recipe, prepared.model_folder)

    def photo(poster: int, pixels: Pixels) -> Photo:
        return Photo(poster, pixels, describer.describe(pixels).astype(np.float32))

    real = [photo(*numbered) for numbered in _real_photos()]
    results: dict[str, Any] = {"repeats_of_all_photos": _repeats(real, [], [])}
    for half, parity in _HALVES.items():
        results[f"repeats_{half}"] = _repeats([each for each in real if each.poster % 2 == parity], [], [])
    for name, cameras in _made_donations(np.random.default_rng(2027)):
        twice = [photo(poster, camera()) for poster, camera in enumerate(cameras) for _ in range(2)]
        results[f"repeats_{name}"] = _repeats(twice, [], [])

    # The last photos of a full donation. Some film posters have a cover's artwork, so none fills it up.
    last = real[:40]
    strangers = _read("posters/historic", slice(None)) + _read("wang", slice(None, None, 4))
    others = [photo(-1, pixels) for pixels in strangers[: _LARGEST_DONATION - len(last)]]
    impressions = [impression_of(each.pixels, each.vector) for each in others]
    seconds: list[float] = []
    results["repeats_ending_a_full_donation"] = _repeats(last, impressions, seconds)
    results["repeats_ms"] = _milliseconds(seconds)
    results["largest_impression_kb"] = round(max(len(each.to_bytes()) for each in impressions) / 1000, 1)
    return results


def run(_: Path) -> dict[str, Any]:
    return measure_differences() | measure_repeats()
