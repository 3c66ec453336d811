"""A process's read-only connections to a store, and what it keeps from one commit to the next."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from litfass.catalogue.edits import Log
from litfass.store.card_index import CardIndex
from litfass.store.database import Database, named_failures, transaction
from litfass.store.decisions import DECISIONS_FILE, LogReader, open_decisions
from litfass.store.opening import open_catalogue
from litfass.store.previews import PREVIEWS_FILE, Previews, PreviewSize
from litfass.store.schema import CATALOGUE_FILE
from litfass.store.state import Commit, descends_from, last_commit

T = TypeVar("T")


class Cache:
    """One value a name, kept for as long as what it depends on stays the same."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, object]] = {}

    def get(self, name: Hashable, depends_on: object, compute: Callable[[], T]) -> T:
        entry = self._entries.get(name)
        if entry is None or entry[0] != depends_on:
            entry = self._entries[name] = depends_on, compute()
        return cast(T, entry[1])

    def keep(self, fingerprints: set[str]) -> None:
        """Drop the values of other matrices. A value's name has its matrix's fingerprint second."""
        entries = list(self._entries.items())
        self._entries = {
            name: entry for name, entry in entries if cast(tuple[str, ...], name)[1] in fingerprints
        }


class Connections:
    """Each is used in turns: within one process, overlapping readers would starve the writer."""

    def __init__(self, store: Path) -> None:
        self.store = store
        self.cache = Cache()  # For what depends on a matrix.
        self.kept = Cache()  # For what depends on none.
        self.cards = CardIndex()
        self._catalogue = open_catalogue(store)
        self._files = [str(store / name) for name in (CATALOGUE_FILE, DECISIONS_FILE, PREVIEWS_FILE)]
        self._identity = self._identify()
        self._decisions = open_decisions(store)
        self._log_reader = LogReader(self._decisions, store)
        self._previews = Previews(store)
        self._lock = threading.RLock()
        self._previews_lock = threading.Lock()
        self._seen: Commit | None = None
        self._decided: tuple[int, Log] | None = None

    def _identify(self) -> list[int]:
        identity = [os.getpid()]
        for file in self._files:
            try:
                identity.append(os.stat(file).st_ino)  # noqa: PTH116
            except OSError:
                identity.append(0)
        return identity

    def are_outdated(self) -> bool:
        """As they are after a fork, and when a file has been replaced."""
        return self._identify() != self._identity

    @contextmanager
    def catalogue(self) -> Iterator[Database]:
        with self._lock, transaction(self._catalogue, self.store / CATALOGUE_FILE) as db:
            yield db

    def follow(self, commit: Commit) -> None:
        """Note the commit that is being read. If a backup has been restored since the last, forget all."""
        if self._seen and self._seen != commit and not descends_from(self._catalogue, self._seen):
            self.cache.keep(set())
            self.cards = CardIndex()
        self._seen = commit

    def versions(self) -> tuple[Commit, int]:
        with self._lock, named_failures(self.store):
            return last_commit(self._catalogue), self._decisions_version()

    def _decisions_version(self) -> int:
        """The file's own time counts too, since a backup may be copied over it."""
        (version,) = self._decisions.execute("PRAGMA data_version").fetchone()
        return hash((version, os.stat(self._files[1]).st_ctime_ns))  # noqa: PTH116

    def log(self) -> tuple[int, Log]:
        with self._lock:
            if self._decided is None:
                self._log_reader.read()  # So that damage is reported as the decisions'.
            with named_failures(self.store / DECISIONS_FILE):
                version = self._decisions_version()
            if self._decided is None or self._decided[0] != version:
                self._decided = version, self._log_reader.read()
            return self._decided

    def preview(self, serial: int, size: PreviewSize) -> bytes:
        with self._previews_lock:
            return self._previews.read(serial, size)
