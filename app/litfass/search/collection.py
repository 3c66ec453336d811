"""An indexed collection, open for searching."""

import os
import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from litfass.descriptors import PALETTE, aspect_of, swatches
from litfass.errors import NotFoundError
from litfass.images import ImageInput, read_picture
from litfass.machine import cores
from litfass.recipe import Recipe
from litfass.search.answer import Answer
from litfass.search.atlas import Atlas, has_map
from litfass.search.capabilities import Capabilities
from litfass.search.example import Example
from litfass.search.matching import can_identify, copy_groups
from litfass.search.pipeline import answer_query
from litfass.search.query import Query, check_picture_count
from litfass.search.spaces import Models, descriptors_of, distance_of, space_of, text_descriptor
from litfass.segmentation import Segmenter, load_detector
from litfass.store import Item, PreviewSize, Snapshot, StoreReader, locate_store
from litfass.store.catalogue import FORMAT_VERSION


class Collection:
    """Safe to share between threads. It follows the store as an indexer changes it."""

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = None,
        segmenter: str | Segmenter | None = "detr",
    ) -> None:
        self.store = StoreReader(locate_store(store))
        if isinstance(segmenter, str):
            name, load = segmenter, cache(load_detector)
            segmenter = lambda pixels: load(name)(pixels)  # noqa: E731 - It loads on first use.
        self.models = Models(threads or min(4, cores()), segmenter)

    def __len__(self) -> int:
        return self.store.snapshot().count

    def search(self, *images: ImageInput, **query: Any) -> Answer:
        """Search with pictures (paths, bytes or binary files) and with any field of `Query`."""
        parsed = Query.parse(query)
        return self.answer(parsed, [Example(read_picture(image)) for image in images])

    def answer(self, query: Query, examples: Sequence[Example] = ()) -> Answer:
        check_picture_count(len(examples))
        return self.store.read(lambda snapshot: answer_query(snapshot, self.models, query, examples))

    def item(self, item_id: str) -> Item:
        return self.store.read(lambda snapshot: snapshot.item(item_id))

    def preview(self, item_id: str, size: PreviewSize = "preview") -> bytes:
        return self.store.read(lambda snapshot: snapshot.preview(snapshot.item(item_id).row, size))

    def sample(self, count: int) -> list[Item]:
        """Items at random."""

        def read(snapshot: Snapshot) -> list[Item]:
            rows = snapshot.derive("visible rows", lambda: np.flatnonzero(snapshot.visible))
            return snapshot.items(rows[random.sample(range(len(rows)), min(count, len(rows)))])

        return self.store.read(read)

    def copies_of(self, item_id: str) -> list[Item]:
        """The other members of an item's group of duplicates."""

        def read(snapshot: Snapshot) -> list[Item]:
            own = snapshot.item(item_id).row
            return snapshot.items(row for row in copy_groups(snapshot).get(own, []) if row != own)

        return self.store.read(read)

    def items(self, item_ids: Iterable[str]) -> list[Item]:
        """Those of these items that the collection still shows."""

        def read(snapshot: Snapshot) -> list[Item]:
            found = []
            for item_id in dict.fromkeys(item_ids):
                with suppress(NotFoundError):
                    found.append(snapshot.item(item_id))
            return found

        return self.store.read(read)

    def palette(self, item_id: str) -> list[tuple[str, float]]:
        """An item's main colours, in hexadecimal, with their shares."""

        def read(snapshot: Snapshot) -> list[tuple[str, float]]:
            record = snapshot.matrices.get(PALETTE)
            return swatches(snapshot.matrix(record)[snapshot.item(item_id).row]) if record else []

        return self.store.read(read)

    def offers(self) -> dict[str, bool]:
        """What this store can do, beyond finding similar pictures."""
        snapshot = self.store.snapshot()
        return {
            "identify": can_identify(snapshot),
            "text": text_descriptor(snapshot) is not None,
            "colour": PALETTE in snapshot.matrices,
            "lettering": "lettering_read" in snapshot.state,
            "duplicates": "copies_checked" in snapshot.state,
            "map": has_map(snapshot),
        }

    @property
    def count(self) -> int:
        """How many items can be found."""
        return len(self)

    @property
    def capabilities(self) -> Capabilities:
        """What this store can do, beyond finding similar pictures."""
        return Capabilities(**self.offers())

    def distance(self, descriptor_name: str) -> str:
        """Return the name of a descriptor's distance, or the default descriptor's if the store has no such one."""
        records = descriptors_of(self.store.snapshot())
        record = records.get(descriptor_name) or next(iter(records.values()), None)
        return distance_of(record) if record else "cosine"

    def map_positions(self, item_ids: Iterable[str]) -> dict[str, list[float]]:
        """Return [x, y] for those of these items that are on the map. Raises `NotFoundError` without a map."""
        positions = Atlas.of(self.store.snapshot()).positions
        items = self.items(item_ids)
        return {item.id: positions[item.row].tolist() for item in items if item.row < len(positions)}

    def map_tile(self, zoom: int, x: int, y: int) -> dict[str, Any]:
        """Return one tile's dots and posters."""
        return self.store.read(lambda snapshot: Atlas.of(snapshot).tile(snapshot, zoom, x, y))

    def descriptors(self) -> dict[str, str]:
        """Each searchable descriptor with what it compares: content, colour, texture or shape."""
        return {
            name: aspect_of(Recipe.from_json(record.recipe))
            for name, record in descriptors_of(self.store.snapshot()).items()
        }

    def duplicates(self, offset: int = 0, count: int | None = None) -> list[list[Item]]:
        """The groups of copies and variants that `find_duplicates` has found, largest first."""

        def read(snapshot: Snapshot) -> list[list[Item]]:
            groups = [group for row, group in copy_groups(snapshot).items() if row == group[0]]
            groups.sort(key=lambda group: (-len(group), group[0]))
            return [snapshot.items(group) for group in groups[offset:][:count]]

        return self.store.read(read)

    def status(self) -> dict[str, Any]:
        snapshot = self.store.snapshot()
        return {
            "items": snapshot.count,
            "descriptors": {
                name: {"length": record.length, "distance": distance_of(record), "matrix": record.file}
                for name, record in descriptors_of(snapshot).items()
            },
            "unfinished": [record.name for record in snapshot.unfinished],
            "offers": self.offers(),
            "withheld": int(np.count_nonzero(snapshot.current)) - snapshot.count,
            "columns": snapshot.state.get("columns", []),
            "publication": snapshot.state.get("publication", {}),
            "sources": list(snapshot.sources.values()),
            "store": str(snapshot.path),
            "format": FORMAT_VERSION,
        }

    def warm_up(self) -> None:
        """Load the default model, so that the first visitor doesn't wait for it."""
        snapshot = self.store.snapshot()
        for record in list(descriptors_of(snapshot).values())[:1]:
            self.models.describer(snapshot, record).describe(np.zeros((8, 8, 3), np.uint8))
            space_of(snapshot, record, False)
        snapshot.cards()
