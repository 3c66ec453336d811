"""The only code that changes a store. Files are synced first, and one commit then makes them count."""

import errno
import json
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

import filelock
import numpy as np
from numpy.typing import NDArray

from litfass.errors import StoreError
from litfass.store import catalogue, matrix, previews
from litfass.store.cards import write_cards
from litfass.store.catalogue import IndexPart, MatrixRecord
from litfass.store.checksums import seal
from litfass.store.descriptions import Fields, Layer, write_descriptions
from litfass.store.ids import choose_id

_LOCK_FILE = "writer.lock"
_FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FileState(NamedTuple):
    """Where a file was, and what it held, when it was last read."""

    source: int
    path: bytes
    size: int
    mtime_ns: int
    digest: bytes


@dataclass(frozen=True)
class NewItem:
    file: FileState
    width: int
    height: int
    previews: tuple[bytes, bytes]
    replaces: int | None = None  # The row of the file's earlier content, whose id this item inherits.
    description: Mapping[Layer, Fields] = field(default_factory=dict)


class StoreWriter:
    def __init__(self, path: Path, connection: sqlite3.Connection, blobs: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection
        self._previews = blobs
        self._previews_lock = threading.Lock()
        self.state = catalogue.read_state(connection)

    @classmethod
    @contextmanager
    def open(cls, path: Path, previews_sound: Callable[[Path], bool] = bool) -> Iterator["StoreWriter"]:
        """Take the store's lock, creating the store if need be, and clear up after any crash."""
        try:
            with ExitStack() as stack:
                path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(filelock.FileLock(path / _LOCK_FILE, blocking=False))
                if (file := path / previews.PREVIEWS_FILE).exists() and not previews_sound(file):
                    file.replace(file.with_suffix(".damaged"))
                blobs = previews.open_previews(path, create=True)
                stack.callback(blobs.close)
                connection = catalogue.open_catalogue(path, create=True)
                stack.callback(connection.close)
                writer = cls(path, connection, blobs)
                writer._tidy()
                yield writer
        except filelock.Timeout:
            raise StoreError(f"another indexer is writing to {path}: wait until it has finished") from None
        except (OSError, sqlite3.DatabaseError) as error:
            if type(error) is sqlite3.DatabaseError:
                raise StoreError(f"the store at {path} is damaged ({error}): run `litfass verify`") from error
            full = getattr(error, "errno", None) in _FULL_DISK or "disk is full" in str(error)
            raise StoreError(
                f"the store at {path} can't be written: {'the disk is full' if full else error}. "
                "What was indexed so far is safe, and the same command resumes"
            ) from error

    @property
    def rows(self) -> int:
        return int(self.state["rows"])

    @contextmanager
    def change(self, **state: Any) -> Iterator[sqlite3.Connection]:
        """One commit, which readers see whole or not at all. Keywords are stored in the state."""
        state["generation"] = self._next_generation
        with catalogue.transaction(self._db, "BEGIN IMMEDIATE") as db:
            yield db
            db.executemany(
                "INSERT OR REPLACE INTO state VALUES (?, ?)",
                [(key, json.dumps(value)) for key, value in state.items()],
            )
        self.state.update(state)

    def remember(self, **state: Any) -> None:
        if any(self.state.get(key) != value for key, value in state.items()):
            with self.change(**state):
                pass

    @property
    def _next_generation(self) -> int:
        return int(self.state["generation"]) + 1

    def sources(self) -> dict[int, str]:
        return catalogue.read_sources(self._db)

    def add_source(self, location: str) -> int:
        with self.change() as db:
            inserted = db.execute("INSERT INTO sources (location) VALUES (?)", (os.fsencode(location),))
        return inserted.lastrowid or 0

    def forget_source(self, source: int) -> int:
        """Remove a source with its items, and say how many they were."""
        rows = list(self.files(source))
        self.retire(rows)
        with self.change() as db:
            db.execute("DELETE FROM sources WHERE source = ?", (source,))
        return len(rows)

    def files(self, source: int | None = None) -> dict[int, FileState]:
        """The current items' files, by row."""
        found = self._db.execute(
            "SELECT row, source, path, size, mtime_ns, digest FROM items "
            "WHERE NOT retired AND (?1 IS NULL OR source = ?1)",
            (source,),
        )
        return {values[0]: FileState._make(values[1:]) for values in found}

    def current_rows(self) -> NDArray[np.bool_]:
        return catalogue.current_rows(self._db, self.rows)

    def preview(self, row: int, size: previews.PreviewSize) -> bytes:
        with self._previews_lock:
            return previews.read_preview(self._previews, row, size)

    def has_intact_previews(self, row: int) -> bool:
        return previews.are_intact(self._previews, row)

    def put_previews(self, rendered: Sequence[tuple[int, bytes, bytes]]) -> None:
        if rendered:
            with self._previews_lock:
                previews.write_previews(self._previews, rendered)

    def checksums(self, record: MatrixRecord) -> list[tuple[int, bytes]]:
        return self._db.execute(
            "SELECT stop, checksum FROM checksums WHERE fingerprint = ? ORDER BY stop", (record.fingerprint,)
        ).fetchall()

    def shorten(self, record: MatrixRecord, rows: int) -> MatrixRecord:
        """Give up a matrix's later rows. The file is replaced, not cut: a server may have it mapped."""
        self.drop_index_parts(record, rows)
        with self.change() as db:
            db.execute("UPDATE matrices SET rows = ? WHERE fingerprint = ?", (rows, record.fingerprint))
            db.execute("DELETE FROM checksums WHERE stop > ? AND fingerprint = ?", (rows, record.fingerprint))
        if rows:
            shutil.copyfile(self.path / record.file, copy := self.path / f"{record.file}.partial")
            copy.replace(self.path / record.file)
        return replace(record, rows=rows)

    def matrices(self) -> list[MatrixRecord]:
        return catalogue.read_matrices(self._db)

    def map(self, record: MatrixRecord) -> NDArray[Any]:
        return matrix.map_matrix(self.path, record)

    def add_matrix(self, record: MatrixRecord, model: Path | None = None) -> None:
        """A matrix that will replace another of its name also takes over its place in the order."""
        if model:
            self.put_model(record, model)
        with self.change() as db:
            db.execute(
                "INSERT INTO matrices SELECT ?1, ?2, ?3, ?4, ?5, 0, coalesce("
                "(SELECT position FROM matrices WHERE name = ?2), (SELECT max(position) + 1 FROM matrices), 0)",
                (record.fingerprint, record.name, json.dumps(record.recipe), record.dtype, record.length),
            )

    def put_model(self, record: MatrixRecord, model: Path) -> None:
        seal(shutil.copytree(model, self.path / record.model_folder, dirs_exist_ok=True))

    def drop_matrix(self, record: MatrixRecord) -> None:
        indexes = {key: parts for key, parts in self.state["indexes"].items() if key != record.fingerprint}
        with self.change(indexes=indexes) as db:
            for table in ("matrices", "checksums"):
                db.execute(f"DELETE FROM {table} WHERE fingerprint = ?", (record.fingerprint,))
        self._tidy()

    def index_parts(self, record: MatrixRecord) -> list[IndexPart]:
        return catalogue.index_parts(self.state, record)

    def add_index_part(
        self, record: MatrixRecord, start: int, stop: int, build: Callable[[Path], None]
    ) -> None:
        """Build a part of a matrix's derived index in a new folder. It replaces all from `start` on."""
        part = IndexPart(f"indexes/{record.fingerprint}.{start}-{stop}.{self._next_generation}", start, stop)
        folder = self.path / part.folder
        folder.mkdir(parents=True)
        build(folder)
        seal(folder)
        self.drop_index_parts(record, start, part)

    def drop_index_parts(self, record: MatrixRecord, start: int, *instead: IndexPart) -> None:
        parts = [
            part._asdict()
            for part in (*(old for old in self.index_parts(record) if old.stop <= start), *instead)
        ]
        self.remember(indexes={**self.state["indexes"], record.fingerprint: parts})
        self._tidy()

    def append(self, items: Sequence[NewItem], vectors: Mapping[str, NDArray[Any]]) -> None:
        """Add items, and rows to the matrices with these fingerprints. No items: matrices catch up."""
        written = [
            (record.fingerprint, record.rows + len(rows), matrix.append_rows(self.path, record, rows))
            for record in self.matrices()
            if (rows := vectors.get(record.fingerprint)) is not None
        ]
        numbered = list(enumerate(items, self.rows))
        self.put_previews([(row, *item.previews) for row, item in numbered])
        replaced = [item.replaces for item in items if item.replaces is not None]
        with self.change(rows=self.rows + len(items)) as db:
            self._mark_retired(replaced)
            for row, item in numbered:
                db.execute(
                    "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
                    (
                        row,
                        choose_id(db, item.file.digest, item.file.path, item.replaces),
                        *item.file,
                        item.width,
                        item.height,
                        self._next_generation,
                    ),
                )
            for layer in get_args(Layer):
                write_descriptions(
                    db,
                    {row: item.description[layer] for row, item in numbered if layer in item.description},
                    layer,
                )
            write_cards(db, self.state, range(self.rows, self.rows + len(items)), self._next_generation)
            db.executemany(
                "UPDATE matrices SET rows = ?2 WHERE fingerprint = ?1", [one[:2] for one in written]
            )
            db.executemany("INSERT INTO checksums VALUES (?, ?, ?)", written)
        self._delete_previews(replaced)

    def relocate(self, files: Mapping[int, FileState], displaced: Sequence[int] = ()) -> None:
        """Record that these rows' files were renamed or touched, and which rows they overwrote."""
        if files:
            with self.change() as db:
                db.executemany(
                    "UPDATE items SET source = ?, path = ?, size = ?, mtime_ns = ?, digest = ?, generation = ? "
                    "WHERE row = ?",
                    ((*file, self._next_generation, row) for row, file in files.items()),
                )
                write_cards(db, self.state, files, self._next_generation)
                self._mark_retired(displaced)
            self._delete_previews(displaced)

    def describe(
        self,
        described: Mapping[int, Fields],
        layer: Layer = "own",
        waiting: tuple[str, Sequence[tuple[bytes | None, object]]] | None = None,
        **state: Any,
    ) -> None:
        """`waiting` replaces a table's entries that have no item yet, each with its path if known."""
        with self.change(**state) as db:
            write_cards(db, self.state, write_descriptions(db, described, layer), self._next_generation)
            if waiting:
                origin = os.fsencode(waiting[0])
                db.execute("DELETE FROM waiting_entries WHERE origin = ?", (origin,))
                db.executemany(
                    "INSERT INTO waiting_entries VALUES (?, ?, ?)",
                    ((origin, path, json.dumps(entry)) for path, entry in waiting[1]),
                )

    def waiting_entries(self, table: str) -> list[tuple[bytes | None, Any]]:
        found = self._db.execute(
            "SELECT path, entry FROM waiting_entries WHERE origin = ?", (os.fsencode(table),)
        )
        return [(path, json.loads(entry)) for path, entry in found]

    def release_entries(self) -> None:
        """Forget the entries that waited for one particular path, once it is an item."""
        if self._db.execute("SELECT 1 FROM waiting_entries WHERE path IS NOT NULL LIMIT 1").fetchall():
            with self.change() as db:
                db.execute(
                    "DELETE FROM waiting_entries WHERE path IN (SELECT path FROM items WHERE NOT retired)"
                )

    def republish(self, publication: Mapping[str, Any]) -> None:
        """Only the items that have a description, or that a rule names or named, can be affected."""
        rules = [*self.state.get("publication", {}).get("withhold", []), *publication["withhold"]]
        with self.change(publication=publication) as db:
            affected = db.execute(
                "SELECT row FROM items WHERE id IN (SELECT id FROM descriptions) OR ?",
                (any(column == "id" or not value for column, value in rules),),
            )
            write_cards(db, {"publication": publication}, [row for (row,) in affected], self._next_generation)

    def count_withheld(self) -> int:
        return len(np.flatnonzero(self.current_rows()[catalogue.withheld_rows(self._db)]))

    def retire(self, rows: Sequence[int]) -> None:
        if rows:
            with self.change():
                self._mark_retired(rows)
            self._delete_previews(rows)

    def _mark_retired(self, rows: Sequence[int]) -> None:
        self._db.executemany(
            "UPDATE items SET retired = 1, generation = ? WHERE row = ?",
            ((self._next_generation, row) for row in rows),
        )

    def _delete_previews(self, rows: Sequence[int]) -> None:
        if rows:
            with self._previews_lock:
                previews.delete_previews(self._previews, rows)

    def _tidy(self) -> None:
        records = self.matrices()
        for record in records:
            matrix.discard_uncommitted(self.path, record)
        in_use = {record.file for record in records} | {record.model_folder for record in records}
        in_use |= {entry["folder"] for entries in self.state["indexes"].values() for entry in entries}
        # Narrow patterns: a store may have been put in a folder that holds other things.
        for pattern in ("matrices/*.{}.npy*", "models/{}", "indexes/{}.*"):
            for path in self.path.glob(pattern.format("[0-9a-f]" * 16)):
                if path.relative_to(self.path).as_posix() not in in_use:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
