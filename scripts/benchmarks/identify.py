"""Identification among the covers, the posters and 88 flat generated designs, through the API.

The thresholds were chosen on the photos of odd-numbered covers and on other random details.
"""

import statistics
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import litfass
from benchmarks import inputs, scenes
from benchmarks.harness import Client, milliseconds, serving_litfass
from litfass.demo import draw_poster
from litfass.images import encode_jpeg, read_picture


def first_hits(client: Client, queries: Iterable[tuple[bytes, str]]) -> dict[str, Any]:
    first, verified = [], []
    for image, path in queries:
        answer = client.json("/api/search?top=1", image)
        first.append((answer["matches"] + answer["results"])[0]["path"] == path)
        verified.append(any(match["path"] == path for match in answer["matches"]))
    return {
        "queries": len(first),
        "right_first": round(statistics.mean(first), 4),
        "verified": round(statistics.mean(verified), 4),
    }


def photos(parity: int) -> list[tuple[bytes, str]]:
    files = [file for file in inputs.jpegs(inputs.data("photos/queries")) if int(file.name[:3]) % 2 == parity]
    return [(file.read_bytes(), f"covers/{file.name[:3]}.jpg") for file in files]


def run(scratch: Path) -> dict[str, Any]:
    source, store, random = scratch / "source", scratch / "store", np.random.default_rng(2027)
    (source / "flat").mkdir(parents=True)
    (source / "covers").symlink_to(inputs.data("photos/covers"))
    (source / "posters").symlink_to(inputs.data("posters"))
    for number in range(1000, 1088):
        draw_poster(number).image.save(source / "flat" / f"{number}.jpg", quality=90)
    litfass.index(source, store=store)
    posters, flat = inputs.jpegs(source / "posters"), inputs.jpegs(source / "flat")

    def details(files: Iterable[Path]) -> Iterable[tuple[bytes, str]]:
        return (
            (scenes.detail(read_picture(file).pixels, random), file.relative_to(source).as_posix())
            for file in files
        )

    with serving_litfass(store) as server:
        client = server.client

        def false_matches(images: Iterable[bytes]) -> dict[str, int]:
            found = [bool(client.json("/api/search?top=1", image)["matches"]) for image in images]
            return {"queries": len(found), "false_matches": sum(found)}

        strangers = [
            file for name in ("wang", "textures", "coco") for file in inputs.jpegs(inputs.data(name))[1::3]
        ]
        uploads = [image for image, _ in photos(0)]
        with_check, without = (
            milliseconds(partial(client.request, f"/api/search?identify={on}"), uploads) for on in (1, 0)
        )
        index_bytes = sum(
            file.stat().st_size
            for pattern in ("indexes/*/*", "matrices/keypoints*")
            for file in store.glob(pattern)
        )
        return {
            "photos_held_out": first_hits(client, photos(0)),
            "photos_tuned_on": first_hits(client, photos(1)),
            "details": first_hits(
                client, details(posters[number] for number in random.choice(len(posters), 500, replace=False))
            ),
            "flat_details": first_hits(client, details(flat * 2)),
            "lacking_photographs": false_matches(file.read_bytes() for file in strangers),
            "lacking_designs_of_a_held_series": false_matches(
                encode_jpeg(np.asarray(draw_poster(n).image)) for n in range(2000, 2150)
            ),
            "added_ms": round(statistics.median(np.subtract(with_check, without)), 1),
            "kb_per_item": round(index_bytes / len(litfass.Collection(store)) / 1000, 1),
        }
