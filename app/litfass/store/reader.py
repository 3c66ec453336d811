"""Read a store while an indexer writes to it, always seeing exactly one committed state."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from litfass.errors import NotFoundError, StoreError
from litfass.store import catalogue, matrix, previews
from litfass.store.card_index import CardIndex
from litfass.store.catalogue import Item, MatrixRecord

T = TypeVar("T")


class _OutdatedError(Exception):
    """A later commit changed something that this snapshot was about to report."""


class _Connections:
    """One pair of connections a process, used in turns. Overlapping readers would starve the writer."""

    def __init__(self, store: Path) -> None:
        self.catalogue = catalogue.open_catalogue(store)
        self.previews = previews.open_previews(store)
        self.lock = threading.RLock()
        self.owner = _owner(store)
        self.cards = CardIndex()

    def preview(self, row: int, size: previews.PreviewSize) -> bytes:
        with self.lock:
            return previews.read_preview(self.previews, row, size)


def _owner(store: Path) -> tuple[int, int]:
    """Changes after a fork, and when the store is rebuilt: both call for new connections."""
    try:
        return os.getpid(), (store / catalogue.CATALOGUE_FILE).stat().st_ino
    except OSError:
        return os.getpid(), 0


class Snapshot:
    """One committed state. It holds no lock: matrix rows are immutable, and look-ups check their age."""

    def __init__(self, path: Path, connections: _Connections) -> None:
        self.path = path
        self._connections = connections
        # Not a method: what is derived may keep it, and a cycle would keep old states' files open.
        self.preview = connections.preview
        self._derived: dict[Hashable, object] = {}
        self._deriving = threading.RLock()
        with self.database() as db:
            self.state = catalogue.read_state(db)
            self.sources = catalogue.read_sources(db)
            records = catalogue.read_matrices(db)
            self.current = catalogue.current_rows(db, self.state["rows"])
            self.visible = self.current.copy()
            self.visible[catalogue.withheld_rows(db)] = False
        self.generation: int = self.state["generation"]
        self.rows: int = self.state["rows"]
        self.matrices = {record.name: record for record in records if record.rows == self.rows}
        self.unfinished = [record for record in records if record.rows != self.rows]

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.visible))

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        with self._connections.lock, catalogue.transaction(self._connections.catalogue) as db:
            yield db

    def derive(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this state, and drop it with the state."""
        if key not in self._derived:
            with self._deriving:
                if key not in self._derived:
                    self._derived[key] = compute()
        return cast(T, self._derived[key])

    def matrix(self, record: MatrixRecord) -> NDArray[Any]:
        return self.derive(record.fingerprint, lambda: matrix.map_matrix(self.path, record))

    def index_parts(self, record: MatrixRecord) -> list[catalogue.IndexPart]:
        return catalogue.index_parts(self.state, record)

    def items(self, rows: Iterable[int]) -> list[Item]:
        with self.database() as db:
            found = db.execute(
                "SELECT max(items.generation, cards.generation), items.row, items.id, items.path, width, height, metadata "
                "FROM json_each(?) JOIN items ON items.row = value JOIN cards ON cards.row = value ORDER BY key",
                (json.dumps([int(row) for row in rows]),),
            ).fetchall()
        if any(generation > self.generation for generation, *_ in found):
            raise _OutdatedError
        return [
            Item(row, item_id, catalogue.printable(path), width, height, json.loads(metadata))
            for _, row, item_id, path, width, height, metadata in found
        ]

    def cards(self) -> CardIndex:
        def update() -> CardIndex:
            with self.database() as db:
                known = self._connections.cards
                if known.generation > self.generation:
                    raise _OutdatedError
                self._connections.cards = known.updated(db, self.generation, self.rows)
                return self._connections.cards

        return self.derive(CardIndex, update)

    def rows_with_words(self, expression: str) -> NDArray[np.bool_]:
        """One string of row numbers crosses from SQLite several times faster than a tuple for each."""
        with self.database() as db:
            (listed,) = db.execute(
                "SELECT group_concat(rowid) FROM words WHERE words MATCH ?", (expression,)
            ).fetchone()
        rows, found = np.fromstring(listed or "", np.intp, sep=","), np.zeros(self.rows, bool)
        found[rows[rows < self.rows]] = True
        return found

    def item(self, item_id: str) -> Item:
        with self.database() as db:
            rows = db.execute(
                "SELECT row FROM items WHERE id = CAST(? AS TEXT) AND row < ?",
                (item_id.encode(errors="replace"), self.rows),
            ).fetchall()
        for (row,) in rows:
            if self.visible[row]:
                return self.items([row])[0]
        raise NotFoundError(f"the collection has no item {item_id[:40]!r}")

    def is_current(self) -> bool:
        if self._connections.owner != _owner(self.path):
            return False
        with self._connections.lock:
            found = self._connections.catalogue.execute("SELECT value FROM state WHERE key = 'generation'")
            return [int(value) for (value,) in found] in ([self.generation], [])


class StoreReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._connections = _Connections(path)
        self._snapshot = Snapshot(path, self._connections)

    def snapshot(self) -> Snapshot:
        with self._lock:
            if not self._snapshot.is_current():
                if self._connections.owner != _owner(self.path):
                    self._connections = _Connections(self.path)
                self._snapshot = Snapshot(self.path, self._connections)
            return self._snapshot

    def read(self, action: Callable[[Snapshot], T]) -> T:
        """Run `action` on the newest state, and again if a commit pulled anything from under it."""
        while True:
            snapshot = self.snapshot()
            try:
                return action(snapshot)
            except (_OutdatedError, StoreError, FileNotFoundError):
                if snapshot.is_current():
                    raise
