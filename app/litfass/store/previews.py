"""The two JPEGs that are served for each row, kept as blobs: one sync a batch, not one a file."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias

import xxhash

from litfass.errors import StoreError
from litfass.images import Picture, encode_jpeg, fit
from litfass.store.catalogue import connect, transaction

PREVIEWS_FILE = "previews.sqlite"
THUMBNAIL_SIDE = 400

PreviewSize: TypeAlias = Literal["thumbnail", "preview"]


def render_previews(picture: Picture) -> tuple[bytes, bytes]:
    return encode_jpeg(fit(picture.pixels, THUMBNAIL_SIDE), 82), encode_jpeg(picture.pixels, 85)


def open_previews(store: Path, *, create: bool = False) -> sqlite3.Connection:
    if not create and not (store / PREVIEWS_FILE).exists():
        raise StoreError(f"the previews in {store} are missing: run `litfass verify`")
    connection = connect(store / PREVIEWS_FILE, create=create)
    if create:
        connection.execute("PRAGMA page_size = 16384")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS previews (row INTEGER PRIMARY KEY, checksum BLOB, thumbnail BLOB, preview BLOB)"
        )
    return connection


def read_preview(connection: sqlite3.Connection, row: int, size: PreviewSize) -> bytes:
    column = "thumbnail" if size == "thumbnail" else "preview"
    found = connection.execute(f"SELECT {column} FROM previews WHERE row = ?", (row,)).fetchall()
    if not found:
        raise StoreError("an item's preview is missing: run `litfass verify`")
    return bytes(found[0][0])


def write_previews(connection: sqlite3.Connection, previews: Iterable[tuple[int, bytes, bytes]]) -> None:
    with transaction(connection):
        connection.executemany(
            "INSERT OR REPLACE INTO previews VALUES (?, ?, ?, ?)",
            ((row, xxhash.xxh3_64_digest(small + large), small, large) for row, small, large in previews),
        )


def are_intact(connection: sqlite3.Connection, row: int) -> bool:
    found = connection.execute("SELECT checksum, thumbnail, preview FROM previews WHERE row = ?", (row,))
    return any(
        checksum == xxhash.xxh3_64_digest(small + large) for checksum, small, large in found.fetchall()
    )


def delete_previews(connection: sqlite3.Connection, rows: Iterable[int]) -> None:
    with transaction(connection):
        connection.executemany("DELETE FROM previews WHERE row = ?", ((row,) for row in rows))
