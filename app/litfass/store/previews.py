"""The two JPEGs that are served for each item, kept as blobs: one sync a batch, not one a file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias

import cv2
import numpy as np
import xxhash

from litfass.errors import StoreError
from litfass.images import Picture, Pixels, encode_jpeg, fit, jpeg_size
from litfass.images.crop import Crop, cropped
from litfass.images.picture import WORKING_SIDE
from litfass.store.database import Database, connect, is_sound, named_failures, transaction, writing_files
from litfass.store.matrix import sync

PREVIEWS_FILE = "previews.sqlite"
THUMBNAIL_SIDE = 400
_WASTED_SHARE = 0.02
_SALVAGED_AT_ONCE = 500

PreviewSize: TypeAlias = Literal["thumbnail", "preview"]
Rendered: TypeAlias = tuple[int, bytes, bytes]  # An item's serial, thumbnail and preview.


def render_previews(picture: Picture) -> tuple[bytes, bytes]:
    """Both show the whole scan."""
    return _thumbnail(picture.pixels), encode_jpeg(picture.pixels, 85)


def cropped_thumbnail(preview: bytes, crop: Crop, longest_side: int) -> bytes:
    """It is cut out on request, so that a corrected crop shows at once, from a scan of at most `longest_side`."""
    return _thumbnail(cropped(fit(_decoded(preview), longest_side), crop))


def reduced_preview(preview: bytes, longest_side: int) -> bytes:
    if longest_side >= WORKING_SIDE or max(jpeg_size(preview)) <= longest_side:
        return preview
    return encode_jpeg(fit(_decoded(preview), longest_side), 85)


def _decoded(preview: bytes) -> Pixels:
    pixels = cv2.imdecode(np.frombuffer(preview, np.uint8), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise StoreError("an item's preview is damaged: run `litfass verify`")
    return pixels


def _thumbnail(pixels: Pixels) -> bytes:
    return encode_jpeg(fit(pixels, THUMBNAIL_SIDE), 82)


def create_previews(store: Path, name: str = PREVIEWS_FILE) -> None:
    """The column `row` holds the item's serial, which was also its row in format 1."""
    with closing(connect(store / name, "create")) as db, named_failures(store / name):
        db.execute("PRAGMA page_size = 16384")
        db.execute(
            "CREATE TABLE IF NOT EXISTS previews (row INTEGER PRIMARY KEY, checksum BLOB, thumbnail BLOB, preview BLOB)"
        )


class Previews:
    """It connects on first use, so that a store whose previews are lost can still be opened and repaired."""

    def __init__(self, store: Path, *, writable: bool = False, name: str = PREVIEWS_FILE) -> None:
        self.file = store / name
        self._writable = writable
        self._connection: Database | None = None

    @property
    def _db(self) -> Database:
        if self._connection is None:
            if not self.file.exists():
                raise StoreError(f"the previews in {self.file.parent} are missing: run `litfass verify`")
            self._connection = connect(self.file, "write" if self._writable else "read")
        return self._connection

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def read(self, serial: int, size: PreviewSize) -> bytes:
        column = "thumbnail" if size == "thumbnail" else "preview"
        with named_failures(self.file):
            found = self._db.execute(f"SELECT {column} FROM previews WHERE row = ?", (serial,)).fetchall()
        if not found:
            raise StoreError("an item's preview is missing: run `litfass verify`")
        return bytes(found[0][0])

    def is_sound(self) -> bool:
        return is_sound(self.file)

    def intact(self, serial: int) -> Rendered | None:
        """Both previews, if they can be read and are as they were written."""
        query = "SELECT checksum, thumbnail, preview FROM previews WHERE row = ?"
        with suppress(sqlite3.DatabaseError, StoreError, TypeError):
            for checksum, small, large in self._db.execute(query, (serial,)).fetchall():
                if checksum == xxhash.xxh3_64_digest(small + large):
                    return serial, small, large
        return None

    def write(self, rendered: Iterable[Rendered]) -> None:
        with transaction(self._db, self.file) as db:
            db.executemany(
                "INSERT OR REPLACE INTO previews (row, checksum, thumbnail, preview) VALUES (?, ?, ?, ?)",
                (
                    (serial, xxhash.xxh3_64_digest(small + large), small, large)
                    for serial, small, large in rendered
                ),
            )

    def delete(self, serials: Iterable[int]) -> None:
        with transaction(self._db, self.file) as db:
            db.executemany("DELETE FROM previews WHERE row = ?", ((serial,) for serial in serials))

    def wastes_space(self) -> bool:
        with named_failures(self.file):
            free, pages = (
                self._db.execute(f"PRAGMA {name}_count").fetchone()[0] for name in ("freelist", "page")
            )
        return bool(free > _WASTED_SHARE * pages)

    def rewrite(self, serials: list[int], *, keep_old: bool) -> None:
        """Copy these items' intact previews into a new file, which then takes this one's place."""
        store, name = self.file.parent, f"{self.file.name}.partial"
        with writing_files(store):
            for leftover in store.glob(f"{name}*"):
                leftover.unlink()
            create_previews(store, name)
            with closing(Previews(store, writable=True, name=name)) as fresh:
                for start in range(0, len(serials), _SALVAGED_AT_ONCE):
                    fresh.write(filter(None, map(self.intact, serials[start : start + _SALVAGED_AT_ONCE])))
            self.close()
            if keep_old and self.file.exists():
                self.file.replace(next(self._free_names()))
            (store / name).replace(self.file)
            sync(store)

    def _free_names(self) -> Iterator[Path]:
        names = (self.file.with_suffix(f".damaged{number or ''}") for number in count())
        return (name for name in names if not name.exists())
