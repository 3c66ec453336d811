"""Open a store's catalogue: create it, or bring it to the current format."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from litfass.errors import StoreBusyError, StoreError
from litfass.store.database import Database, connect, is_sound, named_failures, transaction, writing_files
from litfass.store.decisions import DECISIONS_FILE, create_decisions
from litfass.store.giving_way import wanting, will_give_way
from litfass.store.previews import create_previews
from litfass.store.schema import CATALOGUE_FILE, FORMAT_VERSION, LOCK_FILE, create_tables

_MIGRATION_WAIT_SECONDS = 600
_GIVING_WAY_SECONDS = 30


def no_store(store: Path) -> StoreError:
    return StoreError(f"there is no store at {store}: create one with `litfass index FOLDER`")


def format_of(store: Path) -> int:
    """0 if there is no store yet."""
    file = store / CATALOGUE_FILE
    if not file.exists():
        return 0
    with closing(connect(file, "read")) as db, named_failures(file):
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise StoreError(f"the store at {store} has format {version}: it needs a newer Litfass")
    return version


def has_items(store: Path) -> bool:
    if not format_of(store):
        return False
    file = store / CATALOGUE_FILE
    with closing(connect(file, "read")) as db, named_failures(file):
        return bool(db.execute("SELECT 1 FROM items LIMIT 1").fetchall())


@contextmanager
def writer_lock(store: Path, wait_seconds: float = 0, *, ask: bool = True) -> Iterator[None]:
    """`ask` has any work in the background give way."""
    import filelock  # A reader never needs it.

    lock = filelock.FileLock(store / LOCK_FILE)

    def acquire(seconds: float) -> bool:
        try:
            return bool(lock.acquire(timeout=seconds))
        except filelock.Timeout:
            return False

    with writing_files(store):
        store.mkdir(parents=True, exist_ok=True)
        if not acquire(0) and ask and will_give_way(store):
            with wanting(store):
                acquire(_GIVING_WAY_SECONDS)
        if not (lock.is_locked or acquire(wait_seconds)):
            raise StoreBusyError(f"another indexer is writing to {store}: wait until it has finished")
    try:
        yield
    finally:
        lock.release()


def make_current(store: Path) -> None:
    """Create or migrate the store. The caller holds its lock."""
    version = format_of(store)
    if version == 0:
        create_decisions(store)
        create_previews(store)
        file = store / CATALOGUE_FILE
        with closing(connect(file, "create")) as db, transaction(db, file, "BEGIN IMMEDIATE"):
            create_tables(db)
    elif version < FORMAT_VERSION:
        from litfass.store.migrations import migrate

        migrate(store, version)


def require_store(store: Path) -> None:
    """Make sure that there is a store here, in the current format."""
    version = format_of(store)
    if version == 0:
        raise no_store(store)
    if version < FORMAT_VERSION:
        if not (os.access(store, os.W_OK) and os.access(store / CATALOGUE_FILE, os.W_OK)):
            raise StoreError(
                f"the store at {store} has format {version}, and can't be migrated because it is read-only: "
                "run `litfass status` on it once, as a user and on a mount that may write to it"
            )
        with writer_lock(store, _MIGRATION_WAIT_SECONDS):
            make_current(store)


def unsound_databases(store: Path, *, may_migrate: bool) -> list[str]:
    """Which of the two files that can't be rebuilt are damaged."""
    file = store / CATALOGUE_FILE
    if file.exists() and not is_sound(file):
        return ["the catalogue"]
    if not may_migrate and 0 < (version := format_of(store)) < FORMAT_VERSION:
        raise StoreError(
            f"the store at {store} has format {version}, and can't be checked without migrating it for good. "
            "Nothing was written: check a copy, or migrate it with `litfass status`"
        )
    require_store(store)
    return [] if is_sound(store / DECISIONS_FILE) else [DECISIONS_FILE]


def open_catalogue(store: Path) -> Database:
    """Connect for reading."""
    require_store(store)
    return connect(store / CATALOGUE_FILE, "read")
