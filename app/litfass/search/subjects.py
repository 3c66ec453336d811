"""Resolve a query's uploads, items, regions and objects into the things to search with."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from litfass.errors import QueryError
from litfass.images import Picture, read_picture
from litfass.search.answer import Object
from litfass.search.example import Example
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.search.query import Query
from litfass.search.values import Region
from litfass.segmentation import Segmenter

_SMALLEST_OBJECT = 10  # Pixels, at working size.


@dataclass(frozen=True)
class Subjects:
    unlike: list[Item]
    # Each upload and item, or each of its regions, with the number of the upload or item.
    pieces: list[tuple[int, Example | Item]]
    objects: list[Object] | None
    uploads: int


def resolve(
    holdings: Holdings, query: Query, examples: Sequence[Example], segmenter: Segmenter | None
) -> Subjects:
    items = {item.id: item for item in map(holdings.item, dict.fromkeys(query.item))}
    wholes: dict[str, Example | Item] = {**{str(number): one for number, one in enumerate(examples)}, **items}
    if (query.region or query.objects) and not wholes:
        raise QueryError("a region or an object must be of a picture or an item")
    first = next(iter(wholes), "")
    objects = find_objects(holdings, wholes[first], segmenter) if query.objects else None

    regions: dict[str, list[Region]] = {}
    for region in [*query.region, *(Region.parse(found.region) for found in objects or ())]:
        key = holdings.item(region.subject).id if region.subject in query.item else region.subject or first
        if key not in wholes:
            raise QueryError(f"region: the search has no picture or item {key}")
        regions.setdefault(key, []).append(region)
    pieces: list[tuple[int, Example | Item]] = []
    for number, (key, whole) in enumerate(wholes.items()):
        parts = map(_opened(holdings, whole).region, regions[key]) if key in regions else [whole]
        pieces += [(number, part) for part in parts]
    return Subjects(
        [holdings.item(item_id) for item_id in dict.fromkeys(query.unlike)], pieces, objects, len(examples)
    )


def _opened(holdings: Holdings, whole: Example | Item) -> Example:
    if isinstance(whole, Example):
        return whole
    pixels = read_picture(holdings.preview_at(whole.row, "preview")).pixels
    return Example(Picture(pixels, whole.width, whole.height))


def find_objects(holdings: Holdings, whole: Example | Item, segmenter: Segmenter | None) -> list[Object]:
    if segmenter is None:
        raise QueryError("objects: this collection is served without an object detector")
    return [
        Object(
            found.label,
            round(found.score, 3),
            ",".join(f"{share:g}" for point in found.outline() for share in point),
        )
        for found in segmenter(_opened(holdings, whole).picture.pixels)
        if min(cv2.boundingRect(found.mask)[2:]) > _SMALLEST_OBJECT
    ]
