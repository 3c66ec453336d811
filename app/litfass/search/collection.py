"""An indexed collection, open for searching."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np

from litfass.catalogue.levels import PUBLIC_PIXELS, Audience, strictest_visible
from litfass.images import ImageInput, Pixels, read_picture
from litfass.machine import cores
from litfass.search.answer import Answer
from litfass.search.example import Example
from litfass.search.item import Item
from litfass.search.models import Models
from litfass.search.query import Query
from litfass.search.spaces import descriptors_of, is_centred, space_of
from litfass.search.status import read_status
from litfass.search.view import View
from litfass.segmentation import FoundObject, Segmenter, load_detector
from litfass.store import PreviewSize, Snapshot, StoreReader, locate_store

T = TypeVar("T")


def _loaded_on_first_use(name: str) -> Segmenter:
    load = cache(load_detector)

    def find(pixels: Pixels) -> list[FoundObject]:
        return load(name)(pixels)

    return find


class Collection:
    """Safe to share between threads. It follows the store as indexers and decisions change it.

    Args:
        store: The store's folder. By default `LITFASS_STORE`, else `./features`.
        audience: Whom it answers: "public", "reading-room" or "staff".
        threads: For running a network on one picture.
        segmenter: What finds objects in a picture, or its name.
        public_pixels: The longest side, from 400, in which all but the staff get a picture.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        audience: Audience = "public",
        threads: int | None = None,
        segmenter: str | Segmenter | None = "detr",
        public_pixels: int = PUBLIC_PIXELS,
    ) -> None:
        strictest_visible(audience)
        self.audience = audience
        self.public_pixels = public_pixels
        self.store = StoreReader(locate_store(store))
        detector = _loaded_on_first_use(segmenter) if isinstance(segmenter, str) else segmenter
        self.models = Models(threads or min(4, cores()), detector)

    def view(self, audience: Audience | None = None) -> View:
        """The collection as it is now. If the store then changes under it, a look-up may raise: see `read`."""
        return self._view_of(self.store.snapshot(), audience)

    def read(self, action: Callable[[View], T]) -> T:
        """Run `action` on the newest view, and again if a commit pulled anything from under it."""
        return self.store.read(lambda snapshot: action(self._view_of(snapshot)))

    def _view_of(self, snapshot: Snapshot, audience: Audience | None = None) -> View:
        self.models.keep_those_of(snapshot)
        return View(snapshot, audience or self.audience, self.models, self.public_pixels)

    def __len__(self) -> int:
        """How many objects can be found."""
        return self.view().count

    def search(self, *images: ImageInput, **query: Any) -> Answer:
        """Search with pictures (paths, bytes or binary files) and with any field of `Query`."""
        parsed = Query.parse(query)
        return self.answer(parsed, [Example(read_picture(image)) for image in images])

    def answer(self, query: Query, examples: Sequence[Example] = ()) -> Answer:
        return self.read(lambda view: view.answer(query, examples))

    def item(self, item_id: str) -> Item:
        return self.read(lambda view: view.item(item_id))

    def items(self, item_ids: Iterable[str]) -> list[Item]:
        """Those of these items that the collection still shows."""
        wanted = list(item_ids)
        return self.read(lambda view: view.items(wanted))

    def pictures_of(self, item_id: str) -> list[Item]:
        """All pictures of an item's object, in reading order."""
        return self.read(lambda view: view.pictures_of(item_id))

    def preview(self, item_id: str, size: PreviewSize = "preview") -> bytes:
        """A JPEG of up to 1,024 pixels, or as "thumbnail" of up to 400."""
        return self.read(lambda view: view.preview(item_id, size))

    def sample(self, count: int) -> list[Item]:
        """Objects at random, each by its first picture."""
        return self.read(lambda view: view.sample(count))

    def palette(self, item_id: str) -> list[tuple[str, float]]:
        """An item's main colours, in hexadecimal, with their shares."""
        return self.read(lambda view: view.palette(item_id))

    def duplicates(self, offset: int = 0, count: int | None = None) -> list[list[Item]]:
        """The groups of copies and variants that `find_duplicates` has found, largest first."""
        return self.read(lambda view: view.duplicates(offset, count))

    def descriptors(self) -> dict[str, str]:
        """Each searchable descriptor with what it compares: content, colour, texture or shape."""
        return self.view().descriptors()

    def status(self) -> dict[str, Any]:
        """The document that `litfass status --json` prints. It is for the keeper, whatever the audience."""
        return self.read(read_status).to_json()

    def warm_up(self) -> None:
        """Load the default model, so that the first visitor doesn't wait for it."""

        def load(view: View) -> None:
            with ThreadPoolExecutor(1) as beside:
                cards = beside.submit(view.snapshot.cards)
                for record in list(descriptors_of(view.snapshot).values())[:1]:
                    self.models.describer(view.snapshot, record).describe(np.zeros((8, 8, 3), np.uint8))
                    space_of(view, record, centre=is_centred(view, Query())).place(
                        view.snapshot.matrix(record)[:1]
                    )
                cards.result()

        self.read(load)
