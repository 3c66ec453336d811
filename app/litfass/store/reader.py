"""Read a store while an indexer writes to it, always seeing exactly one committed state."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from litfass.errors import StoreError
from litfass.store.connections import Connections
from litfass.store.snapshot import OutdatedError, Snapshot

T = TypeVar("T")


class StoreReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._connections = Connections(path)
        self._snapshot = Snapshot(self._connections)

    def snapshot(self) -> Snapshot:
        with self._lock:
            if not self._snapshot.is_current():
                if self._connections.are_outdated():
                    self._connections = Connections(self.path)
                self._snapshot = Snapshot(self._connections)
                self._connections.cache.keep({record.fingerprint for record in self._snapshot.state.matrices})
            return self._snapshot

    def read(self, action: Callable[[Snapshot], T]) -> T:
        """Run `action` on the newest state, and again if a commit pulled anything from under it."""
        while True:
            snapshot = self.snapshot()
            try:
                return action(snapshot)
            except MOVED_ON as error:
                raise_unless_outdated(snapshot, error)


# What reading an outdated snapshot may raise.
MOVED_ON = (OutdatedError, StoreError, FileNotFoundError)


def raise_unless_outdated(snapshot: Snapshot, error: Exception) -> None:
    if not snapshot.is_current():
        return
    if isinstance(error, StoreError):
        raise error
    raise StoreError(f"the store at {snapshot.path} is incomplete: run `litfass verify`") from error
