"""Resolve a query's uploads, items, regions and objects into the things to search with."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from litfass.errors import QueryError
from litfass.images import Picture, read_picture
from litfass.search.answer import Object
from litfass.search.example import Example
from litfass.search.query import Query
from litfass.search.values import Region
from litfass.segmentation import Segmenter
from litfass.store import Item, Snapshot

_SMALLEST_OBJECT = 10  # Pixels, at working size.


@dataclass(frozen=True)
class Subjects:
    items: list[Item]
    unlike: list[Item]
    # Each upload and item, or each of its regions, with the number of the upload or item.
    pieces: list[tuple[int, Example | Item]]
    objects: list[Object] | None


def resolve(
    snapshot: Snapshot, query: Query, examples: Sequence[Example], segmenter: Segmenter | None
) -> Subjects:
    items = [snapshot.item(item_id) for item_id in dict.fromkeys(query.item)]
    wholes: list[Example | Item] = [*examples, *items]
    keys = [*map(str, range(len(examples))), *(item.id for item in items)]

    def opened(whole: Example | Item) -> Example:
        if isinstance(whole, Example):
            return whole
        return Example(
            Picture(read_picture(snapshot.preview(whole.row, "preview")).pixels, whole.width, whole.height)
        )

    regions, objects = list(query.region), None
    if (regions or query.objects) and not wholes:
        raise QueryError("a region or an object must be of a picture or an item")
    if query.objects:
        if segmenter is None:
            raise QueryError("objects: this collection is served without an object detector")
        objects = [
            Object(
                found.label,
                round(found.score, 3),
                ",".join(f"{share:g}" for point in found.outline() for share in point),
            )
            for found in segmenter(opened(wholes[0]).picture.pixels)
            if min(cv2.boundingRect(found.mask)[2:]) > _SMALLEST_OBJECT
        ]
        regions += [Region.parse(found.region) for found in objects]
    by_key: dict[str, list[Region]] = {}
    for region in regions:
        if region.subject and region.subject not in keys:
            raise QueryError(f"region: the search has no picture or item {region.subject}")
        by_key.setdefault(region.subject or keys[0], []).append(region)
    pieces: list[tuple[int, Example | Item]] = []
    for number, (key, whole) in enumerate(zip(keys, wholes, strict=True)):
        parts = map(opened(whole).region, by_key[key]) if key in by_key else [whole]
        pieces += [(number, part) for part in parts]
    return Subjects(
        items, [snapshot.item(item_id) for item_id in dict.fromkeys(query.unlike)], pieces, objects
    )
