"""An indexed collection, open for searching."""

import os
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import aspect_of
from litfass.errors import QueryError
from litfass.images import ImageInput, read_picture
from litfass.machine import cores
from litfass.nearest import Term, rank
from litfass.search.answer import Answer, Result
from litfass.search.example import Example
from litfass.search.matching import can_identify, copy_groups, find_matches
from litfass.search.query import MAX_EXAMPLES, Query
from litfass.search.spaces import Models, choose_descriptors, descriptors_of, distance_of
from litfass.store import KEYPOINTS, Item, PreviewSize, Snapshot, StoreReader, locate_store
from litfass.store.catalogue import FORMAT_VERSION


class Collection:
    """Safe to share between threads. It follows the store as an indexer changes it."""

    def __init__(self, store: str | os.PathLike[str] | None = None, *, threads: int | None = None) -> None:
        self.store = StoreReader(locate_store(store))
        self.models = Models(threads or min(4, cores()))

    def __len__(self) -> int:
        return self.store.snapshot().count

    def search(self, *images: ImageInput, **query: Any) -> Answer:
        """Search with pictures (paths, bytes or binary files) and with any field of `Query`."""
        parsed = Query.parse(query)
        return self.answer(parsed, [Example(read_picture(image)) for image in images])

    def answer(self, query: Query, examples: Sequence[Example] = ()) -> Answer:
        if len(examples) > MAX_EXAMPLES:
            raise QueryError(f"a search can have at most {MAX_EXAMPLES} pictures")
        return self.store.read(lambda snapshot: self._answer(snapshot, query, examples))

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

    def can_identify(self) -> bool:
        return can_identify(self.store.snapshot())

    def descriptors(self) -> dict[str, str]:
        """Each searchable descriptor with what it compares: content, colour, texture or shape."""
        return {
            name: aspect_of(record.recipe) for name, record in descriptors_of(self.store.snapshot()).items()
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
            "identify": KEYPOINTS in snapshot.matrices,
            "duplicates_checked": "copies_checked" in snapshot.state,
            "sources": list(snapshot.sources.values()),
            "store": str(snapshot.path),
            "format": FORMAT_VERSION,
        }

    def warm_up(self) -> None:
        """Load the default model, so that the first visitor doesn't wait for it."""
        snapshot = self.store.snapshot()
        for record in list(descriptors_of(snapshot).values())[:1]:
            self.models.describer(snapshot, record).describe(np.zeros((8, 8, 3), np.uint8))

    def _answer(self, snapshot: Snapshot, query: Query, examples: Sequence[Example]) -> Answer:
        items = [snapshot.item(item_id) for item_id in dict.fromkeys(query.item)]
        if not examples and not items:
            raise QueryError("there is nothing to search with: give a picture or an item")
        allowed = snapshot.visible.copy()
        allowed[[item.row for item in items]] = False
        chosen = choose_descriptors(snapshot, query.descriptor)
        terms = [
            self.models.term(snapshot, record, weight, [*examples, *items], query.centre)
            for record, weight in chosen
        ]
        results, more = _page(snapshot, query, terms, allowed)
        answer = Answer(query.descriptor or chosen[0][0].name, results, more)
        if query.identify and can_identify(snapshot):
            matches, shared = find_matches(
                snapshot, [*(example.picture for example in examples), *items], allowed
            )
            answer = replace(answer, identified=True, matches=matches, shared_parts=shared)
        return answer


def _page(
    snapshot: Snapshot, query: Query, terms: Sequence[Term], allowed: NDArray[np.bool_]
) -> tuple[list[Result], bool]:
    end = query.offset + query.top
    groups = copy_groups(snapshot) if query.fold else {}
    count = end + 1
    while True:
        ranking = rank(terms, allowed, count, rerank=query.rerank)
        # Each group stands where its best member does.
        best: dict[int, tuple[int, float]] = {}
        for row, distance in zip(ranking.rows.tolist(), ranking.distances.tolist(), strict=True):
            best.setdefault(groups[row][0] if row in groups else row, (row, distance))
        if len(best) > end or len(ranking.rows) < count:
            break
        count *= 4
    page = dict(list(best.values())[query.offset : end])
    results = [
        Result(**vars(item), distance=_rounded(page[item.row]), copies=len(groups.get(item.row, [0])) - 1)
        for item in snapshot.items(page)
    ]
    return results, len(best) > end


def _rounded(distance: float) -> float:
    """Float32 noise would otherwise show an identical picture at a distance of -0.0000001."""
    return 0.0 if abs(distance) < 2e-6 else round(distance, 6)
