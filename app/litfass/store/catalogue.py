"""The catalogue's schema and records. A commit here is the truth about every other file."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from litfass.errors import StoreError

FORMAT_VERSION = 1
CATALOGUE_FILE = "catalogue.sqlite"
# The names of the two matrices that aren't a descriptor's.
KEYPOINTS, MAP = "keypoints", "map"
_BUSY_SECONDS = 60

# A row's pixels never change: a changed file gets a new row under the same id, and the old row is
# retired. `generation` is the commit that last touched the row.
_SCHEMA = f"""
BEGIN;
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sources (source INTEGER PRIMARY KEY AUTOINCREMENT, location BLOB NOT NULL UNIQUE);
CREATE TABLE items (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL, source INTEGER NOT NULL, path BLOB NOT NULL,
    size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL, digest BLOB NOT NULL,
    width INTEGER NOT NULL, height INTEGER NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0, generation INTEGER NOT NULL
);
CREATE INDEX items_by_id ON items (id);
CREATE INDEX items_by_digest ON items (digest);
CREATE INDEX retired_items ON items (row) WHERE retired;
CREATE TABLE matrices (
    fingerprint TEXT PRIMARY KEY, name TEXT NOT NULL, recipe TEXT NOT NULL,
    dtype TEXT NOT NULL, length INTEGER NOT NULL, rows INTEGER NOT NULL, position INTEGER NOT NULL
);
CREATE TABLE checksums (fingerprint TEXT, stop INTEGER, checksum BLOB, PRIMARY KEY (fingerprint, stop)) WITHOUT ROWID;
CREATE TABLE descriptions (id TEXT PRIMARY KEY, harvested TEXT, own TEXT);
CREATE TABLE waiting_entries (origin BLOB NOT NULL, path BLOB, entry TEXT NOT NULL);
CREATE TABLE cards (
    row INTEGER PRIMARY KEY, first_year INTEGER NOT NULL, last_year INTEGER NOT NULL,
    facets TEXT NOT NULL, withheld INTEGER NOT NULL, generation INTEGER NOT NULL, metadata TEXT NOT NULL
);
CREATE INDEX cards_by_generation ON cards (generation);
CREATE INDEX withheld_cards ON cards (row) WHERE withheld;
CREATE VIRTUAL TABLE words USING fts5 (title, record, ends, lettering, tokenize = ascii, columnsize = 0);
INSERT INTO words (words, rank) VALUES ('automerge', 16);
CREATE TABLE copies (row INTEGER, other INTEGER, PRIMARY KEY (row, other)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Item:
    """One picture of the collection. `path` is relative to its source."""

    row: int
    id: str
    path: str
    width: int
    height: int
    metadata: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.metadata.get("title") or PurePosixPath(self.path).stem

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "row"}


@dataclass(frozen=True)
class MatrixRecord:
    """A matrix with a row for each item. It is searchable once `rows` has caught up with them."""

    fingerprint: str
    name: str
    recipe: dict[str, Any]
    dtype: str
    length: int
    rows: int = 0

    @property
    def file(self) -> str:
        stem = "".join(letter if letter.isalnum() else "-" for letter in self.name)[:60]
        return f"matrices/{stem}.{self.fingerprint}.npy"

    @property
    def row_bytes(self) -> int:
        return self.length * np.dtype(self.dtype).itemsize

    @property
    def model_folder(self) -> str:
        """Where a neural descriptor's ONNX model is kept."""
        return f"models/{self.fingerprint}"


class IndexPart(NamedTuple):
    """An immutable folder that indexes the rows from `start` up to `stop` of a matrix."""

    folder: str
    start: int
    stop: int


def locate_store(store: str | os.PathLike[str] | None) -> Path:
    return Path(store or os.environ.get("LITFASS_STORE") or "features").absolute()


def printable(path: bytes) -> str:
    """A file name as text. Bytes that aren't UTF-8 show as `\\xe4`, so distinct names stay distinct."""
    return path.decode(errors="backslashreplace")


def connect(file: Path, *, create: bool = False) -> sqlite3.Connection:
    """The default rollback journal, unlike WAL, can be read on a full, read-only or network disk."""
    connection = sqlite3.connect(
        f"{file.as_uri()}?mode={'rwc' if create else 'rw'}",
        uri=True,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    # Spilling would lock readers out for the length of a big transaction, not just its commit.
    connection.execute("PRAGMA cache_spill = OFF")
    return connection


def open_catalogue(store: Path, *, create: bool = False) -> sqlite3.Connection:
    missing = StoreError(f"there is no store at {store}: create one with `litfass index FOLDER`")
    if not create and not (store / CATALOGUE_FILE).exists():
        raise missing
    try:
        connection = connect(store / CATALOGUE_FILE, create=create)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise StoreError(f"the catalogue in {store} can't be opened: {error}") from error
    if version == 0 and create:
        connection.executescript(_SCHEMA)
    elif version != FORMAT_VERSION:
        connection.close()
        if version == 0:
            raise missing
        raise StoreError(f"the store at {store} has format {version}: it needs a newer Litfass")
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection, begin: str = "BEGIN") -> Iterator[sqlite3.Connection]:
    connection.execute(begin)
    with connection:
        yield connection


def read_state(connection: sqlite3.Connection) -> dict[str, Any]:
    stored = {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM state")}
    return {"generation": 0, "rows": 0, "indexes": {}, **stored}


def index_parts(state: Mapping[str, Any], record: MatrixRecord) -> list[IndexPart]:
    return [IndexPart(**entry) for entry in state["indexes"].get(record.fingerprint, [])]


def read_matrices(connection: sqlite3.Connection) -> list[MatrixRecord]:
    rows = connection.execute(
        "SELECT fingerprint, name, recipe, dtype, length, rows FROM matrices ORDER BY position, rowid"
    )
    return [MatrixRecord(key, name, json.loads(recipe), *shape) for key, name, recipe, *shape in rows]


def read_sources(connection: sqlite3.Connection) -> dict[int, str]:
    rows = connection.execute("SELECT source, location FROM sources ORDER BY source")
    return {source: os.fsdecode(location) for source, location in rows}


def current_rows(connection: sqlite3.Connection, rows: int) -> NDArray[np.bool_]:
    current = np.ones(rows, bool)
    current[[row for (row,) in connection.execute("SELECT row FROM items WHERE retired")]] = False
    return current


def withheld_rows(connection: sqlite3.Connection) -> list[int]:
    return [row for (row,) in connection.execute("SELECT row FROM cards WHERE withheld")]
