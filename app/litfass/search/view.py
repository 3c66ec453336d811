"""Everything that one request can ask of the collection."""

import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, reduce

import numpy as np

from litfass.arrays import Mask, Vectors
from litfass.catalogue.levels import Audience
from litfass.descriptors import PALETTE, aspect_of, swatches
from litfass.errors import NotFoundError, SharedShelfMarkError
from litfass.identify import Segment
from litfass.nearest.compressed import Part
from litfass.recipe import KEYPOINTS
from litfass.search import filters
from litfass.search.answer import Answer, Object
from litfass.search.capabilities import Capabilities
from litfass.search.copies import copy_groups, listed_groups
from litfass.search.example import Example
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.search.map_content import Tile, TileLabels, build_labels, build_tile
from litfass.search.map_tiles import MapTiles, Picture, TileAddress, map_record
from litfass.search.matching import can_identify
from litfass.search.models import Models
from litfass.search.pipeline import answer_query
from litfass.search.query import Query, check_picture_count
from litfass.search.spaces import descriptors_of, oldest_descriptor, text_descriptor
from litfass.search.subjects import find_objects
from litfass.store import PreviewSize, Snapshot
from litfass.store.runs import Run, last_run
from litfass.store.unfinished import Unfinished, under_way


class View(Holdings):
    """One state of the collection, for one audience. Nothing that it returns is hidden from them."""

    def __init__(self, snapshot: Snapshot, audience: Audience, models: Models, public_pixels: int) -> None:
        super().__init__(snapshot, audience, public_pixels)
        self._models = models

    def answer(self, query: Query, examples: Sequence[Example] = ()) -> Answer:
        check_picture_count(len(examples))
        return answer_query(self, self._models, query, examples)

    def find_objects(self, whole: Example | Item) -> list[Object]:
        return find_objects(self, whole, self._models.segmenter)

    def passing(self, query: Query) -> Mask:
        """The pictures that pass a query's filters. What its search box holds counts as words."""
        base, masks = filters.of_query(self, query, f"{query.q} {query.ask}".strip())
        return reduce(np.logical_and, masks.values(), base)

    def items(self, item_ids: Iterable[str]) -> list[Item]:
        """Those of these items that the collection still shows."""
        rows = []
        for item_id in dict.fromkeys(item_ids):
            with suppress(NotFoundError, SharedShelfMarkError):
                rows.append(self.row_of(item_id))
        return self.items_at(dict.fromkeys(rows))

    def pictures_of(self, item_id: str) -> list[Item]:
        """All pictures of an item's object, in reading order."""
        return self.items_at(self.objects.rows_with(self.row_of(item_id)))

    def preview(self, item_id: str, size: PreviewSize = "preview") -> bytes:
        return self.preview_at(self.row_of(item_id), size)

    def sample(self, count: int) -> list[Item]:
        """Objects at random, each by its first picture."""
        rows = self.memo.get("front rows", lambda: np.flatnonzero(self.fronts))
        return self.items_at(rows[random.sample(range(len(rows)), min(count, len(rows)))])

    def copies_of(self, item_id: str) -> list[Item]:
        """The other objects' pictures in an item's group of duplicates."""
        row = self.row_of(item_id)
        of_row = self.objects.of_row
        return self.items_at(
            other for other in copy_groups(self).get(row, []) if of_row[other] != of_row[row]
        )

    def duplicates(self, offset: int = 0, count: int | None = None) -> list[list[Item]]:
        """The groups of copies and variants that `find_duplicates` has found, largest first."""
        return [self.items_at(group) for group in listed_groups(self)[offset:][:count]]

    def palette(self, item_id: str) -> list[tuple[str, float]]:
        """An item's main colours, in hexadecimal, with their shares."""
        record = self.snapshot.matrices.get(PALETTE)
        return swatches(self.snapshot.matrix(record)[self.row_of(item_id)]) if record else []

    @cached_property
    def capabilities(self) -> Capabilities:
        snapshot = self.snapshot
        return Capabilities(
            identify=can_identify(snapshot),
            text=text_descriptor(snapshot) is not None,
            colour=PALETTE in snapshot.matrices,
            lettering="lettering" in snapshot.state.progress,
            duplicates=snapshot.state.configuration.duplicates,
            map=map_record(snapshot) is not None,
        )

    def descriptors(self) -> dict[str, str]:
        """Each searchable descriptor with what it compares: content, colour, texture or shape."""
        return {name: aspect_of(record.recipe) for name, record in descriptors_of(self.snapshot).items()}

    def distance(self, descriptor: str) -> str:
        """The name of a descriptor's distance, or the default descriptor's if the store has no such one."""
        records = descriptors_of(self.snapshot)
        record = records.get(descriptor) or next(iter(records.values()), None)
        return record.recipe.distance if record else "cosine"

    def check_files(self) -> None:
        """Raise `StoreError` if a file that searching needs is missing or cut short."""
        self.snapshot.check_files()
        for record in self.snapshot.state.matrices:
            self.snapshot.open_parts(record, Segment if record.name == KEYPOINTS else Part)

    def unfinished(self) -> list[Unfinished]:
        return under_way(self.snapshot)

    def vector(self, example: Example) -> Vectors:
        """A picture's vector by the store's oldest descriptor."""
        return self._models.vector(self.snapshot, oldest_descriptor(self.snapshot), example)

    def last_run(self) -> Run | None:
        return last_run(self.snapshot.path)

    def map_pictures(self, item_ids: Iterable[str]) -> list[Picture]:
        """Those of these items that are on the map. Raises `NotFoundError` without a map."""
        tiles = MapTiles.of(self)
        return [tiles.picture(item) for item in self.items(item_ids) if item.row < len(tiles.positions)]

    def map_positions(self, item_ids: Iterable[str]) -> dict[str, list[float]]:
        """[x, y] for those of these items that are on the map."""
        return {picture["id"]: picture["at"] for picture in self.map_pictures(item_ids)}

    def map_tile(self, zoom: int, x: int, y: int) -> Tile:
        return build_tile(self, TileAddress(zoom, x, y))

    def map_labels(self, zoom: int, x: int, y: int, language: str = "en") -> TileLabels:
        """The names of a tile's regions. Subjects are in `language`: "en" or "de"."""
        return build_labels(self, self._models, TileAddress(zoom, x, y), language)
