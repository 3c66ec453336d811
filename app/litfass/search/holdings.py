"""The pictures that one audience may see, in one state of the store. All searching reads through this."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from litfass.arrays import Mask
from litfass.catalogue.fields import displayed
from litfass.catalogue.levels import PUBLIC_PIXELS, Audience, Level, strictest_visible
from litfass.errors import NotFoundError, SharedShelfMarkError
from litfass.images import Size, jpeg_size
from litfass.images.picture import WORKING_SIDE
from litfass.search.item import Item, ObjectSummary
from litfass.search.objects import Objects
from litfass.store import PreviewSize, Snapshot
from litfass.store.previews import THUMBNAIL_SIDE, cropped_thumbnail, reduced_preview
from litfass.store.shelf_marks import rows_with_shelf_mark
from litfass.store.snapshot import Memo

_LABELS = [level.label for level in Level]


class Seen:
    """What is derived for an audience. It doesn't refer to the snapshot, which keeps it."""

    def __init__(self, snapshot: Snapshot, audience: Audience) -> None:
        self.visible = snapshot.layout.leading & (snapshot.levels <= strictest_visible(audience))
        self.memo = Memo()
        self._layout = snapshot.layout

    @cached_property
    def objects(self) -> Objects:
        return Objects.of(self._layout, self.visible)

    @cached_property
    def fronts(self) -> Mask:
        return self.objects.firsts(self.visible)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.fronts))


class Holdings:
    def __init__(self, snapshot: Snapshot, audience: Audience, public_pixels: int = PUBLIC_PIXELS) -> None:
        self.snapshot = snapshot
        self._public_pixels = public_pixels
        self.audience = audience
        self._seen = snapshot.memo.get((Seen, audience), lambda: Seen(snapshot, audience))
        self.visible = self._seen.visible  # Of shape (rows,): the pictures that may be found.
        self.memo = self._seen.memo  # For what is derived for this audience and state.

    @property
    def objects(self) -> Objects:
        return self._seen.objects

    @property
    def fronts(self) -> Mask:
        """Each object's first picture."""
        return self._seen.fronts

    @property
    def count(self) -> int:
        """How many objects can be found."""
        return self._seen.count

    def row_of(self, item_id: str) -> int:
        """The picture with this id, or else the first picture with this shelf mark.

        Raises:
            NotFoundError: Alike for a picture that is hidden and for one that never was.
            SharedShelfMarkError: Several objects that the audience may see have this shelf mark.
        """
        row = self.row_with_id(item_id)
        if row is not None:
            return row
        rows = self.objects.firsts_of(rows_with_shelf_mark(self.snapshot, item_id, self.visible))
        if not rows:
            raise NotFoundError(f"the collection has no item {item_id[:40]!r}")
        if len(rows) > 1:
            raise SharedShelfMarkError(item_id, self.snapshot.ids(rows))
        return rows[0]

    def row_with_id(self, item_id: str) -> int | None:
        row = self.snapshot.row_of(item_id)
        return row if row is not None and self.visible[row] else None

    def item(self, item_id: str) -> Item:
        return self.items_at([self.row_of(item_id)])[0]

    def items_at(self, rows: Iterable[int]) -> list[Item]:
        rows = [int(row) for row in rows]
        if not self.visible[rows].all():
            raise NotFoundError("the collection has no such item")
        stored = self.snapshot.items(rows)
        if self.objects.are_single:
            objects = [ObjectSummary(one.id, 1) for one in stored]
        else:
            ids = self.snapshot.ids(self.objects.of_row[rows])
            objects = list(map(ObjectSummary, ids, self.objects.sizes(rows)))
        return [
            Item(
                row=one.row,
                id=one.id,
                path=one.path,
                width=one.width,
                height=one.height,
                metadata={key: displayed(cell) for key, cell in one.public.items()},
                object=summary,
                page=one.page or None,
                crop=list(one.crop) if one.crop else None,
                level=_LABELS[level],
            )
            for one, summary, level in zip(stored, objects, self.snapshot.levels[rows].tolist(), strict=True)
        ]

    def longest_side_at(self, row: int) -> int | None:
        """The most pixels on the long side in which the whole scan may be seen. The staff have no limit."""
        if self.audience == "staff":
            return None
        return THUMBNAIL_SIDE if self._gets_only_thumbnail(row) else self._public_pixels

    def preview_at(self, row: int, size: PreviewSize) -> bytes:
        """A JPEG: the thumbnail of the sheet, or the whole scan. Neither is larger than the audience may see."""
        snapshot = self.snapshot
        if size == "preview":
            return reduced_preview(self._stored_scan(row), self._preview_side)
        self._check_visible(row)
        if crop := snapshot.wanted_crop(row, snapshot.crops([row])[0].found):
            return cropped_thumbnail(self._stored_scan(row), crop, self._preview_side)
        return snapshot.preview(row, "thumbnail")

    def preview_size_at(self, row: int) -> Size:
        """The size of the audience's preview, without decoding it."""
        return jpeg_size(self._stored_scan(row)).fitted(self._preview_side)

    @property
    def _preview_side(self) -> int:
        return WORKING_SIDE if self.audience == "staff" else min(self._public_pixels, WORKING_SIDE)

    def _stored_scan(self, row: int) -> bytes:
        self._check_visible(row)
        return self.snapshot.preview(row, "thumbnail" if self._gets_only_thumbnail(row) else "preview")

    def _gets_only_thumbnail(self, row: int) -> bool:
        return self.audience == "public" and bool(self.snapshot.levels[row] == Level.THUMBNAIL)

    def _check_visible(self, row: int) -> None:
        if not self.visible[row]:
            raise NotFoundError("the collection has no such item")
